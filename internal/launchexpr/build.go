package launchexpr

import (
	"go/constant"
	"go/token"
	"slices"
	"strconv"
)

// The functions in this file build integer expressions that nobody wrote, such as a proved
// work size. Each gets the Text that a directive would have for it, to show to people.

func built(text string) Common { return Common{Span: Span{Text: text}, Type: Int} }

// NewConst returns the number n.
func NewConst(n int64) *Const {
	c := &Const{Common: built(strconv.FormatInt(n, 10))}
	c.Value = constant.MakeInt64(n)
	return c
}

// NewArg returns the argument for a parameter, given its index and name. The caller sets
// Bits and Signed if it is an integer.
func NewArg(param int, name string) *Arg { return &Arg{Common: built(name), Param: param} }

// Select is like [NewArg], for a field or lane that starts so many bytes into a.
func (a *Arg) Select(field string, offset int) *Arg {
	return &Arg{
		Common: built(a.Text + "." + field), Param: a.Param,
		Fields: append(slices.Clip(a.Fields), field), ByteOffset: a.ByteOffset + offset,
	}
}

// NewImageSize returns a call of a function such as get_image_width.
func NewImageSize(function string, image *Arg) *ImageSize {
	return &ImageSize{Common: built(function + "(" + image.Text + ")"), Func: function, Param: image.Param}
}

// NewNegation returns -x. x must not be constant.
func NewNegation(x Expr) *Unary {
	return &Unary{Common: built("-" + OperandText(x, token.HighestPrec)), Op: token.SUB, X: x}
}

// NewBinary applies an arithmetic or bit operator. x and y must not both be constant.
func NewBinary(x Expr, op token.Token, y Expr) *Binary {
	text := OperandText(x, op.Precedence()) + " " + op.String() + " " + OperandText(y, op.Precedence()+1)
	return &Binary{Common: built(text), Op: op, X: x, Y: y}
}

// NewMinMax returns a call of "min" or "max". x and y must not both be constant.
func NewMinMax(function string, x, y Expr) *MinMax {
	text := function + "(" + x.Info().Text + ", " + y.Info().Text + ")"
	return &MinMax{Common: built(text), Func: function, Args: []Expr{x, y}}
}

// OperandText returns the text of e, in parentheses if its operator binds less tightly
// than precedence.
func OperandText(e Expr, precedence int) string {
	own := token.HighestPrec
	switch e := e.(type) {
	case *Unary:
		own = token.UnaryPrec
	case *Binary:
		own = e.Op.Precedence()
	}
	if own < precedence {
		return "(" + e.Info().Text + ")"
	}
	return e.Info().Text
}
