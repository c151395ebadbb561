package bounds

import "slices"

// Builder makes a list of nodes. It adds no node twice, and none whose value it can
// tell without a launch.
type Builder struct {
	Nodes []Node
	// ranges holds, for each node, the values that it can have in any launch.
	ranges []interval
	known  map[nodeKey]Ref
}

// nodeKey is a Node without its padding, which is quicker to hash.
type nodeKey struct {
	n           int64
	x, y, z     Ref
	paramOpType uint32
}

func keyOf(n *Node) nodeKey {
	return nodeKey{n.N, n.X, n.Y, n.Z, uint32(n.Param)<<12 | uint32(n.Op)<<4 | uint32(n.Type)}
}

// NewBuilder returns a builder that holds only the constants 0 and 1.
func NewBuilder() *Builder {
	return &Builder{
		Nodes:  []Node{constant(0), constant(1)},
		ranges: []interval{never, always},
		known:  map[nodeKey]Ref{},
	}
}

func constant(n int64) Node { return Node{Op: Const, Type: Int64, N: n} }

// Add returns a node with the value of n.
func (b *Builder) Add(n Node) Ref {
	if ref, ok := b.simplify(&n); ok {
		return ref
	}
	values := evaluate(&n, b.ranges)
	switch {
	case values == never || values == always:
		return Ref(values.lo)
	case values.isPoint():
		n = constant(values.lo)
	}
	ref := Ref(len(b.Nodes))
	if n.Op != Unknown { // Each of those is added once.
		key := keyOf(&n)
		if earlier, ok := b.known[key]; ok {
			return earlier
		}
		b.known[key] = ref
	}
	b.Nodes, b.ranges = append(b.Nodes, n), append(b.ranges, values)
	return ref
}

// Const returns a constant.
func (b *Builder) Const(n int64) Ref { return b.Add(constant(n)) }

// Unary returns the result of an operation on x.
func (b *Builder) Unary(op Op, t Type, x Ref) Ref { return b.Add(Node{Op: op, Type: t, X: x}) }

// Binary returns the result of an operation on x and y.
func (b *Builder) Binary(op Op, t Type, x, y Ref) Ref {
	return b.Add(Node{Op: op, Type: t, X: x, Y: y})
}

// Select returns then if cond holds, and otherwise otherwise.
func (b *Builder) Select(t Type, cond, then, otherwise Ref) Ref {
	return b.Add(Node{Op: Select, Type: t, X: cond, Y: then, Z: otherwise})
}

// Not returns the opposite of a condition.
func (b *Builder) Not(x Ref) Ref { return b.Unary(Not, Bool, x) }

// And returns the condition that both x and y hold.
func (b *Builder) And(x, y Ref) Ref { return b.Binary(And, Bool, x, y) }

// Or returns the condition that x or y holds.
func (b *Builder) Or(x, y Ref) Ref { return b.Binary(Or, Bool, x, y) }

// NonZero returns the condition that x is not zero.
func (b *Builder) NonZero(x Ref) Ref { return b.Not(b.Binary(Equal, Int64, x, Zero)) }

// Value returns the value of x, if it is a constant.
func (b *Builder) Value(x Ref) (n int64, ok bool) { return b.Nodes[x].N, b.Nodes[x].Op == Const }

// simplify returns a simpler node with the value of n, if there is one. Otherwise it
// may put the operands of n in their usual order, with a constant last.
func (b *Builder) simplify(n *Node) (simpler Ref, ok bool) {
	switch n.Op {
	case Add, Mul, And, Or, Xor, Min, Max, Equal:
		if b.Nodes[n.X].Op == Const {
			n.X, n.Y = n.Y, n.X
		}
	}
	x, y := b.ranges[n.X], b.ranges[n.Y]
	fits := typeLimits[n.Type].contains(x)
	switch n.Op {
	case Convert:
		return n.X, fits
	case Not:
		return b.Nodes[n.X].X, b.Nodes[n.X].Op == Not
	case Add, Shl, Shr, Xor:
		return n.X, fits && n.Y == Zero
	case Sub:
		if n.X == n.Y {
			return Zero, true
		}
		if divisor, ok := b.divisorOfRemainder(n); ok {
			return b.Binary(Rem, n.Type, n.X, divisor), true
		}
		return n.X, fits && n.Y == Zero
	case Mul, Div:
		return n.X, fits && n.Y == One
	case And:
		isMask := y.isPoint() && y.lo&(y.lo+1) == 0 && (interval{0, y.lo}).contains(x)
		if b.areOpposite(n.X, n.Y) {
			return False, true
		}
		return n.X, isMask || n.X == n.Y
	case Or:
		if b.areOpposite(n.X, n.Y) {
			return True, true
		}
		return n.X, n.Y == Zero || n.X == n.Y
	case Min:
		return n.X, n.X == n.Y || x.lo|y.lo >= 0 && x.hi <= y.lo
	case Max:
		return n.X, n.X == n.Y || x.lo|y.lo >= 0 && x.lo >= y.hi
	case Less:
		return False, n.X == n.Y
	case Equal:
		n.Type = Int64 // Equality does not depend on the type.
		if n.Y == Zero && x == maybe {
			return b.Not(n.X), true
		}
		return True, n.X == n.Y
	case Provided:
		return n.Y, n.X == True
	case Select:
		return b.simplifySelect(n)
	}
	return 0, false
}

// divisorOfRemainder returns w if a difference is x - x / w * w. The factors may come in any
// order, also those of w, as in n - n / (a * b) * a * b.
func (b *Builder) divisorOfRemainder(difference *Node) (w Ref, ok bool) {
	if b.Nodes[difference.Y].Op != Mul {
		return 0, false
	}
	factors := b.factorsOf(difference.Y, difference.Type, 0)
	for i, factor := range factors {
		quotient := b.Nodes[factor]
		if quotient.Op == Div && quotient.Type == difference.Type && quotient.X == difference.X {
			return quotient.Y, slices.Equal(slices.Delete(factors, i, i+1), b.factorsOf(quotient.Y, difference.Type, 0))
		}
	}
	return 0, false
}

// factorsOf returns the nodes whose product in a type is ref, in order.
func (b *Builder) factorsOf(ref Ref, t Type, depth int) []Ref {
	const maxDepth = 4
	n := &b.Nodes[ref]
	if n.Op != Mul || n.Type != t || depth == maxDepth {
		return []Ref{ref}
	}
	factors := append(b.factorsOf(n.X, t, depth+1), b.factorsOf(n.Y, t, depth+1)...)
	slices.Sort(factors)
	return factors
}

func (b *Builder) simplifySelect(n *Node) (simpler Ref, ok bool) {
	switch {
	case n.X == True, n.Y == n.Z:
		return n.Y, true
	case n.X == False:
		return n.Z, true
	case n.Type == Bool && n.Z == False:
		return b.And(n.X, n.Y), true
	case n.Type == Bool && n.Y == True:
		return b.Or(n.X, n.Z), true
	}
	return 0, false
}

func (b *Builder) areOpposite(x, y Ref) bool {
	return b.Nodes[x].Op == Not && b.Nodes[x].X == y || b.Nodes[y].Op == Not && b.Nodes[y].X == x
}

// Copier copies nodes, with all that they use, from one list into a builder.
type Copier struct {
	*Builder
	from   []Node
	copies map[Ref]Ref
	// replacements maps a node of from to one that is copied in its place.
	replacements map[Ref]Ref
}

// NewCopier returns a copier into a new builder. Wherever a key of replacements is
// used, it copies the key's value instead.
func NewCopier(from []Node, replacements map[Ref]Ref) *Copier {
	return &Copier{NewBuilder(), from, map[Ref]Ref{}, replacements}
}

// Copy returns the copy of a node.
func (c *Copier) Copy(ref Ref) Ref {
	copied, ok := c.copies[ref]
	if ok {
		return copied
	}
	if replacement, ok := c.replacements[ref]; ok {
		copied = c.Copy(replacement)
	} else {
		copied = c.Add(c.from[ref].WithOperands(c.Copy))
	}
	c.copies[ref] = copied
	return copied
}

// CopyKernel returns a copy of k that has only the nodes and loops that its accesses
// need. k's nodes must be those that c copies from.
func (c *Copier) CopyKernel(k *Kernel) *Kernel {
	out := &Kernel{Unprovable: k.Unprovable}
	for _, a := range k.Accesses {
		a.Offset, a.Reached, a.Matters = c.Copy(a.Offset), c.Copy(a.Reached), c.Copy(a.Matters)
		out.Accesses = append(out.Accesses, a)
	}
	out.Loops = c.copyLoops(k.Loops)
	out.Nodes = c.Nodes
	return out
}

// copyLoops copies the loops whose iterations are used by what has been copied so far,
// or by another such loop. An inner loop must come before the loops around it.
func (c *Copier) copyLoops(loops []Loop) []Loop {
	var used []Loop
	for _, loop := range loops {
		if iteration, ok := c.copies[loop.Iteration]; ok && c.Nodes[iteration].Op == Index {
			used = append(used, Loop{iteration, c.Copy(loop.Repeats)})
		}
	}
	return used
}
