package rt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func buildError(t testing.TB, err error) *rt.BuildError {
	t.Helper()
	var verdict *rt.BuildError
	require.ErrorAs(t, err, &verdict)
	return verdict
}

// checkedSpec is a snapshot of "my dir/step.cl", which includes body.h at line 10.
func checkedSpec() spec.Program {
	return spec.Program{Name: "step", Options: []string{"-DMASS=float", "-DCOUNT=int", "-DFIRST=1", "-DSECOND=2"}, Source: `// step.cl
typedef struct { MASS mass; int id; } body;
int first(void) { return FIRST; }
kernel void advance(global body *b, COUNT n) {
	b->id = first() + SECOND;
#ifdef CALL
	CALL;
#endif
}
typedef char check_size[sizeof(body) == 8 ? 1 : -1];
typedef char check_id[__builtin_offsetof(body, id) == 4 ? 1 : -1];
kernel void advance(global body *, int);
`, Lines: []spec.Lines{
		{Start: 1, File: "my dir/step.cl", Line: 9},
		{Start: 2, File: "body.h", Line: 30},
		{Start: 4, File: "my dir/step.cl", Line: 11},
		{Start: 10, File: "body.h", Line: 30, Check: "struct body"},
		{Start: 12, File: "my dir/step.cl", Line: 11, Check: "signature of kernel advance"},
	}}
}

func TestBuildErrors(t *testing.T) {
	q, p := open(t), embedProgram(t, checkedSpec())
	require.NoError(t, p.Build(t.Context(), q))
	for option, want := range map[string]string{
		"-DFIRST=nowhere":  "body.h:31:26: error: use of undeclared identifier 'nowhere'",
		"-DSECOND=nowhere": "my dir/step.cl:12:20: error: use of undeclared identifier 'nowhere'",
		"-DCALL=sin(1, 2)": "my dir/step.cl:14:2: error: no matching function for call to ",
		"-DMASS=long":      "body.h:30: error: struct body differs on this device",
		"-DCOUNT=long":     "my dir/step.cl:11: error: signature of kernel advance differs on this device",
		"-DBAD(x)=#y":      "<command line>: error: -DBAD(x)=#y: ",
	} {
		t.Run(option, func(t *testing.T) {
			p := with(t, p, option)
			verdict := buildError(t, p.Build(t.Context(), q))
			lines := strings.Split(verdict.Error(), "\n")
			if !strings.HasPrefix(want, "<command line>") { // NVIDIA goes on to misread what follows.
				require.Len(t, lines, 2, "%s", verdict.Log)
			}
			require.Contains(t, lines[0], "build step for "+q.Device().String())
			require.Contains(t, lines[0], option)
			require.True(t, strings.HasPrefix(lines[1], want), "%s\nin the log:\n%s", lines[1], verdict.Log)
			require.Contains(t, verdict.Log, want[:strings.Index(want, "error")])
			require.Same(t, q.Device(), verdict.Device)

			info := buildInfo(t, q, p)
			require.Equal(t, rt.BuildFailed, info.Status)
			require.Same(t, verdict, info.Err)
			require.Equal(t, verdict.Log, info.Log)
			require.Same(t, verdict, buildError(t, p.Kernel("advance").Launch(q.Over(1))), "a verdict is not built again")
		})
	}
}

func TestFaultInSourceHidesFailedChecks(t *testing.T) {
	q, p := open(t), with(t, embedProgram(t, checkedSpec()), "-DMASS=long", "-DFIRST=nowhere")
	verdict := buildError(t, p.Build(t.Context(), q))
	require.NotContains(t, verdict.Error(), "differs")
	require.Equal(t, rt.Diagnostic{File: "body.h", Line: 31, Column: 26, Severity: "error", Message: "use of undeclared identifier 'nowhere'"}, verdict.Diagnostics[0])
	require.Equal(t, "struct body", verdict.Diagnostics[len(verdict.Diagnostics)-1].Check)
}

func TestOptionThatTheDriverRefuses(t *testing.T) {
	q := open(t)
	err := embedProgram(t, answerSpec(answerSource, "-cl-std=CL0.7")).Build(t.Context(), q)
	require.Contains(t, buildError(t, err).Error(), "-cl-std=CL0.7")
}
