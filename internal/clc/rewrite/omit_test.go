package rewrite_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
)

// omit returns the snapshot of a program without the kernels whose names start with "gone".
func omit(t *testing.T, text string, constants ...string) (*rewrite.Snapshot, error) {
	t.Helper()
	p := clctest.MustParse(t, text)
	var consts []*clc.Const
	for _, name := range constants {
		c, err := p.Const(name)
		require.NoError(t, err)
		consts = append(consts, c)
	}
	rest := p.Without(slices.DeleteFunc(slices.Clone(p.Kernels), func(k *clc.Kernel) bool { return !strings.HasPrefix(k.Name, "gone") })...)
	return rewrite.NewSnapshot(rest, clctest.Bindable(rest), consts)
}

var standIn = regexp.MustCompile(`(__kernel )?void clbindgen_omitted_\d+\(void\);`)

// outline returns a snapshot's text without its checks, on one line and with a ~ for each stand-in.
func outline(s *rewrite.Snapshot) string {
	text, _, _ := strings.Cut(s.Source, "/* These fail")
	return strings.Join(strings.Fields(standIn.ReplaceAllString(text, " ~ ")), " ")
}

func TestWithout(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"prototypes": {
			"kernel void gone(int n); kernel void k() {} void gone(int n) <% %> int after;",
			"~ kernel void k() {} ~ int after;",
		},
		"helpers": {
			"int a(void); int shared() {} int unused() {} int b() { a(); shared(); } int a() {}\n" +
				"kernel void gone() { b(); } kernel void k() { shared(); }",
			"~ int shared() {} int unused() {} ~ ~ ~ kernel void k() { shared(); }",
		},
		"types and variables": {
			"enum { N = 2, M }; struct s { half4 v[N]; }; typedef struct s t; constant half h = 1;\n" +
				"kernel void gone(global t *x) { h; } kernel void k() { M; }",
			"enum { N = 2, M }; ~ kernel void k() { M; }",
		},
		"a kernel that it calls":  {"kernel void k() {} kernel void gone() { k(); }", "kernel void k() {} ~"},
		"its caller":              {"kernel void gone1() {} void f() { gone1(); } kernel void gone2() { f(); }", "~ ~ ~"},
		"a variable of that name": {"kernel void gone() {} kernel void k(int gone) {}", "~ kernel void k(int gone) {}"},
		"a helper for another device": {
			"int f() {} kernel void gone() { f(); } kernel void k() {\n#ifdef __AMD__\nf();\n#endif\n}",
			"int f() {} ~ kernel void k() { #ifdef __AMD__ f(); #endif }",
		},
		"a helper in another device's macro": {
			"#ifdef __AMD__\n#define F f()\n#else\n#define F\n#endif\nint f() {} kernel void gone() { f(); } kernel void k() { F; }",
			"#ifdef __AMD__ #define F f() #else #define F #endif int f() {} ~ kernel void k() { F; }",
		},
		"a helper that only its skipped text calls": {
			"half f() {} kernel void gone() {\n#ifdef __AMD__\nf();\n#endif\n}",
			"~ #ifdef __AMD__ #endif ~",
		},
		"directives": {
			"kernel void gone() { /* a\n#define NO */\n#define A \\\n 1\n#pragma unroll\n#ifdef X\n#error no\n#endif\n" +
				"#pragma OPENCL EXTENSION e : enable\n#include \"part.h\"\n}\n-- part.h --\n#define B 2\nint x;\n",
			"#define A \\ 1 #ifdef X #endif #pragma OPENCL EXTENSION e : enable #define B 2 ~",
		},
		"a whole macro": {
			"#define K(n) kernel void n() {}\nK(gone) K(k)",
			"#define K(n) kernel void n() {} ~ K(k)",
		},
		"part of a macro": {
			"#define K(n) kernel void n() {}\n#define ALL K(a) K(gone) K(b)\nALL",
			"#define K(n) kernel void n() {} #define ALL K(a) K(gone) K(b) K(a) ~ K(b)",
		},
		"a macro for its header": {
			"#define H(n) int before; kernel void n()\nH(gone) {\n}",
			"#define H(n) int before; kernel void n() int before; ~",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := omit(t, c.text)
			require.NoError(t, err)
			require.Equal(t, c.want, outline(s))
			for _, k := range clctest.MustParse(t, s.Source).Kernels {
				require.NotContains(t, k.Name, "gone")
			}
		})
	}
}

func TestWithoutKeepsConstantsAndAdapts(t *testing.T) {
	s, err := omit(t, "enum { N = 2 };\n#define M N\ntypedef union { int i; char c; } u;\n"+
		"#define BOTH kernel void gone(u v) { N; } kernel void k(u v) {}\nBOTH", "M")
	require.NoError(t, err)
	require.Contains(t, s.Source, "enum { N = 2 };")
	require.Len(t, clctest.MustParse(t, s.Source).Kernels, 1, s.Source)
	require.Len(t, clctest.MustParse(t, s.Adapted.Source).Kernels, 1, s.Adapted.Source)
	require.Contains(t, s.Adapted.Source, "clbindgen_declared_k")
}

func TestWithoutKeepsWhatAnotherValueNeeds(t *testing.T) {
	const (
		helpers = "int sum1(int a) {} int inner(int a, int b) {} int sum4(int a) { inner(a, a); } int other(int a, int b) {}\n" +
			"half narrow(int a, int b) {} int sum8(int a) { narrow(a, a); }\n" +
			"#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\nkernel void gone() { sum4(0); sum8(0); other(0, 0); }\n"
		varies = "#ifndef N\n#define N 1\n#endif\n"
	)
	for name, c := range map[string]struct {
		text  string
		keeps bool
	}{
		"pasted":              {varies + "kernel void k() { CAT(sum, N)(0); }", true},
		"pasted in a macro":   {varies + "#define SUM_(n) sum##n\n#define SUM(n) SUM_(n)\nkernel void k() { SUM(N)(0); }", true},
		"a macro for a piece": {varies + "#define OP sum\n#define CALL CAT(OP, N)(0)\nkernel void k() { CALL; }", true},
		"in a skipped branch": {varies + "kernel void k() {\n#if N > 1\nCAT(sum, N)(0);\n#endif\n}", true},
		"the whole name":      {"#ifndef F\n#define F sum1\n#endif\nkernel void k() { F(0); }", true},
		"a fixed value":       {"#define N 1\nkernel void k() { CAT(sum, N)(0); }", false},
		"not pasted":          {varies + "kernel void k(int sum) { sum1(sum + N); }", false},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := omit(t, helpers+c.text)
			require.NoError(t, err)
			require.NotContains(t, s.Source, "sum4", "this text identifies released binaries")
			if !c.keeps {
				require.Nil(t, s.Adapted)
				return
			}
			require.Contains(t, outline(s.Adapted), "int inner(int a, int b) {} int sum4(int a) { inner(a, a); } ~ ~ ~ #define")
		})
	}
}

func TestWithoutKeepsPositions(t *testing.T) {
	s, err := omit(t, "kernel void gone(int a,\n  int b) {\n  a = \\\n b;\n} kernel void k() {}\n")
	require.NoError(t, err)
	pos := clctest.MustParse(t, s.Source).Kernels[0].Pos
	run := s.Lines[slices.IndexFunc(s.Lines, func(run rewrite.Lines) bool { return run.Start > pos.Line })-1]
	require.Equal(t, clc.Pos{File: "k.cl", Line: 5, Col: 15}, clc.Pos{File: run.File, Line: run.Line + pos.Line - run.Start, Col: pos.Col})
}

func TestWithoutRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"kernel void gone() {}\nvoid f() { gone(); }":                                                           "k.cl:2:12: cannot omit kernel gone, which is called here",
		"#ifdef __AMD__\nkernel void gone(int n)\n#else\nkernel void gone()\n#endif\n{}":                        "k.cl:4:13: cannot omit kernel gone: its name and its end are in different branches",
		"kernel void gone(), k();\nkernel void gone() {}":                                                       "cannot omit kernel gone: its declaration also declares something else",
		"#ifdef __AMD__\n#define ALL\n#else\n#define ALL kernel void gone() {} kernel void k() {}\n#endif\nALL": "a macro makes it together with other declarations",
	} {
		_, err := omit(t, text)
		require.ErrorContains(t, err, want)
	}
}

func TestRawString(t *testing.T) {
	for text, want := range map[string]string{
		"R\"(\nkernel void k() {}\n)\"\n":                   `k.cl:1:1: the file is wrapped in a C++ raw string, R"( … )"`,
		"\ufeff// A\r\n/* B */\r\nR\"CL(\r\n#if 1\r\n)CL\"": `k.cl:3:1: the file is wrapped in a C++ raw string, R"CL( … )CL"`,
		"u8R\"==(kernel void k() {})==\"":                   `R"==( … )=="`,
		"#include \"a.h\"\n-- a.h --\nR\"(\n)\"":            `a.h:1:1: the file is wrapped`,
	} {
		_, err := clctest.ParseText(text)
		require.ErrorContains(t, err, want)
	}
	require.Len(t, clctest.MustParse(t, "#ifdef __cplusplus\nR\"(\n#endif\nkernel void k() {}").Kernels, 1)
}
