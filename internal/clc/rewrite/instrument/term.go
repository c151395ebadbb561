package instrument

import (
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// term says what an integer is computed from.
type term struct {
	// isOpaque is set unless it is made by +, - and * of constants, the kernel's parameters and
	// the launch's ids and sizes. It cannot change while a work-item runs then.
	isOpaque bool
	// params lists those parameters, in order.
	params []int
	// isConstant is set if it is made of constants alone, and its value fits in an int.
	isConstant bool
	value      int64
}

// terms reads the integers in one kernel's body.
type terms struct {
	kernel       *Kernel
	survey       *Survey
	writes       map[*syntax.Var]int
	initializers map[*syntax.Var]syntax.Expr
	known        map[*syntax.Var]term
}

func constantTerm(value int64) term {
	if value < math.MinInt32 || value > math.MaxInt32 {
		return term{isOpaque: true}
	}
	return term{isConstant: true, value: value}
}

// of returns the term of x, which may be nil.
func (t *terms) of(x syntax.Expr) term {
	if x == nil || x.Type().Kind != syntax.Integer || x.Type().Size < 4 {
		return term{isOpaque: true}
	}
	switch x := x.(type) {
	case *syntax.Const:
		return constantTerm(x.Int)
	case *syntax.Paren:
		return t.of(x.X)
	case *syntax.Cast:
		return t.of(x.X)
	case *syntax.Name:
		return t.ofVariable(x.Var)
	case *syntax.Binary:
		return termOfBinary(x, t.of(x.X), t.of(x.Y))
	case *syntax.Call:
		isVarying := func(arg syntax.Expr) bool { return !t.of(arg).isConstant }
		return term{isOpaque: !builtin.Called(x).Is(builtin.WorkItemQuery) || slices.ContainsFunc(x.Args, isVarying)}
	}
	return term{isOpaque: true}
}

func (t *terms) ofVariable(v *syntax.Var) term {
	if known, ok := t.known[v]; ok {
		return known
	}
	t.known[v] = term{isOpaque: true} // Its initializer may name it.
	switch param := slices.Index(t.kernel.Tree.Params, v); {
	case t.writes[v] > 0 || !t.survey.isPlain(t.kernel.function, v):
	case param >= 0:
		t.known[v] = term{params: []int{param}}
	default:
		t.known[v] = t.of(t.initializers[v])
	}
	return t.known[v]
}

func termOfBinary(b *syntax.Binary, x, y term) term {
	var value int64
	switch b.Op {
	case '+':
		value = x.value + y.value
	case '-':
		value = x.value - y.value
	case '*':
		value = x.value * y.value
	default:
		return term{isOpaque: true}
	}
	if x.isConstant && y.isConstant {
		return constantTerm(value)
	}
	return term{isOpaque: x.isOpaque || y.isOpaque, params: slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.params, y.params))))}
}
