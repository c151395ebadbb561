package analysis

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

// infer returns what Program.Infer says about the kernel k.
func infer(t *testing.T, source string, options ...string) (*Inference, error) {
	p := analyze(t, source, options...)
	for _, k := range clctest.Bindable(p.Program) {
		if k.Name == "k" {
			return p.Infer(k)
		}
	}
	require.Fail(t, "no kernel k", source)
	return nil, nil
}

// describeInference writes an inference as testdata/guard/inferred.txtar explains.
func describeInference(found *Inference) string {
	var sizes []string
	for i, size := range found.Size {
		sizes = append(sizes, fmt.Sprintf("%s /%d", size, bits.Len64(found.MaxID[i])))
	}
	parts := []string{strings.Join(sizes, ", ")}
	if found.Strided {
		parts = append(parts, "strided")
	}
	if found.MaxGroupID != 0 {
		parts = append(parts, fmt.Sprint("groups /", bits.Len64(found.MaxGroupID)))
	}
	text := strings.Join(append(parts, found.Requires...), "; ")
	return strings.NewReplacer("-2147483648", "INT_MIN", "2147483647", "INT_MAX", "4294967295", "UINT_MAX").Replace(text)
}

func TestInferred(t *testing.T) {
	for name, source := range guardCases(t, "inferred") {
		_, want, _ := strings.Cut(name, ": ")
		found, err := infer(t, source)
		if assert.NoError(t, err, name) {
			assert.Equal(t, want, describeInference(found), name)
		}
	}
}

func TestNotInferred(t *testing.T) {
	for name, source := range guardCases(t, "uninferred") {
		_, want, _ := strings.Cut(name, ": ")
		_, err := infer(t, source)
		assert.ErrorContains(t, err, want, name)
		assert.Empty(t, guardOf(t, source), name)
	}
}

// What is no reason to doubt a guard without -infer is none with it, and the
// other way round, apart from the idioms that it adds.
func TestInferAgreesWithGuard(t *testing.T) {
	for name, source := range guardCases(t, "proved") {
		_, err := infer(t, source)
		assert.NoError(t, err, name)
	}
	for name, source := range guardCases(t, "exact") {
		_, err := infer(t, source)
		assert.Error(t, err, name)
	}
	var inferred []string
	for name, source := range guardCases(t, "doubted") {
		if found, err := infer(t, source); err == nil {
			inferred = append(inferred, name+": "+describeInference(found))
		}
	}
	assert.ElementsMatch(t, []string{
		"greater for greater or equal: max(n + 1, 0) /31",
		"less or equal for less: max(n + 1, 0) /31",
		"a read before the guard: max(n, 0) /0",
		"a read by pointer before the guard: max(n, 0) /0",
		"a read earlier in the condition: max(n, 0) /0",
		"a read between two bounds: max(n, 0) /0, max(m, 0) /0",
		"a division before the guard: max(n, 0) /0",
		"a changed bound: max(n * 2, 0) /31; n * 2 >= INT_MIN && n * 2 <= INT_MAX",
		"an assigned bound: max(m, 0) /31",
		"a bound plus one: max(n + 1, 0) /31; n + 1 <= INT_MAX",
		"a narrowed bound: max(n, 0) /31; n >= -128 && n <= 127",
		"a hidden bound: 99 /31",
		"a constant bound: 8 /31",
	}, inferred)
}

func TestInferGivesPositions(t *testing.T) {
	found, err := infer(t, "kernel void k(global int *a, int n) {\n  if (get_global_id(0) <= n) a[0] = 1;\n}")
	require.NoError(t, err)
	require.Equal(t, "k.cl:2:7", found.Pos.String())

	_, err = infer(t, "kernel void k(global int *a, int n) {\n  if (get_global_id(0) >= n) return;\n  a[get_local_id(0)] = 1;\n}")
	require.ErrorContains(t, err, "k.cl:3:5: get_local_id involves")
}

// The largest id is the last for which the multiple of it fits the variable.
func TestInferLimitsScaledIDs(t *testing.T) {
	found, err := infer(t, "kernel void k(global int *a, int n) { int i = 3 * get_global_id(0) + 2; if (i < n) a[i] = 1; }")
	require.NoError(t, err)
	require.EqualValues(t, (math.MaxInt32-2)/3, found.MaxID[0])
}

// Options can be replaced at run time, so a bound must not rely on their values.
func TestInferWithOptions(t *testing.T) {
	const source = "kernel void k(global T *a, int n) { int i = get_global_id(0); if (i < n / WIDTH) a[i] = 1; }"
	_, err := infer(t, "#define WIDTH 4\n"+source, "-DT=int")
	require.NoError(t, err)
	_, err = infer(t, source, "-DT=int", "-DWIDTH=4")
	require.ErrorContains(t, err, "under another -D option")
}

// From OpenCL C 2.0, a pointer with no address space can point to a buffer.
func TestInferFollowsGenericPointers(t *testing.T) {
	source := clctest.GuardWords.Replace("void add(float *p) { *p += 1; }\nKERNEL { LOOP add(a); }")
	_, err := infer(t, source, "-cl-std=CL2.0")
	require.ErrorContains(t, err, "may write to memory")
}

// Each variable and each function here doubles the work of a prover with no limits.
func TestInferHasLimits(t *testing.T) {
	const guard = "if (get_global_id(0) < %s) a[0] = 1; }"
	_, err := infer(t, "kernel void k(global int *a, int n0) {"+clctest.Repeat(100, "int n@ = n~ + n~;")+fmt.Sprintf(guard, "n100"))
	require.ErrorContains(t, err, "this bound is not computed")

	functions := "int f0(int x) { return x; }" + clctest.Repeat(100, "int f@(int x) { return f~(x) | f~(x); }")
	_, err = infer(t, functions+"kernel void k(global int *a, int n) {"+fmt.Sprintf(guard, "f100(n)"))
	require.ErrorContains(t, err, "limit")
	_, err = infer(t, functions+clctest.GuardWords.Replace("KERNEL { LOOP a[i] = f100(i); }"))
	require.ErrorContains(t, err, "may write to memory")
	_, err = infer(t, functions+clctest.GuardWords.Replace("KERNEL { LOOP a[i] = f30(i); }"))
	require.NoError(t, err)
}

func TestInferRefusesOtherKernels(t *testing.T) {
	p := analyze(t, "kernel void k(bool b) {}")
	_, err := p.Infer(p.Kernels[0])
	require.Equal(t, p.Kernels[0].Err, err)
	_, err = p.Infer(&clc.Kernel{Name: "other"})
	require.EqualError(t, err, "kernel other is not from this program")
}
