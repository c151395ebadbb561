package oracle

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// expr returns an integer expression without side effects, of at most that depth.
func (g *generator) expr(depth int) value {
	if depth == 0 || g.chance(25) {
		return g.leaf()
	}
	x, y := g.expr(depth-1), g.expr(g.IntN(depth))
	switch g.IntN(20) {
	case 0, 1, 2, 3, 4:
		return arithmetic(x, "+", y)
	case 5, 6:
		return arithmetic(x, "-", y)
	case 7, 8:
		return arithmetic(x, "*", y)
	case 9:
		return arithmetic(arithmetic(x, "*", g.scalar()), "+", y)
	case 10, 11:
		return g.division(x, y)
	case 12:
		return g.shift(x, y)
	case 13:
		return g.bitwise(x, y)
	case 14, 15:
		return g.minOrMax(x, y)
	case 16:
		return g.builtin(x, y)
	case 17:
		return g.conversion(x)
	case 18:
		t := commonType(x.typ, y.typ)
		return newValue(t, x.union(y.interval), "(%s ? %s : %s)", g.condition(0), x, y)
	}
	return arithmetic(x, pick(g, "+", "-", "*"), g.condition(0))
}

func (g *generator) leaf() value {
	if g.usesArrays && g.usesMemory && !g.uniform && g.chance(8) {
		return g.lookUp()
	}
	switch n := g.IntN(100); {
	case n < 40 && len(g.values) > 0:
		// The newest are the likeliest, so that loop counters get used.
		return g.values[max(g.IntN(len(g.values)), g.IntN(len(g.values)))]
	case n < 58:
		return g.workItemCall()
	case n < 76:
		return g.scalar()
	case n < 80 && g.usesMemory && !g.uniform && !g.inHelper:
		key := newValue(unsigned, unsigned.whole(), "keys[%s]", g.leaf())
		if g.chance(20) {
			return key
		}
		return newValue(unsigned, interval{0, 7}, "(%s & 7)", key)
	case n < 82 && g.usesVendor:
		return value{pick(g, "VENDOR_STEP", "vendor_step()", "((int)sizeof(vendor_int))"), integer, interval{1, 4}}
	}
	return constant(pick(g, 0, 1, 1, 1, 2, 2, 3, 4, 5, 8))
}

func (g *generator) scalar() value { return pick(g, g.scalars...) }

// workItemCall returns an id or a size.
func (g *generator) workItemCall() value {
	names := []string{"get_group_id(D)", "get_global_size(D)", "get_local_size(D)", "get_num_groups(D)", "get_global_offset(D)", "((size_t)get_work_dim())"}
	if !g.uniform && g.chance(75) {
		names = []string{
			"get_global_id(D)", "get_global_id(D)", "get_global_id(D)", "get_local_id(D)",
			"(get_group_id(D) * get_local_size(D) + get_local_id(D))", "(get_global_id(D) - get_global_offset(D))",
		}
	}
	dim := g.IntN(g.dims)
	if g.chance(3) {
		dim = g.IntN(3)
	}
	call := value{strings.ReplaceAll(pick(g, names...), "D", fmt.Sprint(dim)), ulongType, interval{0, maxGlobal + maxOffset}}
	return call.cast(pick(g, integer, integer, unsigned, ulongType))
}

func (g *generator) division(x, y value) value {
	switch {
	case g.chance(10) && x.typ.signed:
		size := max(-x.low, x.high)
		return newValue(x.typ.promoted(), interval{-size, size}, "(%s "+pick(g, "/", "%%")+" -3)", x)
	case g.chance(50):
		y = constant(pick(g, 1, 2, 3, 4, 7))
	case y.low < 1:
		y = newValue(y.typ, interval{1, max(1, y.high)}, "max(%s, %s)", y, constant(1).cast(y.typ))
	}
	t := commonType(x.typ, y.typ)
	r := x.converted(t).towardsZero()
	if g.chance(50) {
		return newValue(t, r, "(%s / %s)", x, y)
	}
	return newValue(t, interval{max(r.low, -y.high), min(r.high, y.high)}, "(%s %% %s)", x, y)
}

func (g *generator) shift(x, y value) value {
	t, count := x.typ.promoted(), 1+g.IntN(3)
	switch g.IntN(5) {
	case 0: // OpenCL C takes the count modulo the width.
		return newValue(t, x.towardsZero(), "(%s >> %s)", x, pick(g, y, constant(33), constant(65)))
	case 1:
		return newValue(unsigned, unsigned.whole(), "(%s << %s)", x.cast(unsigned), pick(g, y, constant(33)))
	case 2, 3:
		return newValue(t, x.towardsZero(), "(%s >> %s)", x, constant(count))
	}
	r := interval{math.Ldexp(x.low, count), math.Ldexp(x.high, count)}
	if x.low < 0 || !t.holds(r) {
		t = t.withoutSign()
		x = x.cast(t)
	}
	return newValue(t, r, "(%s << %s)", x, constant(count))
}

func (g *generator) bitwise(x, y value) value {
	switch g.IntN(6) {
	case 0, 1:
		mask := constant(pick(g, 1, 3, 6, 7, 15))
		return newValue(x.typ.promoted(), mask.towardsZero(), "(%s & %s)", x, mask)
	case 2:
		return newValue(x.typ.promoted(), interval{x.low - 3, x.high}, "(%s & ~3)", x)
	case 3:
		return newValue(x.typ.promoted(), interval{-x.high - 1, -x.low - 1}, "(~%s)", x)
	}
	size := 2 * max(-x.low, x.high, -y.low, y.high)
	r := interval{0, size}
	if min(x.low, y.low) < 0 {
		r.low = -size
	}
	return newValue(commonType(x.typ, y.typ), r, "(%s "+pick(g, "&", "|", "^")+" %s)", x, y)
}

func (g *generator) minOrMax(x, y value) value {
	t := pick(g, x.typ, y.typ, integer)
	x, y = x.cast(t), y.cast(t)
	switch g.IntN(4) {
	case 0:
		return newValue(t, interval{max(x.low, y.low), max(x.high, y.high)}, "max(%s, %s)", x, y)
	case 1:
		low := constant(g.IntN(3)).cast(t)
		return newValue(t, interval{low.low, max(low.low, y.high)}, "clamp(%s, %s, max(%[2]s, %[3]s))", x, low, y)
	}
	return newValue(t, interval{min(x.low, y.low), min(x.high, y.high)}, "min(%s, %s)", x, y)
}

func (g *generator) builtin(x, y value) value {
	t := pick(g, integer, integer, unsigned)
	a, b := x.cast(t), y.cast(t)
	fits24 := a.union(b.interval).within(interval{-1 << 11, 1 << 11})
	switch n := g.IntN(10); {
	case n < 3 && fits24:
		z := g.limited(g.leaf(), 0, 1000).cast(t)
		return newValue(t, arithmetic(arithmetic(a, "*", b), "+", z).interval, "mad24(%s, %s, %s)", a, b, z)
	case n < 4 && fits24:
		return newValue(t, arithmetic(a, "*", b).interval, "mul24(%s, %s)", a, b)
	case n < 7:
		return newValue(x.typ.withoutSign(), interval{0, max(-x.low, x.high)}, "abs(%s)", x)
	case n < 8:
		return newValue(t, a.union(b.interval), "select(%s, %s, %s)", a, b, g.condition(0))
	}
	name := pick(g, "sub_sat", "add_sat", "hadd", "rhadd", "abs_diff", "mul_hi", "rotate")
	return newValue(unsigned, unsigned.whole(), name+"(%s, %s)", x.cast(unsigned), y.cast(unsigned))
}

func (g *generator) conversion(x value) value {
	t := pick(g, intTypes...)
	switch n := g.IntN(10); {
	case n < 1:
		return newValue(integer, interval{0, 1}, pick(g, "((int)(bool)%s)", "(!%s)"), x)
	case n < 2:
		return newValue(t, x.interval, "convert_"+t.name+"(%s)", x)
	case n < 3:
		return newValue(t, x.interval, "convert_"+t.name+"_sat(%s)", x.cast(integer))
	case n < 4:
		return newValue(unsigned, x.interval, "as_uint(%s)", x.cast(integer))
	case n < 5 && x.within(interval{-1 << 20, 1 << 20}):
		return newValue(integer, x.towardsZero(), "((int)(%s * 0.75f))", x)
	case n < 6:
		return arithmetic(x, "+", constant(pick(g, 120, 250, 65530))).cast(pick(g, charType, ucharType, ushortType))
	}
	return x.cast(t)
}

// limited returns v, or if v can lie outside [low, high], something made from it that cannot.
func (g *generator) limited(v value, low, high int) value {
	r := interval{float64(low), float64(high)}
	if v.within(r) {
		return v
	}
	if g.chance(30) {
		remainder := newValue(unsigned, interval{0, r.high - r.low}, "(%s %% %s)", v.cast(unsigned), constant(high-low+1))
		if low == 0 {
			return remainder
		}
		return arithmetic(remainder.cast(integer), "+", constant(low))
	}
	if v = v.cast(integer); v.high <= r.high {
		return newValue(integer, r, "max(%s, %s)", v, constant(low))
	}
	if v.low >= r.low {
		return newValue(integer, r, "min(%s, %s)", v, constant(high))
	}
	return newValue(integer, r, "clamp(%s, %s, %s)", v, constant(low), constant(high))
}

// condition returns an expression that is 0 or 1.
func (g *generator) condition(depth int) value {
	truth := interval{0, 1}
	n := g.IntN(100)
	switch {
	case depth > 0 && n < 25:
		return newValue(integer, truth, "(%s "+pick(g, "&&", "&&", "||", "||", "&", "|")+" %s)", g.condition(depth-1), g.condition(depth-1))
	case depth > 0 && n < 30:
		return newValue(integer, truth, "(!%s)", g.condition(depth-1))
	case n >= 94 && !g.uniform:
		if p := pick(g, g.pointers...); p.isParam && p.space == "global" {
			return value{fmt.Sprintf(pick(g, "(%s != 0)", "(%s == 0)", "(!%s)", "(!!%s)", "(%s != NULL)", "(%s ? 1 : 0)"), p.text), integer, truth}
		}
	}
	x, y := g.expr(depth), g.scalar()
	if g.chance(40) {
		y = g.expr(depth)
	}
	g.compared = append(slices.Clip(g.compared), x)
	if g.chance(20) {
		x, y = y, x
	}
	return newValue(integer, truth, "(%s "+pick(g, "<", "<", "<", "<", "<=", ">", ">=", ">=", "==", "!=")+" %s)", x, y)
}

// index returns an expression to index with. It is often one that a condition has tested.
func (g *generator) index() value {
	if len(g.compared) == 0 || g.chance(55) {
		return g.expr(g.IntN(3))
	}
	tested := pick(g, g.compared...)
	if g.chance(60) {
		return tested
	}
	return arithmetic(tested, pick(g, "+", "+", "-", "*"), g.leaf())
}
