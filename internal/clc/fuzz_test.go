package clc_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// FuzzParse checks that any text gives an error, or a consistent model, consistent
// trees and a clean snapshot.
func FuzzParse(f *testing.F) {
	files, err := filepath.Glob("testdata/layout/*.cl")
	require.NoError(f, err)
	for _, file := range append(files, "rewrite/testdata/vendor.cl") {
		source, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(string(source))
	}
	for _, file := range []string{"proved", "exact", "doubted", "inferred", "uninferred", "branches"} {
		for _, source := range clctest.GuardCases(f, "analysis/testdata/guard/"+file+".txtar") {
			f.Add(source)
		}
	}
	for source := range casePairs(f, "trees") {
		f.Add(prelude + testHeader + "{" + source + "}")
	}
	for _, c := range variesCases(f) {
		f.Add(string(c.Data))
	}
	f.Add(clctest.Includes)
	f.Add(clctest.AdaptedTypes + "#define K(n, t) kernel void n(t a) { f(\"\xff\"); }\n#define ALL(m) m(a, word) m(b, picture)\nALL(K)")
	f.Fuzz(func(t *testing.T, source string) {
		p, err := clctest.ParseText(source)
		if err != nil {
			require.IsType(t, &clc.Error{}, err)
			return
		}
		analyses := analysis.New(p)
		for _, k := range clctest.Bindable(p) {
			for _, param := range k.Params {
				requireSound(t, param.Type, map[*clc.Type]bool{})
			}
			if found, err := analyses.Guard(k); err != nil {
				require.IsType(t, &clc.Error{}, err)
			} else {
				require.NotEmpty(t, found.Size)
			}
		}
		requireSoundTrees(t, p)
		for _, k := range p.Kernels {
			requireInstruments(t, source, k.Name)
		}
		var consts []*clc.Const
		for _, name := range []string{"TILE", "GAIN", "LABEL", "CELLS"} {
			if c, err := p.Const(name); err == nil {
				consts = append(consts, c)
			}
		}
		s, err := rewrite.NewSnapshot(p, clctest.Bindable(p), consts)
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
		p, err := clctest.ParseText(prelude + testHeader + "{" + closeBrackets(statements) + "}")
		if err != nil {
			require.IsType(t, &clc.Error{}, err)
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
func requireSound(t *testing.T, typ *clc.Type, seen map[*clc.Type]bool) {
	if seen[typ] {
		return
	}
	seen[typ] = true
	if typ.Kind == clc.Array {
		require.Equal(t, typ.Len*typ.Elem.Size, typ.Size)
		requireSound(t, typ.Elem, seen)
	}
	for _, f := range typ.Fields {
		require.Positive(t, f.Type.Size)
		require.LessOrEqual(t, f.Offset+f.Type.Size, typ.Size)
		requireSound(t, f.Type, seen)
	}
}

// FuzzInstrument is FuzzBody for the rewriting that adds checks.
func FuzzInstrument(f *testing.F) {
	for source := range casePairs(f, "trees") {
		f.Add(source)
	}
	for _, statements := range []string{
		"for (;;) gf[i] = it->v[u]++; do *li++ = table[*gu]; while (*gu);",
		"global float *p = b ? gf : 0, **q = &p; p = ({ *q + 1; }); vstore4(f4, twice(*p), p);",
		`atomic_add(gu + "ab"[i], (int[]){1, 2}[*li]); write_imagef(im, i4.xy, read_imagef(im3, i4));`,
		"event_t e = async_work_group_copy(li, (global int *)(ulong)gu, z, 0); x = fract(x, &it[i].v[1]);",
	} {
		f.Add(statements)
	}
	f.Fuzz(func(t *testing.T, statements string) {
		requireInstruments(t, prelude+testHeader+"{"+closeBrackets(statements)+"}", "f")
	})
}

// requireInstruments checks that a kernel is refused with a reason, or that its checked
// form is consistent, and has its brackets in order.
func requireInstruments(t *testing.T, text, name string) {
	read := func(text string) (reading.Source, error) {
		return device.Read(reading.Input{Text: text, Place: func(line int) reading.Place { return reading.Place{Line: line} }})
	}
	program, err := read(text)
	if err != nil || program.Facts().Kernel(name) == nil {
		return
	}
	checked := program.General()
	for _, site := range checked.Checks.Sites {
		require.LessOrEqual(t, site.Line, 1+strings.Count(text, "\n")+strings.Count(text, "\r"))
	}
	_, err = read(checked.Source)
	require.NoError(t, err, checked.Source)
}
