package bounds

import "slices"

// Walk is how an access moves through memory from one work-item to its neighbours.
type Walk struct {
	// Param is the number of the object, and Size the bytes of one access.
	Param, Size int
	// Strides has the bytes between neighbours in each dimension, and is at most FarStride.
	Strides [3]int
	// InLoop is set if each iteration of a loop makes it anew.
	InLoop bool
	Write  bool
}

// FarStride stands for any long stride, such as the length of a row.
const FarStride = 1 << 10

// Walks returns the accesses to memory whose strides the kernel's text shows. They are estimates,
// which decide only how fast a launch runs.
//
// A stride that is an argument counts as far, as in a[y * width + x]. But that takes a constant
// stride beside it: in a[y * yStride + x * xStride], either may be the short one.
//
// With restrict, a compiler takes out of a loop the accesses that do not move in it.
func (k *Kernel) Walks(hasRestrict bool) (walks []Walk) {
	var along [3][]stride
	for dim := range along {
		along[dim] = strides(k.Nodes, func(index int64) bool { return index == int64(dim) })
	}
	alongLoops := strides(k.Nodes, func(index int64) bool { return index >= FirstLoop })
	onLoops := dependents(k.Nodes, func(r Ref) bool { return k.Nodes[r].Op == Index && k.Nodes[r].N >= FirstLoop })
	for _, a := range k.Accesses {
		all := []stride{along[0][a.Offset], along[1][a.Offset], along[2][a.Offset], alongLoops[a.Offset]}
		if a.Kind != Memory || slices.Contains(all[:3], unknownStride) || !slices.ContainsFunc(all, stride.isShort) {
			continue
		}
		inLoop := alongLoops[a.Offset] != 0 || !hasRestrict && onLoops[a.Reached]
		walk := Walk{Param: a.Param, Size: a.Size, InLoop: inLoop, Write: a.Write}
		for dim := range walk.Strides {
			walk.Strides[dim] = int(all[dim].magnitude())
		}
		walks = append(walks, walk)
	}
	return walks
}

// stride is about how much a node changes when an index grows by one.
type stride int64

const (
	farStride     stride = FarStride
	unknownStride        = farStride + 1 // that of a value from memory
)

func (s stride) magnitude() stride { return max(s, -s) }
func (s stride) isShort() bool     { return s != 0 && s.magnitude() < farStride }

// strides returns the stride of each node along the indexes for which grows holds.
func strides(nodes []Node, grows func(index int64) bool) []stride {
	all := make([]stride, len(nodes))
	for i := range nodes {
		n := &nodes[i]
		x, y := all[n.X], all[n.Y]
		switch n.Op {
		case Unknown:
			all[i] = unknownStride
		case Index:
			if grows(n.N) {
				all[i] = 1
			}
		case Convert, Int24:
			all[i] = x
		case Provided:
			all[i] = y
		case Add, Or, Xor:
			all[i] = x.plus(y, 1)
		case Sub:
			all[i] = x.plus(y, -1)
		case Mul:
			all[i] = x.times(&nodes[n.Y]).plus(y.times(&nodes[n.X]), 1)
		case Shl:
			factor := nodes[n.Y]
			factor.N = 1 << min(uint64(factor.N), 32)
			all[i] = x.times(&factor)
		case Div, Shr: // Neighbours mostly have the same quotient.
			if !x.isShort() {
				all[i] = x
			}
		case Rem, And, Min, Max: // These wrap or clamp an index, and so mostly keep its stride.
			all[i] = longer(x, y)
		case Select:
			all[i] = longer(y, all[n.Z])
		default: // a constant, an input or a condition
		}
	}
	return all
}

func longer(a, b stride) stride {
	if a.magnitude() < b.magnitude() {
		return b
	}
	return a
}

// plus returns s + sign * other.
func (s stride) plus(other, sign stride) stride {
	if long := longer(s, other); long >= farStride {
		return long
	}
	return (s + sign*other).capped()
}

// times returns the stride of a product, for the part that is due to s.
func (s stride) times(factor *Node) stride {
	switch {
	case s == 0 || s >= farStride:
		return s
	case factor.Op != Const:
		return farStride
	}
	return (s * stride(factor.N).capped()).capped()
}

func (s stride) capped() stride {
	if s <= -farStride || s >= farStride {
		return farStride
	}
	return s
}
