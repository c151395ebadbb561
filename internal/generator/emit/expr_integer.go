package emit

import (
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"math/bits"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// Each integer operand has a limit on its magnitude, which follows from the
// types of the arguments. An operation is checked at the launch only if its limit
// is beyond an int, so w * h needs no check and w * h * d does.

const (
	// anyInt is the limit of an int that may have any value. Only the least has this magnitude.
	anyInt = 1 << 63

	// An overflow check computes the result in a float64, and refuses one above
	// largestEstimate. The margin below an int's range covers the rounding, and
	// checkedLimit is the limit of a result that passes.
	largestEstimate = "9e18"
	checkedLimit    = 9.1e18
)

func abs(x operand) operand { return call(jen.Qual("math", "Abs"), launchexpr.Float64, x) }

// checkEstimate adds the overflow check for e, and returns e's limit after it.
func (c *compiler) checkEstimate(e launchexpr.Expr, estimate operand) uint64 {
	largest := primary(literal(largestEstimate), launchexpr.Float64)
	c.failIf(compare(abs(estimate), token.GTR, largest), quote(e)+" fits in an int")
	return checkedLimit
}

func (c *compiler) integerUnary(e *launchexpr.Unary, x operand) operand {
	limit := x.limit
	switch {
	case e.Op == token.XOR: // ^x is -x - 1, and never overflows.
		limit = min(limit+1, anyInt)
	case e.Op == token.SUB && limit == anyInt:
		x = c.repeatable(x)
		limit = c.checkEstimate(e, x.as(launchexpr.Float64))
	}
	out := prefix(e.Op, x)
	out.limit = limit
	return out
}

func (c *compiler) integerBinary(e *launchexpr.Binary, x, y operand) operand {
	switch e.Op {
	case token.ADD, token.SUB:
		return c.mayOverflow(e, x, y, saturatingAdd(x.limit, y.limit))
	case token.MUL:
		return c.mayOverflow(e, x, y, saturatingMul(x.limit, y.limit))
	case token.QUO, token.REM:
		return c.divide(e, x, y)
	case token.SHL, token.SHR:
		return c.shift(e, x, y)
	}
	// A bitwise operator gives no more significant bits than its operands have.
	return applyOperator(e, x, y, min(saturatingMul(2, max(x.limit, y.limit)), anyInt))
}

// applyOperator returns the operation e, whose checks have been added.
func applyOperator(e *launchexpr.Binary, x, y operand, limit uint64) operand {
	out := infix(x, e.Op, y, launchexpr.Int)
	out.limit = limit
	return out
}

// mayOverflow compiles an operation whose exact result may be as large as limit.
func (c *compiler) mayOverflow(e *launchexpr.Binary, x, y operand, limit uint64) operand {
	if limit <= math.MaxInt64 {
		return applyOperator(e, x, y, limit)
	}
	x = c.repeatable(x)
	y = c.repeatable(y)
	estimate := infix(x.as(launchexpr.Float64), e.Op, y.as(launchexpr.Float64), launchexpr.Float64)
	if e.Op == token.SHL {
		estimate = call(jen.Qual("math", "Ldexp"), launchexpr.Float64, x.as(launchexpr.Float64), y)
	}
	return applyOperator(e, x, y, c.checkEstimate(e, estimate))
}

func (c *compiler) divide(e *launchexpr.Binary, x, y operand) operand {
	mayBeMinusOne := !y.nonNegative
	if y.value == nil {
		y = c.repeatable(y)
		c.failIf(compare(y, token.EQL, integer(0)), quote(e.Y)+" != 0")
	} else {
		mayBeMinusOne = constant.Compare(y.value, token.EQL, constant.MakeInt64(-1))
	}
	// The only quotient that overflows is that of the least int and -1.
	if e.Op == token.QUO && x.limit == anyInt && mayBeMinusOne {
		x = c.repeatable(x)
		overflows := compare(x, token.LSS, prefix(token.SUB, maxInt()))
		if y.value == nil {
			overflows = infix(overflows, token.LAND, compare(y, token.EQL, integer(-1)), launchexpr.Bool)
		}
		c.failIf(overflows, quote(e)+" fits in an int")
	}
	return applyOperator(e, x, y, x.limit)
}

func (c *compiler) shift(e *launchexpr.Binary, x, y operand) operand {
	largestCount := y.limit
	if y.value == nil {
		y = c.repeatable(y)
		// As a uint, a negative count is out of range too.
		outOfRange := compare(call(jen.Uint(), launchexpr.Int, y), token.GTR, integer(launchexpr.MaxShift))
		c.failIf(outOfRange, fmt.Sprintf("%s is from 0 to %d", quote(e.Y), launchexpr.MaxShift))
		largestCount = launchexpr.MaxShift
	}
	if x.untyped {
		// Go would give the constant the type of the surroundings, which may be a float.
		limit := x.limit
		x = call(jen.Int(), launchexpr.Int, x)
		x.limit = limit
	}
	if e.Op == token.SHR {
		return applyOperator(e, x, y, x.limit)
	}
	return c.mayOverflow(e, x, y, saturatingMul(x.limit, 1<<largestCount))
}

func saturatingAdd(a, b uint64) uint64 {
	if sum, carry := bits.Add64(a, b, 0); carry == 0 {
		return sum
	}
	return math.MaxUint64
}

func saturatingMul(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}
