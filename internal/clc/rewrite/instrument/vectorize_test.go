package instrument

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// mayBeVectorized reports that of the only kernel of a program, in a build that checks all its objects.
func mayBeVectorized(t *testing.T, text string) bool {
	t.Helper()
	unit, err := cpp.PreprocessForDevice(lex.NewSet(), text, cpp.Device{IsLanguage: func(string) bool { return true }})
	require.NoError(t, err)
	parser, failure := clc.ReadDeclarations(unit)
	require.Nil(t, failure)
	s := NewSurvey(&Program{Parser: parser, Place: func(int) reading.Place { return reading.Place{} }})
	targets := []Target{{Kernel: s.Kernels[0]}}
	for i := range targets[0].Objects {
		targets[0].Checked.Add(i)
	}
	return !s.newPlan(targets).kernelsNotToVectorize(targets)[targets[0].function]
}

func TestWhichKernelsAreVectorized(t *testing.T) {
	const helpers = `
void clear(int *t, int n) { for (int i = 0; i < n; i++) t[i] = 0; }
int root(int n) { return sqrt((float)n); }`
	const header = "kernel void k(global int *a)"
	many := func(statement string) string { return strings.Repeat(statement, manyPrivateChecks) }
	for name, c := range map[string]struct {
		header, body string
		want         bool
	}{
		"many checks":         {header, many("t[i++] = 1;"), false},
		"many calls":          {header, many("clear(t, *a);"), false},
		"few checks":          {header, "t[i++] = 1; clear(t, *a);", true},
		"global memory":       {header, many("a[i++] = 1;"), true},
		"rounds":              {header, "for (i = 0; i < 4; i++) {" + many("t[i + 1] += t[i];") + "}", true},
		"floats":              {header, many("t[i++] = 1;") + "*a = root(i);", true},
		"a barrier":           {header, many("t[i++] = 1;") + "barrier(CLK_LOCAL_MEM_FENCE);", true},
		"sub-groups":          {header, many("t[i++] = 1;") + "*a = get_sub_group_size();", true},
		"the user's own hint": {"kernel_exec(1, int) void k(global int *a)", many("t[i++] = 1;"), true},
	} {
		require.Equal(t, c.want, mayBeVectorized(t, helpers+c.header+"{ int t[8], i = *a;"+c.body+"}"), name)
	}
}
