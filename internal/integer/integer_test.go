package integer

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	operators = []string{"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "&^", "min", "max"}
	edges     = []int64{
		math.MinInt64, math.MinInt64 + 1, -1 << 32, math.MinInt32, -7, -2, -1, 0, 1, 2, 5, 31, 62, 63,
		math.MaxInt32, 1 << 31, 3037000500, math.MaxUint32, 1 << 62, math.MaxInt64,
	}
)

// exactResult returns nil after a division by zero or a shift out of range.
func exactResult(a int64, operator string, b int64) *big.Int {
	x, y, z := big.NewInt(a), big.NewInt(b), new(big.Int)
	switch {
	case (operator == "/" || operator == "%") && b == 0, (operator == "<<" || operator == ">>") && (b < 0 || b > 62):
		return nil
	case operator == "<<":
		return z.Lsh(x, uint(b))
	case operator == ">>":
		return z.Rsh(x, uint(b))
	case operator == "min":
		return big.NewInt(min(a, b))
	case operator == "max":
		return big.NewInt(max(a, b))
	}
	return map[string]func(x, y *big.Int) *big.Int{
		"+": z.Add, "-": z.Sub, "*": z.Mul, "/": z.Quo, "%": z.Rem, "&": z.And, "|": z.Or, "^": z.Xor, "&^": z.AndNot,
	}[operator](x, y)
}

func TestApplyIsExact(t *testing.T) {
	for _, operator := range operators {
		for _, a := range edges {
			for _, b := range edges {
				want := exactResult(a, operator, b)
				got, ok := Apply(a, operator, b)
				require.Equal(t, want != nil && want.IsInt64(), ok, "%d %s %d", a, operator, b)
				if ok {
					require.Equal(t, want.Int64(), got, "%d %s %d", a, operator, b)
				}
			}
		}
	}
}

func TestRangeHoldsEveryResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numberInRange := func() (int64, Range) {
		picked := make([]int64, 3)
		for i := range picked {
			picked[i] = edges[random.IntN(len(edges))]
		}
		slices.Sort(picked)
		return picked[1], Range{picked[0], picked[2]}
	}
	for _, operator := range operators {
		for range 5000 {
			a, x := numberInRange()
			b, y := numberInRange()
			results, mayOverflow := x.Apply(operator, y)
			switch want := exactResult(a, operator, b); {
			case want == nil:
			case want.IsInt64():
				require.True(t, results.Contains(Only(want.Int64())), "%v %s %v is %v, without %d", x, operator, y, results, want)
			default:
				require.True(t, mayOverflow, "%v %s %v", x, operator, y)
			}
		}
	}
}

func TestProductOfTwoIntsNeverOverflows(t *testing.T) {
	results, mayOverflow := OfType(32, true).Apply("*", OfType(32, false))
	require.False(t, mayOverflow)
	require.Equal(t, Range{math.MinInt32 * math.MaxUint32, math.MaxInt32 * math.MaxUint32}, results)
}
