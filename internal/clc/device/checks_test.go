package device_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

func placeInFile(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} }

func readProgram(t *testing.T, text string, flags ...string) reading.Source {
	t.Helper()
	program, err := device.Read(reading.Input{
		Text: text, Flags: flags, Directives: map[string]reading.Directives{"marked": {Unchecked: true}},
		Place: placeInFile,
	})
	require.NoError(t, err)
	return program
}

// checkedNames returns, for each kernel with checks in a build, the names of the objects that it checks.
func checkedNames(program reading.Source, build reading.Text) map[string]string {
	all := map[string]string{}
	for kernel, checked := range build.Checks.Kernels {
		var names []string
		for i, object := range program.Facts().Kernel(kernel).Objects {
			if checked.Has(i) {
				names = append(names, object.Name)
			}
		}
		all[kernel] = strings.Join(names, " ")
	}
	return all
}

func TestWhatEachBuildChecks(t *testing.T) {
	program := readProgram(t, `
int at(global int *p, int i) { return p[i]; }
kernel void copy(global int *out, global int *in, int n) { out[n] = at(in, n); }
kernel void gather(global int *out, global int *in, global int *index) { *out = at(in, at(index, 0)); }
kernel void maybe(global int *out, int n) { global int *p = n ? out : 0; *p = 1; }
kernel void marked(global int *out) { *out = at(out, *out); }
kernel void nothing(int n) {}`)
	require.Equal(t, map[string]string{"gather": "in", "maybe": ""}, checkedNames(program, program.Usual()))
	require.Equal(t, map[string]string{"copy": "out in", "gather": "out in index", "maybe": "out"}, checkedNames(program, program.General()))
	require.Equal(t, map[string]string{"gather": "out in"}, checkedNames(program, program.Kernel(reading.KernelBuild{Name: "gather", Checked: bounds.ObjectSet{1}})))
	require.Equal(t, map[string]string{"copy": "in"}, checkedNames(program, program.Kernel(reading.KernelBuild{Name: "copy", Checked: bounds.ObjectSet{0b110}})))
	require.Empty(t, program.Kernel(reading.KernelBuild{Name: "marked", Checked: bounds.ObjectSet{1}}).Checks.Kernels)
}

func TestAVendorsFunctionReachesOnlyItsArguments(t *testing.T) {
	const own = `__attribute__((overloadable)) int at(long i) { int u[2] = {0}; return u[i]; }
int later(int i);
`
	for statement, want := range map[string]map[string]string{
		"*out = vendor_swap(t[n]);":   {},
		"vendor_fill(s, t[n]);":       {"k": "s"},
		"vendor_fill(&t[n], 0);":      {"k": "t"},
		"*out = t[vendor_swap(n)];":   {"k": "t"},
		"*out = t[n] + at(n) + s[n];": {"k": "s t"},
		"*out = t[n] + later(n);":     {"k": "s t"},
	} {
		program := readProgram(t, own+"kernel void k(global int *out, int n) { local int s[4], t[4]; s[n] = t[n];"+statement+"}")
		require.Equal(t, want, checkedNames(program, program.Usual()), statement)
	}
}

func TestAProgramWithStateHasOneBuild(t *testing.T) {
	program := readProgram(t, `global int counts[4];
kernel void count(global int *a, int i) { *a = counts[i]++; }
kernel void other(global int *a) { *a = 1; }`, "-cl-std=CL2.0")
	require.True(t, program.Facts().HasState)
	require.Empty(t, program.Facts().Kernel("count").Gaps)
	require.Equal(t, map[string]string{"count": "a counts", "other": "a"}, checkedNames(program, program.General()))
	require.Equal(t, program.General(), program.Usual())
	require.Equal(t, program.General(), program.Kernel(reading.KernelBuild{Name: "other"}))
}

func TestAccessesThatAreSafeInAnyLaunch(t *testing.T) {
	const helpers = `typedef struct { int words[4], length; } block;
int last(const int *p) { return p[3]; }
int sum(block *b) { return last(b->words) + b->length; }
`
	for _, statements := range []string{
		"n = t[n & 3] + t[(uint)n % 4] + t[(uint)n >> 30] + t[n ? 1 : 2];",
		"const int i = n & 1; n = t[2 * i + 1];",
		"for (int i = 0; i < 4; i += 2) t[i + 1] = n;",
		"block b = {{0}}; n = sum(&b) + last(t);",
		"int *p = t + 1; n = p[2] + vload2(1, t).x;",
		"float c; n = sincos((float)n, &c);",
		"int4 v = n; n = v[n & 3];",
	} {
		program := readProgram(t, helpers+"kernel void k(int n) { int t[4] = {0};"+statements+"}")
		require.Empty(t, program.General().Checks.Kernels, statements)
	}
}

func TestPointersThatAreSetBeforeUseNeedNoCheck(t *testing.T) {
	program := readProgram(t, `kernel void k(global int *a, global int *b, int n) {
    global int *p;
    if (n) p = a; else p = b;
    for (int i = 0; i < n; i++) { global int *q; q = p + i; *q = 0; }
}`)
	require.Empty(t, program.Usual().Checks.Kernels)
}

func TestGaps(t *testing.T) {
	for text, want := range map[string]string{
		"int f(int i) { return i ? f(i - 1) : 0; }" + kernelWith("*a = f(i);"): "f is recursive, so it may overflow its stack",
		"int f(int i);" + kernelWith("*a = f(i);"):                             "",
		"int f(global int *p);" + kernelWith("*a = f(a);"):                     "f is given memory, and is not in this source",
		"global int *f(void);" + kernelWith("*f() = 1;"):                       "it is not known where f () points",
		kernelWith("*a = vendor_load(a);"):                                     "vendor_load is given memory, and it is not known what it does there",
		kernelWith("float32 v; v.lo.s0 = a[i];"):                               "",
		kernelWith("float32 v; v[i] = 0;"):                                     "the expression is not understood",
		kernelWith("vendor_pointer p; vload2(0, p);"):                          "vload2 is given memory, and it is not known what it does there",
		kernelWith(`constant char *words[1] = {"a"}; *a = words[0][i];`):       "it is not known where words[0] points",
		"extern constant int t[];" + kernelWith("*a = t[i];"):                  "the length of t is not in this source",
		"constant int t[][2] = {1, 2, 3, 4};" + kernelWith("*a = t[i][0];"):    "",
	} {
		var reasons []string
		for _, gap := range readProgram(t, text).Facts().Kernel("k").Gaps {
			reasons = append(reasons, gap.Reason)
		}
		require.Equal(t, want, strings.Join(reasons, "; "), text)
	}
}

func TestRecursionAndPrivateSize(t *testing.T) {
	facts := readProgram(t, `int odd(int n);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; }
int small(int n) { int t[2] = {n}; return t[0]; }
int large(int n) { struct { int t[10]; } s = {{n}}; return s.t[0] + small(n); }
kernel void marked(global int *a) { *a = even(*a); }
kernel void k(global int *a) { local int shared[50]; char own[100]; *a = small(1) + large(2); }`).Facts()
	require.Equal(t, &reading.Recursion{Function: "odd", Place: reading.Place{File: "k.cl", Line: 2}}, facts.Kernel("marked").Recursion)
	require.Nil(t, facts.Kernel("k").Recursion)
	require.Equal(t, 100+40+8, facts.Kernel("k").PrivateSize)
}

func TestTheLimitOnArguments(t *testing.T) {
	withPointers := func(n int) reading.Source {
		return readProgram(t, fmt.Sprintf("kernel void k(%s global int *a) { a[*a] = 1; }", clctest.Repeat(n-1, "global int *p@,")))
	}
	require.Empty(t, withPointers(63).Facts().Kernel("k").Gaps)

	program := withPointers(64)
	require.Equal(t, "its parameters leave the device no room for the size of p62, p63", program.Facts().Kernel("k").Gaps[0].Reason)
	require.Equal(t, map[string]string{"k": "a"}, checkedNames(program, program.Usual()))

	program = withPointers(128)
	require.Equal(t, "its parameters leave the device no room for the arguments of its checks", program.Facts().Kernel("k").Gaps[0].Reason)
	require.Empty(t, program.General().Checks.Kernels)
}
