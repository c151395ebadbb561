// Package variation finds what another device or build option could change in a program's
// text. The snapshot is one text for all devices, so it must allow for that.
//
// Stored binaries hold a hash of the snapshot, so the answers here must never change.
package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Analysis answers questions about one program.
type Analysis struct {
	unit      *cpp.Unit
	functions map[lex.Sym][]Decl
	skipped   skippedCode

	expansionCache   map[*cpp.Expansion]variability
	definitionsCache map[*cpp.MacroHistory]variability
}

// New returns an Analysis of a preprocessed program, given its functions in order.
func New(u *cpp.Unit, functions []Decl) *Analysis {
	a := &Analysis{
		unit:             u,
		functions:        map[lex.Sym][]Decl{},
		skipped:          skippedCode{functions: map[lex.Sym]bool{}},
		expansionCache:   map[*cpp.Expansion]variability{},
		definitionsCache: map[*cpp.MacroHistory]variability{},
	}
	for _, f := range functions {
		a.functions[f.Name] = append(a.functions[f.Name], f)
	}
	a.indexSkipped(functions)
	return a
}

// HasOneDefinition reports whether no device could see another definition of a function.
func (a *Analysis) HasOneDefinition(name lex.Sym) bool {
	defs := a.functions[name]
	if len(defs) != 1 || a.skipped.functions[name] {
		return false
	}
	// A device that lacks this definition could get one whose name is built with ##.
	mayBeAbsent := a.unit.BranchAt(defs[0].From) != nil || a.FromVaryingMacro(defs[0].From)
	return !mayBeAbsent || !a.skipped.mayDefineAnyName
}

// IsDeclaredInSkippedText reports whether a branch that was skipped seems to declare a function.
func (a *Analysis) IsDeclaredInSkippedText(name lex.Sym) bool { return a.skipped.functions[name] }

// IsLibraryFunction reports whether OpenCL C may have a built-in function of a name.
func IsLibraryFunction(word string) bool {
	return word == "local" || word == "asm" || word == "__asm" || builtin.Classify(word) != builtin.Unknown
}
