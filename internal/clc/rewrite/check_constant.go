package rewrite

import (
	"go/constant"
	"math"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// constantCheck checks the value of a constant. It must come before the preamble,
// which undefines macros.
func (c *checkWriter) constantCheck(v *clc.Const) {
	sym := c.Set.Intern(v.Name)
	condition := ""
	if index, isDeclared := c.DeclaredAt(sym); c.Unit.Macro(sym) != nil {
		condition = "defined(" + v.Name + ")"
	} else if isDeclared && c.Unit.BranchAt(index) != nil {
		b, marker := c.Unit.BranchAt(index), "clbindgen_const_"+v.Name
		c.markers.Branches[b] = append(c.markers.Branches[b], marker)
		condition = "defined(" + marker + ")"
	}
	if v.Type != nil && v.Type.Kind == clc.Double {
		condition += " && defined(cl_khr_fp64)"
	}
	c.beginSection("constant "+v.Name, v.Pos)
	if condition != "" {
		c.line("#if %s", condition)
	}
	holds := "(" + v.Name + ") == "
	switch v.Value.Kind() {
	case constant.String:
		holds = "sizeof(" + v.Name + ") == " + strconv.Itoa(len(constant.StringVal(v.Value))+1)
	case constant.Int:
		holds += integerLiteral(v.Value)
	default:
		f, _ := constant.Float64Val(v.Value)
		holds += strconv.FormatFloat(f, 'x', -1, 64)
		if v.Type.Kind != clc.Double {
			holds += "f"
		}
	}
	// This check divides by zero in an initializer. The array length that assert
	// uses may not involve floats.
	c.serial++
	c.line("__constant int clbindgen_%d_%s = 1 / (%s);", c.serial, v.Name, holds)
	if condition != "" {
		c.line("#endif")
	}
}

// integerLiteral spells an integer in C, with a type that keeps its sign in a
// comparison.
func integerLiteral(v constant.Value) string {
	switch n, exact := constant.Int64Val(v); {
	case !exact:
		return v.ExactString() + "UL"
	case n == math.MinInt64:
		return "-9223372036854775807L - 1"
	case n < 0 || n > math.MaxInt32:
		return v.ExactString() + "L"
	}
	return v.ExactString()
}
