package rt_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// threeWays has a kernel whose launches are proved or refused, one that the usual build checks,
// and one that is in doubt when n is too large, as only the data says if it then overruns.
const threeWays = `kernel void fill(global int *a, global const int *data, int n) { a[n] = 7; }
kernel void scatter(global int *a, global const int *data, int n) { a[data[0]] = 7; }
kernel void maybe(global int *a, global const int *data, int n) { if (data[0]) a[n] = 7; }
`

const runsUnchecked = "running without the device's checks"

func specOfText(t *testing.T, text string, options ...string) spec.Program {
	s := rthook.Spec(loadText(t, text, options...))
	s.Kernels = slices.Clone(s.Kernels)
	return s
}

// embedAsIs is embedProgram with the reader that s has.
func embedAsIs(t *testing.T, s spec.Program) *rt.Program {
	p := rt.Embed(s)
	closeLater(t, p)
	return p
}

// storeAt launches a kernel of threeWays on two elements, and returns those.
func storeAt(q *rt.Queue, p *rt.Program, kernel string, data, n int32) ([]int32, error) {
	a, err := rt.NewBuffer[int32](q, 2)
	if err != nil {
		return nil, err
	}
	got := make([]int32, 2)
	values, err := rt.Upload(q, []int32{data})
	if err == nil {
		err = p.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(a), rt.BufferArg(values), rt.ValueArg(&n))
	}
	if err == nil {
		err = a.Read(q, got)
	}
	return got, errors.Join(err, a.Close(), values.Close())
}

func requireStored(t *testing.T, q *rt.Queue, p *rt.Program, kernel string, data, n int32, want ...int32) {
	t.Helper()
	got, err := storeAt(q, p, kernel, data, n)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func requireOverrun(t *testing.T, q *rt.Queue, p *rt.Program, kernel string, data, n int32) {
	t.Helper()
	_, err := storeAt(q, p, kernel, data, n)
	require.ErrorAs(t, err, new(*rt.AccessError))
	require.ErrorContains(t, err, "a[9]")
}

// requireSafe makes good and bad launches of each kernel of threeWays.
func requireSafe(t *testing.T, q *rt.Queue, p *rt.Program) {
	t.Helper()
	for _, kernel := range []string{"fill", "scatter", "maybe"} {
		requireStored(t, q, p, kernel, 1, 1, 0, 7)
		requireOverrun(t, q, p, kernel, 9, 9)
	}
	requireStored(t, q, p, "maybe", 0, 9, 0, 0)
	require.Empty(t, buildInfo(t, q, p).Unchecked)
}

// requireOnlyRefuses is requireSafe for a program with facts but no checks.
func requireOnlyRefuses(t *testing.T, q *rt.Queue, p *rt.Program, why string) {
	t.Helper()
	requireOverrun(t, q, p, "fill", 0, 9)
	requireStored(t, q, p, "scatter", 1, 0, 0, 7)
	requireStored(t, q, p, "maybe", 0, 9, 0, 0)
	unchecked := buildInfo(t, q, p).Unchecked
	require.Len(t, unchecked, 1)
	require.Contains(t, unchecked[0], why)
}

// openCountingBuilds returns a queue, and a function that lists its builds so far as "name from origin".
func openCountingBuilds(t *testing.T) (*rt.Queue, func() []string) {
	var mu sync.Mutex
	var builds []string
	q, err := open(t).Device().Open(rt.Observe(func(s rt.Span) {
		mu.Lock()
		defer mu.Unlock()
		if s.Kind == rt.SpanBuild {
			builds = append(builds, s.Name+" from "+string(s.Origin))
		}
	}))
	require.NoError(t, err)
	closeLater(t, q)
	return q, func() []string {
		require.NoError(t, q.Finish(t.Context()))
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(builds)
	}
}

// editedSource changes the text of each build before the driver gets it. The kernel is empty
// for a build of the whole program.
type editedSource struct {
	reading.Source
	edit func(kernel string, text *reading.Text)
}

func (s editedSource) edited(kernel string, text reading.Text) reading.Text {
	s.edit(kernel, &text)
	return text
}

func (s editedSource) Usual() reading.Text   { return s.edited("", s.Source.Usual()) }
func (s editedSource) General() reading.Text { return s.edited("", s.Source.General()) }
func (s editedSource) Kernel(b reading.KernelBuild) reading.Text {
	return s.edited(b.Name, s.Source.Kernel(b))
}

func withEditedBuilds(s spec.Program, edit func(kernel string, text *reading.Text)) spec.Program {
	s.Reader = func(in reading.Input) (reading.Source, error) {
		source, err := device.Read(in)
		return editedSource{source, edit}, err
	}
	return s
}

func TestOnlyALaunchInDoubtBuildsAgain(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, builds := openCountingBuilds(t)
	p := loadText(t, threeWays)
	requireStored(t, q, p, "maybe", 1, 1, 0, 7)
	requireOverrun(t, q, p, "scatter", 9, 0)
	require.Equal(t, []string{"k from source"}, builds())
	requireSafe(t, q, p)
	requireSafe(t, open(t), p)
	require.Equal(t, []string{"k from source", "maybe from source"}, builds())
}

func TestAKernelHasABoundedNumberOfBuilds(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, builds := openCountingBuilds(t)
	p := loadText(t, `kernel void six(global int *a, global int *b, global int *c, global int *d, global int *e, global int *f, global int *on) {
		if (*on) a[1] = b[1] = c[1] = d[1] = e[1] = f[1] = 7;
	}`)
	for short := range 6 {
		var args []rt.Arg
		for i := range 6 {
			length := 2
			if i == short {
				length = 1
			}
			args = append(args, rt.BufferArg(zeroed[int32](t, q, length)))
		}
		require.NoError(t, p.Kernel("six").Launch(q.Over(1), append(args, rt.BufferArg(upload(t, q, []int32{1})))...))
		require.ErrorAs(t, q.Finish(t.Context()), new(*rt.AccessError))
	}
	require.Len(t, builds(), 1+4)
}

func TestLaunchesInDoubtShareOneBuild(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	var written atomic.Int32
	p := embedAsIs(t, withEditedBuilds(specOfText(t, threeWays), func(kernel string, _ *reading.Text) {
		if kernel != "" {
			written.Add(1)
		}
	}))
	var group sync.WaitGroup
	for range 4 {
		q := open(t)
		group.Go(func() {
			_, err := storeAt(q, p, "maybe", 1, 9)
			assert.ErrorAs(t, err, new(*rt.AccessError))
		})
	}
	group.Wait()
	require.EqualValues(t, 1, written.Load())
}

func TestOwnTextRunsIfTheDriverRefusesTheChecks(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", t.TempDir())
	q, log := open(t), logSteps(t, nil)
	s := withEditedBuilds(specOfText(t, threeWays), func(_ string, text *reading.Text) { text.Source += "no such thing;" })
	p := embedAsIs(t, s)
	requireOnlyRefuses(t, q, p, "program k: the driver refuses it with checks")
	require.Equal(t, 1, log.count(runsUnchecked))
	requireOnlyRefuses(t, q, loadBinaries(t, binaryOf(t, q, p)), "the driver refuses it with checks")
	requireSafe(t, q, embedProgram(t, s)) // The cache has not kept the failure.
}

func TestUsualBuildRunsIfTheDriverRefusesAKernels(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, log := open(t), logSteps(t, nil)
	const both = "kernel void both(global int *a, global int *data, int n) { a[data[0]] = 7; if (!data[0]) data[n] = 1; }"
	p := embedAsIs(t, withEditedBuilds(specOfText(t, both), func(kernel string, text *reading.Text) {
		if kernel != "" {
			text.Source += "no such thing;"
		}
	}))
	requireStored(t, q, p, "both", 1, 5, 0, 7)
	requireOverrun(t, open(t), p, "both", 9, 5)
	unchecked := buildInfo(t, q, p).Unchecked
	require.Len(t, unchecked, 1)
	require.Contains(t, unchecked[0], "kernel both: the driver refuses it with checks")
	require.Equal(t, 1, log.count(runsUnchecked))
}

func TestOwnTextRunsIfItCannotBeRead(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, log, s := open(t), logSteps(t, nil), specOfText(t, threeWays)
	s.Reader = func(reading.Input) (reading.Source, error) {
		return nil, &reading.Gap{Place: reading.Place{File: "k.cl", Line: 2}, Reason: "too strange"}
	}
	p := embedAsIs(t, s)
	requireStored(t, q, p, "scatter", 1, 0, 0, 7)
	require.Equal(t, []string{"program k: it cannot be read: k.cl:2: too strange"}, buildInfo(t, q, p).Unchecked)
	require.Equal(t, 1, log.count(runsUnchecked))
}

func TestShortageLeavesNothingUnchecked(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, s, shortage := open(t), specOfText(t, threeWays), error(cl.OutOfHostMemory)
	s.Reader = func(in reading.Input) (reading.Source, error) {
		if shortage != nil {
			return nil, shortage
		}
		return device.Read(in)
	}
	p := embedAsIs(t, s)
	require.ErrorIs(t, p.Build(t.Context(), q), cl.OutOfHostMemory)
	shortage = nil
	requireSafe(t, q, p)
}

// It needs a process of its own, since a driver may apply -Werror to later builds too. A driver's
// cache may keep no log.
func TestWarningsAreAboutTheUsersText(t *testing.T) {
	q := open(t)
	if onPlatform(q, "rusticl") {
		t.Skip("Mesa gives no log for a build that succeeds")
	}
	if !inChild(t, "CLBINDGEN_CACHE=off", "CUDA_CACHE_DISABLE=1") {
		return
	}
	// A compiler warns about these parentheses only where no macro has made them.
	quiet := threeWays + "#define IS(a, b) (a == b)\nint is_one(int n) { if (IS(n, 1)) return 1; return 0; }\n"
	loud := loadText(t, quiet+"#warning look here\nchar wide(void) {   return 300; }\n")
	requireSafe(t, q, loud)
	log := buildInfo(t, q, loud).Log
	require.Contains(t, log, "k.cl:6:2: warning: look here")
	require.Contains(t, log, "k.cl:7:28: warning: ")
	require.Equal(t, log, buildInfo(t, q, loud).Log)

	for _, options := range [][]string{nil, {"-Werror"}} {
		p := with(t, loadText(t, quiet), options...)
		requireSafe(t, q, p)
		require.NotContains(t, buildInfo(t, q, p).Log, "k.cl:")
	}
	if !onPlatform(q, "Oclgrind") { // It ignores the option.
		err := with(t, loud, "-Werror").Build(t.Context(), q)
		require.ErrorContains(t, buildError(t, err), "k.cl:6:2: error: look here")
	}
}

func TestLinkedProgramHasAllItsChecks(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, builds := openCountingBuilds(t)
	seven, err := rt.NewObject("seven.cl", "int seven(void) { return 7; }", nil)
	require.NoError(t, err)
	closeLater(t, seven)
	p := loadText(t, "int seven(void);"+strings.ReplaceAll(threeWays, "7", "seven()"))
	require.NoError(t, p.Link(seven))
	requireSafe(t, q, p)
	requireSafe(t, q, loadBinaries(t, binaryOf(t, q, p)))
	require.ElementsMatch(t, []string{"seven.cl from source", "k from source", "k from binary"}, builds())
}

// Drivers print how many warnings and errors they have found.
func TestChecksMakeNoNoise(t *testing.T) {
	if os.Getenv("RT_TEST_CHILD") != "" {
		requireSafe(t, open(t), loadText(t, threeWays+"#define IS(a, b) (a == b)\nint is_one(int n) { if (IS(n, 1)) return 1; return 0; }"))
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	child := exec.Command(self, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "RT_TEST_CHILD=1", "CLBINDGEN_CACHE=off", "POCL_CACHE_DIR="+t.TempDir(), "CUDA_CACHE_DISABLE=1")
	var stderr strings.Builder
	child.Stderr = &stderr
	require.NoError(t, child.Run())
	require.Empty(t, stderr.String())
}
