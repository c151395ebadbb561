package launchexpr

import (
	"go/constant"
	"go/token"
	"math"

	"github.com/clbindgen/clbindgen/internal/integer"
)

// newConst returns a constant that has no name.
func newConst(at Span, v constant.Value) (Expr, error) {
	return checkConst(&Const{Common: Common{Span: at, Value: v}})
}

// checkConst gives c its type, or returns an error if no type can hold it.
func checkConst(c *Const) (Expr, error) {
	switch c.Value.Kind() {
	case constant.Int:
		if _, ok := constant.Int64Val(c.Value); !ok {
			return nil, c.Errorf("%s does not fit in an int", c.Text)
		}
		c.Type = Int
	case constant.Float:
		f, _ := constant.Float64Val(c.Value)
		if math.IsInf(f, 0) {
			return nil, c.Errorf("%s does not fit in a float64", c.Text)
		}
		c.Type, c.Value = Float64, constant.MakeFloat64(f)
	default:
		return nil, c.Errorf("%s is not a number that Go can hold", c.Text)
	}
	return c, nil
}

func isShiftCount(v constant.Value) bool {
	n, _ := constant.Int64Val(v)
	return 0 <= n && n <= integer.MaxShift
}

// takesFloat32 reports whether e is an untyped constant that neither overflows
// a float32 nor loses its precision near zero.
func takesFloat32(e *Common) bool {
	if e.Value == nil || e.Typed {
		return false
	}
	f, _ := constant.Float64Val(constant.ToFloat(e.Value))
	return f == 0 || 1e-37 < math.Abs(f) && math.Abs(f) < 1e38
}

// foldBinary returns the exact result of an arithmetic operator.
func foldBinary(x constant.Value, op token.Token, y constant.Value, result Type) constant.Value {
	switch {
	case op == token.SHL || op == token.SHR:
		count, _ := constant.Uint64Val(y)
		return constant.Shift(x, op, uint(count))
	case result != Int:
		return constant.ToFloat(constant.BinaryOp(x, op, y))
	case op == token.QUO && constant.Compare(y, token.EQL, constant.MakeInt64(-1)):
		// go/constant divides in an int64, where MinInt64 / -1 wraps around.
		return constant.UnaryOp(token.SUB, x, 0)
	case op == token.QUO:
		return constant.BinaryOp(x, token.QUO_ASSIGN, y) // go/constant's name for integer division
	}
	return constant.BinaryOp(x, op, y)
}

// foldMinMax returns the value of min or max, or nil unless all args are constant.
func foldMinMax(name string, args []Expr) constant.Value {
	better := token.LSS
	if name == "max" {
		better = token.GTR
	}
	var best constant.Value
	for _, arg := range args {
		v := arg.Info().Value
		if v == nil {
			return nil
		}
		if best == nil || constant.Compare(v, better, best) {
			best = v
		}
	}
	return best
}
