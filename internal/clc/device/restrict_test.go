package device_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

var restrictedName = regexp.MustCompile(`(\w+) \[ \w*restrict\w*|\w*restrict\w* (\w+)`)

// restricted lists the names that a build declares with restrict.
func restricted(build reading.Text) string {
	_, program, hasPrelude := strings.Cut(build.Source, reading.PreludeEnd)
	if !hasPrelude {
		program = build.Source
	}
	var names []string
	for _, match := range restrictedName.FindAllStringSubmatch(program, -1) {
		names = append(names, match[1]+match[2])
	}
	return strings.Join(names, " ")
}

func TestWhichKernelsGetRestrict(t *testing.T) {
	const header = "kernel void k(global int *a, global const int *b) "
	for name, c := range map[string]struct{ text, want string }{
		"plain":           {header + "{ *a = *b; }", "a"},
		"with checks":     {header + "{ a[*b] = 1; }", "a"},
		"through helper":  {"void f(global int *p, global const int *q) { *p = *q; }" + header + "{ f(a, b); }", "a"},
		"private pointer": {header + "{ int t = *b, *all[1] = {&t}; *a = *all[0]; }", "a"},
		"other spaces":    {"kernel void k(global int *a, constant int *b, local int *c) { *a = *c = *b; }", "a"},
		"declarators": {
			"typedef global int *ptr; typedef int row[2];" +
				"kernel void k(global int a[], ptr b, global int (*c)[2], global row d, global int *(e)) { *a = *b = **c = *d = *e = 1; }",
			"a b c",
		},

		"one buffer":     {header + "{ *a = 1; }", ""},
		"nothing stored": {header + "{ int t = *a + *b; }", ""},
		"barrier":        {header + "{ *a = *b; barrier(CLK_GLOBAL_MEM_FENCE); }", ""},
		"fence":          {"void f(void) { mem_fence(CLK_GLOBAL_MEM_FENCE); }" + header + "{ *a = *b; f(); }", ""},
		"atomic":         {header + "{ atomic_add(a, *b); }", ""},
		"volatile":       {header + "{ *(volatile global int *)a = *b; }", ""},
		"volatile type":  {"typedef __volatile__ int flag;" + header + "{ *(global flag *)a = *b; }", ""},
		"sub-group":      {header + "{ *a = sub_group_broadcast(*b, 0); }", ""},
		"stored pointer": {header + "{ *a = *(global int *)*(global const ulong *)b; }", ""},
		"vendor's":       {header + "{ *a = *b + vendor_magic(); }", ""},
		"assembly":       {header + `{ *a = *b; __asm__("nop"); }`, ""},
		"is called":      {header + "{ *a = *b; } kernel void twice(global int *p) { k(p, p); }", ""},
		"may be called":  {header + "{ *a = *b; } kernel void twice(global int *p) { _Generic(0, default: k)(p, p); }", ""},
	} {
		t.Run(name, func(t *testing.T) {
			program := readProgram(t, c.text)
			require.Equal(t, c.want, restricted(program.Usual()))
			require.Equal(t, c.want, restricted(program.Kernel(reading.KernelBuild{Name: "k"})))
			require.Equal(t, c.want != "", program.Facts().Kernel("k").Restrict)
			require.Empty(t, restricted(program.Kernel(reading.KernelBuild{Name: "k", InPlace: true})))
			require.Empty(t, restricted(program.General()))
		})
	}
}

func TestWhichInputsGetRestrict(t *testing.T) {
	const loop = "for (int k = 1; k < n; k++) "
	for want, bodies := range map[string][]string{
		"out in": {
			loop + "out[k] = k & 1 ? in[k] : in[0];",
			loop + "vstore4(vload4(k, in), k, out);",
			"if (n < 2) return; *out = *in;" + loop + "out[k] = out[k - 1] + in[k];",
			"if (n > 1) { global int *p = out;" + loop + "*p++ += in[k]; }",
		},
		"out": {
			"out[0] = in[0]; out[1] = in[1];",
			loop + "*out += in[k];",
			loop + "out[k] = k & 1 ? in[k] : out[0];",
			loop + "if (k & 1) out[k] += in[0]; else out[k] += out[0];",
			loop + "{ int x = in[k], y = out[0]; out[k] += k & 1 ? x : y; }",
			loop + "{ int x = in[k], y = out[0]; if (k & 1) x = y; out[k] += x; }",
			loop + "out[k] += select(in[k], out[0], k & 1);",
			loop + "out[k] += *(k & 1 ? in : out);",
			loop + "out[k] += pick(k, in, out);",
			"int last = *out;" + loop + "{ out[k] += last; last = in[k]; }",
			"*out = *in;" + loop + "{ out[k] += *out; *out = out[k]; }",
		},
	} {
		for _, body := range bodies {
			program := readProgram(t, "int pick(int k, global const int *p, global int *q) { return k & 1 ? *p : *q; }"+
				"kernel void k(global int *out, global const int *in, int n) { "+body+" }")
			assert.Equal(t, want, restricted(program.Usual()), body)
		}
	}
}

func TestUsersRestrictIsTakenFromHazardousInputs(t *testing.T) {
	const (
		header = "kernel void k(global int *restrict out, global int (*restrict in), int n) "
		choice = "{ *out += 1; out[1] = n ? *out : *in; barrier(CLK_GLOBAL_MEM_FENCE); }"
		other  = "kernel void other(global int *a, global int *restrict b) { *a += *b; }"
	)
	for _, c := range []struct{ text, want string }{
		{header + "{ *out += *in; barrier(CLK_GLOBAL_MEM_FENCE); }", "out in"},
		{header + "{ *out = n ? in[0] : in[1]; barrier(CLK_GLOBAL_MEM_FENCE); }", "out in"},
		{header + choice, "out"},
		{header + "{ *in = 1; " + choice + "}", ""},
		{"typedef global int *restrict ints; kernel void k(global int *out, ints in, int n)" + choice, ""},
		{"void f(global int *restrict out, global int *restrict in, int n)" + choice + header + "{ f(out, in, n); }", "out in out"},
		{header + "{ int x = n ? in[0] : in[1]; barrier(CLK_GLOBAL_MEM_FENCE); for (int k = 0; k < n; k++) { int y = out[k]; out[k] = x + y; } }", "out in"},
		{header + "{ barrier(CLK_GLOBAL_MEM_FENCE); int x = *in; for (int k = 0; k < n; k++) x = out[k]++; out[n] = x; }", "out"},
		{header + "{ barrier(CLK_GLOBAL_MEM_FENCE); if (n) { (void)*in; return; } *out += 1; }", "out"},
		{header + choice + other, "out a b"},
	} {
		program, err := device.Read(reading.Input{Text: c.text, MergesLoadsWrongly: true, Place: placeInFile})
		require.NoError(t, err)
		assert.Equal(t, c.want, restricted(program.Usual()), c.text)
	}
}

func TestRestrictIsLeftOutWhereItCouldChangeARounding(t *testing.T) {
	const (
		helpers = "float twice(float x) { return x + x; } void halve(global float *p) { *p /= 2; }"
		loop    = "for (int k = 0; k < 9; k++) "
	)
	getsRestrict := func(body string, flags ...string) bool {
		text := helpers + "kernel void k(global float *a, global float *b, float f) { " + body + " }"
		return readProgram(t, text, flags...).Facts().Kernel("k").Restrict
	}
	for name, body := range map[string]string{
		"products":            "*a *= f;" + loop + "*a += f * b[k] * b[k];",
		"two products":        "*a = f * b[0] + b[1] * b[2];",
		"literal factors":     "*a = 0.3f * b[0] + 0.7f * b[1];",
		"mean":                "*a = 0;" + loop + "*a += b[k]; *a /= f;",
		"product of a sum":    "*a = f * (*a + *b);",
		"a later constant":    "*a = sqrt(*a / *b); if (*a < f) *a = 1;",
		"function of product": "*a = exp(*b * f);",
		"comparison":          "*a = *b + (*b * f > 1);",
	} {
		assert.True(t, getsRestrict(body), name)
		assert.False(t, getsRestrict(body, "-cl-fast-relaxed-math"), name)
	}
	assert.True(t, getsRestrict("*a = *b;", "-cl-fast-relaxed-math"))
	for name, body := range map[string]string{
		"through memory":       "*a *= f; *b = 0; *a += b[1];",
		"through a pointer":    "global float *p = a; *p *= f; *b = *a + f;",
		"through a variable":   "float t = *b * f;" + loop + "a[k] += t;",
		"to the next round":    loop + "{ *a += b[k]; *a *= f; }",
		"to an earlier label":  "again: *a += *b; *a *= f; if (*a < 1) goto again;",
		"into a helper":        "*a = twice(*b * f);",
		"out of a helper":      "halve(a); *a += *b;",
		"quotient":             loop + "a[k] += *b / f;",
		"function":             "*a += sin(*b);",
		"into a function":      "*a = log1p(*b * f);",
		"negated":              "*a += -(*b * f);",
		"a factor of one":      "*a *= f; *a += 1.0f * *b;",
		"a constant in memory": "*a = 3; b[0] = f; b[1] /= *a;",
	} {
		assert.False(t, getsRestrict(body), name)
	}
}

func TestTheUsersRestrictIsLeftOutInPlace(t *testing.T) {
	const wait = "barrier(CLK_GLOBAL_MEM_FENCE);"
	for name, text := range map[string]string{
		"parameter": "kernel void k(global int *restrict own, global int *b) { *own = *b;" + wait + "}",
		"array":     "kernel void k(global int own[restrict], global int *b) { *own = *b;" + wait + "}",
		"variable":  "kernel void k(global int *a, global int *b) { global int *__restrict__ own = a; *own = *b;" + wait + "}",
		"typedef":   "typedef global int *__restrict own; kernel void k(own a, global int *b) { *a = *b;" + wait + "}",
		"helper":    "void f(global int *restrict own) { *own = 1; } kernel void k(global int *a, global int *b) { f(a); *b = 2;" + wait + "}",
	} {
		t.Run(name, func(t *testing.T) {
			program := readProgram(t, text)
			require.True(t, program.Facts().Kernel("k").Restrict)
			require.Equal(t, "own", restricted(program.Usual()))
			require.Empty(t, restricted(program.Kernel(reading.KernelBuild{Name: "k", InPlace: true})))
			require.Empty(t, restricted(program.General()))
		})
	}
}

func TestAKernelMarkedUncheckedKeepsItsText(t *testing.T) {
	program := readProgram(t, "kernel void marked(global int *restrict a, global int *b) { *a = *b; }")
	require.False(t, program.Facts().Kernel("marked").Restrict)
	require.Equal(t, "a", restricted(program.Usual()))
	require.Equal(t, "a", restricted(program.General()))
}
