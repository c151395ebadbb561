// Package rounding finds what a compiler cannot be told about a kernel without changing the last
// bits of its results: that some integer parameters are constants, or that its pointers do not overlap.
//
// A compiler works out at once what it can, and may round that otherwise than the device would:
// sin of a constant, a division by one, or a product that is no longer fused with a sum. An integer
// can bring that about as an operand, but also as the bound of a loop that is then unrolled, as a
// condition, or as a subscript of a table. So can a constant that is stored and loaded again, once
// no other pointer can have changed it.
//
// The analysis builds a graph of the values in the kernel and in the functions that it calls. Of the
// order of statements, it knows only that a load in the kernel's body does not see a later store. It works
// out which values a compiler might come to know, and follows those that are rounded back to the parameters.
package rounding

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// SensitiveUses returns the uses of some of a kernel's parameters that must stay unknown to the
// compiler. ok is false if any use may matter.
func SensitiveUses(kernel *syntax.Function, params []*syntax.Var) (uses []*syntax.Name, ok bool) {
	r := read(kernel, params)
	if r.sawBadCode || r.fusesFreely() {
		return nil, false
	}
	for v := range r.decidingValues() {
		if name, isUse := r.uses[v]; isUse {
			uses = append(uses, name)
		}
	}
	slices.SortFunc(uses, func(a, b *syntax.Name) int { return a.From - b.From })
	return uses, true
}

// maxValues limits the work for one program, whose kernels may all call the same large functions.
const maxValues = 1_000_000

// Program answers for the kernels of one program.
type Program struct {
	// IsRelaxed is set if options let the compiler rearrange floating-point arithmetic.
	IsRelaxed bool
	values    int
}

// AllowsRestrict reports whether a kernel's results are sure to stay the same if its pointers say restrict.
func (p *Program) AllowsRestrict(kernel *syntax.Function) bool {
	if p.values > maxValues {
		return false
	}
	r := read(kernel, nil)
	p.values += len(r.values)
	if r.sawBadCode || r.fusesFreely() || p.IsRelaxed && len(r.rounded)+len(r.addends) > 0 {
		return false
	}
	deciding := r.decidingValues()
	return !slices.ContainsFunc(kernel.Params, func(param *syntax.Var) bool {
		return param.Type.Kind == syntax.Pointer && deciding[r.variables[param].value]
	})
}

// read returns the settled graph of a kernel, in which some parameters are constants.
func read(kernel *syntax.Function, params []*syntax.Var) *reader {
	r := &reader{
		graph: &graph{}, params: map[*syntax.Var]bool{}, uses: map[*value]*syntax.Name{},
		variables: map[*syntax.Var]variable{}, functions: map[*syntax.Function]*function{},
	}
	r.table = r.source(constant)
	for _, param := range params {
		r.params[param] = true
	}
	r.readBody(r.function(kernel))
	if r.sawGoto {
		r.repeatFrom(0)
	}
	r.inBody = len(r.values)
	for r.unread = r.unread[1:]; len(r.unread) > 0; r.unread = r.unread[1:] {
		r.readBody(r.unread[0])
	}
	r.settle()
	return r
}
