package safety_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// Each program has a kernel k that, on its line 3, writes 7 to a[a[0]].
func TestWaysToWriteAProgram(t *testing.T) {
	const body = "{ a[a[0]] = 7; }"
	const viaHelper = "typedef struct { int v[2]; } pair; pair both(int x) { pair p = {{x, x}}; return p; }\n" +
		"kernel void k(global int *a) { local int l[2]; l[a[0] & 1] = 7;\n a[a[0]] = both(l[a[0] & 1]).v[a[0] & 1]; }"
	q := openStrict(t)
	for name, c := range map[string]struct{ text, option string }{
		"CRLF":            {text: "\ufeff// caf\xe9\r\n#define K kernel void k(global int *a)\r\nK " + body + "\r\n"},
		"continued lines": {text: "#define K \\\n kernel void k(global int *a)\nK " + body},
		"prototypes":      {text: "kernel void k(global int *);\nvoid k(global int a[]);\nkernel void k(global int a[]) " + body},
		"attributes": {text: "static inline __attribute__((always_inline)) int seven(void) __attribute__((const));\nstatic inline int seven() { return 7; }\n" +
			"__attribute__((reqd_work_group_size(1, 1, 1))) kernel __attribute__((vec_type_hint(int))) void k(global int *a) { a[a[0]] = seven(); }"},
		"pointer to row":   {text: "global int (*rows(global int *p))[1] { return (global int (*)[1])p; }\n\nkernel void k(global int *a) { rows(a)[a[0]][0] = 7; }"},
		"name in brackets": {text: "int (seven)(int x) { return 7; }\n\nkernel void k(global int *a) { a[a[0]] = seven(0); }"},
		"library's name":   {text: "#define min(a, b) 7\n#define ulong int\nkernel void k(global int *a) { ulong size = min(1, 2), state = a[0]; a[state] = size; }"},
		"packing": {text: "#pragma pack(1)\ntypedef struct { char c; int i; } packed;\n" +
			"kernel void k(global int *a) { a[a[0]] = sizeof(packed) + 2; }"},
		"not optimized": {viaHelper, "-cl-opt-disable"},
		"version 1.1":   {viaHelper, "-cl-std=CL1.1"},
		"fast":          {viaHelper, "-cl-fast-relaxed-math"},
	} {
		t.Run(name, func(t *testing.T) {
			program := load(t, c.text, strings.Fields(c.option)...)
			got, err := run(t, q, program, 1, 1, 0)
			require.NoError(t, err)
			require.Equal(t, []int32{1, 7}, got)
			_, err = run(t, q, program, 1, 2, 0)
			require.ErrorContains(t, err, "test.cl:3: work-item 0 tried to write a[2], but a has 2 elements")
		})
	}
}

func TestKernelWithoutParameters(t *testing.T) {
	q := openStrict(t)
	program := load(t, `kernel void none(void);
kernel void none(void) { volatile int a[2]; a[(int)sqrt(get_global_id(0) * get_global_id(0) + 0.5f)] = 1; }
kernel void empty() { local int a[2]; atomic_inc(a + get_global_id(0)); }`)
	for _, name := range []string{"none", "empty"} {
		require.NoError(t, program.Kernel(name).Launch(q.Over(2)))
		require.NoError(t, q.Finish(t.Context()))
		require.ErrorContains(t, errors.Join(program.Kernel(name).Launch(q.Over(3)), q.Finish(t.Context())), "write a[2], but a has 2 elements")
	}
}

// The source of this kernel is adapted, so that every driver gets the union's bytes right.
func TestValuesWithArrays(t *testing.T) {
	q := openStrict(t)
	k := load(t, `typedef union { struct { char c; int i; } padded; uchar bytes[8]; } word;
typedef struct { int parts[2]; } pair;
kernel void k(global int *a, word w, global float *, pair p);
int part(pair p, int i) { return p.parts[i]; }
kernel void k(global int *a, word w, global float *unused, pair p) { a[2] = w.bytes[a[0]] + p.parts[a[1] & 1] + part(p, a[1]); }`).Kernel("k")
	launch := func(indices ...int32) ([]int32, error) {
		a := upload(t, q, append(indices, 0))
		require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(a), rt.ValueArg(&[8]byte{1, 2, 3}), rt.BufferArg(upload(t, q, []float32{0})), rt.ValueArg(&[2]int32{10, 20})))
		return rt.Download(q, a)
	}
	got, err := launch(2, 1)
	require.NoError(t, err)
	require.EqualValues(t, 43, got[2])
	_, err = launch(8, 1)
	require.ErrorContains(t, err, "test.cl:5: work-item 0 tried to read byte 8 of w, but w has 8 bytes")
	_, err = launch(2, 2)
	require.ErrorContains(t, err, "test.cl:4: work-item 0 tried to read byte 8 of p, but p has 8 bytes")
}
