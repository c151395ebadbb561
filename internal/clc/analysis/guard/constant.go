package guard

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// constant evaluates an integer constant, unless only a device knows its value.
func (p *prover) constant(x *syntax.Const) value {
	// The size of a type may differ, and so may the sign of a wide character.
	if x.T.Kind != syntax.Integer || tokenCount(x) != 1 || p.token(x.From).Kind == lex.WideChar {
		return value{}
	}
	if p.describesDevice(x.From) {
		return value{}
	}
	return numberOf(constant(x.Int).withType(x.T))
}

// describesDevice reports whether a token may come from a macro such as
// __OPENCL_VERSION__ or __LINE__, which has another value on the device.
func (p *Program) describesDevice(index int) bool {
	expansions := p.parser.Unit.ExpansionsIn(index, index+1)
	if len(expansions) == 0 {
		return false
	}
	e := &expansions[len(expansions)-1]
	verdict, known := p.deviceMacros[e]
	if !known {
		verdict = slices.ContainsFunc(e.Macros, func(name lex.Sym) bool {
			history := p.parser.Unit.Histories[name]
			spelling := p.parser.Unit.Set.Spelling(name)
			return (history == nil || history.Predefined) && hasPrefix(spelling, "_", "cl_")
		})
		p.deviceMacros[e] = verdict
	}
	return verdict
}

// namesMacroConstant reports whether n names a constant whose declaration has a conditional, or
// a macro that a build may change.
func (p *Program) namesMacroConstant(n syntax.Node) (found bool) {
	syntax.Walk(n, func(n syntax.Node) bool {
		if x, ok := n.(*syntax.Const); ok {
			name := p.sym(x.From)
			if _, known := p.macroConstants[name]; !known {
				p.macroConstants[name] = p.declarations.ConstantUsesMacros(x.From)
			}
			found = found || p.macroConstants[name]
		}
		return !found
	})
	return found
}
