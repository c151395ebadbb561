package bounds

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomGraph makes sums of a few ids and arguments, and conditions that compare them.
type randomGraph struct {
	*Builder
	*rand.Rand
	t     Type
	terms []Ref
}

const randomIDs = 3

func newRandomGraph(seed uint64) *randomGraph {
	g := &randomGraph{Builder: NewBuilder(), Rand: rand.New(rand.NewPCG(seed, 0))}
	g.t = [...]Type{Int32, Uint32, Int64, Uint64}[g.IntN(4)]
	for dim := range int64(randomIDs) {
		size := g.Add(Node{Op: GlobalSize, Type: Int64, N: dim})
		id := g.Add(Node{Op: Index, Type: Int64, X: size, N: dim})
		g.terms = append(g.terms, g.Unary(Convert, g.t, id))
	}
	argument := g.Add(Node{Op: Argument, Type: Int32, Param: 1})
	g.terms = append(g.terms, g.Unary(Convert, g.t, argument))
	return g
}

func (g *randomGraph) number(depth int) Ref {
	if depth == 0 || g.IntN(5) == 0 {
		return g.terms[g.IntN(len(g.terms))]
	}
	t := g.t
	if g.IntN(8) == 0 {
		t = [...]Type{Int32, Uint32, Uint64, Uint8}[g.IntN(4)]
	}
	op := [...]Op{Add, Add, Sub, Sub, Sub, Mul, Min, Max, Div}[g.IntN(9)]
	x, y := g.number(depth-1), g.number(depth-1)
	if op == Mul && g.IntN(4) > 0 || g.IntN(8) == 0 {
		y = g.Const(g.Int64N(7) - 3)
	}
	result := g.Unary(Convert, g.t, g.Binary(op, t, g.Unary(Convert, t, x), g.Unary(Convert, t, y)))
	g.terms = append(g.terms, result)
	return result
}

func (g *randomGraph) condition() Ref {
	cond := g.Binary(Less, g.t, g.number(2), g.number(2))
	if g.IntN(2) == 0 {
		return g.Not(cond)
	}
	return cond
}

// The interval of an access holds its offset in every work-item that makes it.
func TestRefinedIntervalsHoldEveryOffset(t *testing.T) {
	const side = 5
	narrowed := 0
	for seed := range uint64(4000) {
		g := newRandomGraph(seed)
		a := Access{Size: 1, Reached: g.And(g.condition(), g.condition()), Offset: g.number(2)}
		k := NewCopier(g.Nodes, nil).CopyKernel(&Kernel{Accesses: []Access{a}})
		a = k.Accesses[0]
		l := NewLaunch([]int{0, 4}, 1)
		l.SetRange(&Range{Dims: 3, Global: [3]int{side, side, side}})
		l.SetWord(1, uint64([...]int64{0, 1, 3, 6, -2, 1<<31 - 2}[g.IntN(6)]))
		c, err := NewChecker(k, &l)
		require.NoError(t, err)
		c.startCandidate(c.input)
		offsets, reached := c.ranges.values[c.accesses[0].inRange.offset], c.ranges.values[c.accesses[0].inRange.reached]

		values := make([]interval, len(k.Nodes))
		evaluateAt := func(id func(dim int64) interval) {
			for i := range k.Nodes {
				switch n := &k.Nodes[i]; {
				case n.Op == Index:
					values[i] = id(n.N)
				case n.Op.isInput():
					values[i] = l.read(l.fieldOf(n))
				default:
					values[i] = evaluate(n, values)
				}
			}
		}
		for item := range int64(side * side * side) {
			ids := [randomIDs]int64{item % side, item / side % side, item / side / side}
			evaluateAt(func(dim int64) interval { return point(ids[dim]) })
			if at := values[a.Offset]; values[a.Reached] == always && at.isPoint() && (reached == never || !offsets.contains(at)) {
				t.Fatalf("seed %d: work-item %v reaches %d, which is not in %v if %v", seed, ids, at.lo, offsets, reached)
			}
		}
		evaluateAt(func(int64) interval { return interval{0, side - 1} })
		if !offsets.contains(values[a.Offset]) {
			narrowed++
		}
	}
	require.Greater(t, narrowed, 400, "intervals that were never narrowed would hold anything")
}
