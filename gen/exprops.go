package gen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"math"
)

func (c *compiler) unary(e *ast.UnaryExpr) (operand, error) {
	if e.Op == token.NOT {
		x, err := c.condition(e.X)
		return negation(x), err
	}
	x, err := c.expr(e.X)
	switch {
	case err != nil:
		return x, err
	case x.kind == boolKind || e.Op != token.ADD && e.Op != token.SUB && (e.Op != token.XOR || x.kind != intKind):
		return c.fail(e, "operator %s does not apply to %s", e.Op, c.list.text(e.X))
	case x.value != nil:
		return c.constant(e, "", constant.UnaryOp(e.Op, x.value, 0))
	case e.Op == token.SUB:
		c.fits(e, x.limit, x.as(float64Kind).code)
	}
	return operand{code: e.Op.String() + x.within(token.HighestPrec), prec: token.UnaryPrec, kind: x.kind, limit: x.limit + 1}, nil
}

func negation(x operand) operand {
	if x.opposite != "" {
		x.code, x.opposite = x.opposite, x.code
		return x
	}
	return operand{code: "!" + x.within(token.HighestPrec), prec: token.UnaryPrec, kind: boolKind}
}

// as converts x to a wider kind.
func (x operand) as(kind exprKind) operand {
	switch {
	case x.kind == kind:
		return x
	case kind == float32Kind: // only constants narrow, and Go converts those itself
		x.kind = kind
		return x
	}
	return primary("float64("+x.code+")", kind)
}

func join(x operand, op token.Token, y operand, kind exprKind) operand {
	prec := op.Precedence()
	return operand{code: x.within(prec) + " " + op.String() + " " + y.within(prec+1), prec: prec, kind: kind}
}

var opposites = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// compare compares operands of one kind. Floats get no opposite: a NaN fails both.
func compare(x operand, op token.Token, y operand) operand {
	out := join(x, op, y, boolKind)
	if x.kind == intKind {
		out.opposite = join(x, opposites[op], y, boolKind).code
	}
	return out
}

// commonKind is the kind in which two numbers meet. As in Go, a constant takes
// the type of a float32, so that x <= 0.1 holds for the float32 nearest to 0.1.
func commonKind(x, y operand) exprKind {
	small := func(z operand) bool {
		if z.value == nil || z.code[0] == 'i' { // int(Enumerator) is typed
			return z.kind == float32Kind
		}
		f, _ := constant.Float64Val(constant.ToFloat(z.value))
		return f == 0 || 1e-37 < math.Abs(f) && math.Abs(f) < 1e38
	}
	switch {
	case x.kind == y.kind:
		return x.kind
	case (x.kind == float32Kind || y.kind == float32Kind) && small(x) && small(y):
		return float32Kind
	}
	return float64Kind
}

func (c *compiler) binary(e *ast.BinaryExpr) (operand, error) {
	if e.Op == token.LAND || e.Op == token.LOR {
		return c.logical(e)
	}
	x, err := c.wide(e.X)
	if err != nil {
		return x, err
	}
	y, err := c.wide(e.Y)
	if err != nil {
		return y, err
	}
	comparison := e.Op.Precedence() == token.EQL.Precedence()
	if comparison && x.natural && y.natural && x.ulong+y.ulong != "" {
		return compare(x.unsigned(), e.Op, y.unsigned()), nil
	}
	c.narrow(x)
	c.narrow(y)
	if x.kind == boolKind || y.kind == boolKind {
		if x.kind != y.kind || e.Op != token.EQL && e.Op != token.NEQ {
			return c.fail(e, "operator %s does not apply to a condition, in %s", e.Op, c.list.text(e))
		}
		return join(x, e.Op, y, boolKind), nil
	}
	kind := commonKind(x, y)
	switch {
	case comparison:
		return compare(x.as(kind), e.Op, y.as(kind)), nil
	case kind != intKind && e.Op != token.ADD && e.Op != token.SUB && e.Op != token.MUL && e.Op != token.QUO:
		return c.fail(e, "operator %s needs integers, in %s", e.Op, c.list.text(e))
	case y.value != nil && (e.Op == token.QUO || e.Op == token.REM) && constant.Sign(y.value) == 0:
		return c.fail(e.Y, "division by zero")
	case y.value != nil && (e.Op == token.SHL || e.Op == token.SHR) && (!y.natural || y.limit > 62):
		return c.fail(e.Y, "a shift count must be from 0 to 62")
	case x.value != nil && y.value != nil:
		return c.fold(e, x, y, kind)
	case kind != intKind:
		return join(x.as(kind), e.Op, y.as(kind), kind), nil
	}
	return c.arithmetic(e, x, y), nil
}

func (x operand) unsigned() operand {
	switch {
	case x.ulong != "":
		return primary(x.ulong, intKind)
	case x.value != nil && x.code[0] != 'i':
		return x
	}
	return primary("uint64("+x.code+")", intKind)
}

func (c *compiler) logical(e *ast.BinaryExpr) (operand, error) {
	x, err := c.condition(e.X)
	if err != nil {
		return x, err
	}
	reached := x
	if e.Op == token.LOR {
		reached = negation(x)
	}
	c.path = append(c.path, reached.within(token.LAND.Precedence()))
	y, err := c.condition(e.Y)
	c.path = c.path[:len(c.path)-1]
	return join(x, e.Op, y, boolKind), err
}

func (c *compiler) fold(e *ast.BinaryExpr, x, y operand, kind exprKind) (operand, error) {
	switch {
	case e.Op == token.SHL || e.Op == token.SHR:
		return c.constant(e, "", constant.Shift(x.value, e.Op, uint(y.limit)))
	case kind != intKind:
		return c.constant(e, "", constant.ToFloat(constant.BinaryOp(x.value, e.Op, y.value)))
	case e.Op == token.QUO:
		return c.constant(e, "", constant.BinaryOp(x.value, token.QUO_ASSIGN, y.value)) // integer division
	}
	return c.constant(e, "", constant.BinaryOp(x.value, e.Op, y.value))
}

// arithmetic compiles an operation on ints. It checks at run time only for what
// the operands' types cannot rule out.
func (c *compiler) arithmetic(e *ast.BinaryExpr, x, y operand) operand {
	if (e.Op == token.SHL || e.Op == token.SHR) && y.value == nil {
		c.require("uint("+y.code+") > 62", c.list.text(e.Y)+" is from 0 to 62")
		y.limit = 62
		if x.value != nil { // or the constant would take its type from the surroundings
			x.code, x.prec = "int("+x.code+")", token.HighestPrec
		}
	}
	out := join(x, e.Op, y, intKind)
	estimate := join(x.as(float64Kind), e.Op, y.as(float64Kind), float64Kind).code
	switch e.Op {
	case token.ADD, token.SUB:
		out.limit = c.fits(e, x.limit+y.limit, estimate)
	case token.MUL:
		out.limit = c.fits(e, x.limit*y.limit, estimate)
	case token.SHL:
		out.limit = math.Ldexp(x.limit, int(y.limit))
		if out.limit >= 0x1p63 {
			out.limit = c.fits(e, out.limit, c.file.qualify("math", "Ldexp")+"("+x.as(float64Kind).code+", "+y.code+")")
		}
	case token.QUO, token.REM:
		if out.limit = x.limit; y.value == nil {
			c.require(y.code+" == 0", c.list.text(e.Y)+" != 0")
		}
	case token.SHR:
		out.limit = x.limit
	default:
		out.limit = min(2*max(x.limit, y.limit), 0x1p63)
	}
	return out
}

// fits guards a result that may be as large as limit, and returns its new limit.
// The margin below an int's range covers the rounding in estimate, a float64.
func (c *compiler) fits(e ast.Expr, limit float64, estimate string) float64 {
	if limit < 0x1p63 {
		return limit
	}
	c.require(c.file.qualify("math", "Abs")+"("+estimate+") > 9e18", c.list.text(e)+" fits in an int")
	return 9.1e18
}
