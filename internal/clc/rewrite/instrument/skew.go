package instrument

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// skew says how well an address or offset is aligned in any launch: it is a multiple of the lowest
// bit that is set in its skew. So the skew of a sum, or of a choice, is the bitwise or of those of its
// parts. A buffer has 128, and 2 * n floats into it is 128 | 8, which is aligned for a float2 but not for
// a float4. A skew of 0 is aligned for anything.
type skew int

func (s skew) isAlignedTo(bytes int) bool { return int(s)&(bytes-1) == 0 }

// skewOf returns the skew of the size of some elements, whose number is a multiple of a factor.
func skewOf(factor int, element *syntax.Type) skew {
	return skew(factor * max(element.Size, element.Alignment())) // The size may not be known.
}

// maxFactor is the factor of 0. It is above any alignment, and two of them can be multiplied.
const maxFactor = 1 << 30

// factorOf returns a power of two that divides every value of an integer expression.
func (k *knownValues) factorOf(x syntax.Expr) int { return k.factorTo(x, maxOperators) }

func (k *knownValues) factorTo(x syntax.Expr, depth int) int {
	if depth == 0 || x.Type().Kind != syntax.Integer {
		return 1
	}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Const:
		return factorOfNumber(x.Int)
	case *syntax.Unary:
		if constant, ok := syntax.Unparen(x.X).(*syntax.Const); ok && x.Op == '~' {
			return factorOfNumber(^constant.Int)
		}
		if x.Op == '-' {
			return k.factorTo(x.X, depth-1)
		}
	case *syntax.Name:
		return max(k.of[x.Var].factor, 1)
	case *syntax.Cast:
		return k.factorTo(x.X, depth-1)
	case *syntax.Binary:
		a, b := k.factorTo(x.X, depth-1), k.factorTo(x.Y, depth-1)
		switch x.Op {
		case '+', '-', '|', '^':
			return min(a, b)
		case '&':
			return max(a, b)
		case '*':
			return min(a*b, maxFactor)
		case lex.Shl:
			if count, ok := syntax.Unparen(x.Y).(*syntax.Const); ok && 0 <= count.Int && count.Int < 32 {
				return min(a<<count.Int, maxFactor)
			}
			return a
		}
	}
	return 1
}

func factorOfNumber(n int64) int {
	n |= maxFactor
	return int(n & -n)
}

// factorOfCounter is factorOf for the variable that counterOf has found in a loop.
func (k *knownValues) factorOfCounter(s *syntax.Loop, counter *syntax.Var) int {
	return min(k.factorOf(s.Init.(*syntax.Decl).Vars[0].Init), k.factorOf(stepOf(s.Post, counter)))
}
