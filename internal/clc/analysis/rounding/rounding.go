// Package rounding finds where a kernel's integer parameters cannot become constants without
// changing the last bits of its results.
//
// A compiler works out at once what it can, and may round that otherwise than the device would:
// sin of a constant, a division by one, or a product that is no longer fused with a sum. An integer
// can bring that about as an operand, but also as the bound of a loop that is then unrolled, as a
// condition, or as a subscript of a table.
//
// The analysis builds a graph of the values in the kernel and in the functions that it calls,
// without regard to the order of statements. It works out which of them a compiler might come to
// know, and follows those that are rounded back to the parameters.
package rounding

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// SensitiveUses returns the uses of some of a kernel's parameters that must stay unknown to the
// compiler. ok is false if the kernel reaches code that is not understood, where any use may matter.
func SensitiveUses(kernel *syntax.Function, params []*syntax.Var) (uses []*syntax.Name, ok bool) {
	r := &reader{
		graph: &graph{}, params: map[*syntax.Var]bool{}, uses: map[*value]*syntax.Name{},
		variables: map[*syntax.Var]variable{}, functions: map[*syntax.Function]*function{},
	}
	for _, param := range params {
		r.params[param] = true
	}
	for r.function(kernel); len(r.unread) > 0; r.unread = r.unread[1:] {
		r.readBody(r.unread[0])
	}
	if r.sawBadCode {
		return nil, false
	}
	r.settle()
	for v := range r.decidingValues() {
		if name, isUse := r.uses[v]; isUse {
			uses = append(uses, name)
		}
	}
	slices.SortFunc(uses, func(a, b *syntax.Name) int { return a.From - b.From })
	return uses, true
}
