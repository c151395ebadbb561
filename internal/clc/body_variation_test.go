package clc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

var (
	optionsLine = regexp.MustCompile(`(?m)^//options (.*)$`)
	fileLine    = regexp.MustCompile(`(?m)^//file (.*)$`)
)

// variesCases returns the cases of testdata/body/varies.txt, in the form that
// parseText takes.
func variesCases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/body/varies.txt")
	require.NoError(t, err)
	for i, f := range archive.Files {
		archive.Files[i].Data = fileLine.ReplaceAll(f.Data, []byte("-- $1 --"))
	}
	return archive.Files
}

func TestVaries(t *testing.T) {
	const marker = "/*varies*/"
	for _, c := range variesCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			source := string(c.Data)
			var options []string
			if m := optionsLine.FindStringSubmatch(source); m != nil {
				options = strings.Fields(m[1])
			}
			p := clctest.MustParse(t, source, options...)
			f := treeOf(t, p, "f")

			var want, got clc.Pos
			if before, _, ok := strings.Cut(source, marker); ok {
				before += marker
				want = clc.Pos{"k.cl", 1 + strings.Count(before, "\n"), len(before) - strings.LastIndex(before, "\n")}
			}
			if f.Varies < f.Body.To {
				got = p.Parser.Position(p.Parser.Tokens[f.Varies].Pos)
			}
			require.Equal(t, want, got)
			require.Equal(t, strings.HasSuffix(c.Name, "(options)"), f.UsesOptions)
		})
	}
}

func TestVaryingFloatHasNoValue(t *testing.T) {
	p := clctest.MustParse(t, `
#ifdef VENDOR
#define GAIN 1.f
#else
#define GAIN 0.f
#endif
constant float twice = 2 * GAIN;
constant float zero = 0;
void f(void) { GAIN; twice; &twice; zero; 2.f; }`)
	f := treeOf(t, p, "f")
	require.Equal(t, "{?:float ?:float (& twice) 0:float 2:float}", treePrinter{p.Parser}.print(f.Body))
	require.Equal(t, f.Body.To, f.Varies)
}
