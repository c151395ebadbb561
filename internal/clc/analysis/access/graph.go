package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// graph builds the nodes of one kernel, and knows which of them change in which loop.
type graph struct {
	*bounds.Builder
	// loopDepth counts the loops around the code that is running.
	loopDepth int
	// leaves describes each Unknown and Index node, by its N.
	leaves []leaf
	// depths holds, for the nodes so far asked about, the depth of the innermost loop
	// in which each changes.
	depths []int
	// definitions gives the value of some Unknown nodes, which had to be used before it
	// was known: a loop's variables are understood only at the end of its body.
	definitions map[bounds.Ref]bounds.Ref
}

type leaf struct {
	loopDepth int
	origin    origin
}

// origin says where an unknown number comes from. The command inspect shows it as the reason
// why a pointer is not bounded.
type origin string

const (
	fromMemory   origin = "an index comes from memory"
	fromFloat    origin = "an index is computed in floating point"
	fromLoop     origin = "an index changes in a loop that is not counted"
	fromVariable origin = "an index comes from an array, or a variable whose address is taken"
	fromOther    origin = "an index comes from an operation that is not followed"
)

func newGraph() *graph {
	return &graph{Builder: bounds.NewBuilder(), leaves: make([]leaf, bounds.FirstLoop), definitions: map[bounds.Ref]bounds.Ref{}}
}

func (g *graph) newLeaf(n bounds.Node, from origin) bounds.Ref {
	n.N = int64(len(g.leaves))
	g.leaves = append(g.leaves, leaf{g.loopDepth, from})
	return g.Add(n)
}

// unknownNode returns a new node that may have any value of its type.
func (g *graph) unknownNode(t bounds.Type, from origin) bounds.Ref {
	return g.newLeaf(bounds.Node{Op: bounds.Unknown, Type: t}, from)
}

// iterations returns a new node that counts a loop's iterations, of which there are at
// most limit.
func (g *graph) iterations(limit bounds.Ref) bounds.Ref {
	return g.newLeaf(bounds.Node{Op: bounds.Index, Type: bounds.Int64, X: limit}, fromLoop)
}

// isInvariant reports whether a node is the same in each iteration of the innermost loop.
func (g *graph) isInvariant(ref bounds.Ref) bool {
	for len(g.depths) <= int(ref) {
		n, depth := &g.Nodes[len(g.depths)], 0
		if n.Op == bounds.Unknown || n.Op == bounds.Index {
			depth = g.leaves[n.N].loopDepth
		}
		for _, operand := range n.Operands() {
			depth = max(depth, g.depths[operand])
		}
		g.depths = append(g.depths, depth)
	}
	return g.depths[ref] < g.loopDepth
}

// whyUnknown names the first unknown number that a node depends on.
func (g *graph) whyUnknown(ref bounds.Ref) string {
	seen := map[bounds.Ref]bool{}
	for todo := []bounds.Ref{ref}; len(todo) > 0 && len(seen) < bounds.MaxNodes; todo = todo[1:] {
		ref, n := todo[0], &g.Nodes[todo[0]]
		definition, isDefined := g.definitions[ref]
		switch {
		case seen[ref]:
		case isDefined:
			todo = append(todo, definition)
		case n.Op == bounds.Unknown:
			return string(g.leaves[n.N].origin)
		case n.Op == bounds.Select: // An unknown condition only chooses among the two.
			todo = append(todo, n.Y, n.Z)
		default:
			todo = append(todo, n.Operands()...)
		}
		seen[ref] = true
	}
	return string(fromOther)
}

// conjuncts returns conditions that all hold if, and only if, cond does. A long list is
// cut short.
func (g *graph) conjuncts(cond bounds.Ref) []bounds.Ref {
	const maxSteps = 256
	var list []bounds.Ref
	for todo, steps := []bounds.Ref{cond}, 0; len(todo) > 0 && steps < maxSteps; todo, steps = todo[1:], steps+1 {
		n := g.Nodes[todo[0]]
		switch inner := g.Nodes[n.X]; {
		case n.Op == bounds.And && n.Type == bounds.Bool:
			todo = append(todo, n.X, n.Y)
		case n.Op == bounds.Not && inner.Op == bounds.Or && inner.Type == bounds.Bool:
			todo = append(todo, g.Not(inner.X), g.Not(inner.Y))
		case !slices.Contains(list, todo[0]):
			list = append(list, todo[0])
		}
	}
	return list
}

// notBelow returns the condition x >= y, for signed numbers.
func (g *graph) notBelow(x, y bounds.Ref) bounds.Ref {
	return g.Not(g.Binary(bounds.Less, bounds.Int64, x, y))
}

// integerType returns the type of the node that stands for a value of t, if one does.
func integerType(t *syntax.Type) (bounds.Type, bool) {
	if t.Kind == syntax.Integer {
		return bounds.IntegerType(t.Size, t.Signed), true
	}
	return bounds.Bool, t.Kind == syntax.Bool
}
