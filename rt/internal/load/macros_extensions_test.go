package load

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func underMacro(name string) string {
	return "#ifdef " + name + "\nout[0] = 1;\n#elif defined(cl_other_name)\nout[0] = 2;\n#else\nout[0] = 3;\n#endif"
}

func TestAListedExtensionNeedsNoProbe(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	d := openDevice(t)
	d.Extensions = []string{"cl_khr_byte_addressable_store"} // Every device has it.
	value, cost := readAndRun(t, d, underMacro(d.Extensions[0]))
	require.EqualValues(t, 1, value)
	require.Equal(t, readingCost{builds: 1}, cost)
}

func TestAListedExtensionMayLackItsMacro(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	d := openDevice(t)
	d.Extensions = []string{"cl_only_in_the_list"}
	value, _ := readAndRun(t, d, underMacro(d.Extensions[0]))
	require.EqualValues(t, 3, value)
}
