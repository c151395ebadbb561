package safety_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// run launches the kernel k, which takes one buffer, and returns the buffer or what a wait found.
func run(t *testing.T, q *rt.Queue, program *rt.Program, n int, data ...int32) ([]int32, error) {
	t.Helper()
	buffer := upload(t, q, data)
	require.NoError(t, program.Kernel("k").Launch(q.Over(n), rt.BufferArg(buffer)))
	return rt.Download(q, buffer)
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
// Compilers differ in whether a pointer with no address space may point to global and local memory.
func TestGenericPointers(t *testing.T) {
	const text = `
kernel void k(global int *a) {
    local int shared[2];
    int own[2] = {3, 4};
    shared[0] = 1, shared[1] = 2;
    a[1] = get(a, 0) + get(shared, a[0]) + get(own, a[0]);
}`
	const generic = "int get(const int *p, int i) { return p[i]; }"
	const onlyPrivate = "int at(const int *p, int i) { return p[i]; }\n#define get(p, i) at((int[]){p[i]}, 0)"
	q := openStrict(t)
	standards := [][]string{nil, {"-cl-std=CL1.1"}, {"-cl-std=CL1.2"}}
	if q.Device().Info().Version >= "OpenCL 3.0" {
		standards = append(standards, []string{"-cl-std=CL3.0"})
	}
	for _, options := range standards {
		program := load(t, generic+text, options...)
		if program.Build(t.Context(), q) != nil {
			program = load(t, onlyPrivate+text, options...)
		}
		got, err := run(t, q, program, 1, 1, 0)
		require.NoError(t, err, options)
		require.Equal(t, []int32{1, 7}, got, options)
		_, err = run(t, q, program, 1, 2, 0)
		require.ErrorContains(t, err, "read shared[2], but shared has 2 elements", options)
	}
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
