package rewrite_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestWhichParametersAreAdapted(t *testing.T) {
	var adapted []string
	for _, c := range []struct{ name, source, want string }{
		{"union, packed struct and typedefs", "kernel void k(word a, struct wire b, picture c, sampling d, int e) {}", "a b c d"},
		{"nested union", "typedef struct { word w[2]; } outer; kernel void k(const outer a) {}", "a"},
		{"typedef that lowers alignment", "typedef int __attribute__((aligned(1))) loose; struct s { char c; loose i; }; kernel void k(struct s a) {}", "a"},
		{"typedef that raises alignment", "typedef word __attribute__((aligned(16))) wide; kernel void k(wide a) {}", "a"},
		{"pointer to an array beside it", "kernel void k(global int (*rows)[4], word a) {}", "a"},
		{"prototypes", "kernel void k(word), other(int); kernel void k(word a) {}", "a"},
		{"digraph, trigraph and splice", "kernel void k(word a) <%%>\nkernel void k2(word b) ??<??>\nkernel void k3\\\n(word c) {\\\n}", "a b c"},
		{"macro", "#define K(n, t) kernel void n(t a) { _Pragma(\"unroll\") for (int i = 0; i < 2; i++) {} }\nK(k, word)", "a"},
		{"body as a macro's argument", "#define K(body) kernel void k(picture a) body\nK({\n int i = - -1;\n})", "a"},
		{"macro that is defined again later", "#define K kernel void k(word a) {}\nK\n#undef K\n#define K 1", "a"},
		{"name from a macro", "#define CAT(a, b) a##b\nkernel void CAT(k, 1)(word a) {}", "a"},
		{"file included twice", "#define T int\n#define N k\n#include \"t.h\"\n#undef T\n#undef N\n#define T word\n#define N k2\n#include \"t.h\"\n-- t.h --\nkernel void N(T a) {}", "a"},
		{"conditional kernel", "#ifndef OTHER\n#define K kernel void k(word a) {}\nK\n#endif", "a"},
		{"called kernel", "kernel void k(word a, picture b) {}\nkernel void c(global word *w, image2d_t i) { k(*w, i); }", "b"},

		{"none of them", "typedef struct { char c; float3 v; } s; kernel void k(s a, global word *b, image2d_t c, sampler_t d) {}", ""},
		{"called on another device", "kernel void k(word a) {}\n#define CALL k\n#ifdef OTHER\nvoid c(word w) { CALL(w); }\n#endif", ""},
		{"another definition", "#ifdef OTHER\nkernel void k(word a) {}\n#else\nkernel void k(word a) {}\n#endif", ""},
		{"conditional among the parameters", "kernel void k(word a,\n#ifdef OTHER\nint b, int c\n#else\nint c, int b\n#endif\n) {}", ""},
		{"attribute after the parameters", "kernel void k(word a) __attribute__((reqd_work_group_size(1, 1, 1))) {}", ""},
		{"macro that an option could replace", "#ifndef K\n#define K kernel void k(picture a) {}\n#endif\nK", ""},
		{"macro that names itself", "#define k k(picture a) {}\nkernel void k", ""},
	} {
		p := clctest.MustParse(t, clctest.AdaptedTypes+c.source)
		s := clctest.SnapshotOf(t, p)
		var names []string
		for _, param := range s.AdaptedParams {
			names = append(names, param.Name)
		}
		assert.Equal(t, c.want, strings.Join(names, " "), c.name)
		assert.NotContains(t, s.Source, "clbindgen_bytes", c.name)
		if c.want == "" {
			assert.Nil(t, s.Adapted, c.name)
		} else if assert.NotNil(t, s.Adapted, c.name) {
			assert.Equal(t, kernelNames(p), kernelNames(clctest.MustParse(t, s.Adapted.Source)), c.name)
			adapted = append(adapted, s.Adapted.Source)
		}
	}
	for _, source := range adapted {
		assert.Empty(t, failedChecks(t, &rewrite.Snapshot{Source: source}), source)
	}
}

func TestChecksSeeAdaptedParameters(t *testing.T) {
	source := clctest.AdaptedTypes + `#ifndef VALUE
#define VALUE word
#define IMAGE picture
#endif
kernel void by_value(VALUE a) {}
kernel void by_typedef(IMAGE a) {}`
	s := clctest.SnapshotOf(t, clctest.MustParse(t, source)).Adapted
	assert.Equal(t, []string{"signature of kernel by_value"}, failedChecks(t, s, "-DVALUE=int", "-DIMAGE=image2d_t"))

	// Here the two headers of the kernel conflict as well.
	diagnostics := buildErrors(t, s, "-DVALUE=word", "-DIMAGE=image3d_t")
	assert.Equal(t, 10, diagnostics[0].Line)
	assert.Contains(t, diagnostics[0].Message, "by_typedef")
}

// buildErrors returns the errors of a snapshot that does not build.
func buildErrors(t *testing.T, s *rewrite.Snapshot, options ...string) (errors []rt.Diagnostic) {
	t.Helper()
	q, err := rt.Open()
	require.NoError(t, err)
	defer func() { assert.NoError(t, q.Close()) }()
	data := spec.Program{Name: "k", Source: s.Source, Options: options}
	for _, run := range s.Lines {
		data.Lines = append(data.Lines, spec.Lines(run))
	}
	var refused *rt.BuildError
	require.ErrorAs(t, source.Embed(data).Build(t.Context(), q), &refused)
	for _, d := range refused.Diagnostics {
		if d.Severity == "error" {
			errors = append(errors, d)
		}
	}
	require.NotEmpty(t, errors, refused.Log)
	return errors
}

func TestErrorsInAdaptedKernelsKeepTheirPlaces(t *testing.T) {
	source := clctest.AdaptedTypes + `kernel void first(word a) { one; }
#define K(statements) kernel void second(picture a) { statements }
K(
    two;
)  constant int i = three;
kernel void third(struct wire a) {
    fourth;
}`
	type place struct {
		file         string
		line, column int
	}
	var places []place
	for _, d := range buildErrors(t, clctest.SnapshotOf(t, clctest.MustParse(t, source)).Adapted) {
		places = append(places, place{d.File, d.Line, d.Column})
	}
	assert.Equal(t, []place{{"k.cl", 5, 29}, {"k.cl", 8, 5}, {"k.cl", 9, 21}, {"k.cl", 11, 5}}, places)
}

func TestAdaptingAfterAConstantWasRead(t *testing.T) {
	p := clctest.MustParse(t, clctest.AdaptedTypes+"#define N (1 + 2)\nkernel void k(int n, word a) {}")
	before := clctest.SnapshotOf(t, p).Adapted
	_, err := p.Const("N")
	require.NoError(t, err)
	require.NotNil(t, before)
	require.Equal(t, before, clctest.SnapshotOf(t, p).Adapted)
}
