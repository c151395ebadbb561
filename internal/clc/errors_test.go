package clc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
)

func TestUnbindableKernels(t *testing.T) {
	for _, c := range []struct{ types, params, want string }{
		{"", "bool b", "2:20: kernel k: parameter b: OpenCL does not pass bool by value"},
		{"typedef size_t count;", "count n", "parameter n: OpenCL does not pass size_t by value"},
		{"struct s { bool on; };", "struct s v", "bool by value; use a type of fixed size, such as int (at k.cl:1:17)"},
		{"struct s { int a : 3; };", "global struct s *p", "2:32: kernel k: parameter p: bit-fields are not supported (at k.cl:1:16)"},
		{"struct s { global int *p; };", "global struct s *p", "a pointer in a struct or buffer means nothing to the host (at k.cl:1:24)"},
		{"", "global int *global *p", "a pointer in a struct or buffer"},
		{"", "read_only pipe int p", "pipes are not supported"},
		{"", "queue_t q", "queue_t is not supported"},
		{"", "void (^f)(void)", "blocks are not supported"},
		{"", "int *p", "a pointer must be to global, constant or local memory"},
		{"", "global int n", "a value cannot be in global memory"},
		{"", "int, long long", "parameter 2: long long is reserved"},
		{"", "global image2d_t *p", "image2d_t cannot be behind a pointer"},
		{"", "global rael *p", `2:22: kernel k: parameter p: unknown type name "rael"`},
		{"struct s { int a[N]; };", "global struct s *p", `"N" is not a constant; if it is a macro, define it with -D (at k.cl:1:18)`},
		{"struct s { int a[1/0]; };", "global struct s *p", "division by zero"},
		{"struct s { int a[-1]; };", "global struct s *p", "the length of an array is negative"},
		{"struct s { int n, a[]; };", "global struct s *p", "an array of no fixed length"},
		{"struct s {};", "global struct s *p", "an empty struct"},
		{"struct s { struct s self; };", "global struct s *p", "struct s is not defined"},
		{"struct s;", "struct s v", "struct s is not defined"},
		{"", "global struct s *p", `struct s is not declared; define it, or write "struct s;", above the kernel`},
		{"void f(global union u *p);", "global union u *p", "union u is not declared"},
		{"enum e;", "global enum e *v", "enum e is not defined"},
		{"enum e { A = f(), B };", "enum e v", `"f" is not a constant`},
		{"struct s { int a; }; struct s { long a; };", "struct s v", "struct s is already declared"},
		{"struct s { sampler_t a; };", "struct s v", "sampler_t has no size"},
		{"struct s { int a int b; };", "struct s v", `expected ";", found "int"`},
		{"typedef int a b c;", "c v", `expected ";", found "b"`},
		{"typedef float v __attribute__((ext_vector_type(5)));", "v x", "a vector of 5 is not supported"},
		{"typedef int v __attribute__((mode(DI)));", "v x", "the attribute mode is not supported"},
		{"typedef int v __attribute__((aligned(3)));", "v x", "an alignment must be a power of two"},
		{"typedef int v __attribute__((aligned(8)));", "global v (*x)[2]", "aligned to more than its size"},
		{"", "struct { int a; } v", "defined outside the parameter list"},
		{"", "int a, ...", "a variable number of arguments"},
		{"struct s { char a[1 << 28], b; };", "global struct s *p", "larger than the limit of 256 MiB"},
		{"typedef long t[1L << 62][1L << 62];", "global t *p", "larger than the limit of 256 MiB"},
		{"struct s { char a[2 << 20]; };", "struct s v", "larger than the limit of 1 MiB"},
		{"typedef int t0;" + clctest.Repeat(300, "typedef struct { t~ a; } t@;"), "t300 v", "types nest deeper than the limit of 256"},
		{"struct s {" + strings.Repeat("struct {", 9999) + strings.Repeat("} a;", 9999) + "};", "struct s v", "deeper than the limit of 256"},
		{"struct s { int a[" + strings.Repeat("- ", 9999) + "1]; };", "struct s v", "deeper than the limit of 256"},
	} {
		p := clctest.MustParse(t, c.types+"\nkernel void k("+c.params+") {}\nkernel void fine(int a) {}")
		require.Equal(t, p.Kernels[1:], clctest.Bindable(p), c.params)
		assert.ErrorContains(t, p.Kernels[0].Err, c.want)
		assert.ErrorContains(t, p.Kernels[0].Err, "to skip the kernel, use //clbindgen:skip or -skip k")
		_, err := rewrite.NewSnapshot(p, p.Kernels, nil)
		assert.Equal(t, p.Kernels[0].Err, err)
	}
	for source, want := range map[string]string{
		"kernel int k() {}":         "k.cl:1:12: kernel k: a kernel must return void",
		"static kernel void k() {}": "a kernel cannot be static",
		"kernel __attribute__((reqd_work_group_size(0, 1, 1))) void k() {}":              "k.cl:1:44: kernel k: a group size must be from 1",
		"#define C(a, b) a##b\n#define D(a, b) C(a, b)\nkernel void D(k, __LINE__)() {}": "its name is made from __LINE__",
	} {
		assert.ErrorContains(t, clctest.MustParse(t, source).Kernels[0].Err, want)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for source, want := range map[string]string{
		"kernel void k(int a int b) {}":                 `k.cl:1:21: expected "," or ")", found "int"`,
		"kernel void k(int a,) {}":                      `k.cl:1:21: expected a type, found ")"`,
		"kernel void k(int a) {\n":                      `k.cl:1:22: "{" is never closed`,
		"kernel void k(int a) { f(]; }":                 `k.cl:1:26: "]" does not close the "(" at k.cl:1:25`,
		"}":                                             `k.cl:1:1: "}" closes nothing`,
		"kernel void k":                                 `k.cl:1:13: expected the "(" of a kernel's parameters, found nothing`,
		"kernel void k()":                               `k.cl:1:15: expected ";", found nothing`,
		"kernel k() {}":                                 `k.cl:1:10: expected a name, found ")"`,
		"typedef int t\nkernel void k() {}":             `k.cl:2:1: expected ";", found "kernel"`,
		"constant int n = 1\nkernel void k() {}":        `k.cl:2:1: expected ";", found "kernel"`,
		"struct s { int a; }\nkernel void k() {}":       `k.cl:2:8: expected a name, found "void"`,
		"EXPORT kernel void k() {}":                     `k.cl:1:1: unknown word "EXPORT"; if it is a macro, define it with -D`,
		"kernel void k() {}\nkernel void k() {}":        "k.cl:2:13: kernel k is already defined, at k.cl:1:13",
		"#define K kernel void k(int 1) {}\n\n  K":      `k.cl:3:3: expected "," or ")", found "1"`,
		"#include \"a.h\"\n-- a.h --\n\n#error too old": "a.h:2:1: #error too old",
		"#include <a.h>":                                `k.cl:1:10: cannot include "a.h": no such file; name its folder with -I`,
		"#if 1\n":                                       "k.cl:1:1: #if without #endif",
		"/* open":                                       "k.cl:1:1: comment is never closed",
		"\xff\xfek\x00":                                 "k.cl:1:1: the file is UTF-16; save it as UTF-8",
		"\xfe\xff\x00k":                                 "k.cl:1:1: the file is UTF-16; save it as UTF-8",
		"k\x00e\x00":                                    "k.cl:1:2: NUL byte: the file is UTF-16 or is not text; save it as UTF-8",
	} {
		_, err := clctest.ParseText(source)
		assert.EqualError(t, err, want, source)
		assert.IsType(t, &clc.Error{}, err)
	}
}

func TestBadConfig(t *testing.T) {
	for _, option := range []string{"-D", "-D1x", "-DA=\n", "-cl-std=CLC++", "-O2", "-DF(=1"} {
		_, err := clctest.ParseText("", option)
		require.ErrorContains(t, err, "option ")
		require.NotErrorAs(t, err, new(*clc.Error))
	}
	_, err := clc.Parse(clc.Config{})
	require.EqualError(t, err, "no file to parse")
	_, err = clc.Parse(clc.Config{}, "testdata/missing.cl")
	require.Equal(t, &clc.Error{clc.Pos{File: "testdata/missing.cl"}, "no such file"}, err)
	_, err = clc.Parse(clc.Config{}, "testdata")
	require.EqualError(t, err, "testdata: it is a folder, not a file")
}

// pastLimits returns, for each limit on a program, a source that exceeds it.
func pastLimits() map[string]string {
	doubling := func(first string) string {
		return "#define M0 " + first + "\n" + clctest.Repeat(60, "#define M@ M~ M~\n") + "M60"
	}
	return map[string]string{
		"the file is larger than the limit of 16 MiB":  strings.Repeat(" ", 16<<20+1),
		"includes nest deeper than the limit of 200":   `#include "k.cl"`,
		"more than the limit of 65536 includes":        "#include \"40\"\n-- 0 --\n" + clctest.Repeat(40, "-- @ --\n#include \"~\"\n#include \"~\"\n"),
		"conditionals nest deeper than the limit":      strings.Repeat("#if 1\n", 300),
		"macro calls nest deeper than the limit":       "#define F(x) x\n" + strings.Repeat("F(", 300) + strings.Repeat(")", 300),
		"nesting is deeper than the limit of 256":      "#if " + strings.Repeat("(", 9999) + "\n#endif",
		"macro expansion handles more than the limit":  doubling(""),
		"expand to more than the limit of 8388608":     doubling("a b c d e f g h i j k l m n o p"),
		"more than the limit of 16 MiB of new text":    "#define C(a) #a\n#define D(a) C(a a)\n" + strings.Repeat("D(", 60) + "a" + strings.Repeat(")", 60),
		"longer than the limit of 1024 bytes":          "#define C(a) a##a\n#define D(a) C(a)\n" + strings.Repeat("D(", 60) + "a" + strings.Repeat(")", 60),
		"the declarations have more than the limit of": "int " + strings.Repeat("*", 1<<20) + "p;",
	}
}

func TestLimits(t *testing.T) {
	for want, source := range pastLimits() {
		_, err := clctest.ParseText(source)
		var failure *clc.Error
		require.ErrorAs(t, err, &failure, want)
		assert.Contains(t, failure.Msg, want)
		assert.NotZero(t, failure.Pos.Line, want)
	}
}

func TestRealFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"my kernels/a.cl":   "#include \"../my lib/t.h\"\nkernel void a(t x) {}",
		"my kernels/b.cl":   "#include <t.h>\nkernel void b(t x, first y) {}",
		"my lib/t.h":        "#pragma once\ntypedef struct { int x; } t;",
		"my lib/prelude.cl": "typedef short first;",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	t.Chdir(dir)
	p, err := clc.Parse(clc.Config{IncludeDirs: []string{"my lib"}, Preludes: []string{"prelude.cl"}},
		"my kernels/a.cl", filepath.Join(dir, "my kernels/b.cl"))
	require.NoError(t, err)
	require.Len(t, clctest.Bindable(p), 2)
	require.Same(t, p.Kernels[0].Params[0].Type, p.Kernels[1].Params[0].Type)
	s := clctest.SnapshotOf(t, p)
	require.NotContains(t, s.Source, dir)
	for _, run := range s.Lines {
		require.Contains(t, []string{"", "my kernels/a.cl", "my kernels/b.cl", "my lib/t.h", "my lib/prelude.cl"}, run.File)
	}
}
