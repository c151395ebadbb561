package tuning

import (
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// Go's exact constants say what each result is, and whether it fits.
func TestArithmeticAtItsLimits(t *testing.T) {
	values := []int64{math.MinInt64, math.MinInt64 + 1, -1 << 32, -3, -1, 0, 1, 2, 62, 63, 1 << 31, 1 << 32, math.MaxInt64}
	for _, op := range []token.Token{token.ADD, token.SUB, token.MUL, token.QUO, token.REM, token.AND, token.OR, token.XOR, token.AND_NOT, token.SHL, token.SHR} {
		for _, a := range values {
			for _, b := range values {
				want, fits := exactly(a, op, b)
				got, ok := Evaluate(spec.Formula{Postfix: fmt.Sprint("A B ", op)}, Macros{"A": a, "B": b})
				require.Equal(t, fits, ok, "%d %s %d", a, op, b)
				if fits {
					require.Equal(t, want, got, "%d %s %d", a, op, b)
				}
			}
		}
	}
}

func exactly(a int64, op token.Token, b int64) (int64, bool) {
	x, y := constant.MakeInt64(a), constant.MakeInt64(b)
	switch isShift := op == token.SHL || op == token.SHR; {
	case isShift && (b < 0 || b > 62), b == 0 && (op == token.QUO || op == token.REM):
		return 0, false
	case isShift:
		return constant.Int64Val(constant.Shift(x, op, uint(b)))
	case op == token.QUO && b == -1:
		return exactly(0, token.SUB, a)
	case op == token.QUO:
		op = token.QUO_ASSIGN // which divides integers
	}
	return constant.Int64Val(constant.BinaryOp(x, op, y))
}

func TestFormulas(t *testing.T) {
	macros := Macros{"A": 6, "Z": 0}
	for postfix, want := range map[string]int64{
		"A 4 <? 5 >?": 5, "A unary- unary^": 5, "A 6 >= unary!": 0, "A 7 < A 6 <= && A 5 > && A Z != &&": 1,
		"Z 0 == A Z % 0 == ||": 1, "Z 0 != A Z % 0 == &&": 0,
	} {
		got, ok := Evaluate(spec.Formula{Postfix: postfix}, macros)
		require.True(t, ok, postfix)
		require.Equal(t, want, got, postfix)
	}
	for _, postfix := range []string{"", "+", "A +", "A A", "B", "A A ?", "99999999999999999999", "A Z / 0 == 1 1 == ||"} {
		_, ok := Evaluate(spec.Formula{Postfix: postfix}, macros)
		require.False(t, ok, postfix)
	}
}
