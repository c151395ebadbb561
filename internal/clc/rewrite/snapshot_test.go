package rewrite_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
)

func kernelNames(p *clc.Program) (list []string) {
	for _, k := range clctest.Bindable(p) {
		list = append(list, k.Name)
	}
	return list
}

func TestSnapshotStandsAlone(t *testing.T) {
	s := clctest.SnapshotOf(t, clctest.MustParse(t, clctest.Includes))
	assert.NotContains(t, s.Source, "#include")
	assert.NotContains(t, s.Source, "#line")
	assert.Equal(t, []string{"k"}, kernelNames(clctest.MustParse(t, s.Source)))
	assert.Equal(t, []string{"extra", "k"}, kernelNames(clctest.MustParse(t, s.Source, "-DVENDOR")))
	_, err := clctest.ParseText(s.Source, "-DHOST")
	assert.ErrorContains(t, err, "#error clbindgen could not read this include")
}

func TestSnapshotLines(t *testing.T) {
	s := clctest.SnapshotOf(t, clctest.MustParse(t, clctest.Includes))
	origin := func(text string) (out rewrite.Lines) {
		before, _, found := strings.Cut(s.Source, text)
		require.True(t, found, text)
		line := strings.Count(before, "\n") + 1
		for _, run := range s.Lines {
			if run.Start <= line {
				out = run
				if run.Check == "" {
					out.Line += line - run.Start
				}
			}
		}
		out.Start = 0
		return out
	}
	assert.Equal(t, rewrite.Lines{File: "k.cl", Line: 15}, origin("// here"))
	assert.Equal(t, rewrite.Lines{File: "k.cl", Line: 7}, origin("#error"))
	assert.Equal(t, rewrite.Lines{File: "guarded.h", Line: 4}, origin("} guarded;"))
	assert.Equal(t, rewrite.Lines{File: "vendor.h", Line: 1}, origin("extra"))
	assert.Equal(t, rewrite.Lines{File: "k.cl", Line: 15, Check: "signature of kernel k"}, origin("__kernel void k("))
	assert.Equal(t, rewrite.Lines{File: "once.h", Line: 2, Check: "struct once"}, origin("offsetof(once"))
}

func TestSnapshotNormalizesEncodingAndLineEnds(t *testing.T) {
	const clean = "// A comment.\n#define T \\\n\tint\n#ifdef T\nkernel void k(T a) {}\n#endif\n"
	want := clctest.SnapshotOf(t, clctest.MustParse(t, clean))
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, saved := range []string{crlf, "\ufeff" + clean, strings.TrimSpace(clean), "\ufeff" + strings.TrimSpace(crlf)} {
		assert.Equal(t, want, clctest.SnapshotOf(t, clctest.MustParse(t, saved)))
	}
	latin := clctest.SnapshotOf(t, clctest.MustParse(t, "// caf\xe9\nconstant char s[] = \"\xe91\";"))
	assert.True(t, utf8.ValidString(latin.Source))
	assert.Contains(t, latin.Source, `"\3511"`)
}

func TestSnapshotRefusesKernelsOfOtherPrograms(t *testing.T) {
	const source = "kernel void k() {}"
	_, err := rewrite.NewSnapshot(clctest.MustParse(t, source), clctest.MustParse(t, source).Kernels, nil)
	require.EqualError(t, err, "kernel k is not from this program")
}
