package device_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

var markedUse = regexp.MustCompile(`\b(n|N|clbindgen_given_2)\b`)

// In each body, n marks a use of the specialized parameter that becomes a constant, and N one
// that still reads the argument.
func TestWhichUsesBecomeConstants(t *testing.T) {
	const helpers = `constant float table[4] = {0.1f, 0.2f, 0.3f, 0.4f};
float scaled(float x, int by) { return x * by; }
float at(global const float *p, int i) { return p[i]; }
void set(float *p) { *p = 0.3f; }
`
	for name, body := range map[string]string{
		"subscript":          "if (i < n) a[i * n] = b[i % n] * b[i / n];",
		"sum from zero":      "float s = 0; for (int k = 0; k < n; k++) s += b[k] * b[k * n]; a[i] = sqrt(s) * 0.3f * b[0];",
		"sum in memory":      "a[i] = 0; for (int k = 0; k < n; k++) a[i] += b[k]; a[i] *= b[0];",
		"sum of integers":    "int s = 0; for (int k = 0; k < n; k++) s += (int)b[k]; a[i] = s * b[0];",
		"fused sum":          "float4 s = 0; for (int k = 0; k < n; k++) s = mad(vload4(k, b), b[k], s); a[i] = dot(s, s);",
		"exact":              "a[i] = fmax(b[i], (float)n) + n;",
		"helper's subscript": "a[i] = at(b, n) * b[0];",
		"outer condition":    "if (i < n) { float w = 0.3f; w += 1; a[i] = w * b[i]; }",
		"later constant":     "a[i] /= b[n]; if (n > 3) a[i] = 0.3f;",
		"early return":       "if (i >= n) return; float w = 0.3f; a[i] = w * b[i];",

		"mean":              "float s = 0; for (int k = 0; k < n; k++) s += b[k]; a[i] = s / N;",
		"function":          "a[n] = sin((float)N);",
		"power":             "a[n] = pown(b[0], N);",
		"variable":          "int j = N + 2; a[n] = b[0] * j;",
		"cancelled id":      "for (int x = i - N; x <= i + N; x++) a[i] += b[x] * (x - i);",
		"unrolled weights":  "for (int k = 0; k < N; k++) a[n] *= exp(-0.1f * k);",
		"sum from one":      "float s = 1; for (int k = 0; k < N; k++) s += b[k]; a[n] = s * b[0];",
		"function of a sum": "float s = 0; for (int k = 0; k < N; k++) s += b[k]; a[n] = acos(s);",
		"choice":            "a[n] = b[0] / (N > 3 ? 0.7f : 1.9f);",
		"branch":            "float w = b[1]; if (N > 3) w = 0.7f; a[n] = b[0] / w;",
		"short circuit":     "float w = b[1]; N > 3 && (w = 0.7f); a[n] = b[0] / w;",
		"switch":            "float w = b[1]; switch (N) { case 1: w = 0.7f; } a[n] = b[0] / w;",
		"break":             "for (int k = 0; ; k++) { if (k == N) break; a[n] += b[k] * k; }",
		"return in a loop":  "for (int k = 0; ; k++) { if (k == N) return; a[n] += b[k] * k; }",
		"goto":              "float w = b[1]; if (N) goto end; w = 0.7f; end: a[n] = b[0] / w;",
		"table":             "a[n] = b[0] / table[N & 3];",
		"private array":     "float w[2] = {b[1], b[2]}; w[N & 1] = 0.3f; a[n] = b[0] / w[0];",
		"through a pointer": "float w[2], *p = w; w[0] = b[1]; *p++ = N; a[n] = b[0] / w[0];",
		"through memory":    "a[N] = 0.3f; a[1] = b[n] / a[0];",
		"vector store":      "float w[2]; vstore2((float2)(N), 0, w); a[n] = b[0] / w[0];",
		"helper's argument": "a[n] = scaled(b[0], N);",
		"helper's store":    "float w = b[1]; if (N) set(&w); a[n] = b[0] / w;",
	} {
		t.Run(name, func(t *testing.T) {
			_, built, isSpecialized := strings.Cut(specializedBody(t, helpers, strings.ReplaceAll(body, "N", "n")), "0x5;")
			require.True(t, isSpecialized)
			got := strings.ReplaceAll(strings.Join(markedUse.FindAllString(built, -1), ""), "clbindgen_given_2", "N")
			require.Equal(t, strings.Join(markedUse.FindAllString(body, -1), ""), got)
		})
	}
}

func TestSomeParametersStayArguments(t *testing.T) {
	for name, body := range map[string]string{
		"assigned and rounded":  "n++; a[0] = b[0] / n;",
		"exposed and rounded":   "int *p = &n; a[0] = b[0] / *p;",
		"code that is not read": `a[0] = n; __asm__("nop");`,
		"fuses freely":          "float s = b[0]; for (int k = 0; k < n; k++) { s += b[k]; s *= b[1]; } a[0] = s;",
		"recursion":             "if (n > 0) marked(a, b, n - 1);",
	} {
		t.Run(name, func(t *testing.T) { require.NotContains(t, specializedBody(t, "", body), "clbindgen_given") })
	}
}

func TestSpecializedInputsAreDeclaredAligned(t *testing.T) {
	aligned := func(body string, widens bool) []string {
		program, err := device.Read(reading.Input{
			Text:  "kernel void k(global float *a, global const float *b, int n) { for (int k = 0; k < n; k++) " + body + " }",
			Place: func(line int) reading.Place { return reading.Place{Line: line} }, WidensAlignedLoads: widens,
		})
		require.NoError(t, err)
		build := program.Kernel(reading.KernelBuild{Name: "k", Values: []reading.Value{{Param: 2, Bits: 8}}})
		return regexp.MustCompile(`\w+ & 15`).FindAllString(build.Source, -1)
	}
	require.Equal(t, []string{"b & 15"}, aligned("*a += b[k];", true))
	require.Empty(t, aligned("*a += b[k];", false))
	require.Empty(t, aligned("a[k] += b[k];", true))
}

// specializedBody returns the build for n = 5 of a kernel that has no checks.
func specializedBody(t *testing.T, helpers, body string) string {
	t.Helper()
	program := readProgram(t, helpers+"kernel void marked(global float *a, global const float *b, int n) { int i = get_global_id(0); "+body+" }")
	return program.Kernel(reading.KernelBuild{Name: "marked", Values: []reading.Value{{Param: 2, Bits: 5}}}).Source
}
