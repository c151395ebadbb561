package clc

import (
	"cmp"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// FileVariable is a variable at file scope.
type FileVariable struct {
	*syntax.Var
	// Declaration is the last one that declares it, and may declare others too.
	Declaration syntax.Span
	IsConst     bool
}

// FileVariables returns the variables at file scope, in source order.
func (p *Parser) FileVariables() (variables []FileVariable) {
	if p.bodies == nil {
		p.bodies = p.newBodyCache()
	}
	b := &bodyParser{Parser: p}
	for _, sym := range p.symbols {
		if sym.kind == variableSymbol {
			variables = append(variables, FileVariable{b.variableOf(sym), sym.declaration, sym.IsConst})
		}
	}
	slices.SortFunc(variables, func(a, b FileVariable) int { return cmp.Compare(a.Index, b.Index) })
	return variables
}
