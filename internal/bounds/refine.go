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
}

// context is a list of conditions that are known to hold.
type context struct {
	parent *context
	// facts holds what the last condition shows, and narrowed says which nodes that
	// is about. A fact's X is a node of the kernel, and its Y is already refined.
	facts    []Node
	narrowed Ref // the first
	// reached is the condition that all of the list holds, refined.
	reached Ref

	refined  map[Ref]Ref
	children map[assumption]*context
}

type assumption struct {
	cond  Ref
	holds bool
}

// refinedAccess is an Access with its conditions applied.
type refinedAccess struct{ offset, reached Ref }

// refine returns a list of nodes that starts with those of k, and k's accesses in it.
func refine(k *Kernel) (*Builder, []refinedAccess) {
	r := &refiner{Builder: &Builder{known: make(map[nodeKey]Ref, 2*len(k.Nodes))}, root: &context{reached: True}, workLeft: min(refineWorkPerNode*len(k.Nodes), maxRefineWork)}
	r.Nodes, r.ranges = k.Nodes[:len(k.Nodes):len(k.Nodes)], make([]interval, len(k.Nodes))
	for i := range k.Nodes {
		r.ranges[i], r.known[keyOf(&k.Nodes[i])] = evaluate(&k.Nodes[i], r.ranges), Ref(i)
	}
	accesses := make([]refinedAccess, len(k.Accesses))
	for i, a := range k.Accesses {
		c := r.assume(r.root, a.Reached, true)
		accesses[i] = refinedAccess{r.refined(c, a.Offset), c.reached}
	}
	return r.Builder, accesses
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
	case n.Op == Less:
		r.learn(c, Node{Op: atLeast, Type: n.Type, X: n.X, Y: y})
		r.learn(c, Node{Op: atMost, Type: n.Type, X: n.Y, Y: x})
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
		return ref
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
	result = r.applyFacts(c, ref, result)
	if c.refined == nil {
		c.refined = map[Ref]Ref{}
	}
	c.refined[ref] = result
	return result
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
