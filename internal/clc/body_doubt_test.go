package clc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

// variesCases returns the cases of testdata/body/varies.txt.
func variesCases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/body/varies.txt")
	require.NoError(t, err)
	return archive.Files
}

func TestVaries(t *testing.T) {
	const marker = "/*varies*/"
	for _, c := range variesCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			source := string(c.Data)
			p := clctest.MustParse(t, source)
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
		})
	}
}
