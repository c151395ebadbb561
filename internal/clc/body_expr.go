package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// typedFrom returns the common part of an expression that starts at an index, and
// that has just been read.
func (b *bodyParser) typedFrom(from int, t *syntax.Type) syntax.Typed {
	return syntax.Typed{Span: syntax.Span{From: from, To: b.Index}, T: t}
}

// badExpr stands for the tokens from an index up to here.
func (b *bodyParser) badExpr(from int, t *syntax.Type) syntax.Expr {
	b.doubt(from)
	return &syntax.BadExpr{Typed: b.typedFrom(from, t)}
}

// fullExpression reads an expression that is part of a statement.
func (b *bodyParser) fullExpression() syntax.Expr {
	return b.decay(b.limitingHeight(b.expression))
}

// limitingHeight calls read, and checks the result against maxExpressionHeight.
func (b *bodyParser) limitingHeight(read func() syntax.Expr) syntax.Expr {
	if b.inExpression { // The outermost expression is measured with all that is in it.
		return read()
	}
	from := b.Index
	b.inExpression = true
	x := read()
	b.inExpression = false
	// No token adds more than a node and two conversions.
	if 3*(b.Index-from) > maxExpressionHeight && syntax.IsHigherThan(x, maxExpressionHeight) {
		lex.Fail(b.Tokens[from].Pos, "an expression is deeper than the limit of %d levels", maxExpressionHeight)
	}
	return x
}

func (b *bodyParser) expression() syntax.Expr {
	x := b.assignment()
	for b.Accept(',') {
		y := b.decay(b.assignment())
		x = &syntax.Binary{Typed: b.typedFrom(x.Tokens().From, y.Type()), Op: ',', X: b.decay(x), Y: y}
	}
	return x
}

func (b *bodyParser) assignment() syntax.Expr {
	x := b.conditional()
	sym := b.Peek(0).Sym
	op := sym.CompoundOperator()
	if op == 0 && sym != '=' {
		return x
	}
	b.Index++
	b.nest()
	y := b.assignment()
	b.depth--
	return b.assign(op, x, y)
}

func (b *bodyParser) conditional() syntax.Expr {
	cond := b.binary(1)
	if !b.Accept('?') {
		return cond
	}
	b.nest()
	var then syntax.Expr
	if b.Peek(0).Sym != ':' {
		then = b.decay(b.expression())
	}
	b.Expect(':')
	otherwise := b.decay(b.conditional())
	b.depth--
	return b.choose(b.decay(cond), then, otherwise)
}

// binary reads operands joined by binary operators of at least minPrecedence.
func (b *bodyParser) binary(minPrecedence int) syntax.Expr {
	x := b.unary()
	for {
		op := b.Peek(0).Sym
		level := expr.Precedence(op)
		if level < minPrecedence {
			return x
		}
		b.Index++
		x = b.combine(op, b.decay(x), b.decay(b.binary(level+1)))
	}
}

// unary reads an operand with its prefix operators and casts.
func (b *bodyParser) unary() syntax.Expr {
	b.nest()
	from := b.Index
	var x syntax.Expr
	switch op := b.Peek(0).Sym; op {
	case '+', '-', '~', '!', '*', '&', lex.Inc, lex.Dec:
		b.Index++
		x = b.applyPrefix(from, op, b.unary())
	default:
		if b.startsCast() {
			x = b.cast()
		} else {
			x = b.postfix(b.primary())
		}
	}
	b.depth--
	return x
}

// startsCast reports whether a type in parentheses is next. An undeclared name
// counts as a type where an expression would make no sense.
func (b *bodyParser) startsCast() bool {
	if b.Peek(0).Sym != '(' {
		return false
	}
	if b.startsTypeAt(b.Index + 1) {
		return true
	}
	end := int(b.Match[b.Index])
	if end == b.Index+2 {
		next := b.TokenAt(end + 1)
		isOperand := next.Kind != lex.Punct || next.Sym == '{'
		return isOperand && b.isUndeclared(b.Peek(1))
	}
	return b.Tokens[end-1].Sym == '*'
}

// cast reads a cast, a compound literal or a vector literal.
func (b *bodyParser) cast() syntax.Expr {
	from := b.Index
	n := b.parenthesizedType()
	t := b.treeType(n.TypeNode)
	switch {
	case b.Peek(0).Sym == '{':
		takesLength := n.Kind == Array && n.Len == 0 && !n.layoutUnknown
		return b.postfix(b.bracedInitializer(from, t, takesLength))
	case t.Kind == syntax.Vector && b.Peek(0).Sym == '(' && b.Peek(1).Sym != '{' && !b.startsCast():
		return b.postfix(b.vectorLiteral(from, t))
	}
	x := b.decay(b.unary())
	return &syntax.Cast{Typed: b.typedFrom(from, t), X: x, TypedefAlign: typedefAlign(n.TypeNode)}
}

// vectorLiteral reads the parentheses after a vector type. A single vector in them
// makes it a cast.
func (b *bodyParser) vectorLiteral(from int, t *syntax.Type) syntax.Expr {
	open := b.Index
	elems := b.arguments()
	if len(elems) != 1 || elems[0].Type().IsNumber() {
		return b.vectorOfElements(from, t, elems, false)
	}
	x := &syntax.Paren{Typed: b.typedFrom(open, elems[0].Type()), X: elems[0]}
	return &syntax.Cast{Typed: b.typedFrom(from, t), X: x}
}

// arguments reads a list of expressions in parentheses.
func (b *bodyParser) arguments() []syntax.Expr {
	b.Expect('(')
	if b.Accept(')') {
		return nil
	}
	args := make([]syntax.Expr, 0, 4)
	for more := true; more; more = b.Accept(',') {
		args = append(args, b.decay(b.assignment()))
	}
	b.Expect(')')
	return args
}

// postfix reads the operators that follow x.
func (b *bodyParser) postfix(x syntax.Expr) syntax.Expr {
	for {
		switch op := b.Peek(0).Sym; op {
		case '[':
			b.Index++
			i := b.expression()
			b.Expect(']')
			x = b.subscript(x, i)
		case '.', lex.Arrow:
			b.Index++
			x = b.selectMember(x, b.memberName(), op == lex.Arrow)
		case lex.Inc, lex.Dec:
			b.Index++
			x = &syntax.IncDec{Typed: b.typedFrom(x.Tokens().From, x.Type()), Op: op, X: x, Postfix: true}
		case '(': // Only a block can be called without naming a function.
			b.Index = b.SkipToken(b.Index)
			x = b.badExpr(x.Tokens().From, syntax.UnknownType)
		default:
			return x
		}
	}
}

func (b *bodyParser) memberName() string {
	name := b.Next()
	if name.Kind != lex.Ident {
		lex.Fail(name.Pos, "expected the name of a member, found %s", b.Set.Quote(name))
	}
	return b.Set.Spelling(name.Sym)
}
