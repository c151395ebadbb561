package lex

import (
	"fmt"
	"sort"
)

// Set holds the files and spellings of one program.
type Set struct {
	spellings  []string
	syms       map[string]Sym
	files      []*File
	end        Pos
	tokenCount int
}

// NewSet returns a Set with no files.
func NewSet() *Set {
	s := &Set{spellings: make([]string, 128, 2048), syms: make(map[string]Sym, 2048), end: 1}
	for c := 1; c < 128; c++ {
		s.spellings[c] = string(rune(c))
	}
	for _, p := range longPunctuators {
		s.Intern(p)
	}
	return s
}

// Intern returns the Sym of a spelling.
func (s *Set) Intern(text string) Sym {
	if len(text) == 1 && text[0] < 128 {
		return Sym(text[0])
	}
	sym, ok := s.syms[text]
	if !ok {
		sym = Sym(len(s.spellings))
		s.spellings = append(s.spellings, text)
		s.syms[text] = sym
	}
	return sym
}

// HasSpelling reports whether a spelling occurs in the program. One of a single
// ASCII byte always counts as occurring.
func (s *Set) HasSpelling(text string) bool {
	_, ok := s.syms[text]
	return ok || len(text) == 1 && text[0] < 128
}

// Spelling returns the spelling of a Sym.
func (s *Set) Spelling(sym Sym) string { return s.spellings[sym] }

// Quote describes a token in a message.
func (s *Set) Quote(t Token) string {
	if t.Kind == EOF {
		return "nothing"
	}
	return fmt.Sprintf("%.60q", s.spellings[t.Sym])
}

// File returns the file that holds a position.
func (s *Set) File(pos Pos) *File {
	i := sort.Search(len(s.files), func(i int) bool { return s.files[i].base > pos })
	return s.files[max(i-1, 0)]
}

// Position returns the file name, line and column of a position.
func (s *Set) Position(pos Pos) (name string, line, col int) {
	f := s.File(pos)
	line, col = f.LineCol(f.Offset(max(pos, f.base)))
	return f.Name, line, col
}

// Spellings returns every spelling in the program, including those in skipped
// text and those that macros made. The caller must not change the slice.
func (s *Set) Spellings() []string { return s.spellings }
