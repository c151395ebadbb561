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
	case unlessOverflow:
		return limits{x.both() && y.below, x.both() && y.above}
	case gap:
		return limits{true, x.below && y.above}
	case preimage:
		if n.Type == Int64 && n.N == 0 { // X equals Y.
			return limits{x.below || y.below, x.above || y.above}
		}
		return x
	}
	return limits{both, both}
}

// Bounded reports, for each access, whether ids, arguments and sizes alone limit it. sizes has an
// entry for each object, which is 0 unless its size is the same in every launch. An index from
// memory that may exceed such a size, whatever the launch, counts as not limited.
func (k *Kernel) Bounded(sizes []int) []bool {
	b, refined := refine(k)
	limited, bounded := findLimits(b), make([]bool, len(refined))
	usesInput := dependents(b.Nodes, func(ref Ref) bool { return b.Nodes[ref].Op.isInput() })
	usesUnknown := dependents(b.Nodes, func(ref Ref) bool { return b.Nodes[ref].Op == Unknown })
	for i, a := range k.Accesses {
		offset, size := refined[i].offset, sizes[a.Param]
		isHopeless := size > 0 && usesUnknown[offset] && !usesInput[offset] &&
			!(interval{0, int64(size - a.Size)}).contains(b.ranges[offset])
		bounded[i] = limited[offset].both() && !isHopeless || a.Kind == Alignment
	}
	return bounded
}

// Pruned returns k without what cannot decide anything about a launch. Of an access to an
// unprovable object that can have no witness, it keeps only whether a work-item makes it.
func (k *Kernel) Pruned() *Kernel {
	type use struct {
		param          int
		write, updates bool
		reached        Ref
	}
	sure, isKept := certainties(k.Nodes), map[use]bool{}
	pruned := *k
	pruned.Accesses = nil
	for _, a := range k.Accesses {
		if !canHaveWitness(&a, sure) {
			a.Matters = False
		}
		if k.isMoot(&a) {
			key := use{a.Param, a.Write, a.Updates, a.Reached}
			if !a.Kind.TouchesObject() || isKept[key] || !sure[a.Reached].ofTrue {
				continue
			}
			a.Offset, isKept[key] = Zero, true
		}
		pruned.Accesses = append(pruned.Accesses, a)
	}
	return NewCopier(k.Nodes, nil).CopyKernel(&pruned)
}

// isMoot reports whether the offset of an access can neither prove nor refuse a launch. An
// Assumption is moot if every launch has checks anyway.
func (k *Kernel) isMoot(a *Access) bool {
	return a.Matters == False && (k.Unprovable.Has(a.Param) || a.Kind == Assumption && len(k.Unprovable) > 0)
}

// Forbidding returns a kernel whose only accesses are k's writes to an object, or its reads of
// it, each made a bad one. So a witness of that kernel is a work-item that surely makes one.
func (k *Kernel) Forbidding(object int, writes bool) *Kernel {
	c := NewCopier(append(k.Nodes[:len(k.Nodes):len(k.Nodes)], constant(-1)), nil)
	forbidden := &Kernel{Loops: k.Loops}
	for _, a := range k.Accesses {
		if a.Param == object && a.Kind.TouchesObject() && (writes && a.Write || !writes && a.reads()) {
			a.Offset, a.Matters, a.Partial = Ref(len(k.Nodes)), True, false
			forbidden.Accesses = append(forbidden.Accesses, a)
		}
	}
	return c.CopyKernel(forbidden)
}
