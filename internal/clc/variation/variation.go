// Package variation finds what another device or build option could change in a
// program.
//
// The preprocessor reads a program once, with one set of macros. A device may
// take other branches of its conditionals, and so see other macros and other
// functions. This package answers questions for all such devices together, and
// when it cannot tell, it assumes the worst.
//
// There are two levels of analysis. [New] overlooks some things, and decides whether a
// guard gives a work size, so a stricter rule there would take sizes away from users.
// [NewStrict] finds those too, and is where any new rule belongs.
package variation

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Span is the tokens whose indices are in [From, To).
type Span struct{ From, To int }

// Decl is a declaration at file scope.
type Decl struct {
	Name lex.Sym
	// Span covers the declaration. For a function it starts at the name.
	Span
	// Start is the index of a function's first token, and Body that of its opening
	// brace. For a prototype, Body is the end of the span.
	Start, Body int
}

// Outline lists what a program declares, in order.
type Outline struct {
	Functions            []Decl
	Prototypes           []Decl
	TypedefsAndVariables []Decl
	// Names is used only by [Changes].
	Names []Name
}

// Analysis answers questions about one program. It examines each function, macro
// and skipped branch on demand, and at most once.
type Analysis struct {
	unit                 *cpp.Unit
	functions            map[lex.Sym][]Decl
	typedefsAndVariables map[lex.Sym][]Decl
	prototypes           map[lex.Sym][]Decl
	skipped              skippedCode

	strict bool
	// These are used only by a strict analysis.
	weakByPragma map[lex.Sym]bool
	hasOverloads bool
	linkages     map[lex.Sym]*vertex
	headers      map[Span]*vertex
	// headerEnds gives, by a Decl's Start, the Body of the last function in that
	// declaration. The functions of one declaration share one header.
	headerEnds map[int]int
	// These are filled in by isInSomeMacro and isConstantMacro.
	namesInMacros, constantMacros map[lex.Sym]bool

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
	a := newAnalysis(u, o)
	a.indexSkipped(o.Functions)
	return a
}

// NewStrict is like [New], but the Analysis also allows for:
//
//   - a name that is a macro or typedef here, and a function on another device;
//   - a function that a macro declares only on another device;
//   - a function that a linked object may supply or replace;
//   - a macro whose arguments change the extent of a statement.
func NewStrict(u *cpp.Unit, o Outline) *Analysis {
	a := newAnalysis(u, o)
	a.strict = true
	a.hasOverloads = u.Set.HasSpelling("overloadable") || u.Set.HasSpelling("__overloadable__")
	a.weakByPragma = namesWeakByPragma(u)
	a.linkages = map[lex.Sym]*vertex{}
	a.headers = map[Span]*vertex{}
	a.headerEnds = map[int]int{}
	for _, d := range slices.Concat(o.Prototypes, o.Functions) {
		a.headerEnds[d.Start] = d.Body
	}
	a.indexSkipped(o.Functions)
	a.indexVaryingMacros(o.Functions)
	return a
}

func newAnalysis(u *cpp.Unit, o Outline) *Analysis {
	return &Analysis{
		unit:                 u,
		functions:            byName(o.Functions),
		prototypes:           byName(o.Prototypes),
		typedefsAndVariables: byName(o.TypedefsAndVariables),
		skipped:              skippedCode{byName: map[lex.Sym][]*skippedBlock{}, pasteOperands: map[string]bool{}},
		names:                map[lex.Sym]*vertex{},
		spans:                map[Span]*vertex{},
		expansions:           map[*cpp.Expansion]*vertex{},
		expansionCache:       map[*cpp.Expansion]variability{},
		definitionsCache:     map[*cpp.MacroHistory]variability{},
		blocks:               map[*skippedBlock]*vertex{},
	}
}

func byName(decls []Decl) map[lex.Sym][]Decl {
	groups := map[lex.Sym][]Decl{}
	for _, d := range decls {
		groups[d.Name] = append(groups[d.Name], d)
	}
	return groups
}

// word returns the spelling of an identifier, in canonical form if it is a keyword.
func (a *Analysis) word(name lex.Sym) string { return lex.CanonicalKeyword(a.unit.Set.Spelling(name)) }
