package guard

import (
	"go/token"
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// These limit a formula, which variables could otherwise double at each step.
const (
	maxFormulaBytes = 200
	maxRequirements = 16
)

// formula is an integer that the host computes from a launch's arguments. The host
// computes exactly, in 64 bits, and has no result if it cannot.
//
// C wraps around instead, so the two agree only in the bits of the type in C. That
// is enough for adding and multiplying. Before anything that looks at the other bits,
// settled adds the requirement that the exact result fits the type.
//
// A nil *formula is a number that the host cannot compute. Every function here
// takes one, and then returns one.
type formula struct {
	expr launchexpr.Expr
	// Range bounds the exact result.
	integer.Range
	// typ is the type in C.
	typ *syntax.Type
	// params lists the parameters that it reads. A constant has none.
	params []int
	// requires lists the conditions under which it is right.
	requires []Requirement
}

func constant(n int64) *formula {
	if n == math.MinInt64 { // Go could not negate it.
		return nil
	}
	return &formula{expr: launchexpr.NewConst(n), Range: integer.Only(n), typ: syntax.LongType}
}

// input returns a formula that reads an integer of type t from a parameter.
func input(e launchexpr.Expr, param int, t *syntax.Type, values integer.Range) *formula {
	f := &formula{expr: e, Range: values, typ: t, params: []int{param}}
	return f.limited()
}

func typeRange(t *syntax.Type) integer.Range { return integer.OfType(8*t.Size, t.Signed) }

func (f *formula) isConstant() bool { return f != nil && len(f.params) == 0 }

// withType returns f as a value of type t, whose bits it must hold.
func (f *formula) withType(t *syntax.Type) *formula {
	if f == nil {
		return nil
	}
	out := *f
	out.typ = t
	return &out
}

// convert converts f to an integer type.
func (f *formula) convert(t *syntax.Type) *formula {
	if f != nil && t.Size > f.typ.Size {
		f = f.settled()
	}
	return f.withType(t)
}

// settled returns a formula whose exact result is the value that f has in C.
func (f *formula) settled() *formula {
	if f.isConstant() {
		unused := 64 - 8*f.typ.Size
		wrapped := f.Low << unused >> unused
		if !f.typ.Signed {
			wrapped = int64(uint64(f.Low) << unused >> unused)
		}
		f = constant(wrapped).withType(f.typ)
	}
	if f == nil {
		return nil
	}
	return f.within(typeRange(f.typ))
}

// within returns f with the requirement that it is in a range.
func (f *formula) within(allowed integer.Range) *formula {
	if f == nil || allowed.Contains(f.Range) {
		return f
	}
	both, isPossible := f.Intersect(allowed)
	if !isPossible {
		return nil
	}
	out := *f
	out.Range, out.requires = both, union(f.requires, []Requirement{{f.expr, allowed}}, Requirement.equals)
	return out.limited()
}

// limited returns f, or nil if it is too large.
func (f *formula) limited() *formula {
	if len(f.expr.Info().Text) > maxFormulaBytes || len(f.requires) > maxRequirements {
		return nil
	}
	return f
}

// asWorkSize returns the work size for a guard that lets f ids through, and the conditions
// under which it is right. f must not be nil.
//
// A negative argument is the caller's mistake, so it stays negative and the launch refuses
// it. A negative result such as that of n - 1 only means that there is no work.
func (f *formula) asWorkSize() (launchexpr.Expr, []Requirement) {
	if arg, ok := f.expr.(*launchexpr.Arg); ok {
		onlyRulesOutNegatives := func(r Requirement) bool { return r.Contains(integer.Range{High: arg.Range().High}) }
		return arg, slices.DeleteFunc(slices.Clone(f.requires), onlyRulesOutNegatives)
	}
	switch {
	case f.Low >= 0:
		return f.expr, f.requires
	case f.isConstant():
		return launchexpr.NewConst(0), nil
	}
	return launchexpr.NewMinMax("max", f.expr, launchexpr.NewConst(0)), f.requires
}

// combined returns a formula that is computed from x and y, and has the type of x.
func combined(e launchexpr.Expr, values integer.Range, x, y *formula) *formula {
	f := &formula{expr: e, Range: values, typ: x.typ}
	f.params = union(x.params, y.params, func(a, b int) bool { return a == b })
	f.requires = union(x.requires, y.requires, Requirement.equals)
	return f.limited()
}

// negated returns -f.
func (f *formula) negated() *formula {
	switch {
	case f == nil:
		return nil
	case f.isConstant():
		return constant(-f.Low).withType(f.typ)
	}
	values, _ := integer.Only(0).Apply("-", f.Range)
	return combined(launchexpr.NewNegation(f.expr), values, f, f)
}

var goOperators = map[lex.Sym]token.Token{
	'+': token.ADD, '-': token.SUB, '*': token.MUL, '/': token.QUO, '%': token.REM,
	'&': token.AND, '|': token.OR, '^': token.XOR, lex.Shl: token.SHL, lex.Shr: token.SHR,
}

// exactly applies a binary operator of C, without wrapping around. The operands of
// / % and >> must be settled, and the count of a shift must be from 0 to 62.
func exactly(op lex.Sym, x, y *formula) *formula {
	if x == nil || y == nil || (op == '/' || op == '%') && y.Range == integer.Only(0) {
		return nil
	}
	operator := goOperators[op]
	if x.isConstant() && y.isConstant() {
		n, _ := integer.Apply(x.Low, operator.String(), y.Low) // It wraps around at 64 bits, as every type does.
		return constant(n).withType(x.typ)
	}
	values, _ := x.Apply(operator.String(), y.Range) // The host has no result after an overflow.
	return combined(launchexpr.NewBinary(x.expr, operator, y.expr), values, x, y)
}

// extreme applies "min" or "max" to two settled formulas.
func extreme(function string, x, y *formula) *formula {
	if x == nil || y == nil {
		return nil
	}
	values, _ := x.Apply(function, y.Range)
	switch {
	case x.isConstant() && y.isConstant():
		return constant(values.Low).withType(x.typ)
	case sameExpr(x.expr, y.expr):
		return combined(x.expr, values, x, y)
	}
	return combined(launchexpr.NewMinMax(function, x.expr, y.expr), values, x, y)
}

func sameExpr(x, y launchexpr.Expr) bool { return x.Info().Text == y.Info().Text }

// union returns the elements of a, and then those of b that a lacks. It changes neither.
func union[T any](a, b []T, equal func(T, T) bool) []T {
	out := slices.Clip(a)
	for _, element := range b {
		if !slices.ContainsFunc(out, func(other T) bool { return equal(element, other) }) {
			out = append(out, element)
		}
	}
	return out
}
