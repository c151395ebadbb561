package oracle

import (
	"fmt"
	"math"
	"strconv"
)

// intType is an integer type of OpenCL C.
type intType struct {
	name   string
	bits   int
	signed bool
}

var (
	charType   = intType{"char", 8, true}
	ucharType  = intType{"uchar", 8, false}
	shortType  = intType{"short", 16, true}
	ushortType = intType{"ushort", 16, false}
	integer    = intType{"int", 32, true}
	unsigned   = intType{"uint", 32, false}
	longType   = intType{"long", 64, true}
	ulongType  = intType{"ulong", 64, false}

	// intTypes repeats the types that kernels use most.
	intTypes = []intType{integer, integer, integer, integer, unsigned, unsigned, longType, ulongType, charType, ucharType, shortType, ushortType}
)

// whole returns the range of all values of t.
func (t intType) whole() interval {
	if t.signed {
		return interval{-math.Ldexp(1, t.bits-1), math.Ldexp(1, t.bits-1) - 1}
	}
	return interval{0, math.Ldexp(1, t.bits) - 1}
}

// holds reports whether t has every value in r. Large floats are not exact, so
// it says no to what comes near the ends of 64 bits.
func (t intType) holds(r interval) bool {
	return r.within(t.whole()) && r.within(interval{-1 << 60, 1 << 60})
}

func (t intType) promoted() intType {
	if t.bits < 32 {
		return integer
	}
	return t
}

func (t intType) withoutSign() intType {
	if t.signed {
		return intType{"u" + t.name, t.bits, false}
	}
	return t
}

// commonType makes C's usual arithmetic conversions.
func commonType(a, b intType) intType {
	a, b = a.promoted(), b.promoted()
	if a.bits > b.bits || a.bits == b.bits && !a.signed {
		return a
	}
	return b
}

// interval is the numbers from low to high, inclusive.
type interval struct{ low, high float64 }

func (r interval) within(outer interval) bool { return r.low >= outer.low && r.high <= outer.high }

func (r interval) union(s interval) interval { return interval{min(r.low, s.low), max(r.high, s.high)} }

// value is an integer expression. Its interval holds in every launch and wherever
// it is evaluated, which is how overflow and endless loops are kept out.
type value struct {
	text string
	typ  intType
	interval
}

func (v value) String() string { return v.text }

// newValue returns an expression whose result is r, wrapped around into t.
func newValue(t intType, r interval, format string, operands ...value) value {
	if !t.holds(r) {
		r = t.whole()
	}
	return value{expand(format, operands), t, r}
}

func expand(format string, operands []value) string {
	args := make([]any, len(operands))
	for i, operand := range operands {
		args[i] = operand
	}
	return fmt.Sprintf(format, args...)
}

func constant(n int) value {
	text := strconv.Itoa(n)
	if n < 0 {
		text = "(" + text + ")"
	}
	return value{text, integer, interval{float64(n), float64(n)}}
}

// converted returns v as C converts it to t where there is no cast.
func (v value) converted(t intType) value { return newValue(t, v.interval, "%s", v) }

// cast returns v with the type t.
func (v value) cast(t intType) value {
	if v.typ == t {
		return v
	}
	return newValue(t, v.interval, "(("+t.name+")%s)", v)
}

// arithmetic returns x op y, for op one of + - *. What could overflow a signed type
// is computed without a sign.
func arithmetic(x value, op string, y value) value {
	t := commonType(x.typ, y.typ)
	a, b := x.converted(t), y.converted(t)
	r := interval{a.low + b.low, a.high + b.high}
	switch op {
	case "-":
		r = interval{a.low - b.high, a.high - b.low}
	case "*":
		p, q, s, u := a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high
		r = interval{min(p, q, s, u), max(p, q, s, u)}
	}
	if t.signed && !t.holds(r) {
		return newValue(t, r, "(("+t.name+")(%s "+op+" %s))", x.cast(t.withoutSign()), y)
	}
	return newValue(t, r, "(%s "+op+" %s)", x, y)
}

// towardsZero returns the range of v after something that cannot raise its magnitude.
func (v value) towardsZero() interval { return v.union(interval{}) }
