package bounds

import "slices"

// An interval forgets how two numbers move together. Under "if (k <= i)" it still takes i - k
// for a number that may be negative. This file writes such a sum in another way, by the
// difference that a condition has limited, and keeps the values that both ways allow.

// These limit the sums and the conditions that are looked at. Past them, nothing is learned.
const (
	maxSumTerms     = 8
	maxSumDepth     = 12
	maxRelations    = 32
	maxSplitExtrema = 2
)

// narrowestSum is the size of an int, to which C promotes smaller operands.
const narrowestSum = 4

// relation says that the node high, compared in a type, is at least margin above the node low.
type relation struct {
	t         Type
	low, high Ref
	margin    int64
}

// learnRelation adds to c what follows from a relation, if that links several varying terms.
// The interval of a single one says as much.
func (r *refiner) learnRelation(c *context, shown relation) {
	for _, known := range r.relationsOf(shown, 0) {
		difference := r.differenceOf(known, narrowestSum)
		if difference.varying < 2 {
			continue
		}
		c.relations = append(c.relations, known)
		for _, t := range difference.sum {
			if r.varies[t.node] {
				c.narrowed = min(c.narrowed, t.node)
			}
		}
	}
}

// relationsOf returns what follows from a relation: itself, and that whatever is below
// min(a, b) is below each of the two, and likewise for max.
func (r *refiner) relationsOf(known relation, depth int) []relation {
	all := []relation{known}
	if depth == maxSplitExtrema {
		return all
	}
	if n := r.Nodes[known.high]; n.Op == Min && n.Type == known.t {
		for _, high := range n.Operands() {
			all = append(all, r.relationsOf(relation{known.t, known.low, high, known.margin}, depth+1)...)
		}
	}
	if n := r.Nodes[known.low]; n.Op == Max && n.Type == known.t {
		for _, low := range n.Operands() {
			all = append(all, r.relationsOf(relation{known.t, low, known.high, known.margin}, depth+1)...)
		}
	}
	return all
}

// sum is a list of nodes with their factors, none of which is 0. A constant is a factor of [One].
// It equals the node that it was made from only in the bits of that node's type.
type sum []term

type term struct {
	node   Ref
	factor int64
}

func (s sum) indexOf(node Ref) int {
	return slices.IndexFunc(s, func(t term) bool { return t.node == node })
}

// plus adds a term to s, which it changes.
func (s sum) plus(node Ref, factor int64) sum {
	i := s.indexOf(node)
	if i < 0 {
		i, s = len(s), append(s, term{node: node})
	}
	if s[i].factor += factor; s[i].factor == 0 {
		return slices.Delete(s, i, i+1)
	}
	return s
}

// expansion takes nodes apart into a sum that is right in its lowest so many bytes.
type expansion struct {
	*refiner
	bytes int
	sum   sum
	// varying counts the varying terms that were added, including those that have cancelled.
	varying int
}

func (e *expansion) add(ref Ref, factor int64, depth int) {
	e.relateWorkLeft--
	n := e.Nodes[ref]
	multiplier, hasMultiplier := e.Value(n.Y)
	canExpand := n.Type.Size() >= e.bytes && depth < maxSumDepth && len(e.sum) < maxSumTerms && e.relateWorkLeft > 0
	switch {
	case n.Op == Const:
		e.sum = e.sum.plus(One, factor*n.N)
	case canExpand && n.Op == Convert:
		e.add(n.X, factor, depth+1)
	case canExpand && n.Op == Mul && hasMultiplier:
		e.add(n.X, factor*multiplier, depth+1)
	case canExpand && n.Op == Add:
		e.add(n.X, factor, depth+1)
		e.add(n.Y, factor, depth+1)
	case canExpand && n.Op == Sub:
		e.add(n.X, factor, depth+1)
		e.add(n.Y, -factor, depth+1)
	default:
		e.sum = e.sum.plus(ref, factor)
		if e.varies[ref] {
			e.varying++
		}
	}
}

func (r *refiner) differenceOf(known relation, bytes int) expansion {
	difference := expansion{refiner: r, bytes: bytes}
	difference.add(known.high, 1, 0)
	difference.add(known.low, -1, 0)
	return difference
}

func (r *refiner) countVarying(s sum) (count int) {
	for _, t := range s {
		if r.varies[t.node] {
			count++
		}
	}
	return count
}

// relate narrows value, which is the refined form of ref, if that is a sum of several varying
// terms that cancel each other, or that a condition in c limits together.
func (r *refiner) relate(c *context, ref, value Ref) Ref {
	n := r.Nodes[ref]
	if n.Op != Add && n.Op != Sub || !r.varies[ref] || n.Type.Size() < narrowestSum || r.relateWorkLeft <= 0 {
		return value
	}
	e := expansion{refiner: r, bytes: n.Type.Size()}
	e.add(ref, 1, 0)
	if e.varying < 2 {
		return value
	}
	narrow := func(other Ref) {
		value = r.Binary(preimage, Int64, value, r.Unary(Convert, n.Type, other))
	}
	if r.countVarying(e.sum) < e.varying {
		narrow(r.total(e.sum, c, ref))
	}
	try := func(known relation, where *context) {
		if factor, rest, ok := r.eliminate(e.sum, known, e.bytes); ok {
			difference := r.Add(Node{Op: gap, Type: known.t, X: r.refined(where, known.low), Y: r.refined(where, known.high), N: known.margin})
			narrow(r.Binary(Add, Uint64, r.total(rest, c, ref), r.Binary(Mul, Uint64, difference, r.Const(factor))))
		}
	}
	for _, known := range r.relationsOfExtrema(e.sum) {
		try(known, c)
	}
	for count, shown := 0, c; shown.parent != nil && count < maxRelations; shown = shown.parent {
		for _, known := range shown.relations {
			try(known, shown.parent)
		}
		count += 1 + len(shown.relations)
	}
	return value
}

// relationsOfExtrema returns that each max in a sum is at least its operands, and each min at most.
func (r *refiner) relationsOfExtrema(s sum) (all []relation) {
	for _, t := range s {
		switch n := r.Nodes[t.node]; n.Op {
		case Max:
			all = append(all, relation{n.Type, n.X, t.node, 0}, relation{n.Type, n.Y, t.node, 0})
		case Min:
			all = append(all, relation{n.Type, t.node, n.X, 0}, relation{n.Type, t.node, n.Y, 0})
		}
	}
	return all
}

// eliminate writes s as factor * (known.high - known.low) + rest, if the rest then has fewer
// varying terms than s.
func (r *refiner) eliminate(s sum, known relation, bytes int) (factor int64, rest sum, ok bool) {
	difference := r.differenceOf(known, bytes)
	for _, shared := range difference.sum {
		i := s.indexOf(shared.node)
		if i < 0 || !r.varies[shared.node] || s[i].factor%shared.factor != 0 {
			continue
		}
		factor, rest = s[i].factor/shared.factor, slices.Clone(s)
		for _, t := range difference.sum {
			rest = rest.plus(t.node, -factor*t.factor)
		}
		if r.countVarying(rest) < r.countVarying(s) {
			return factor, rest, true
		}
	}
	return 0, nil, false
}

// total returns a node for a sum, which stands in for whole. A term that comes after whole in
// the graph may be computed from it, and so is not refined.
func (r *refiner) total(s sum, c *context, whole Ref) Ref {
	result := Zero
	for _, t := range s {
		node := r.unrefined(t.node)
		if t.node < whole {
			node = r.refined(c, t.node)
		}
		result = r.Binary(Add, Uint64, result, r.Binary(Mul, Uint64, node, r.Const(t.factor)))
	}
	return result
}
