// Package variation finds what another device or build option could change in a
// program.
//
// The preprocessor reads a program once, with one set of macros. A device may
// take other branches of its conditionals, and so see other macros and other
// functions. This package answers questions for all such devices together, and
// when it cannot tell, it assumes the worst.
package variation

import (
	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// Span is the tokens whose indices are in [From, To).
type Span struct{ From, To int }

// Decl is a declaration at file scope.
type Decl struct {
	Name lex.Sym
	// Span covers the declaration. For a function it starts at the name.
	Span
	// Body is the index of a function's opening brace.
	Body int
}

// Outline lists what a program declares, in order.
type Outline struct {
	Functions            []Decl
	Prototypes           []lex.Sym
	TypedefsAndVariables []Decl
}

// Analysis answers questions about one program. It examines each function, macro
// and skipped branch on demand, and at most once.
type Analysis struct {
	unit                 *cpp.Unit
	functions            map[lex.Sym][]Span
	typedefsAndVariables map[lex.Sym][]Span
	prototypes           map[lex.Sym]bool
	skipped              skippedCode

	names            map[lex.Sym]*vertex
	spans            map[Span]*vertex
	expansions       map[*cpp.Expansion]*vertex
	expansionCache   map[*cpp.Expansion]variability
	definitionsCache map[*cpp.MacroHistory]variability
	blocks           map[*skippedBlock]*vertex
	worklist         []func()
}

// New returns an Analysis of a preprocessed program and its declarations.
func New(u *cpp.Unit, o Outline) *Analysis {
	a := &Analysis{
		unit: u, functions: map[lex.Sym][]Span{}, typedefsAndVariables: map[lex.Sym][]Span{}, prototypes: map[lex.Sym]bool{},
		names: map[lex.Sym]*vertex{}, spans: map[Span]*vertex{},
		expansions: map[*cpp.Expansion]*vertex{}, expansionCache: map[*cpp.Expansion]variability{},
		definitionsCache: map[*cpp.MacroHistory]variability{}, blocks: map[*skippedBlock]*vertex{},
	}
	for _, d := range o.Functions {
		a.functions[d.Name] = append(a.functions[d.Name], d.Span)
	}
	for _, d := range o.TypedefsAndVariables {
		a.typedefsAndVariables[d.Name] = append(a.typedefsAndVariables[d.Name], d.Span)
	}
	for _, name := range o.Prototypes {
		a.prototypes[name] = true
	}
	a.indexSkipped(o.Functions)
	return a
}

// word returns the spelling of an identifier, in canonical form if it is a keyword.
func (a *Analysis) word(name lex.Sym) string { return lex.CanonicalKeyword(a.unit.Set.Spelling(name)) }
