package rt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

const exportsConstants = `//clbindgen:const STRIDE, GAIN, NAME
#ifndef STRIDE
#define STRIDE 4
#endif
#define GAIN 0.1f
#define NAME "mark"
enum mode { FAST = 1, SLOW };
kernel void mark(global int *out, enum mode m) { *out = m; }`

func TestUsingComparesExportedConstants(t *testing.T) {
	q, binding := open(t), loadText(t, exportsConstants).Kernel("mark")
	out := zeroed[int32](t, q, 1)
	use := func(p *rt.Program) error {
		return binding.Launch(q.Using(p).Over(1), rt.BufferArg(out), rt.ValueArg(new(uint32)))
	}
	_, unexported, _ := strings.Cut(exportsConstants, "\n")
	edited := func(old, text string) *rt.Program { return loadText(t, strings.Replace(unexported, old, text, 1)) }

	require.NoError(t, use(edited("STRIDE 4", "STRIDE (2 * 2u)")))
	require.NoError(t, use(edited("#define GAIN 0.1f", "")), "a body need not have the constant")

	withOption, err := loadText(t, unexported).With("-DSTRIDE=8")
	require.NoError(t, err)
	closeLater(t, withOption)
	for want, p := range map[string]*rt.Program{
		"STRIDE is 2 there, but 4 in the binding": edited("STRIDE 4", "STRIDE 2"),
		"STRIDE is 8 there":                       withOption,
		"STRIDE is 3 there":                       edited("#ifndef STRIDE", "#if __OPENCL_VERSION__ >= 100\n#define STRIDE 3\n#else"),
		"STRIDE is no constant there":             edited("STRIDE 4", "STRIDE get_local_size(0)"),
		"STRIDE is 5 there":                       loadBinaries(t, binaryOf(t, q, loadText(t, strings.Replace(exportsConstants, "STRIDE 4", "STRIDE 5", 1)))),
		"GAIN is 0.2 there, but 0.1":              edited("0.1f", "0.2f"),
		`NAME is "mask" there`:                    edited(`"mark"`, `"mask"`),
		"FAST is 2 there":                         edited("FAST = 1, SLOW", "SLOW = 1, FAST"),
	} {
		refused(t, use(p), rt.ErrArgument, "kernel mark: using program k: "+want)
	}
}
