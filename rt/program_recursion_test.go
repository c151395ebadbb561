package rt_test

import (
	"errors"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

const (
	goodKernel = "kernel void good(global int *o) { *o = 7; }\n"
	// Each of these defines an f that gives 7 for 28. An optimiser makes a loop of the second.
	treeRecursion = "int f(int n) { return n < 8 ? n : max(f(n / 2), f(n / 4)); }\n"
	tailRecursion = "int f(int n) { return n < 8 ? n : f(n / 2); }\n"
	callingKernel = "kernel void calls(global int *o) { *o = f(*o); }\n"
)

func loadText(t *testing.T, text string, options ...string) *rt.Program {
	p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{Options: options}, "k.cl")
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

// launchOn28 launches a kernel on a buffer that holds 28, and expects a 7 unless that fails.
func launchOn28(t *testing.T, q *rt.Queue, p *rt.Program, kernel string) error {
	b := upload(t, q, []int32{28})
	err := p.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(b))
	if err == nil {
		require.Equal(t, []int32{7}, download(t, q, b))
	}
	return err
}

// breaksRecursiveKernels reports a driver that crashes or miscomputes only in the kernels that
// reach a cycle of calls.
func breaksRecursiveKernels(q *rt.Queue) bool {
	return onPlatform(q, "Oclgrind") || regexp.MustCompile(`PoCL [3-6]\.`).MatchString(q.Device().Info().Platform.Version)
}

func TestRecursionIsAnErrorOnTheDriversThatItBreaks(t *testing.T) {
	for name, function := range map[string]string{"tree": treeRecursion, "tail": tailRecursion} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("CLBINDGEN_CACHE", t.TempDir()) // which asks for a binary
			q := openApart(t)
			p := loadText(t, goodKernel+function+callingKernel)
			const message = "k.cl:2: kernel calls reaches a recursive call of f"
			err := launchOn28(t, q, p, "good")
			switch {
			case onPlatform(q, "rusticl"):
				refused(t, err, errors.ErrUnsupported, message)
			case breaksRecursiveKernels(q):
				require.NoError(t, err)
				refused(t, launchOn28(t, q, p, "calls"), errors.ErrUnsupported, message)
				_, err = p.Binary(t.Context(), q)
				refused(t, err, errors.ErrUnsupported, message)
			case err != nil && function == treeRecursion:
				require.ErrorAs(t, err, new(*rt.BuildError))
			default:
				require.NoError(t, err)
				require.NoError(t, launchOn28(t, q, p, "calls"))
			}
		})
	}
}

func TestRecursionThatNoKernelReachesIsNotRefused(t *testing.T) {
	q := open(t)
	require.NoError(t, launchOn28(t, q, loadText(t, tailRecursion+goodKernel), "good"))
}

func TestRecursionUnderAConditionIsFound(t *testing.T) {
	q := openApart(t)
	if !breaksRecursiveKernels(q) && !onPlatform(q, "rusticl") {
		t.Skip("this driver deals with recursion itself")
	}
	const orPlain = "#else\nint f(int n) { return 7; }\n#endif\n" + callingKernel
	byOption := loadText(t, "#ifdef DEEP\n"+treeRecursion+orPlain)
	require.NoError(t, launchOn28(t, q, byOption, "calls"))
	byDevice := loadText(t, "#if defined(__clang_major__) && __clang_major__ > 3\n"+treeRecursion+orPlain)
	for _, p := range []*rt.Program{with(t, byOption, "-DDEEP"), byDevice} {
		refused(t, launchOn28(t, q, p, "calls"), errors.ErrUnsupported, "k.cl:2: kernel calls reaches a recursive call of f")
	}
}
