package tuning

import (
	"math"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// The operators of a formula that are not spelled as in Go.
const (
	Negate = "unary-"
	Invert = "unary^"
	Not    = "unary!"
	Min    = "<?"
	Max    = ">?"
)

// number is a value in a formula. A condition gives 0 or 1.
type number struct {
	n int64
	// isValid is false after an overflow, a division by zero or a shift out of range.
	isValid bool
}

// Evaluate returns the value of a formula, and whether it has one.
func Evaluate(f spec.Formula, macros Macros) (int64, bool) {
	var stack []number
	for word := range strings.FieldsSeq(f.Postfix) {
		top := len(stack) - 1
		switch n, isMacro := macros[word]; {
		case isMacro:
			stack = append(stack, number{n, true})
		case '0' <= word[0] && word[0] <= '9':
			n, err := strconv.ParseInt(word, 10, 64)
			stack = append(stack, number{n, err == nil})
		case top >= 0 && (word == Negate || word == Invert || word == Not):
			stack[top] = unary(word, stack[top])
		case top >= 1:
			stack = append(stack[:top-1], binary(stack[top-1], word, stack[top]))
		default:
			return 0, false
		}
	}
	if len(stack) != 1 {
		return 0, false
	}
	return stack[0].n, stack[0].isValid
}

func unary(operator string, x number) number {
	switch operator {
	case Negate:
		return binary(number{0, true}, "-", x)
	case Invert:
		return number{^x.n, x.isValid}
	}
	return binary(x, "==", number{0, true})
}

func binary(x number, operator string, y number) number {
	if decides := operator == "&&" && x.n == 0 || operator == "||" && x.n != 0; decides || !x.isValid {
		return x
	}
	if !y.isValid {
		return y
	}
	a, b := x.n, y.n
	switch operator {
	case "&&", "||":
		return y
	case "+":
		return number{a + b, a+b > a == (b > 0)}
	case "-":
		return number{a - b, a-b < a == (b > 0)}
	case "*":
		return number{a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)}
	case "/", "%":
		return divide(a, operator, b)
	case "<<", ">>":
		return shift(a, operator, b)
	case "&":
		return number{a & b, true}
	case "|":
		return number{a | b, true}
	case "^":
		return number{a ^ b, true}
	case "&^":
		return number{a &^ b, true}
	case Min:
		return number{min(a, b), true}
	case Max:
		return number{max(a, b), true}
	}
	return compare(a, operator, b)
}

func divide(a int64, operator string, b int64) number {
	switch {
	case b == 0:
		return number{}
	case operator == "%":
		return number{a % b, true}
	}
	return number{a / b, a != math.MinInt64 || b != -1}
}

func shift(a int64, operator string, count int64) number {
	switch {
	case count < 0 || count > 62:
		return number{}
	case operator == ">>":
		return number{a >> count, true}
	}
	return number{a << count, a<<count>>count == a}
}

func compare(a int64, operator string, b int64) number {
	var holds bool
	switch operator {
	case "==":
		holds = a == b
	case "!=":
		holds = a != b
	case "<":
		holds = a < b
	case "<=":
		holds = a <= b
	case ">":
		holds = a > b
	case ">=":
		holds = a >= b
	default:
		return number{}
	}
	if holds {
		return number{1, true}
	}
	return number{0, true}
}
