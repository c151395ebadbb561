package clc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// FuzzParse checks that any text gives an error, or a consistent model, consistent
// trees and a clean snapshot.
func FuzzParse(f *testing.F) {
	files, err := filepath.Glob("testdata/layout/*.cl")
	require.NoError(f, err)
	for _, file := range append(files, "testdata/vendor.cl") {
		source, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(string(source))
	}
	for _, file := range []string{"proved", "exact", "doubted", "inferred", "uninferred"} {
		for _, source := range guardCases(f, file) {
			f.Add(source)
		}
	}
	for source := range casePairs(f, "trees") {
		f.Add(prelude + testHeader + "{" + source + "}")
	}
	for _, c := range variesCases(f) {
		f.Add(string(c.Data))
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
			if found, err := p.Infer(k); err != nil {
				require.IsType(t, &Error{}, err)
			} else {
				require.NotEmpty(t, found.Size)
			}
		}
		requireSoundTrees(t, p)
		for _, k := range p.Kernels {
			requireInstruments(t, source, k.Name)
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

// FuzzBody is FuzzParse for the statements of one function. It closes their
// brackets, so that most texts reach the parser of bodies.
func FuzzBody(f *testing.F) {
	for source := range casePairs(f, "trees") {
		f.Add(source)
	}
	for _, expressions := range casePairs(f, "types") {
		f.Add(expressions + ";")
	}
	f.Fuzz(func(t *testing.T, statements string) {
		p, err := parseText(prelude + testHeader + "{" + closeBrackets(statements) + "}")
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		requireSoundTrees(t, p)
	})
}

// closeBrackets makes each closing bracket the one that is due, and adds those that
// are missing.
func closeBrackets(text string) string {
	var out, due []byte
	for _, c := range []byte(text) {
		if i := strings.IndexByte("([{", c); i >= 0 {
			due = append(due, ")]}"[i])
		} else if strings.IndexByte(")]}", c) >= 0 {
			if len(due) == 0 {
				continue
			}
			c, due = due[len(due)-1], due[:len(due)-1]
		}
		out = append(out, c)
	}
	slices.Reverse(due)
	return string(out) + string(due)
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
