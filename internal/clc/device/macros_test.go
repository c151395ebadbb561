package device_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/internal/test/rawcl"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// driversMacros stands for what a driver defines, in its header or from an environment variable.
// The front end is not shown these options.
const driversMacros = " -DWIDTH=4 -DSUM=1+2 -DREAL=short -DEMPTY= -DFEATURE_7=1 -D__VENDOR=3 -DITSELF=ITSELF -DTWICE(x)=((x)*2) -DBUMP(x)=x++ "

// sameAsTheDevice holds programs that fill out. Text after "---" is the body of their kernel.
var sameAsTheDevice = map[string]string{
	"operators": `
#ifndef __has_builtin
#define __has_builtin(x) 0
#endif
#define WANTED __builtin_clz
#define ATTRIBUTE overloadable
#define HAS(x) __has_builtin(x)
#define ASK __has_attribute
---
#if __has_builtin(__builtin_clz)
out[0] = 1;
#endif
#if __has_builtin(__builtin_nothing) || !__has_attribute(overloadable)
out[1] = 1;
#elif __has_extension(c_static_assert) && !__has_feature(cxx_lambdas)
out[1] = 2;
#endif
#if __has_builtin(WANTED)
out[2] = 1;
#endif
#if HAS(WANTED) && ASK(overloadable)
out[3] = 1;
#endif
#if __has_attribute(ATTRIBUTE)
out[4] = 1;
#endif
#if defined(__has_include) && defined __has_warning && !defined(__has_nothing)
#if !__has_include(<no/such file.h>) && __has_warning("-Wall") && __is_identifier(word)
out[5] = 1;
#endif
#endif
#ifdef __has_nothing
#if __has_nothing(1)
out[6] = 1;
#endif
#endif`,
	"versions and features": `
#define JOIN(a, b) a##b
#define FEATURE(name) JOIN(__opencl_c_, name)
---
out[0] = __OPENCL_VERSION__;
out[1] = __OPENCL_C_VERSION__;
#if __OPENCL_C_VERSION__ >= CL_VERSION_1_2 && FEATURE(int64)
out[2] = 1;
#elif __OPENCL_C_VERSION__ == 120
out[2] = 2;
#endif
#ifdef __FAST_RELAXED_MATH__
out[3] = 1;
#endif
#if defined(cl_khr_fp16) + 2 * defined(FP_FAST_FMAF) + 4 * defined(M_PI) + 8 * defined(sin) > 4
out[4] = 1;
#endif
#if true && L'\0' - 1 < 0
out[5] = 1;
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if defined(cl_khr_fp64) && DBL_DIG == 15 && !defined(cl_khr_nothing)
out[6] = 1;
#endif
#endif`,
	"a driver's macros in conditionals": `
#define JOIN(a, b) a##b
#define LEVEL 7
#define FEATURE(n) JOIN(FEATURE_, n)
#ifndef WIDTH
#define WIDTH 8
#endif
---
#if WIDTH == 4 && SUM * 2 == 5 && TWICE(LEVEL) == 14
out[0] = 1;
#endif
#if FEATURE(LEVEL) && !FEATURE(8) && (EMPTY + 0) == 0 && !ITSELF
#if __VENDOR > 2
out[1] = 1;
#endif
#endif
#undef SUM
#if defined(SUM) || SUM
out[2] = 1;
#endif`,
	"a driver's macros in code": `
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
---
REAL a[WIDTH];
int i = 2, ITSELF = 5;
BUMP(i);
out[0] = sizeof(a);
out[1] = SUM * TWICE(TWICE(i) + WIDTH) EMPTY;
out[2] = sizeof(JOIN(float, WIDTH)) + ITSELF;
out[3] = sizeof(TEXT(SUM)) + 10 * TEXT(__VENDOR)[0] + 1000 * sizeof(QUOTE(WIDTH));`,
	"the user's macros over a driver's": `
#undef WIDTH
#define WIDTH 2
#undef REAL
#undef max
#define max(a, b) ((a) - (b))
#undef M_PI_F
#define M_PI_F 3
#pragma push_macro("SUM")
#pragma push_macro("abs")
#undef SUM
#undef abs
#define SUM 40
constant int abs_or_sum = SUM;
#pragma pop_macro("abs")
#pragma pop_macro("SUM")
---
int REAL = WIDTH, max = 7;
out[0] = REAL + max(1, 2) + max + M_PI_F;
out[1] = abs_or_sum + SUM;
#ifdef SUM
out[2] = abs(out[9] - 3);
#endif`,
	"lines, counters and strings": `
#define HERE(a, b) (__LINE__ * 1000 + (b))
#define QUOTE(x) #x
#define NEXT __COUNTER__
#define SAME(x) x
---
out[0] = __LINE__;
out[1] = HERE(1,
    __LINE__
    );
out[2] = NEXT;
#if NEXT == 1 && __LINE__ > 10
out[3] = NEXT;
#endif
out[4] = sizeof(QUOTE(  a  +
    "b\n" '\'' /* c */ d ));
out[5] = SAME(1 +
    HERE(1, 2)
    );
out[6] = sizeof(__FILE__) > 1;
out[7] = 5 SAME(-)SAME(-)3;`,
	"pragmas": `
#define PACKING 2
#define ROUNDS 4
#define PRAGMA(x) _Pragma(#x)
#define ON OFF
#pragma OPENCL FP_CONTRACT ON
#pragma pack(push, PACKING)
typedef struct { char c; int i; } tight;
#pragma pack(pop)
#warning this isn't an error
---
out[0] = sizeof(tight);
#pragma unroll ROUNDS
for (int i = 0; i < 4; i++) out[1] += i;
PRAGMA(clang loop unroll_count(ROUNDS))
for (int i = 0; i < 4; i++) out[2] += i;`,
	"constants": `---
out[0] = as_int(NAN);
out[1] = as_int(INFINITY) ^ as_int(HUGE_VALF) >> 1;
out[2] = CLK_LOCAL_MEM_FENCE * 16 + CLK_GLOBAL_MEM_FENCE;
float floats[] = {FLT_MAX, FLT_MIN, FLT_EPSILON, MAXFLOAT, M_E_F, M_LOG2E_F, M_LOG10E_F, M_LN2_F, M_LN10_F, M_PI_F, M_PI_2_F,
    M_PI_4_F, M_1_PI_F, M_2_PI_F, M_2_SQRTPI_F, M_SQRT2_F, M_SQRT1_2_F};
for (int i = 0; i < 17; i++) out[3] = as_uint(out[3]) * 31 + as_uint(floats[i]);
long integers[] = {CHAR_BIT, CHAR_MAX, CHAR_MIN, SCHAR_MAX, SCHAR_MIN, UCHAR_MAX, SHRT_MAX, SHRT_MIN, USHRT_MAX, INT_MAX, INT_MIN,
    UINT_MAX, LONG_MAX, LONG_MIN, ULONG_MAX, FLT_DIG, FLT_MANT_DIG, FLT_MAX_10_EXP, FLT_MAX_EXP, FLT_MIN_10_EXP, FLT_MIN_EXP, FLT_RADIX};
for (int i = 0; i < 22; i++) out[4] = as_uint(out[4]) * 31 + (ulong)integers[i] % 1000003;
#ifdef cl_khr_fp64
double doubles[] = {DBL_MAX, DBL_MIN, DBL_EPSILON, M_E, M_LOG2E, M_LOG10E, M_LN2, M_LN10, M_PI, M_PI_2, M_PI_4, M_1_PI, M_2_PI,
    M_2_SQRTPI, M_SQRT2, M_SQRT1_2};
for (int i = 0; i < 16; i++) out[5] = as_uint(out[5]) * 31 + as_ulong(doubles[i]) % 1000003;
#endif`,
}

// compiler is a real device's, under some flags.
type compiler struct {
	rawcl.Device
	t     *testing.T
	flags string
}

func (c compiler) build(source string) (cl.Program, error) {
	program, err := c.Context.CreateProgramWithSource(source)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { require.NoError(c.t, program.Release()) })
	if err := program.Build(c.Handle, c.flags+" -w"); err != nil {
		log, _ := cl.String(program.On(c.Handle), cl.ProgramBuildLog)
		return 0, fmt.Errorf("%w: %s", err, log)
	}
	return program, nil
}

// run implements [reading.RunProbe].
func (c compiler) run(source, name string, output []byte) error {
	program, err := c.build(source)
	if err != nil {
		return err
	}
	kernel, err := program.CreateKernel(name)
	require.NoError(c.t, err)
	q, buffer := c.Queue(c.t), c.Buffer(c.t, len(output))
	require.NoError(c.t, q.WriteBuffer(buffer, true, 0, output, cl.Sync{}))
	launcher := cl.NewLauncher(kernel, 1)
	launcher.SetWord(0, 8, uint64(buffer))
	launcher.Work = cl.NDRange{Dims: 1, Global: [3]int{1}, Local: [3]int{1}}
	_, err = launcher.Enqueue(q, cl.Sync{})
	return errors.Join(err, q.ReadBuffer(buffer, true, 0, output, cl.Sync{}), kernel.Release())
}

func (c compiler) ask(questions []reading.Question) ([]string, error) {
	if slices.ContainsFunc(questions, func(q reading.Question) bool { return q.Kind == reading.Expansion }) {
		return reading.RunProbe(c.run).AskDevice(questions)
	}
	return reading.ListKernels(func(source string) ([]string, error) {
		program, err := c.build(source)
		if err != nil {
			return nil, err
		}
		names, err := cl.String(program, cl.ProgramKernelNames)
		return strings.Split(names, ";"), err
	}).AskDevice(questions)
}

func (c compiler) result(source string) []byte {
	output := make([]byte, 40)
	require.NoError(c.t, c.run(source, "k", output), source)
	return output
}

func inputFor(text string, ask reading.AskDevice, flags ...string) reading.Input {
	return reading.Input{
		Text: text, Flags: flags, AskDevice: ask, Directives: map[string]reading.Directives{"k": {Unchecked: true}},
		Place: func(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} },
	}
}

func TestExpansionEqualsTheDevices(t *testing.T) {
	d := rawcl.Open(t)
	for name, program := range sameAsTheDevice {
		flagSets := [][]string{nil}
		if name == "versions and features" {
			flagSets = append(flagSets, []string{"-cl-std=CL1.2", "-cl-fast-relaxed-math"})
		}
		for _, flags := range flagSets {
			t.Run(name, func(t *testing.T) {
				text := strings.Replace(program, "---", "kernel void k(global int *out) {", 1) + "\n}\n"
				plain := compiler{d, t, strings.Join(flags, " ")}
				withMacros := compiler{d, t, plain.flags + driversMacros}
				source, err := device.Read(inputFor(text, withMacros.ask, flags...))
				require.NoError(t, err)

				want := withMacros.result(text)
				require.NotEqual(t, make([]byte, len(want)), want)
				require.Equal(t, want, withMacros.result(source.Usual().Source))
				// None of those macros is left in the text, so the analyses saw what each stands for.
				require.Equal(t, want, plain.result(source.Usual().Source))
			})
		}
	}
}

func TestGuessThatTheCompilerRefuses(t *testing.T) {
	c := compiler{rawcl.Open(t), t, "-DSTRICT"}
	const text = `kernel void k(global int *out) {
#ifndef STRICT
#if __no_such_operator(1)
#endif
#elif __OPENCL_VERSION__ > 100
out[0] = 1;
#endif
}`
	source, err := device.Read(inputFor(text, c.ask))
	require.NoError(t, err)
	require.Equal(t, c.result(text), c.result(source.Usual().Source))
}

func TestErrorDirective(t *testing.T) {
	const text = "\n#ifndef WIDTH\n#error give a width\n#endif\nkernel void k() {}"
	d := rawcl.Open(t)
	_, err := device.Read(inputFor(text, compiler{d, t, ""}.ask))
	require.Equal(t, &reading.Gap{Place: reading.Place{File: "k.cl", Line: 3}, Reason: "#error give a width"}, err)
	_, err = device.Read(inputFor(text, compiler{d, t, driversMacros}.ask))
	require.NoError(t, err)
}
