package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const fibonacci = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"

func TestRecursionIsFoundForEachKernel(t *testing.T) {
	p := analyze(t, `#include "fib.h"
		int twice(int n) { return 2 * fib(n); }
		kernel void good(global int *o) { *o = 1; }
		kernel void direct(global int *o) { *o = fib(*o); }
		kernel void unbindable(global int *o, bool b) { *o = twice(*o); }
-- fib.h --

`+fibonacci)
	require.NotNil(t, p.Kernels[2].Err)
	require.Equal(t, []Recursion{{"direct", "fib", "fib.h", 2, true}, {"unbindable", "fib", "fib.h", 2, true}}, p.Recursions())
}

// Mesa 25 crashes on each case that is "removable", and PoCL 3.1 too on each that
// "survives". Where there is doubt, the milder answer is wanted.
func TestKindsOfRecursion(t *testing.T) {
	const none, removable, survives = "none", "removable", "survives"
	for _, c := range []struct{ want, functions, body string }{
		{survives, fibonacci, "*o = fib(n);"},
		{survives, fibonacci, "if (get_global_id(0) < n) for (int i = 0; i < 4; i++) o[i] = fib(o[i]);"},
		{survives, fibonacci, "switch (n) { case 1: break; default: do { *o = fib(n); } while (0); }"},
		{survives, "int g(int); int f(int n) { return n < 2 ? n : g(n - 1) + g(n - 2); } int g(int n) { return n < 2 ? n : f(n - 1); }", "*o = f(n);"},
		{survives, "void f(global int *o, int a, int b) { if (a >= b) return; int m = o[a]; f(o, a, m); f(o, m + 1, b); }", "f(o, 0, n);"},
		{survives, "", "if (n > 0) { k(o, n - 1); o[0] = o[0] * 2 + n; }"},

		{removable, "int f(int n, int sum) { if (n == 0) return sum; return f(n - 1, sum + n); }", "*o = f(n, 0);"},
		{removable, "int f(int n) { return n < 2 ? 1 : n * f(n - 1); }", "*o = f(n);"},
		{removable, "int f(int n) { return n < 2 ? 1 : f(n - 1) + f(n - 1); }", "*o = f(n);"},
		{removable, "int f(int n) { if (n < 2) return 1; if (n & 1) return f(n - 1); return f(n / 2); }", "*o = f(n);"},
		{removable, "int f(int n) { return n < 2 ? 1 : n & 1 ? f(n - 1) : f(n / 2); }", "*o = f(n);"},
		{removable, "void f(global int *o, int n) { if (n > 1) f(o, n - 1); else *o = n; }", "f(o, n);"},
		{removable, "void f(global int *o, int n) { if (n > 1) { f(o, n - 1); return; } *o = n; }", "f(o, n);"},
		{removable, "void f(global int *o, int n) { if (n > 0) { *o = n; f(o, n - 1); } }", "f(o, n);"},
		{removable, "int g(int); int f(int n) { return n ? g(n - 1) : 1; } int g(int n) { return n ? f(n - 1) : 0; }", "*o = f(n);"},
		{removable, "int f(int n, int again) { if (again) return f(n + 1, 0) * f(n, 0); return n; }", "*o = f(n, 1);"},
		{removable, fibonacci + "int f(int n, int slow) { return slow ? fib(n) : n; }", "*o = f(n, 0);"},
		{removable, fibonacci, "*o = fib(1);"},

		{none, fibonacci, "*o = n;"},
		{none, fibonacci, "*o = sizeof(fib(n));"},
		{none, fibonacci, "if (0) *o = fib(n);"},
		{none, fibonacci, "const int debug = 0; if (debug && n > 1) *o = fib(n);"},
		{none, fibonacci, "*o = 1 || fib(n);"},
		{none, fibonacci, "*o = 2 > 1 ? n : fib(n);"},
		{none, fibonacci, "while (0) *o = fib(n);"},
		{none, fibonacci, "if (1) return; *o = fib(n);"},
		{none, fibonacci, "switch (1) { case 0: *o = fib(n); }"},
		{none, fibonacci, "\n#ifndef SOME_VENDOR\n*o = fib(n);\n#endif\n"},
		{none, "int f(int f) { return (f); }", "*o = f(n);"},
		{none, "__attribute__((overloadable)) int f(int n) { return n; } __attribute__((overloadable)) int f(float x) { return f((int)x); }", "*o = f(1.0f * n);"},
	} {
		source := c.functions + "\nkernel void k(global int *o, int n) { " + c.body + " }"
		got := none
		for _, r := range analyze(t, source).Recursions() {
			if got = removable; r.Survives {
				got = survives
			}
		}
		assert.Equal(t, c.want, got, source)
	}
}

func TestOnlyCyclesOfNamesNeedTrees(t *testing.T) {
	const prototypes = "int f(int); int g(int); kernel void k(global int *o) { *o = f(*o) + g(*o); } int f(int n) { return g(n); }"
	assert.False(t, namesFormCycle(analyze(t, prototypes+"int g(int n) { return n; }").Parser))
	assert.True(t, namesFormCycle(analyze(t, prototypes+"int g(int n) { return f(n); }").Parser))
}
