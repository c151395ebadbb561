package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

var arithmeticOps = map[lex.Sym]bounds.Op{
	'+': bounds.Add, '-': bounds.Sub, '*': bounds.Mul, '/': bounds.Div, '%': bounds.Rem,
	'&': bounds.And, '|': bounds.Or, '^': bounds.Xor, lex.Shl: bounds.Shl, lex.Shr: bounds.Shr,
}

func isComparison(op lex.Sym) bool {
	switch op {
	case '<', '>', lex.LessEq, lex.GreaterEq, lex.Equal, lex.NotEqual:
		return true
	}
	return false
}

// convert converts a value to a type. index is that of a token.
func (m *machine) convert(x operand, t *syntax.Type, index int) *value {
	switch from := x.t; {
	case sameType(from, t), from.Kind == syntax.Pointer && t.Kind == syntax.Pointer:
		return x.value
	case t.Kind == syntax.Bool:
		return &value{node: m.truth(x.value, from)}
	case t.Kind == syntax.Pointer && isNull(x):
		return &value{targets: []target{{param: null, cond: bounds.True}}}
	case from.Kind == syntax.Bool && t.Kind == syntax.Vector: // True sets every bit.
	case from.IsNumber() && (t.IsNumber() || t.Kind == syntax.Vector):
		return m.byLane(t, m.convertScalar, x)
	case t.Kind != syntax.Void:
		m.escape(x.value, index, reasonStored)
	}
	return m.unknown(t, fromOther)
}

func (m *machine) convertScalar(t *syntax.Type, operands []operand) *value {
	x := operands[0]
	v := &value{reads: x.reads, isData: x.isData}
	to, toInteger := integerType(t)
	fromInteger := x.t.IsInteger()
	switch {
	case toInteger && fromInteger:
		v.node = m.Unary(bounds.Convert, to, x.node)
		v.nonZero, v.hasNonZero = x.nonZero, x.hasNonZero && t.Size >= x.t.Size
		if t.Size < x.t.Size {
			v.reads = partly(v.reads)
		}
	case toInteger:
		v.node = m.unknownNode(to, fromFloat)
		v.nonZero, v.hasNonZero = m.isFactor(x.value, x.t), x.isData
	default:
		v.nonZero, v.hasNonZero = m.isFactor(x.value, x.t), true
		if fromInteger {
			v.reads = finitely(v.reads)
		}
	}
	return v
}

func (m *machine) unary(op lex.Sym, t *syntax.Type, x operand) *value {
	zero := operand{&value{hasNonZero: true}, intType}
	switch {
	case op == '!' && t.Kind != syntax.Vector:
		return &value{node: m.Not(m.truth(x.value, x.t))}
	case op == '!':
		return m.binary(lex.Equal, t, x, zero, 0)
	case op == '+':
		return x.value
	case op == '~':
		return m.byLane(t, func(t *syntax.Type, x []operand) *value {
			allBits := m.convertScalar(t, []operand{{&value{node: m.Const(-1)}, intType}})
			return m.arithmetic(bounds.Xor, t, x[0], operand{allBits, t})
		}, x)
	}
	return m.byLane(t, func(t *syntax.Type, x []operand) *value {
		v := m.arithmetic(bounds.Sub, t, zero, x[0])
		v.nonZero, v.hasNonZero = m.isFactor(x[0].value, x[0].t), true
		return v
	}, x)
}

// binary applies an operator other than the comma, and && and || of scalars. t is the
// type of the result, and index is that of a token.
func (m *machine) binary(op lex.Sym, t *syntax.Type, x, y operand, index int) *value {
	arithmetic, isArithmetic := arithmeticOps[op]
	switch {
	case x.t.Kind == syntax.Pointer || y.t.Kind == syntax.Pointer:
		if t.Kind == syntax.Unknown {
			m.escape(x.value, index, reasonUnreadable)
			m.escape(y.value, index, reasonUnreadable)
			break
		}
		return m.pointerBinary(op, t, x, y)
	case isArithmetic:
		return m.byLane(t, func(t *syntax.Type, x []operand) *value { return m.arithmetic(arithmetic, t, x[0], x[1]) }, x, y)
	case isComparison(op):
		isVector := t.Kind == syntax.Vector
		return m.byLane(t, func(_ *syntax.Type, x []operand) *value { return m.comparison(op, isVector, x[0], x[1]) }, x, y)
	}
	return m.unknown(t, fromOther)
}

// comparison compares two scalars. In a lane of a vector, true is -1.
func (m *machine) comparison(op lex.Sym, inVector bool, x, y operand) *value {
	v := &value{}
	t, xIsInteger := integerType(x.t)
	if xIsInteger && y.t.IsInteger() {
		v.node = m.compare(op, t, x.node, y.node)
	} else {
		v.node = m.unknownNode(bounds.Bool, fromFloat)
	}
	if inVector {
		v.node = m.Binary(bounds.Sub, bounds.Int64, bounds.Zero, v.node)
	}
	return v
}

func (m *machine) compare(op lex.Sym, t bounds.Type, x, y bounds.Ref) bounds.Ref {
	switch op {
	case '<':
		return m.Binary(bounds.Less, t, x, y)
	case '>':
		return m.Binary(bounds.Less, t, y, x)
	case lex.LessEq:
		return m.Not(m.Binary(bounds.Less, t, y, x))
	case lex.GreaterEq:
		return m.Not(m.Binary(bounds.Less, t, x, y))
	case lex.Equal:
		return m.Binary(bounds.Equal, t, x, y)
	}
	return m.Not(m.Binary(bounds.Equal, t, x, y))
}

// arithmetic applies an operation to two scalars, in the type t.
func (m *machine) arithmetic(op bounds.Op, t *syntax.Type, x, y operand) *value {
	v := &value{isData: x.isData || y.isData}
	if integer, ok := integerType(t); ok {
		a, b := m.integerOf(x), m.integerOf(y)
		if op == bounds.Shl || op == bounds.Shr {
			b = m.Binary(bounds.And, bounds.Int64, b, m.Const(int64(8*t.Size-1)))
		}
		v.node = m.Binary(op, integer, a, b)
		if _, isConstant := m.Value(v.node); isConstant {
			return &value{node: v.node}
		}
	}
	m.followReads(v, op, x, y)
	return v
}

// followReads gives v, the result of an operation, the reads that surely go into it.
func (m *machine) followReads(v *value, op bounds.Op, x, y operand) {
	isFloat := x.t.Kind == syntax.Float
	switch {
	case x.value == y.value && (op == bounds.Sub || op == bounds.Xor):
		v.isData = false
	case op == bounds.Add, op == bounds.Sub, op == bounds.Xor:
		v.reads = m.sumReads(op, x.reads, y.reads)
	case op == bounds.Mul, op == bounds.And, op == bounds.Div && isFloat:
		left, right := m.productReads(x, y), m.productReads(y, x)
		v.reads = m.union(left, right)
		v.nonZero, v.hasNonZero = m.And(m.isFactor(x.value, x.t), m.isFactor(y.value, y.t)), v.isData || isFloat
		if op == bounds.And {
			v.reads = partly(m.union(m.masked(left, y), m.masked(right, x)))
		}
	case op == bounds.Min, op == bounds.Max:
		v.reads = finitely(m.union(m.onlyIf(m.leavesChoice(op, y), x.reads), m.onlyIf(m.leavesChoice(op, x), y.reads)))
	case op == bounds.Or && x.isData && y.isData:
		v.reads = partly(m.union(x.reads, y.reads))
	default:
		// A right operand that is computed may be there to discard the left one.
		if _, isConstant := m.Value(y.node); isConstant {
			v.reads = partly(x.reads)
		}
	}
}

// selectLanes evaluates the built-in select: "cond ? then : otherwise" in each lane.
func (m *machine) selectLanes(t *syntax.Type, otherwise, then, cond operand) *value {
	isVector := cond.t.Kind == syntax.Vector
	return m.byLane(t, func(t *syntax.Type, x []operand) *value {
		c := x[2]
		truth := m.truth(c.value, c.t)
		if isVector { // Only the top bit counts.
			signed := m.Unary(bounds.Convert, bounds.IntegerType(c.t.Size, true), m.integerOf(c))
			truth = m.Binary(bounds.Less, bounds.Int64, signed, bounds.Zero)
		}
		return m.choose(t, truth, m.convert(x[1], t, 0), m.convert(x[0], t, 0))
	}, otherwise, then, cond)
}
