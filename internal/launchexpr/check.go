package launchexpr

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/integer"
)

// Scope says what the names in an expression stand for. Its errors come from
// [Span.Errorf].
type Scope interface {
	// Value resolves a name, and the fields that are selected from it, to a
	// [*Const], a [*Macro] or an [*Arg]. It need not set the Span, or a constant's Type.
	Value(name Span, fields []Span) (Expr, error)
	// Pointer resolves the argument of len to the index of a pointer parameter.
	Pointer(name Span) (param int, err error)
	// Image resolves the argument of a function such as get_image_width to the
	// index of an image parameter that the function takes.
	Image(function string, name Span) (param int, err error)
	// LaunchSize returns an error if a call of [GlobalSize] or [LocalSize] has no value here.
	LaunchSize(call Span) error
}

// Integer checks expression i, which must give an integer. The error is an [*Error].
func (l *List) Integer(i int, scope Scope) (Expr, error) {
	return checker{l, scope}.integer(l.exprs[i])
}

// Condition checks expression i, which must give true or false. The error is an [*Error].
func (l *List) Condition(i int, scope Scope) (Expr, error) {
	return checker{l, scope}.condition(l.exprs[i])
}

// A checker turns Go's syntax tree into a typed one.
type checker struct {
	*List
	scope Scope
}

func (c checker) integer(e ast.Expr) (Expr, error) {
	x, err := c.expr(e)
	if err == nil && x.Info().Type != Int {
		return nil, c.span(e).Errorf("%s is not an integer", c.span(e).Text)
	}
	return x, err
}

func (c checker) condition(e ast.Expr) (Expr, error) {
	x, err := c.expr(e)
	if err == nil && x.Info().Type != Bool {
		return nil, c.span(e).Errorf("%s is not a condition; compare it with something", c.span(e).Text)
	}
	return x, err
}

func (c checker) expr(e ast.Expr) (Expr, error) {
	at := c.span(e)
	switch e := e.(type) {
	case *ast.ParenExpr:
		return c.expr(e.X)
	case *ast.BasicLit:
		if e.Kind != token.INT && e.Kind != token.FLOAT {
			return nil, at.Errorf("%s is not a number", e.Value)
		}
		return newConst(at, constant.MakeFromLiteral(e.Value, e.Kind, 0))
	case *ast.Ident, *ast.SelectorExpr:
		return c.name(e)
	case *ast.CallExpr:
		return c.call(e)
	case *ast.UnaryExpr:
		return c.unary(e)
	case *ast.BinaryExpr:
		return c.binary(e)
	}
	return nil, at.Errorf("%s is not allowed here; use parameters, constants, operators, len, int, min and max", at.Text)
}

// name resolves a name and the fields that follow it.
func (c checker) name(e ast.Expr) (Expr, error) {
	at := c.span(e)
	var fields []Span
	for {
		selector, ok := e.(*ast.SelectorExpr)
		if !ok {
			break
		}
		fields = append(fields, c.span(selector.Sel))
		e = selector.X
	}
	slices.Reverse(fields)
	x, err := c.scope.Value(c.span(e), fields)
	if err != nil {
		return nil, err
	}
	x.Info().Span = at
	if named, ok := x.(*Const); ok {
		return checkConst(named)
	}
	return x, nil
}

var imageFunctions = []string{"get_image_width", "get_image_height", "get_image_depth", "get_image_array_size"}

func (c checker) call(e *ast.CallExpr) (Expr, error) {
	at, name := c.span(e), c.span(e.Fun).Text
	isImageSize := slices.Contains(imageFunctions, name)
	isLaunchSize := name == GlobalSize || name == LocalSize
	switch {
	case name != "len" && name != "int" && name != "min" && name != "max" && !isImageSize && !isLaunchSize:
		return nil, at.Errorf("cannot call %s; the functions are len, int, min, max, get_global_size, get_local_size, and those for an image's size", name)
	case e.Ellipsis.IsValid() || len(e.Args) == 0:
		return nil, at.Errorf("%s needs an argument, without ...", name)
	case name == "min" || name == "max":
		return c.minMax(at, name, e.Args)
	case len(e.Args) != 1:
		return nil, at.Errorf("%s takes one argument", name)
	case name == "len":
		return c.length(at, ast.Unparen(e.Args[0]))
	case isLaunchSize:
		return c.launchSize(at, name, e.Args[0])
	case isImageSize:
		param, err := c.scope.Image(name, c.span(ast.Unparen(e.Args[0])))
		return &ImageSize{Common: Common{Span: at, Type: Int}, Func: name, Param: param}, err
	}
	return c.truncate(at, e.Args[0])
}

func (c checker) length(at Span, arg ast.Expr) (Expr, error) {
	param, err := c.scope.Pointer(c.span(arg))
	if err != nil {
		return nil, err
	}
	return &Len{Common: Common{Span: at, Type: Int}, Param: param}, nil
}

func (c checker) launchSize(at Span, name string, arg ast.Expr) (Expr, error) {
	if err := c.scope.LaunchSize(at); err != nil {
		return nil, err
	}
	x, err := c.integer(arg)
	if err != nil {
		return nil, err
	}
	if value := x.Info().Value; value != nil {
		if dim, _ := constant.Int64Val(value); 0 <= dim && dim < 3 {
			return &LaunchSize{Common: Common{Span: at, Type: Int}, Func: name, Dim: int(dim)}, nil
		}
	}
	return nil, c.span(arg).Errorf("the dimension for %s must be the constant 0, 1 or 2", name)
}

func (c checker) truncate(at Span, arg ast.Expr) (Expr, error) {
	x, err := c.expr(arg)
	if err != nil {
		return nil, err
	}
	switch info := x.Info(); {
	case info.Type == Int:
		return x, nil
	case info.Type == Bool:
		return nil, at.Errorf("cannot convert a condition to int")
	case info.Value != nil:
		f, _ := constant.Float64Val(info.Value)
		return newConst(at, constant.ToInt(constant.MakeFloat64(math.Trunc(f))))
	}
	return &Truncate{Common: Common{Span: at, Type: Int}, X: x}, nil
}

func (c checker) minMax(at Span, name string, args []ast.Expr) (Expr, error) {
	out := &MinMax{Common: Common{Span: at, Type: Int}, Func: name}
	for _, arg := range args {
		x, err := c.integer(arg)
		if err != nil {
			return nil, err
		}
		out.Args = append(out.Args, x)
		out.Typed = out.Typed || x.Info().Typed
	}
	out.Value = foldMinMax(name, out.Args)
	return out, nil
}

func (c checker) unary(e *ast.UnaryExpr) (Expr, error) {
	at := c.span(e)
	if e.Op == token.NOT {
		x, err := c.condition(e.X)
		return &Unary{Common: Common{Span: at, Type: Bool}, Op: e.Op, X: x}, err
	}
	x, err := c.expr(e.X)
	if err != nil {
		return nil, err
	}
	info := x.Info()
	isSign := (e.Op == token.ADD || e.Op == token.SUB) && info.Type != Bool
	isComplement := e.Op == token.XOR && info.Type == Int
	switch {
	case !isSign && !isComplement:
		return nil, at.Errorf("operator %s does not apply to %s", e.Op, c.span(e.X).Text)
	case info.Value != nil:
		return newConst(at, constant.UnaryOp(e.Op, info.Value, 0))
	}
	return &Unary{Common: Common{Span: at, Type: info.Type}, Op: e.Op, X: x}, nil
}

func (c checker) binary(e *ast.BinaryExpr) (Expr, error) {
	isLogical := e.Op == token.LAND || e.Op == token.LOR
	operand := c.expr
	if isLogical {
		operand = c.condition
	}
	x, err := operand(e.X)
	if err != nil {
		return nil, err
	}
	y, err := operand(e.Y)
	if err != nil {
		return nil, err
	}
	out := &Binary{Common: Common{Span: c.span(e), Type: Bool}, Op: e.Op, X: x, Y: y}
	xType, yType := x.Info().Type, y.Info().Type
	switch {
	case isLogical:
		return out, nil
	case xType == Bool && yType == Bool && (e.Op == token.EQL || e.Op == token.NEQ):
		return out, nil
	case xType == Bool || yType == Bool:
		return nil, out.Errorf("operator %s does not apply to a condition, in %s", e.Op, out.Text)
	case IsComparison(e.Op):
		return out, nil
	}
	return arithmetic(out, c.span(e.Y))
}

// arithmetic gives e its type, and replaces it with its value if that is constant.
// right is its second operand, with any parentheses.
func arithmetic(e *Binary, right Span) (Expr, error) {
	e.Type = CommonType(e.X, e.Y)
	x, y := e.X.Info().Value, e.Y.Info().Value
	takesFloats := e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL || e.Op == token.QUO
	switch {
	case e.Type != Int && !takesFloats:
		return nil, e.Errorf("operator %s needs integers, in %s", e.Op, e.Text)
	case y == nil:
		return e, nil
	case (e.Op == token.QUO || e.Op == token.REM) && constant.Sign(y) == 0:
		return nil, right.Errorf("division by zero")
	case (e.Op == token.SHL || e.Op == token.SHR) && !isShiftCount(y):
		return nil, right.Errorf("a shift count must be from 0 to %d", integer.MaxShift)
	case x == nil:
		return e, nil
	}
	return newConst(e.Span, foldBinary(x, e.Op, y, e.Type))
}

// CommonType returns the type in which two numbers are combined or compared.
// As in Go, a constant takes the type of a float32, so that x <= 0.1 holds for
// the float32 nearest to 0.1. Any other mixture is computed as Float64.
func CommonType(x, y Expr) Type {
	a, b := x.Info(), y.Info()
	switch {
	case a.Type == b.Type:
		return a.Type
	case a.Type == Float32 && takesFloat32(b), b.Type == Float32 && takesFloat32(a):
		return Float32
	}
	return Float64
}
