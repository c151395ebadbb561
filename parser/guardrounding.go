package parser

import (
	"slices"

	"github.com/clbindgen/clbindgen/parser/internal/variation"
)

// allowsRounding reports whether a kernel that has a guard surely gives the same
// result when its work size is rounded up. end is the index of its closing brace.
func (g *prover) allowsRounding(f *function, bounds []Bound, end int) bool {
	if g.strictVariation == nil {
		g.strictVariation = variation.NewStrict(g.unit, g.outline)
	}
	if !g.strictVariation.HasOneDefinition(g.Tokens[f.name].Sym) {
		return false
	}
	if g.mayShadowGuard(f) || g.mayMoveBounds(f, bounds) {
		return false
	}
	for _, s := range g.guardedStatements {
		if s.ifIndex < g.guardEnd && g.mayEndEarly(s.statement) {
			return false
		}
	}
	return g.strictVariation.IndependentOfGroup(variation.Span{From: g.guardEnd - 1, To: end + 1})
}

// mayShadowGuard reports whether a name in or before the guard may mean something
// else than the prover took it for. The program may declare a function in place of
// a built-in one, and an enum in a cast or sizeof may shadow an id or a parameter.
func (g *prover) mayShadowGuard(f *function) bool {
	for i := f.body; i < g.guardEnd; i++ {
		t := g.Tokens[i]
		word := g.word(t)
		if word == "enum" && (g.tokenAt(i+1).Sym == '{' || g.tokenAt(i+2).Sym == '{') {
			return true
		}
		if word == "sizeof" || g.tokenAt(i+1).Sym != '(' {
			continue
		}
		if (word == "get_global_id" || isPureFunction(word)) && !g.strictVariation.IsBuiltin(t.Sym) {
			return true
		}
	}
	return false
}

// mayMoveBounds reports whether another device could have a bound at another
// position in the parameter list. The snapshot checks how many parameters there
// are, so macros would have to add one on one side of it and drop one on the other.
func (g *prover) mayMoveBounds(f *function, bounds []Bound) bool {
	hasVaryingComma := slices.ContainsFunc(f.params[1:], func(param parameter) bool {
		return !g.isInvariant(param.from-1, param.from)
	})
	if !hasVaryingComma {
		return false
	}
	return slices.ContainsFunc(bounds, func(b Bound) bool {
		name := f.params[b.Param].nameIndex
		return !g.isInvariant(f.name, name) && !g.isInvariant(name+1, f.body)
	})
}

// mayEndEarly reports whether a macro could end a guarded statement early on
// another device, so that every work-item would run the rest of it. A macro cannot
// do that from within braces that every device sees.
func (g *prover) mayEndEarly(statement variation.Span) bool {
	from := statement.From
	for i := from; i < statement.To; i = g.skipToken(i) {
		if g.Tokens[i].Sym != '{' || g.strictVariation.FromVaryingMacro(i) {
			continue
		}
		if g.strictVariation.MayAddStatements(variation.Span{From: from, To: i + 1}) {
			return true
		}
		from = g.skipToken(i)
	}
	return g.strictVariation.MayAddStatements(variation.Span{From: from, To: statement.To})
}
