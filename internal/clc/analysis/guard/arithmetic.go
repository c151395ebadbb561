package guard

import (
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/integer"
)

// maxScale limits what an id may be multiplied by, and what may be added to it.
const maxScale = 1 << 24

// lanewise applies a function of two integers to x and y, or to each of their lanes.
// t is the type of the result.
func lanewise(t *syntax.Type, x, y value, apply func(t *syntax.Type, x, y value) value) value {
	switch {
	case t.Kind == syntax.Integer:
		return apply(t, x, y)
	case t.Kind != syntax.Vector || t.Elem.Kind != syntax.Integer:
		return mixture(x, y)
	}
	laneOf := func(v value, i int) value {
		if v.kind == vector {
			return v.lane(i)
		}
		return v // a scalar, which applies to every lane
	}
	lanes := make([]value, t.Len)
	for i := range lanes {
		lanes[i] = apply(t.Elem, laneOf(x, i), laneOf(y, i))
	}
	return vectorOf(lanes)
}

// mixture returns an unknown value that is computed from x and y.
func mixture(x, y value) value { return value{dependsOn: x.dependsOn | y.dependsOn} }

func unary(op lex.Sym, t *syntax.Type, x value) value {
	switch {
	case op == '+':
		return x
	case op == '!' || x.kind != number:
		return x.forget()
	}
	f := x.formula.negated()
	if op == '~' {
		f = exactly('-', f, constant(1))
	}
	v := numberOf(f.withType(t))
	v.pointerSized = x.pointerSized
	return v
}

// binary applies an operator whose result has the type t.
func (p *prover) binary(op lex.Sym, t *syntax.Type, x, y value) value {
	switch op {
	case '/', '%':
		if t.Lane().Kind != syntax.Float && !y.isPositiveConstant() {
			p.noteRisk(y)
		}
	case '+', '-', '*', '&', '|', '^', lex.Shl, lex.Shr:
	default:
		return mixture(x, y)
	}
	return lanewise(t, x, y, func(t *syntax.Type, x, y value) value { return p.integerBinary(op, t, x, y) })
}

// isPositiveConstant reports whether v is one, or has one in every lane.
func (v value) isPositiveConstant() bool {
	if v.kind == vector {
		return !slices.ContainsFunc(v.lanes, func(lane value) bool { return !lane.isPositiveConstant() })
	}
	n := v.formula.settled()
	return n.isConstant() && n.Low > 0
}

func (p *prover) integerBinary(op lex.Sym, t *syntax.Type, x, y value) value {
	var v value
	if x.kind == number && y.kind == number {
		v = numberOf(numberBinary(op, t, x, y).withType(t))
	} else {
		v = p.workItemBinary(op, x, y)
		if v.kind == unknown && (op == '+' || op == '*') {
			v = p.workItemBinary(op, y, x)
		}
	}
	if v.kind == unknown {
		return mixture(x, y)
	}
	v.pointerSized = (x.pointerSized || y.pointerSized) && t.Size == 8
	if v.kind == globalID && v.pointerSized && v.scale+v.offset > 1 {
		v = v.fitting(math.MaxUint32)
	}
	return v.convert(&declaredType{Type: t})
}

func numberBinary(op lex.Sym, t *syntax.Type, x, y value) *formula {
	switch op {
	case '/', '%':
		x.pointerSized = x.pointerSized || y.pointerSized
		y.pointerSized = x.pointerSized
		return exactly(op, x.onEveryDevice(), y.onEveryDevice())
	case lex.Shl, lex.Shr:
		// OpenCL C takes the count modulo the width, and the host shifts by 62 at most.
		largest := min(8*int64(t.Size)-1, integer.MaxShift)
		if x.pointerSized {
			largest = 31
		}
		count := y.formula.settled().within(integer.Range{High: largest})
		if op == lex.Shr {
			return exactly(op, x.onEveryDevice(), count)
		}
		return exactly(op, x.formula, count)
	}
	return exactly(op, x.formula, y.formula)
}

// onEveryDevice returns the settled formula of a number. If its type may have only
// 32 bits, the formula requires that it fits those.
func (v value) onEveryDevice() *formula {
	f := v.formula.settled()
	if f == nil || !v.pointerSized {
		return f
	}
	return f.within(integer.OfType(32, f.typ.Signed))
}

// workItemBinary knows the ways of computing an id or a stride. It does not try the
// operands the other way round.
func (p *prover) workItemBinary(op lex.Sym, x, y value) value {
	if x.kind == globalID && y.kind == number {
		if v := scaleID(op, x, y.formula.settled()); v.kind != unknown && x.shift == nil {
			return v
		}
		return shiftID(op, x, y)
	}
	var v value
	switch {
	case x.dim != y.dim:
		return value{}
	case op == '*' && x.kind == groupID && y.kind == groupSize:
		v = value{kind: groupStart, dependsOn: onGroup, dim: x.dim}
	case op == '*' && x.kind == groupCount && y.kind == groupSize:
		v = value{kind: globalSize, dependsOn: onGroup, dim: x.dim}
	case op == '+' && x.kind == groupStart && y.kind == localID:
		v = p.readID(x.dim)
	default:
		return value{}
	}
	v.limit, v.groupLimit = min(x.limit, y.limit), leastLimit(x.groupLimit, y.groupLimit)
	return v
}

// scaleID multiplies an id by a positive constant, or adds one to it.
func scaleID(op lex.Sym, id value, n *formula) value {
	if !n.isConstant() || n.Low < 0 || n.Low > maxScale {
		return value{}
	}
	switch {
	case op == '+':
		id.offset += n.Low
	case op == '*' && n.Low > 0:
		id.scale, id.offset = id.scale*n.Low, id.offset*n.Low
	case op == lex.Shl && n.Low < 8: // Every type is wider than that.
		id.scale, id.offset = id.scale<<n.Low, id.offset<<n.Low
	default:
		return value{}
	}
	if max(id.scale, id.offset) > maxScale {
		return value{}
	}
	return id
}

// as24Bits returns what is known about an operand of mul24 or mad24, whose result is
// defined only for operands that fit in 24 bits.
func (v value) as24Bits(t *syntax.Type) value {
	const largest = 1<<23 - 1
	switch {
	case v.kind == number:
		return numberOf(v.formula.settled().within(integer.OfType(24, t.Signed)))
	case v.shift != nil:
		return v.forget()
	case v.kind == globalID:
		return v.fitting(largest)
	}
	return v.workItemFitting(largest)
}
