package clc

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
