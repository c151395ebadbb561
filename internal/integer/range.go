package integer

import (
	"math"
	"math/bits"
)

// Range is the numbers from Low to High. It tells, when generating, which checks an
// expression needs at a launch.
type Range struct{ Low, High int64 }

// Any holds every number, and ShiftCounts those that a shift takes.
var (
	Any         = Range{math.MinInt64, math.MaxInt64}
	ShiftCounts = Range{0, MaxShift}
)

// Only returns the range of one number.
func Only(n int64) Range { return Range{n, n} }

// OfType returns the values of an integer type, as far as 64 signed bits hold them.
func OfType(width int, signed bool) Range {
	if signed {
		return Range{math.MinInt64 >> (64 - width), math.MaxInt64 >> (64 - width)}
	}
	return Range{0, math.MaxInt64 >> max(63-width, 0)}
}

// Contains reports whether every number of y is in x.
func (x Range) Contains(y Range) bool { return x.Low <= y.Low && y.High <= x.High }

// Intersect returns the numbers that are in both x and y, and whether there are any.
func (x Range) Intersect(y Range) (Range, bool) {
	both := Range{max(x.Low, y.Low), min(x.High, y.High)}
	return both, both.Low <= both.High
}

// Apply returns a range that holds every result that [Apply] gives for a number of x and
// one of y. It also reports whether the operation may overflow.
func (x Range) Apply(operator string, y Range) (results Range, mayOverflow bool) {
	switch operator {
	case "<<", ">>":
		if counts, ok := y.Intersect(ShiftCounts); ok {
			return x.corners(operator, counts)
		}
		return x, false // There is no result.
	case "/":
		return x.divide(y)
	case "%":
		return Range{min(x.Low, 0), max(x.High, 0)}, false
	case "&", "|", "^", "&^":
		return x.bitwise(operator, y), false
	}
	return x.corners(operator, y)
}

// corners is Apply for an operator that is monotonic in each operand, and so has its
// least and greatest results at the ends of the ranges.
func (x Range) corners(operator string, y Range) (results Range, mayOverflow bool) {
	results = Range{math.MaxInt64, math.MinInt64}
	for _, a := range [...]int64{x.Low, x.High} {
		for _, b := range [...]int64{y.Low, y.High} {
			n, fits := Apply(a, operator, b)
			if !fits {
				n, mayOverflow = limitPassed(a, operator, b), true
			}
			results = Range{min(results.Low, n), max(results.High, n)}
		}
	}
	return results, mayOverflow
}

// limitPassed returns the limit that an operation passes when it overflows.
func limitPassed(a int64, operator string, b int64) int64 {
	isNegative := a < 0
	if operator == "*" || operator == "/" {
		isNegative = (a < 0) != (b < 0)
	}
	if isNegative {
		return math.MinInt64
	}
	return math.MaxInt64
}

// divide takes the divisors on each side of zero in turn.
func (x Range) divide(y Range) (results Range, mayOverflow bool) {
	switch {
	case y == Only(0):
		return x, false // There is no result.
	case y.Low >= 0:
		return x.corners("/", Range{max(y.Low, 1), y.High})
	case y.High <= 0:
		return x.corners("/", Range{y.Low, min(y.High, -1)})
	}
	negated, mayOverflow := x.corners("/", Only(-1))
	return Range{min(x.Low, negated.Low), max(x.High, negated.High)}, mayOverflow
}

func (x Range) bitwise(operator string, y Range) Range {
	switch {
	case (operator == "&" || operator == "&^") && x.Low >= 0:
		return Range{0, x.High}
	case operator == "&" && y.Low >= 0:
		return Range{0, y.High}
	}
	// The result has no more significant bits than the operands have.
	high := int64(uint64(1)<<bits.Len64(uint64(max(^x.Low, x.High, ^y.Low, y.High))) - 1)
	if min(x.Low, y.Low) < 0 {
		return Range{^high, high}
	}
	return Range{0, high}
}
