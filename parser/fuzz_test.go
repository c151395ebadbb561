package parser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzParse checks that any text gives an error, or a consistent model and a clean
// snapshot.
func FuzzParse(f *testing.F) {
	files, err := filepath.Glob("testdata/layout/*.cl")
	require.NoError(f, err)
	for _, file := range append(files, "testdata/vendor.cl") {
		source, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(string(source))
	}
	for _, file := range []string{"proved", "exact", "doubted"} {
		for _, source := range guardCases(f, file) {
			f.Add(source)
		}
	}
	f.Add(includes)
	f.Add(adaptedTypes + "#define K(n, t) kernel void n(t a) { f(\"\xff\"); }\n#define ALL(m) m(a, word) m(b, picture)\nALL(K)")
	f.Fuzz(func(t *testing.T, source string) {
		p, err := parseText(source)
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		for _, k := range bindable(p) {
			for _, param := range k.Params {
				requireSound(t, param.Type, map[*Type]bool{})
			}
			for _, b := range k.Guard {
				require.False(t, k.Params[b.Param].Pointer)
			}
		}
		var consts []*Const
		for _, name := range []string{"TILE", "GAIN", "LABEL", "CELLS"} {
			if c, err := p.Const(name); err == nil {
				consts = append(consts, c)
			}
		}
		s, err := p.Snapshot(bindable(p), consts)
		if err != nil {
			require.ErrorContains(t, err, "limit")
			return
		}
		for ; s != nil; s = s.Adapted {
			require.True(t, utf8.ValidString(s.Source))
			require.False(t, strings.ContainsAny(s.Source, "\r\x00\ufeff"))
			for i := 1; i < len(s.Lines); i++ {
				require.Less(t, s.Lines[i-1].Start, s.Lines[i].Start)
			}
		}
	})
}

// requireSound checks that the members and elements of a type lie within its size.
func requireSound(t *testing.T, typ *Type, seen map[*Type]bool) {
	if seen[typ] {
		return
	}
	seen[typ] = true
	if typ.Kind == Array {
		require.Equal(t, typ.Len*typ.Elem.Size, typ.Size)
		requireSound(t, typ.Elem, seen)
	}
	for _, f := range typ.Fields {
		require.Positive(t, f.Type.Size)
		require.LessOrEqual(t, f.Offset+f.Type.Size, typ.Size)
		requireSound(t, f.Type, seen)
	}
}
