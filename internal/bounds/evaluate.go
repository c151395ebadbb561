package bounds

import (
	"math"
	"math/bits"
)

// evaluate returns the values that n can have, given those of the nodes before it.
// It is monotonic: wider operands never give a narrower result.
func evaluate(n *Node, values []interval) interval {
	t, x, y := n.Type, values[n.X], values[n.Y]
	switch n.Op {
	case Const:
		return point(n.N)
	case Index:
		return interval{0, max(x.hi, 1) - 1}
	case Convert:
		return t.wrap(x)
	case Not:
		return condition(x == never, x == always)
	case Add:
		sum, ok := add(x, y)
		return t.arithmetic(sum, ok, x, y)
	case Sub:
		difference, ok := subtract(x, y)
		return t.arithmetic(difference, ok, x, y)
	case Mul:
		product, ok := multiply(x, y)
		return t.arithmetic(product, ok, x, y)
	case Div, Rem, Shr, Min, Max, Less:
		if t == Uint64 && x.lo|y.lo < 0 {
			return evaluateUnsigned(n.Op, x, y)
		}
		return evaluateSigned(n.Op, t, x, y)
	case Equal:
		return condition(x.isPoint() && x == y, x.hi < y.lo || y.hi < x.lo)
	case And, Or, Xor:
		return bitwise(n.Op, x, y).clip(typeLimits[t])
	case Select:
		return choose(x, y, values[n.Z])
	case atMost, atLeast, notEqual, preimage:
		return narrow(n, x, y)
	}
	return evaluateRare(n, x, y)
}

func evaluateRare(n *Node, x, y interval) interval {
	switch t := n.Type; n.Op {
	case BufferSize, GlobalOffset:
		return nonNegative
	case GlobalSize:
		return interval{1, math.MaxInt64}
	case GroupSize:
		return interval{1, math.MaxInt32}
	case WorkDims:
		return interval{1, 3}
	case Shl:
		return shiftLeft(t, x, y)
	case BitLen:
		if x.lo < 0 {
			return interval{0, 64}
		}
		return interval{int64(bits.Len64(uint64(x.lo))), int64(bits.Len64(uint64(x.hi)))}
	case Int24:
		if t.Signed() && (interval{-1 << 23, 1<<23 - 1}).contains(x) || !t.Signed() && (interval{0, 1<<24 - 1}).contains(x) {
			return x
		}
	case Provided:
		if x == always {
			return y
		}
	case unlessOverflow:
		if x != typeLimits[t] { // That is the interval of every overflow.
			return y
		}
	case gap:
		if difference, ok := subtract(y, x); ok && (t != Uint64 || x.lo|y.lo >= 0) {
			return difference.clip(interval{n.N, math.MaxInt64})
		}
		return everything
	}
	return typeLimits[n.Type]
}

// arithmetic returns the result in t of adding, subtracting or multiplying x and y.
// exact is the result in an int64, which has wrapped around unless ok is set.
func (t Type) arithmetic(exact interval, ok bool, x, y interval) interval {
	switch {
	case ok && typeLimits[t].contains(exact):
		return exact
	case t.Signed():
		// A compiler may assume that there is no overflow, and compute in a wider type.
		return typeLimits[t]
	case ok, x.isPoint() && y.isPoint():
		return t.wrap(exact)
	}
	return typeLimits[t]
}

func choose(cond, then, otherwise interval) interval {
	switch cond {
	case always:
		return then
	case never:
		return otherwise
	}
	return then.hull(otherwise)
}

// evaluateSigned is for the operations that depend on the sign, with operands that an
// int64 holds as they are.
func evaluateSigned(op Op, t Type, x, y interval) interval {
	switch op {
	case Less:
		return condition(x.hi < y.lo, x.lo >= y.hi)
	case Min:
		return interval{min(x.lo, y.lo), min(x.hi, y.hi)}
	case Max:
		return interval{max(x.lo, y.lo), max(x.hi, y.hi)}
	case Shr:
		if y.lo < 0 {
			return typeLimits[t]
		}
		return corners(x, y, func(a, b int64) int64 { return a >> b })
	}
	mayOverflow := t.Signed() && x.lo == typeLimits[t].lo && y.contains(point(-1))
	if mayOverflow || y.contains(never) {
		return typeLimits[t]
	}
	quotient := corners(x, y, func(a, b int64) int64 { return a / b })
	if op == Div {
		return quotient
	}
	if y.isPoint() && quotient.isPoint() {
		return interval{x.lo % y.lo, x.hi % y.lo}
	}
	if quotient == never {
		return x
	}
	largest := max(y.hi-1, -(y.lo + 1))
	return interval{max(min(x.lo, 0), -largest), min(max(x.hi, 0), largest)}
}

// evaluateUnsigned is evaluateSigned for Uint64 operands that may be 2⁶³ or more.
func evaluateUnsigned(op Op, x, y interval) interval {
	xLo, xHi := x.unsigned()
	yLo, yHi := y.unsigned()
	switch {
	case op == Less:
		return condition(xHi < yLo, xLo >= yHi)
	case op == Min:
		return fromUnsigned(min(xLo, yLo), min(xHi, yHi))
	case op == Max:
		return fromUnsigned(max(xLo, yLo), max(xHi, yHi))
	case op == Shr && y.lo >= 0:
		return fromUnsigned(xLo>>yHi, xHi>>yLo)
	case op == Shr, yLo == 0:
		return everything
	case op == Div:
		return fromUnsigned(xLo/yHi, xHi/yLo)
	case yLo == yHi && xLo/yLo == xHi/yLo:
		return fromUnsigned(xLo%yLo, xHi%yLo)
	}
	return fromUnsigned(0, min(xHi, yHi-1))
}

// shiftLeft wraps around in signed types too, as OpenCL C says.
func shiftLeft(t Type, x, count interval) interval {
	switch {
	case count.lo < 0:
	case x == never, x.isPoint() && count.isPoint():
		return point(t.truncate(x.lo << count.lo))
	case count.hi < 63:
		if product, ok := multiply(x, interval{1 << count.lo, 1 << count.hi}); ok {
			return t.wrap(product)
		}
	}
	return typeLimits[t]
}

func bitwise(op Op, x, y interval) interval {
	xEvery, xSome := knownBits(x)
	yEvery, ySome := knownBits(y)
	switch op {
	case Or:
		return withBits(xEvery|yEvery, xSome|ySome)
	case Xor:
		return withBits(xEvery&^ySome|yEvery&^xSome, (xSome|ySome)&^(xEvery&yEvery))
	}
	result := withBits(xEvery&yEvery, xSome&ySome)
	for _, mask := range [...]interval{x, y} {
		if mask.lo >= 0 {
			result.hi = min(result.hi, mask.hi)
		}
	}
	return result
}

// narrow evaluates the operations that apply what a condition has shown.
func narrow(n *Node, x, y interval) interval {
	switch n.Op {
	case atMost:
		least, _ := n.Type.Limits()
		if y.lo >= least && y.hi > math.MinInt64 {
			return x.clip(interval{least, y.hi - n.N})
		}
	case atLeast:
		least, _ := n.Type.Limits()
		if min(x.lo, y.lo) >= least && y.lo < math.MaxInt64 {
			return x.clip(interval{y.lo + n.N, math.MaxInt64})
		}
	case notEqual:
		if !x.isPoint() && y == point(x.lo) {
			x.lo++
		} else if !x.isPoint() && y == point(x.hi) {
			x.hi--
		}
	case preimage:
		// Nothing is learned if the sum may have wrapped around.
		if sum, ok := add(x, point(n.N)); ok && typeLimits[n.Type].contains(sum) {
			sum = sum.clip(y)
			return interval{sum.lo - n.N, sum.hi - n.N}
		}
	}
	return x
}
