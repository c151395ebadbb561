package bounds

import "math"

// These limit the nodes that a refiner visits, for each node of the kernel and in all.
// Past that, conditions narrow nothing.
const (
	refineWorkPerNode = 64
	maxRefineWork     = 1 << 17
)

// A refiner rewrites nodes with what the conditions around them show. Under
// "if (i < n)", for example, every use of i becomes "i, given that it is below n",
// even in an index that was computed before the if.
type refiner struct {
	*Builder
	root     *context
	workLeft int
	// These have an entry for each node of the kernel. A node varies if it may differ between
	// work-items or iterations.
	varies, mayOverflow []bool
	// limitsOverflow is set for a node that is computed from min or max of what may overflow.
	limitsOverflow []bool
	// relateWorkLeft limits the terms that relate visits.
	relateWorkLeft int
	// multiples holds the results of isMultiple.
	multiples map[multiple]Ref
}

// context is a list of conditions that are known to hold.
type context struct {
	parent *context
	// facts holds what the last condition shows, and narrowed says which nodes that
	// is about. A fact's X is a node of the kernel, and its Y is already refined.
	facts    []Node
	narrowed Ref // the first
	// relations holds what the last condition shows of the difference between two nodes.
	relations []relation
	// reached is the condition that all of the list holds, refined.
	reached Ref

	refined  map[Ref]Ref
	children map[assumption]*context
}

type assumption struct {
	cond  Ref
	holds bool
}

// refinedAccess is an Access with its conditions applied. The offset of an Alignment is 0 if the
// pointer is surely aligned, and may otherwise be 1.
type refinedAccess struct{ offset, reached Ref }

// refine returns a list of nodes that starts with those of k, and k's accesses in it.
func refine(k *Kernel) (*Builder, []refinedAccess) {
	r := &refiner{Builder: &Builder{known: make(map[nodeKey]Ref, 2*len(k.Nodes))}, root: &context{reached: True}, workLeft: min(refineWorkPerNode*len(k.Nodes), maxRefineWork)}
	r.Nodes, r.ranges = k.Nodes[:len(k.Nodes):len(k.Nodes)], make([]interval, len(k.Nodes))
	for i := range k.Nodes {
		r.ranges[i], r.known[keyOf(&k.Nodes[i])] = evaluate(&k.Nodes[i], r.ranges), Ref(i)
	}
	r.varies = dependents(k.Nodes, func(ref Ref) bool { return k.Nodes[ref].Op == Index || k.Nodes[ref].Op == Unknown })
	r.mayOverflow, r.relateWorkLeft = findOverflows(k.Nodes), r.workLeft
	r.limitsOverflow = dependents(k.Nodes, func(ref Ref) bool {
		return r.mayOverflow[ref] && (k.Nodes[ref].Op == Min || k.Nodes[ref].Op == Max)
	})
	accesses := make([]refinedAccess, len(k.Accesses))
	for i, a := range k.Accesses {
		c := r.assume(r.root, a.Reached, true)
		if a.Kind == Alignment {
			accesses[i] = refinedAccess{r.Not(r.isAligned(&a)), c.reached}
		} else {
			accesses[i] = refinedAccess{r.refined(c, a.Offset), c.reached}
		}
	}
	return r.Builder, accesses
}

// findOverflows reports, for each node, whether its value could be that of a signed overflow.
// A compiler assumes that there is none, so it may test one number and use another: it turns
// "a - b >= 0" into "a >= b", and "max(a + 1, 0)" into "max(a, -1) + 1". So neither a
// comparison nor min or max limits a value that has overflowed.
func findOverflows(nodes []Node) []bool {
	may := make([]bool, len(nodes))
	for i, n := range nodes {
		switch n.Op {
		case Add, Sub, Mul:
			may[i] = n.Type.Signed()
		case Min, Max:
			may[i] = n.Type.Signed() && (may[n.X] || may[n.Y])
		case Select:
			may[i] = n.Type.Signed() && (may[n.Y] || may[n.Z])
		}
	}
	return may
}

// ifExact returns a node that is narrowed, unless value may have overflowed in the launch.
// value is the refined form of ref.
func (r *refiner) ifExact(ref, value, narrowed Ref) Ref {
	if !r.mayOverflow[ref] || value == narrowed {
		return narrowed
	}
	return r.Binary(unlessOverflow, r.Nodes[ref].Type, value, narrowed)
}

// assume returns the context in which cond holds, or does not, besides all of c.
func (r *refiner) assume(c *context, cond Ref, holds bool) *context {
	r.workLeft--
	n := r.Nodes[cond]
	switch {
	case r.workLeft < 0:
		return c
	case n.Op == Not:
		return r.assume(c, n.X, !holds)
	case n.Type == Bool && (n.Op == And && holds || n.Op == Or && !holds):
		return r.assume(r.assume(c, n.X, holds), n.Y, holds)
	}
	key := assumption{cond, holds}
	if c.children[key] == nil {
		if c.children == nil {
			c.children = map[assumption]*context{}
		}
		c.children[key] = r.newContext(c, cond, holds)
	}
	return c.children[key]
}

func (r *refiner) newContext(parent *context, cond Ref, holds bool) *context {
	value := r.refined(parent, cond)
	if !holds {
		value = r.Not(value)
	}
	c := &context{parent: parent, narrowed: math.MaxInt32, reached: r.And(parent.reached, value), refined: map[Ref]Ref{}}
	n := r.Nodes[cond]
	if n.Op != Less && n.Op != Equal {
		return c
	}
	x, y := r.refined(parent, n.X), r.refined(parent, n.Y)
	switch {
	case n.Op == Less && holds:
		r.learn(c, Node{Op: atMost, Type: n.Type, X: n.X, Y: y, N: 1})
		r.learn(c, Node{Op: atLeast, Type: n.Type, X: n.Y, Y: x, N: 1})
		r.learnRelation(c, relation{n.Type, n.X, n.Y, 1})
	case n.Op == Less:
		r.learn(c, Node{Op: atLeast, Type: n.Type, X: n.X, Y: y})
		r.learn(c, Node{Op: atMost, Type: n.Type, X: n.Y, Y: x})
		r.learnRelation(c, relation{n.Type, n.Y, n.X, 0})
	case holds:
		r.learn(c, Node{Op: preimage, Type: Int64, X: n.X, Y: y})
		r.learn(c, Node{Op: preimage, Type: Int64, X: n.Y, Y: x})
	default:
		r.learn(c, Node{Op: notEqual, Type: Int64, X: n.X, Y: y})
		r.learn(c, Node{Op: notEqual, Type: Int64, X: n.Y, Y: x})
	}
	return c
}

// learn adds a fact to c. If the node in question is another one converted or plus a
// constant, it adds what follows for that one too.
func (r *refiner) learn(c *context, fact Node) {
	n := r.Nodes[fact.X]
	if n.Op == Const || n.Op.isInput() { // These have one value in a launch.
		return
	}
	c.facts, c.narrowed = append(c.facts, fact), min(c.narrowed, fact.X)
	added, isConstant := r.Value(n.Y)
	if n.Op == Sub {
		added = -added
	}
	if n.Op == Convert || isConstant && (n.Op == Add || n.Op == Sub) && added != math.MinInt64 {
		fact.X = r.refined(c.parent, fact.X)
		r.learn(c, Node{Op: preimage, Type: n.Type, X: n.X, Y: r.Add(fact), N: added})
	}
}

// refined returns a node that has the value of ref wherever c holds, and whose
// interval is as narrow as c allows.
func (r *refiner) refined(c *context, ref Ref) Ref {
	r.workLeft--
	if r.workLeft < 0 {
		return r.unrefined(ref)
	}
	for c.parent != nil && ref < c.narrowed {
		c = c.parent // The node does not use what the last condition is about.
	}
	if done, ok := c.refined[ref]; ok {
		return done
	}
	n := r.Nodes[ref]
	result := ref
	switch n.Op {
	case Unknown, Index: // Each must stay one node.
	case Select:
		then, otherwise := r.refined(r.assume(c, n.X, true), n.Y), r.refined(r.assume(c, n.X, false), n.Z)
		result = r.Select(n.Type, r.refined(c, n.X), then, otherwise)
	default:
		result = r.Add(n.WithOperands(func(operand Ref) Ref { return r.refined(c, operand) }))
	}
	if n.Op == Min || n.Op == Max {
		result = r.ifExact(n.X, r.refined(c, n.X), r.ifExact(n.Y, r.refined(c, n.Y), result))
	}
	result = r.ifExact(ref, result, r.applyFacts(c, ref, r.relate(c, ref, result)))
	if c.refined == nil {
		c.refined = map[Ref]Ref{}
	}
	c.refined[ref] = result
	return result
}

// unrefined is refined for when the work has run out.
func (r *refiner) unrefined(ref Ref) Ref {
	if r.limitsOverflow[ref] {
		return r.Add(Node{Op: Unknown, Type: r.Nodes[ref].Type})
	}
	return ref
}

// applyFacts narrows value by all that c knows about ref.
func (r *refiner) applyFacts(c *context, ref, value Ref) Ref {
	if c.parent == nil {
		return value
	}
	value = r.applyFacts(c.parent, ref, value)
	for _, fact := range c.facts {
		if fact.X == ref {
			fact.X = value
			value = r.Add(fact)
		}
	}
	return value
}
