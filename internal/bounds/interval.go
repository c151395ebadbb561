package bounds

import (
	"math"
	"math/bits"

	"github.com/clbindgen/clbindgen/internal/integer"
)

// interval is the numbers from lo to hi. It is never empty. It holds what a device may
// compute, so its results wrap around where those of an [integer.Range] end in an error.
type interval struct{ lo, hi int64 }

var (
	everything  = interval{math.MinInt64, math.MaxInt64}
	nonNegative = interval{0, math.MaxInt64}

	// The values of a condition.
	never  = interval{0, 0}
	always = interval{1, 1}
	maybe  = interval{0, 1}
)

func point(n int64) interval { return interval{n, n} }

func (x interval) isPoint() bool { return x.lo == x.hi }

func (x interval) contains(y interval) bool { return x.lo <= y.lo && y.hi <= x.hi }

// hull returns the smallest interval that contains x and y.
func (x interval) hull(y interval) interval { return interval{min(x.lo, y.lo), max(x.hi, y.hi)} }

// overshoot is like hull, but doubles the width on each side where y lies outside x. An
// input that grows with every launch then leaves its interval less and less often.
func (x interval) overshoot(y interval) interval {
	both := x.hull(y)
	width := both.hi - both.lo
	if y.hi > x.hi && both.hi+width > both.hi {
		both.hi += width
	}
	if y.lo < x.lo && both.lo-width < both.lo {
		both.lo = max(both.lo-width, min(both.lo, 0)) // It stops at 0.
	}
	return both
}

// clip returns the part of x that is in y. If there is none, the code in question
// cannot run, and any answer will do.
func (x interval) clip(y interval) interval {
	lo := max(x.lo, y.lo)
	return interval{lo, max(lo, min(x.hi, y.hi))}
}

func condition(surelyTrue, surelyFalse bool) interval {
	switch {
	case surelyTrue:
		return always
	case surelyFalse:
		return never
	}
	return maybe
}

// wrap returns the values that x has after conversion to t.
func (t Type) wrap(x interval) interval {
	if typeLimits[t].contains(x) {
		return x
	}
	lo, hi := t.truncate(x.lo), t.truncate(x.hi)
	if lo <= hi && hi-lo == x.hi-x.lo {
		return interval{lo, hi}
	}
	return typeLimits[t]
}

// The next three functions give exact results. ok is false if one does not fit an int64.

func add(x, y interval) (sum interval, ok bool) {
	lo, loFits := integer.Add(x.lo, y.lo)
	hi, hiFits := integer.Add(x.hi, y.hi)
	return interval{lo, hi}, loFits && hiFits
}

func subtract(x, y interval) (difference interval, ok bool) {
	lo, loFits := integer.Subtract(x.lo, y.hi)
	hi, hiFits := integer.Subtract(x.hi, y.lo)
	return interval{lo, hi}, loFits && hiFits
}

func multiply(x, y interval) (product interval, ok bool) {
	if x.lo|y.lo >= 0 {
		high, low := bits.Mul64(uint64(x.hi), uint64(y.hi))
		return interval{x.lo * y.lo, int64(low)}, high == 0 && int64(low) >= 0
	}
	ok = true
	product = corners(x, y, func(a, b int64) int64 {
		n, fits := integer.Multiply(a, b)
		ok = ok && fits
		return n
	})
	return product, ok
}

// corners returns the range of an operation that is monotonic in each operand.
func corners(x, y interval, op func(a, b int64) int64) interval {
	a, b, c, d := op(x.lo, y.lo), op(x.lo, y.hi), op(x.hi, y.lo), op(x.hi, y.hi)
	return interval{min(a, b, c, d), max(a, b, c, d)}
}

// knownBits returns the bits that are set in every number of x, and those that may be
// set in some.
func knownBits(x interval) (inEvery, inSome int64) {
	varying := int64(1)<<bits.Len64(uint64(x.lo^x.hi)) - 1
	return x.lo &^ varying, x.lo | varying
}

// withBits is the inverse of knownBits.
func withBits(inEvery, inSome int64) interval {
	if inEvery > inSome { // The sign is not known.
		return everything
	}
	return interval{inEvery, inSome}
}

// unsigned returns the least and greatest values of x as a Uint64.
func (x interval) unsigned() (lo, hi uint64) {
	if x.lo < 0 && x.hi >= 0 {
		return 0, math.MaxUint64
	}
	return uint64(x.lo), uint64(x.hi)
}

// fromUnsigned is the inverse of interval.unsigned.
func fromUnsigned(lo, hi uint64) interval {
	if int64(lo) > int64(hi) {
		return everything
	}
	return interval{int64(lo), int64(hi)}
}
