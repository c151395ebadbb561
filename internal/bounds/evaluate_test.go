package bounds

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// exactValue returns the number that a node's value stands for.
func exactValue(t Type, n int64) *big.Int {
	if t == Uint64 {
		return new(big.Int).SetUint64(uint64(n))
	}
	return big.NewInt(n)
}

// inC computes an operation with numbers of any size. ok is false if C leaves it undefined.
func inC(op Op, t Type, a, b int64) (result int64, ok bool) {
	x, y, z := exactValue(t, a), exactValue(t, b), new(big.Int)
	truth := map[bool]int64{true: 1}
	switch {
	case op == Less:
		return truth[x.Cmp(y) < 0], true
	case op == Equal:
		return truth[a == b], true
	case op == Min && x.Cmp(y) < 0, op == Max && x.Cmp(y) > 0:
		return a, true
	case op == Min, op == Max:
		return b, true
	case op == Shl:
		z.Lsh(x, uint(b))
	case op == Shr:
		z.Rsh(x, uint(b))
	case (op == Div || op == Rem) && (b == 0 || t.Signed() && a == typeLimits[t].lo && b == -1):
		return 0, false
	default:
		map[Op]func(x, y *big.Int) *big.Int{
			Add: z.Add, Sub: z.Sub, Mul: z.Mul, Div: z.Quo, Rem: z.Rem, And: z.And, Or: z.Or, Xor: z.Xor,
		}[op](x, y)
	}
	result = t.truncate(int64(new(big.Int).And(z, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
	return result, !t.Signed() || op == Shl || exactValue(t, result).Cmp(z) == 0
}

// randomValue favors numbers near 0 and near powers of two.
func randomValue(r *rand.Rand, t Type) int64 {
	n := r.Int64N(9) - 4
	switch r.IntN(4) {
	case 0:
		n += 1 << r.IntN(64)
	case 1:
		n -= 1 << r.IntN(64)
	case 2:
		n = int64(r.Uint64()) >> r.IntN(64)
	}
	return t.truncate(n)
}

// around returns a random interval of t that contains n.
func around(r *rand.Rand, t Type, n int64) interval {
	x := point(n)
	for range r.IntN(3) {
		x = x.hull(point(randomValue(r, t))).hull(point(t.truncate(n + r.Int64N(3))))
	}
	return x
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300_000 {
		n := Node{Op: Add + Op(r.IntN(int(Equal-Add+1))), Type: Int32 + Type(r.IntN(4)), X: 0, Y: 1}
		a, b := randomValue(r, n.Type), randomValue(r, n.Type)
		x, y := around(r, n.Type, a), around(r, n.Type, b)
		if n.Op == Shl || n.Op == Shr {
			b = r.Int64N(70)
			y = point(b).hull(point(r.Int64N(70)))
		}
		got, exact := evaluate(&n, []interval{x, y}), evaluate(&n, []interval{point(a), point(b)})
		want := typeLimits[n.Type]
		if result, ok := inC(n.Op, n.Type, a, b); ok {
			want = point(result)
		}
		if exact != want || !got.contains(want) || got.lo > got.hi {
			t.Fatalf("%+v of %d in %v and %d in %v: got %v and %v, want %v", n, a, x, b, y, exact, got, want)
		}
	}
}

func TestConversionsHoldEveryResult(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 50_000 {
		n, a := Node{Op: Convert, Type: Int8 + Type(r.IntN(8))}, randomValue(r, Int64)
		x := around(r, Int64, a)
		if got := evaluate(&n, []interval{x}); !got.contains(point(n.Type.truncate(a))) {
			t.Fatalf("%+v of %d in %v: got %v", n, a, x, got)
		}
	}
}

// Narrowing by a comparison must keep every value for which the comparison holds.
func TestNarrowingKeepsWhatIsPossible(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 100_000 {
		typ := Int32 + Type(r.IntN(4))
		a, b := randomValue(r, typ), randomValue(r, typ)
		x, y := around(r, typ, a), around(r, typ, b)
		facts := map[int][]Node{
			-1: {{Op: atMost, N: 1}, {Op: atMost}, {Op: notEqual}},
			0:  {{Op: atMost}, {Op: atLeast}, {Op: preimage}},
			1:  {{Op: atLeast, N: 1}, {Op: atLeast}, {Op: notEqual}},
		}[exactValue(typ, a).Cmp(exactValue(typ, b))]
		if added := b - a; typ.truncate(added) == added {
			facts = append(facts, Node{Op: preimage, N: added})
		}
		for _, n := range facts {
			n.Type = typ
			if got := narrow(&n, x, y); !got.contains(point(a)) {
				t.Fatalf("%+v of %d in %v and %d in %v: got %v", n, a, x, b, y, got)
			}
		}
	}
}

func TestIntegerTypes(t *testing.T) {
	for typ := Int8; typ <= Uint64; typ++ {
		require.Equal(t, typ, IntegerType(typ.Size(), typ.Signed()))
	}
	require.Equal(t, Uint16, IntegerType(2, false))
	require.Equal(t, Int64, IntegerType(8, true))
}
