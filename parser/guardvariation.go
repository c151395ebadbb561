package parser

import "github.com/clbindgen/clbindgen/parser/internal/variation"

// holdsEverywhere reports whether the guard found in f also gives the work size on
// devices with other macros. end is the index of the closing brace of f.
//
// The answer decides the signature of the generated function, so it must never
// change. A new reason for doubt belongs in allowsRounding.
func (g *prover) holdsEverywhere(f *function, bounds []Bound, end int) bool {
	if !g.isSameKernelEverywhere(f, bounds) {
		return false
	}
	if !g.isInvariant(f.body, g.guardEnd) {
		return false
	}
	for _, s := range g.conditions {
		if s.From < g.guardEnd && !g.variation.Invariant(s) {
			return false
		}
	}
	for _, s := range g.guardedStatements {
		if s.ifIndex < g.guardEnd && !g.staysGuarded(s) {
			return false
		}
	}
	return g.variation.IndependentOfGroup(variation.Span{From: g.guardEnd - 1, To: end + 1})
}

// isInvariant reports whether every device sees the same tokens in [from, to).
func (g *prover) isInvariant(from, to int) bool {
	return g.variation.Invariant(variation.Span{From: from, To: to})
}

// isSameKernelEverywhere reports whether every device gets this definition of the
// kernel, with the same names for the parameters that are its bounds.
func (g *prover) isSameKernelEverywhere(f *function, bounds []Bound) bool {
	if !g.variation.HasOneDefinition(g.Tokens[f.name].Sym) {
		return false
	}
	if len(g.unit.BranchEventsIn(f.name+1, f.body+1)) > 0 {
		return false
	}
	// The snapshot checks the types of the parameters, but not their names.
	for _, b := range bounds {
		name := f.params[b.Param].nameIndex
		if !g.isInvariant(name, name+1) {
			return false
		}
	}
	return g.isInvariant(f.name, f.name+1)
}

// staysGuarded reports whether no device could see code after a guarded statement,
// where every work-item would run it.
func (g *prover) staysGuarded(s guardedStatement) bool {
	from, to := s.statement.From, s.statement.To
	if !g.isInvariant(to-1, s.blockEnd+1) {
		return false
	}
	if g.Tokens[from].Sym == '{' {
		return g.isInvariant(from-1, from+1)
	}
	return !g.variation.MayAddStatements(variation.Span{From: from - 1, To: to})
}

type invariance uint8

const (
	undecided invariance = iota
	invariant
	variesByDevice
)

// isInvariantType reports whether a typedef names the same type on every device.
// nil stands for a built-in type, which always does.
func (p *parser) isInvariantType(sym *symbol) bool {
	var chain []*symbol
	verdict := invariant
	for ; sym != nil && verdict == invariant; sym = sym.baseTypedef {
		if sym.invariance != undecided {
			verdict = sym.invariance
			break
		}
		chain = append(chain, sym)
		if sym.span.To == 0 || p.unit.BranchAt(sym.name) != nil || !p.variation.Invariant(sym.span) {
			verdict = variesByDevice
		}
	}
	for _, sym := range chain {
		sym.invariance = verdict
	}
	return verdict == invariant
}
