package expr

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Precedence returns how tightly a binary operator binds, from 1 for || up, or
// 0 for any other token.
func Precedence(op lex.Sym) int {
	switch op {
	case lex.OrOr:
		return 1
	case lex.AndAnd:
		return 2
	case '|':
		return 3
	case '^':
		return 4
	case '&':
		return 5
	case lex.Equal, lex.NotEqual:
		return 6
	case '<', '>', lex.LessEq, lex.GreaterEq:
		return 7
	case lex.Shl, lex.Shr:
		return 8
	case '+', '-':
		return 9
	case '*', '/', '%':
		return 10
	}
	return 0
}

// promote applies the integer promotions to an operand of op.
func (e *Evaluator) promote(op lex.Token, v Value) Value {
	if v.Class == String {
		lex.Fail(op.Pos, "a string is not a number")
	}
	if v.IsInt() && v.Size < Int.Size {
		v.Type = Int
	}
	return v
}

// usualConversions applies the usual arithmetic conversions.
func (e *Evaluator) usualConversions(op lex.Token, x, y Value) (Value, Value) {
	x, y = e.promote(op, x), e.promote(op, y)
	t := commonType(x, y)
	return x.Convert(t), y.Convert(t)
}

// commonType returns the type in which C combines two promoted operands.
func commonType(x, y Value) Type {
	switch {
	case x.IsInt() && !y.IsInt():
		return y.Type
	case !x.IsInt() && y.IsInt():
		return x.Type
	case y.Size > x.Size:
		return y.Type
	case y.Size == x.Size && y.Class == Unsigned:
		return y.Type
	}
	return x.Type
}

// applyBinary computes x op y, for any binary operator but && and ||.
func (e *Evaluator) applyBinary(op lex.Token, x, y Value) Value {
	if op.Sym == lex.Shl || op.Sym == lex.Shr {
		return e.shift(op, e.promote(op, x), y)
	}
	x, y = e.usualConversions(op, x, y)
	var order int
	switch x.Class {
	case Float:
		order = cmp.Compare(x.Float, y.Float)
	case Unsigned:
		order = cmp.Compare(uint64(x.Int), uint64(y.Int))
	default:
		order = cmp.Compare(x.Int, y.Int)
	}
	switch op.Sym {
	case '<':
		return e.boolValue(order < 0)
	case '>':
		return e.boolValue(order > 0)
	case lex.LessEq:
		return e.boolValue(order <= 0)
	case lex.GreaterEq:
		return e.boolValue(order >= 0)
	case lex.Equal:
		return e.boolValue(order == 0)
	case lex.NotEqual:
		return e.boolValue(order != 0)
	case '+':
		x.Int, x.Float = x.Int+y.Int, x.Float+y.Float
	case '-':
		x.Int, x.Float = x.Int-y.Int, x.Float-y.Float
	case '*':
		x.Int, x.Float = x.Int*y.Int, x.Float*y.Float
	default:
		switch {
		case x.IsInt():
			x.Int = e.applyInteger(op, x, y)
		case op.Sym == '/':
			x.Float /= y.Float
		default:
			lex.Fail(op.Pos, "operator %s needs integers", e.Set.Spelling(op.Sym))
		}
	}
	return x.Convert(x.Type)
}

// applyInteger computes x op y for the bitwise operators, / and %.
func (e *Evaluator) applyInteger(op lex.Token, x, y Value) int64 {
	switch {
	case op.Sym == '&':
		return x.Int & y.Int
	case op.Sym == '|':
		return x.Int | y.Int
	case op.Sym == '^':
		return x.Int ^ y.Int
	case y.Int == 0:
		if !e.unevaluated {
			lex.Fail(op.Pos, "division by zero%s", e.undefinedDivisorHint(op))
		}
		return 0
	case x.Class == Unsigned && op.Sym == '/':
		return int64(uint64(x.Int) / uint64(y.Int))
	case x.Class == Unsigned:
		return int64(uint64(x.Int) % uint64(y.Int))
	case op.Sym == '/':
		return x.Int / y.Int
	}
	return x.Int % y.Int
}

// undefinedDivisorHint explains a division by zero in #if, where an identifier that
// is not a macro counts as 0. It returns "" if the divisor just read has no
// identifier.
func (e *Evaluator) undefinedDivisorHint(op lex.Token) string {
	for i := e.Index - 1; e.Scope == nil && i >= 0 && e.Tokens[i] != op; i-- {
		if t := e.Tokens[i]; t.Kind == lex.Ident {
			return ", since " + e.Set.Quote(t) + " is not a macro; define it with -D"
		}
	}
	return ""
}

func (e *Evaluator) shift(op lex.Token, x, y Value) Value {
	if !x.IsInt() || !y.IsInt() {
		lex.Fail(op.Pos, "a shift needs integers")
	}
	n := uint64(y.Int)
	if e.Scope != nil {
		n &= uint64(8*x.Size - 1) // OpenCL C takes the count modulo the width.
	}
	switch {
	case op.Sym == lex.Shl:
		x.Int <<= n
	case x.Class == Unsigned:
		x.Int = int64(uint64(x.Int) >> n)
	default:
		x.Int >>= n
	}
	return x.Convert(x.Type)
}
