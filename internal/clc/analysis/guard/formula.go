package guard

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// These limit a formula, which variables could otherwise double at each step.
const (
	maxFormulaBytes = 200
	maxRequirements = 16
)

// formula is an integer that the host computes from a launch's arguments, in the
// syntax of a directive. The host computes exactly, in 64 bits, and fails the launch
// if it cannot.
//
// C wraps around instead, so the two agree only in the bits of the type in C. That
// is enough for adding and multiplying. Before anything that looks at the other bits,
// settled adds the requirement that the exact result fits the type.
//
// A nil *formula is a number that the host cannot compute. Every function here
// takes one, and then returns one.
type formula struct {
	text string
	// precedence is that of the outermost operator in text, by Go's rules.
	precedence int
	// low and high bound the exact result.
	low, high int64
	// typ is the type in C.
	typ *syntax.Type
	// params lists the parameters that it reads. A constant has none.
	params []int
	// requires lists the conditions under which it is right.
	requires []string
}

const (
	sumPrecedence = iota
	productPrecedence
	unaryPrecedence
	operandPrecedence
)

func constant(n int64) *formula {
	if n == math.MinInt64 { // A directive cannot spell it.
		return nil
	}
	f := &formula{text: strconv.FormatInt(n, 10), precedence: operandPrecedence, low: n, high: n, typ: syntax.LongType}
	if n < 0 {
		f.precedence = unaryPrecedence
	}
	return f
}

// input returns a formula that reads an integer of type t from a parameter.
func input(text string, param int, t *syntax.Type) *formula {
	if len(text) > maxFormulaBytes {
		return nil
	}
	low, high := typeRange(t)
	return &formula{text: text, precedence: operandPrecedence, low: low, high: high, typ: t, params: []int{param}}
}

// typeRange returns the values of an integer type that the host can compute with.
func typeRange(t *syntax.Type) (low, high int64) {
	high = int64(min(maxValue(t), math.MaxInt64))
	if t.Signed {
		low = -high - 1
	}
	return low, high
}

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
	if f == nil {
		return nil
	}
	if f.isConstant() {
		unused := 64 - 8*f.typ.Size
		wrapped := f.low << unused >> unused
		if !f.typ.Signed {
			wrapped = int64(uint64(f.low) << unused >> unused)
		}
		f = constant(wrapped).withType(f.typ)
	}
	if f == nil {
		return nil
	}
	return f.within(typeRange(f.typ))
}

// within returns f with the requirement that it is from low to high.
func (f *formula) within(low, high int64) *formula {
	if f == nil || f.high < low || f.low > high {
		return nil
	}
	out := *f
	var tests []string
	if f.low < low {
		out.low, tests = low, append(tests, f.text+" >= "+strconv.FormatInt(low, 10))
	}
	if f.high > high {
		out.high, tests = high, append(tests, f.text+" <= "+strconv.FormatInt(high, 10))
	}
	if tests != nil {
		out.requires = union(f.requires, []string{strings.Join(tests, " && ")})
	}
	return out.limited()
}

// limited returns f, or nil if it is too large.
func (f *formula) limited() *formula {
	if len(f.text) > maxFormulaBytes || len(f.requires) > maxRequirements {
		return nil
	}
	return f
}

// atLeastZero returns the greater of f and 0. f must not be nil.
func (f *formula) atLeastZero() *formula {
	switch {
	case f.low >= 0:
		return f
	case f.isConstant():
		return constant(0)
	}
	return &formula{text: "max(" + f.text + ", 0)"}
}

// operand returns the text of f, in parentheses if it binds less tightly than precedence.
func (f *formula) operand(precedence int) string {
	if f.precedence < precedence {
		return "(" + f.text + ")"
	}
	return f.text
}

// combined returns a formula that is computed from x and y, and has the type of x.
func combined(text string, precedence int, x, y *formula, low, high int64) *formula {
	f := &formula{text, precedence, low, high, x.typ, union(x.params, y.params), union(x.requires, y.requires)}
	return f.limited()
}

// negated returns -f.
func (f *formula) negated() *formula {
	switch {
	case f == nil:
		return nil
	case f.isConstant():
		return constant(-f.low).withType(f.typ)
	}
	return combined("-"+f.operand(operandPrecedence), unaryPrecedence, f, f, multiply(f.high, -1), multiply(f.low, -1))
}

// exactly applies a binary operator of C, without wrapping around. The operands of
// / % and >> must be settled, and the count of a shift must be from 0 to 62.
func exactly(op lex.Sym, x, y *formula) *formula {
	if x == nil || y == nil || (op == '/' || op == '%') && y.isConstant() && y.low == 0 {
		return nil
	}
	if x.isConstant() && y.isConstant() {
		return constant(fold(op, x.low, y.low)).withType(x.typ)
	}
	spelling, precedence := string(rune(op)), productPrecedence
	switch op {
	case lex.Shl:
		spelling = "<<"
	case lex.Shr:
		spelling = ">>"
	case '+', '-', '|', '^':
		precedence = sumPrecedence
	}
	low, high := resultRange(op, x, y)
	return combined(x.operand(precedence)+" "+spelling+" "+y.operand(precedence+1), precedence, x, y, low, high)
}

// fold applies an operator to constants. It wraps around at 64 bits, as every type does.
func fold(op lex.Sym, x, y int64) int64 {
	switch op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	case '/':
		return x / y
	case '%':
		return x % y
	case '&':
		return x & y
	case '|':
		return x | y
	case '^':
		return x ^ y
	case lex.Shl:
		return x << y
	}
	return x >> y
}

// resultRange bounds the exact result of a binary operator.
func resultRange(op lex.Sym, x, y *formula) (low, high int64) {
	magnitude := func(f *formula) int64 { return max(multiply(f.low, -1), f.high) }
	switch {
	case op == '+':
		return add(x.low, y.low), add(x.high, y.high)
	case op == '-':
		return add(x.low, multiply(y.high, -1)), add(x.high, multiply(y.low, -1))
	case op == '*':
		return corners(multiply, x, y)
	case op == lex.Shl:
		return corners(func(a, count int64) int64 { return multiply(a, 1<<count) }, x, y)
	case op == lex.Shr, op == '/' && y.low > 0:
		return corners(func(a, b int64) int64 { return fold(op, a, b) }, x, y)
	case op == '%', op == '/' && y.low >= 0:
		return min(x.low, 0), max(x.high, 0)
	case op == '/':
		return -magnitude(x), magnitude(x)
	case op == '&' && x.low >= 0:
		return 0, x.high
	case op == '&' && y.low >= 0:
		return 0, y.high
	}
	// A bitwise operator gives no more significant bits than its operands have.
	high = int64(uint64(1)<<bits.Len64(uint64(max(^x.low, x.high, ^y.low, y.high))) - 1)
	if min(x.low, y.low) < 0 {
		low = ^high
	}
	return low, high
}

// corners returns the least and greatest results of an operator at the ends of two ranges.
func corners(apply func(a, b int64) int64, x, y *formula) (low, high int64) {
	results := []int64{apply(x.low, y.low), apply(x.low, y.high), apply(x.high, y.low), apply(x.high, y.high)}
	return slices.Min(results), slices.Max(results)
}

// add and multiply saturate. The host refuses a result that would go further.
func add(a, b int64) int64 {
	switch sum := a + b; {
	case b > 0 && sum < a:
		return math.MaxInt64
	case b < 0 && sum > a:
		return math.MinInt64
	default:
		return sum
	}
}

func multiply(a, b int64) int64 {
	switch product := a * b; {
	case a == 0, product/a == b && (a != -1 || b != math.MinInt64):
		return product
	case (a < 0) == (b < 0):
		return math.MaxInt64
	default:
		return math.MinInt64
	}
}

// least returns the lesser of two settled formulas.
func least(x, y *formula) *formula {
	return extreme("min", func(a, b int64) int64 { return min(a, b) }, x, y)
}

// greatest returns the greater of two settled formulas.
func greatest(x, y *formula) *formula {
	return extreme("max", func(a, b int64) int64 { return max(a, b) }, x, y)
}

func extreme(name string, pick func(a, b int64) int64, x, y *formula) *formula {
	switch {
	case x == nil || y == nil:
		return nil
	case x.isConstant() && y.isConstant():
		return constant(pick(x.low, y.low)).withType(x.typ)
	case x.text == y.text:
		return combined(x.text, x.precedence, x, y, x.low, x.high)
	}
	return combined(name+"("+x.text+", "+y.text+")", operandPrecedence, x, y, pick(x.low, y.low), pick(x.high, y.high))
}

// union returns the elements of a, and then those of b that a lacks. It changes neither.
func union[T cmp.Ordered](a, b []T) []T {
	out := slices.Clip(a)
	for _, element := range b {
		if !slices.Contains(out, element) {
			out = append(out, element)
		}
	}
	return out
}
