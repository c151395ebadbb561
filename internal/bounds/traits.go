package bounds

import "math"

// certainty says what one work-item can be sure of about a node. For a number, both
// fields say whether its value can be known.
type certainty struct{ ofTrue, ofFalse bool }

func (c certainty) exact() bool { return c.ofTrue && c.ofFalse }

// certainties returns the certainty of each node. It errs toward doubt, which only
// costs witnesses.
func certainties(nodes []Node) []certainty {
	all := make([]certainty, len(nodes))
	for i := range nodes {
		n := &nodes[i]
		x, y := all[n.X], all[n.Y]
		switch {
		case n.Op == Not:
			all[i] = certainty{x.ofFalse, x.ofTrue}
		case n.Op == And && n.Type == Bool:
			all[i] = certainty{x.ofTrue && y.ofTrue, x.ofFalse || y.ofFalse}
		case n.Op == Or && n.Type == Bool:
			all[i] = certainty{x.ofTrue || y.ofTrue, x.ofFalse && y.ofFalse}
		case n.Op == Select:
			known := x.ofTrue && y.exact() || x.ofFalse && all[n.Z].exact()
			all[i] = certainty{known, known}
		default:
			known := n.Op != Unknown
			for _, operand := range n.Operands() {
				known = known && (n.Op == Index || all[operand].exact())
			}
			all[i] = certainty{known, known}
		}
	}
	return all
}

// canHaveWitness reports whether a work-item could ever be sure that it makes a, where
// it makes it, and that it matters.
func canHaveWitness(a *Access, sure []certainty) bool {
	return a.Matters != False && sure[a.Offset].exact() && sure[a.Reached].ofTrue && sure[a.Matters].ofTrue
}

// limits says whether ids, arguments and sizes alone limit a node from each side.
type limits struct{ below, above bool }

func (l limits) both() bool { return l.below && l.above }

// findLimits returns the limits of each node.
func findLimits(b *Builder) []limits {
	all := make([]limits, len(b.Nodes))
	for i := range b.Nodes {
		l, values := limitsOf(&b.Nodes[i], all), b.ranges[i]
		// A byte or short from memory is limited by its type, as is a masked int.
		isSmall := uint64(values.hi-values.lo) <= math.MaxUint16
		all[i] = limits{l.below || isSmall || values.lo >= 0, l.above || isSmall}
	}
	return all
}

func limitsOf(n *Node, all []limits) limits {
	x, y := all[n.X], all[n.Y]
	both := x.both() && y.both()
	switch n.Op {
	case Unknown:
		return limits{}
	case Index:
		return limits{true, x.above}
	case Provided:
		return y
	case Select:
		return limits{y.below && all[n.Z].below, y.above && all[n.Z].above}
	case And:
		return limits{x.both() || y.both(), x.both() || y.both()}
	case Rem:
		return limits{y.both() && (x.below || !n.Type.Signed()), y.both()}
	case Min, atMost:
		return limits{x.below && (y.below || n.Op == atMost) || !n.Type.Signed(), x.above || y.above}
	case Max, atLeast:
		return limits{x.below || y.below, x.above && (y.above || n.Op == atLeast)}
	case notEqual:
		return x
	case preimage:
		if n.Type == Int64 && n.N == 0 { // X equals Y.
			return limits{x.below || y.below, x.above || y.above}
		}
		return x
	}
	return limits{both, both}
}

// Summary is what can be said of a kernel's accesses without a launch.
type Summary struct {
	// Bounded says, for each access, whether ids, arguments and sizes alone limit it.
	Bounded []bool
	// Kernel lacks the accesses that no launch could prove good or bad. It is nil if
	// that leaves none.
	Kernel *Kernel
}

// Summarize sorts the accesses of k.
func (k *Kernel) Summarize() Summary {
	b, refined := refine(k)
	limited, sure := findLimits(b), certainties(k.Nodes)
	var s Summary
	kept := *k
	kept.Accesses = nil
	for i, a := range k.Accesses {
		bounded := limited[refined[i].offset].both()
		s.Bounded = append(s.Bounded, bounded)
		if !canHaveWitness(&a, sure) {
			a.Matters = False
		}
		if bounded || a.Matters != False {
			kept.Accesses = append(kept.Accesses, a)
		} else {
			kept.Incomplete = true
		}
	}
	if len(kept.Accesses) > 0 {
		s.Kernel = NewCopier(k.Nodes, nil).CopyKernel(&kept)
	}
	return s
}
