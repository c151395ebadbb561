package guard

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// maxNamedConstants limits the constants of one kernel whose values are used, since
// each costs a pass over its header.
const maxNamedConstants = 64

// constant evaluates an integer constant, if it is the same on every device that
// sees the same macros.
func (p *prover) constant(x *syntax.Const) value {
	// The size of a type may differ, and so may the sign of a wide character.
	if x.T.Kind != syntax.Integer || tokenCount(x) != 1 || p.token(x.From).Kind == lex.WideChar {
		return value{}
	}
	if p.describesDevice(x.From) || p.Declarations.IsDeclared(x.From) && !p.isFixedName(x.From) {
		return value{}
	}
	return numberOf(constant(x.Int).withType(x.T))
}

// describesDevice reports whether a token may come from a macro such as
// __OPENCL_VERSION__ or __LINE__, which has another value on the device.
func (p *Program) describesDevice(index int) bool {
	expansions := p.Unit.ExpansionsIn(index, index+1)
	if len(expansions) == 0 {
		return false
	}
	e := &expansions[len(expansions)-1]
	verdict, known := p.deviceMacros[e]
	if !known {
		verdict = slices.ContainsFunc(e.Macros, func(name lex.Sym) bool {
			history := p.Unit.Histories[name]
			spelling := p.Unit.Set.Spelling(name)
			return (history == nil || history.Predefined) && hasPrefix(spelling, "_", "cl_")
		})
		if p.deviceMacros == nil {
			p.deviceMacros = map[*cpp.Expansion]bool{}
		}
		p.deviceMacros[e] = verdict
	}
	return verdict
}

// isFixedName reports whether the constant that a token names has the same value on
// every device, and is on none of them hidden by a parameter.
func (p *prover) isFixedName(index int) bool {
	name := p.sym(index)
	verdict, known := p.fixedNames[name]
	if !known && len(p.fixedNames) < maxNamedConstants {
		header := variation.Span{From: p.kernel.NameIndex, To: p.kernel.Body.From + 1}
		verdict = p.Declarations.IsInvariant(index) && p.strict.FirstMention(header, map[lex.Sym]bool{name: true}) < 0
		if p.fixedNames == nil {
			p.fixedNames = map[lex.Sym]bool{}
		}
		p.fixedNames[name] = verdict
	}
	return verdict
}
