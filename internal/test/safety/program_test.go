package safety_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// captureLog returns what the runtime logs from now until the test ends.
func captureLog(t *testing.T) *bytes.Buffer {
	var log bytes.Buffer
	old := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	t.Cleanup(func() { slog.SetDefault(old) })
	return &log
}

// run launches the kernel k, which takes one buffer, and returns the buffer or what a wait found.
func run(t *testing.T, q *rt.Queue, program *rt.Program, n int, data ...int32) ([]int32, error) {
	t.Helper()
	buffer := upload(t, q, data)
	require.NoError(t, program.Kernel("k").Launch(q.Over(n), rt.BufferArg(buffer)))
	return rt.Download(q, buffer)
}

// The description has no accesses, so checked mode has to read them from the source.
func TestOnlyLaunchesThatAreNotProvedGetAnotherBuild(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, log := openStrict(t), captureLog(t)
	program := keep(source.Embed(spec.Program{
		Name: "old",
		Source: `kernel void k(global int *a) {
    int squares[4];
    for (int i = 0; i < 4; i++) squares[i] = i * i;
    a[get_global_id(0)] = squares[get_global_id(0) % 5];
}`,
		Lines:   []spec.Lines{{Start: 1, File: "old.cl", Line: 11}},
		Kernels: []spec.Kernel{{Name: "k", Params: []spec.Param{{Name: "a", Kind: spec.Global, Size: 4}}}},
	}), nil)(t)
	builds := func() int { return strings.Count(log.String(), "building from source") }
	for _, c := range []struct {
		n, length, builds int
		fault             string
	}{
		{n: 4, length: 4, builds: 1},
		{n: 4, length: 3, builds: 2, fault: "old.cl:14: work-item 3 tried to write a[3], but a has 3 elements"},
		{n: 3, length: 4, builds: 2},
		{n: 5, length: 5, builds: 3, fault: "old.cl:14: work-item 4 tried to read squares[4], but squares has 4 elements"},
		{n: 2, length: 1, builds: 3, fault: "work-item 1 tried to write a[1], but a has 1 element"},
	} {
		got, err := run(t, q, program, c.n, make([]int32, c.length)...)
		if c.fault == "" {
			require.NoError(t, err)
			require.Equal(t, []int32{0, 1, 4, 9}[:c.n], got[:c.n])
		} else {
			require.ErrorContains(t, err, c.fault)
		}
		require.Equal(t, c.builds, builds(), "%+v", c)
	}
}

func TestOptions(t *testing.T) {
	q := openStrict(t)
	program := load(t, "kernel void k(global int *a) {\n int t[SIZE] = {0}; t[a[0]] = 5; a[1] = t[1]; int unused; }", "-DSIZE=2", "-cl-mad-enable")
	_, err := run(t, q, program, 1, 2, 0)
	require.ErrorContains(t, err, "test.cl:2: work-item 0 tried to write t[2], but t has 2 elements")
	_, err = run(t, q, keep(program.With("-DSIZE=3", "-cl-std=CL1.1"))(t), 1, 2, 0)
	require.NoError(t, err)
}

// Where pointers can be generic, one function takes those into any address space.
func TestGenericPointers(t *testing.T) {
	q := openStrict(t)
	standard := "-cl-std=CL1.2"
	if q.Device().Info().Version >= "OpenCL 3.0" {
		standard = "-cl-std=CL3.0"
	}
	program := load(t, `
#ifdef __opencl_c_generic_address_space
int get(const int *p, int i) { return p[i]; }
#else
#define get(p, i) p[i]
#endif
kernel void k(global int *a) {
    local int shared[2];
    int own[2] = {3, 4};
    shared[0] = 1, shared[1] = 2;
    a[1] = get(a, 0) + get(shared, a[0]) + get(own, a[0]);
}`, standard)
	got, err := run(t, q, program, 1, 1, 0)
	require.NoError(t, err)
	require.Equal(t, []int32{1, 7}, got)
	_, err = run(t, q, program, 1, 2, 0)
	require.ErrorContains(t, err, "read shared[2], but shared has 2 elements")
}

func TestVectorSubscripts(t *testing.T) {
	q := openStrict(t)
	program := load(t, "kernel void k(global int *a) { int4 v = 1; v[a[0]] = 5; a[1] = (v + v)[a[0] % 4]; }")
	got, err := run(t, q, program, 1, 3, 0)
	require.NoError(t, err)
	require.Equal(t, []int32{3, 10}, got)
	_, err = run(t, q, program, 1, 4, 0)
	require.ErrorContains(t, err, "write v[4], but v has 4 elements")
}
