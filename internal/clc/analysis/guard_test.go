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
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

func guardCases(t testing.TB, file string) map[string]string {
	return clctest.GuardCases(t, "testdata/guard/"+file+".txtar")
}

// prove returns what Program.Guard says about the kernel k.
func prove(t *testing.T, source string, options ...string) (*guard.Proof, error) {
	p := analyze(t, source, options...)
	for _, k := range clctest.Bindable(p.Program) {
		if k.Name == "k" {
			return p.Guard(k)
		}
	}
	require.Fail(t, "no kernel k", source)
	return nil, nil
}

// guardOf describes the proof for kernel k as testdata/guard/inferred.txtar explains, or
// returns "" if there is none.
func guardOf(t *testing.T, source string, options ...string) string {
	proof, err := prove(t, source, options...)
	if err != nil {
		return ""
	}
	if !proof.Idle {
		proof.MaxID = [3]uint64{}
	}
	var sizes []string
	for i, size := range proof.Size {
		sizes = append(sizes, fmt.Sprintf("%s /%d", size.Info().Text, bits.Len64(proof.MaxID[i])))
	}
	parts := []string{strings.Join(sizes, ", ")}
	if proof.Strided {
		parts = append(parts, "strided")
	}
	if proof.Loose {
		parts = append(parts, "loose")
	}
	if proof.MaxGroupID != 0 {
		parts = append(parts, fmt.Sprint("groups /", bits.Len64(proof.MaxGroupID)))
	}
	for _, r := range proof.Requires {
		parts = append(parts, r.String())
	}
	limits := strings.NewReplacer("-2147483648", "INT_MIN", "2147483647", "INT_MAX", "4294967295", "UINT_MAX",
		"1073741823", "INT_MAX/2")
	return limits.Replace(strings.Join(parts, "; "))
}

func TestGuardProved(t *testing.T) {
	for _, file := range []string{"proved", "inferred", "branches"} {
		for name, source := range guardCases(t, file) {
			_, want, _ := strings.Cut(name, ": ")
			assert.Equal(t, want, guardOf(t, source), name)
		}
	}
}

func TestGuardSaysWhyThereIsNoProof(t *testing.T) {
	for name, source := range guardCases(t, "uninferred") {
		_, want, _ := strings.Cut(name, ": ")
		_, err := prove(t, source)
		assert.ErrorContains(t, err, want, name)
	}
}

func TestGuardExact(t *testing.T) {
	for name, source := range guardCases(t, "exact") {
		assert.Equal(t, "n /0", guardOf(t, source), name)
	}
}

func TestGuardExactInEveryDimension(t *testing.T) {
	const source = `__attribute__((weak)) void hook(void) {}
		kernel void k(int w, int h) { if (get_global_id(0) < w && get_global_id(1) < h) hook(); }`
	assert.Equal(t, "w /0, h /0", guardOf(t, source))
}

func TestGuardDoubted(t *testing.T) {
	for name, source := range guardCases(t, "doubted") {
		assert.Empty(t, guardOf(t, source), name)
	}
}

func TestGuardGivesPositions(t *testing.T) {
	p := analyze(t, "kernel void k(global int *a, int n) {\n  if (get_global_id(0) <= n) a[0] = 1;\n}")
	found, err := p.Guard(p.Kernels[0])
	require.NoError(t, err)
	require.Equal(t, "k.cl:2:7", p.Parser.Position(found.Pos).String())

	_, err = prove(t, "kernel void k(global int *a, int n) {\n  if (get_global_id(0) >= n) return;\n  a[get_local_id(0)] = 1;\n}")
	require.ErrorContains(t, err, "k.cl:3:5: get_local_id involves")
}

// The largest id is the last for which the multiple of it fits the variable.
func TestGuardLimitsScaledIDs(t *testing.T) {
	found, err := prove(t, "kernel void k(global int *a, int n) { int i = 3 * get_global_id(0) + 2; if (i < n) a[i] = 1; }")
	require.NoError(t, err)
	require.EqualValues(t, (math.MaxInt32-2)/3, found.MaxID[0])
}

// The largest id plus the largest shift still fits the variable.
func TestGuardLimitsShiftedIDs(t *testing.T) {
	for shift, want := range map[string]int{"wide": math.MaxInt32 - math.MaxInt32/2, "narrow": math.MaxInt32 - math.MaxUint16} {
		found, err := prove(t, "kernel void k(global int *a, int n, int wide, ushort narrow) {"+
			"int i = get_global_id(0) + "+shift+"; if (i < n) a[i] = 1; }")
		require.NoError(t, err)
		assert.EqualValues(t, want, found.MaxID[0], shift)
	}
}

// From OpenCL C 2.0, a pointer with no address space can point to a buffer.
func TestGuardFollowsGenericPointers(t *testing.T) {
	source := clctest.GuardWords.Replace("void add(float *p) { *p += 1; }\nKERNEL { LOOP add(a); }")
	_, err := prove(t, source, "-cl-std=CL2.0")
	require.ErrorContains(t, err, "may write to memory")
}

// Each variable and each function here doubles the work of a prover with no limits.
func TestGuardHasLimits(t *testing.T) {
	const guard = "if (get_global_id(0) < %s) a[0] = 1; }"
	_, err := prove(t, "kernel void k(global int *a, int n0) {"+clctest.Repeat(100, "int n@ = n~ + n~;")+fmt.Sprintf(guard, "n100"))
	require.ErrorContains(t, err, "this bound is not computed")

	functions := "int f0(int x) { return x; }" + clctest.Repeat(100, "int f@(int x) { return f~(x) | f~(x); }")
	_, err = prove(t, functions+"kernel void k(global int *a, int n) {"+fmt.Sprintf(guard, "f100(n)"))
	require.ErrorContains(t, err, "limit")
	_, err = prove(t, functions+clctest.GuardWords.Replace("KERNEL { LOOP a[i] = f100(i); }"))
	require.ErrorContains(t, err, "may write to memory")
	_, err = prove(t, functions+clctest.GuardWords.Replace("KERNEL { LOOP a[i] = f30(i); }"))
	require.NoError(t, err)
}

func TestGuardRefusesOtherKernels(t *testing.T) {
	p := analyze(t, "kernel void k(bool b) {}")
	_, err := p.Guard(p.Kernels[0])
	require.Equal(t, p.Kernels[0].Err, err)
	_, err = p.Guard(&clc.Kernel{Name: "other"})
	require.EqualError(t, err, "kernel other is not from this program")
}

// A size that a build cannot change is preferred to a smaller one that it can.
func TestGuardPrefersBoundsWithoutMacros(t *testing.T) {
	const defaults = "#ifndef LIMIT\n#define LIMIT 64\n#endif\n#define FIXED 32\nenum { limit = LIMIT };\n"
	for _, c := range []struct {
		body, size string
		usesMacros bool
	}{
		{"if (i >= big / 2) return; if (i >= FIXED) return;", "min(big / 2, 32)", false},
		{"if (i >= big / 2) return; if (i >= LIMIT) return;", "big / 2", false},
		{"if (i >= big / 2) return; if (i >= limit) return;", "big / 2", false},
		{"if (i >= big / 2) return;\n#ifndef NV\nif (i >= n) return;\n#endif\n", "big / 2", false},
		{"if (i >= big / LIMIT) return;", "big / 64", true},
		{"\n#ifdef DEBUG\nprintf(\"!\");\n#endif\nif (i >= n) return;", "n", true},
	} {
		proof, err := prove(t, defaults+clctest.GuardWords.Replace("KERNEL { ID ")+c.body+" a[i] = LIMIT; }")
		require.NoError(t, err, c.body)
		assert.Equal(t, c.size, proof.Size[0].Info().Text, c.body)
		assert.Equal(t, c.usesMacros, proof.UsesMacros, c.body)
		assert.False(t, proof.IsDirect(), c.body)
	}
}

// Calls that the trees do not resolve count with every function of their name.
func TestGuardFollowsUnresolvedCalls(t *testing.T) {
	const overloads = `__attribute__((overloadable)) int f(int x) { return x; }
		__attribute__((overloadable)) int f(float x) { return %s; } KERNEL { ID if (i < n) a[i] = %s; }`
	for _, call := range []string{"f((char)1)", "_Generic(1, int: f(1))"} {
		assert.Equal(t, "n /31", guardOf(t, clctest.GuardWords.Replace(fmt.Sprintf(overloads, "1", call))), call)
		assert.Empty(t, guardOf(t, clctest.GuardWords.Replace(fmt.Sprintf(overloads, "get_local_id(0)", call))), call)
	}
}
