package clc

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// The functions in this file apply an operator whose last operand has just been
// read. An operand of unknown type mostly gives a result of unknown type, and one of
// a wrong type gives a BadExpr.

func implicitCast(x syntax.Expr, t *syntax.Type) syntax.Expr {
	return &syntax.Cast{Typed: syntax.Typed{Span: x.Tokens(), T: t}, X: x, Implicit: true}
}

// decay turns an array into a pointer to its first element.
func (b *bodyParser) decay(x syntax.Expr) syntax.Expr {
	t := x.Type()
	if t.Kind != syntax.Array {
		return x
	}
	return implicitCast(x, b.bodies.types.PointerTo(t.Elem, syntax.SpaceOf(x)))
}

// convert gives x the type t.
func (b *bodyParser) convert(x syntax.Expr, t *syntax.Type) syntax.Expr {
	x = b.decay(x)
	if x.Type() == t {
		return x
	}
	return implicitCast(x, t)
}

func (b *bodyParser) promote(x syntax.Expr) syntax.Expr {
	return b.convert(x, syntax.Promoted(x.Type()))
}

func isUnknown(x syntax.Expr) bool { return x.Type().Kind == syntax.Unknown }

func (b *bodyParser) applyPrefix(from int, op lex.Sym, x syntax.Expr) syntax.Expr {
	switch op {
	case '&':
		x = b.addressable(x)
		return &syntax.AddressOf{Typed: b.typedFrom(from, b.bodies.types.PointerTo(x.Type(), syntax.SpaceOf(x))), X: x}
	case lex.Inc, lex.Dec:
		return &syntax.IncDec{Typed: b.typedFrom(from, x.Type()), Op: op, X: x}
	}
	x = b.decay(x)
	switch t := x.Type(); {
	case op == '*' && t.Kind == syntax.Pointer:
		return &syntax.Deref{Typed: b.typedFrom(from, t.Elem), X: x}
	case op == '*':
	case op == '!':
		return &syntax.Unary{Typed: b.typedFrom(from, syntax.TruthType(t)), Op: op, X: x}
	case t.Lane().IsInteger(), t.Lane().Kind == syntax.Float && op != '~', t.Kind == syntax.Unknown:
		x = b.promote(x)
		return &syntax.Unary{Typed: b.typedFrom(from, x.Type()), Op: op, X: x}
	}
	return b.badExpr(from, syntax.UnknownType)
}

// addressable turns a constant at file scope back into its variable.
func (b *bodyParser) addressable(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Paren:
		x.X = b.addressable(x.X)
	case *syntax.Const, *syntax.Builtin:
		index := x.Tokens().From
		if sym := b.lookUp(b.Tokens[index].Sym); sym != nil && sym.kind == variableSymbol {
			return b.variableName(index, sym)
		}
	}
	return x
}

// combine applies a binary operator other than the comma.
func (b *bodyParser) combine(op lex.Sym, x, y syntax.Expr) syntax.Expr {
	from := x.Tokens().From
	t, xt, yt := binaryTypes(op, x.Type(), y.Type())
	if t == nil {
		return b.badExpr(from, syntax.UnknownType)
	}
	return &syntax.Binary{Typed: b.typedFrom(from, t), Op: op, X: b.convert(x, xt), Y: b.convert(y, yt)}
}

// binaryTypes returns the type of x op y, and those that its operands are converted
// to. The result is nil if the operator does not take such operands.
func binaryTypes(op lex.Sym, x, y *syntax.Type) (result, newX, newY *syntax.Type) {
	common := syntax.CommonType(x, y)
	switch {
	case x.Kind == syntax.Pointer || y.Kind == syntax.Pointer:
		return pointerOperationTypes(op, x, y)
	case x.Kind == syntax.Unknown || y.Kind == syntax.Unknown:
		return syntax.UnknownType, x, y
	case (op == lex.Shl || op == lex.Shr) && x.Lane().IsInteger() && y.Lane().IsInteger():
		return syntax.Promoted(x), syntax.Promoted(x), syntax.Promoted(y)
	case common == nil:
		return nil, nil, nil
	}
	switch op {
	case lex.AndAnd, lex.OrOr:
		if common.Kind != syntax.Vector {
			return syntax.IntType, x, y
		}
		return syntax.TruthType(common), common, common
	case '<', '>', lex.LessEq, lex.GreaterEq, lex.Equal, lex.NotEqual:
		return syntax.TruthType(common), common, common
	case '%', '&', '|', '^', lex.Shl, lex.Shr:
		if !common.Lane().IsInteger() {
			return nil, nil, nil
		}
	}
	return common, common, common
}

// pointerOperationTypes is binaryTypes where an operand is a pointer.
func pointerOperationTypes(op lex.Sym, x, y *syntax.Type) (result, newX, newY *syntax.Type) {
	pointer, other := x, y
	if x.Kind != syntax.Pointer {
		pointer, other = y, x
	}
	switch op {
	case lex.AndAnd, lex.OrOr:
		return syntax.IntType, x, y
	case '<', '>', lex.LessEq, lex.GreaterEq, lex.Equal, lex.NotEqual:
		if other.IsInteger() { // a null pointer constant
			return syntax.IntType, pointer, pointer
		}
		return syntax.IntType, x, y
	case '+':
		if other.IsInteger() || other.Kind == syntax.Unknown {
			return pointer, x, y
		}
	case '-':
		switch {
		case other.Kind == syntax.Pointer:
			return syntax.LongType, x, y
		case other.Kind == syntax.Unknown:
			return other, x, y
		case y.IsInteger():
			return x, x, y
		}
	}
	return nil, nil, nil
}

// assign applies "=" if op is 0, and otherwise a compound assignment.
func (b *bodyParser) assign(op lex.Sym, x, y syntax.Expr) syntax.Expr {
	from, t := x.Tokens().From, x.Type()
	if t.Kind == syntax.Array {
		return b.badExpr(from, syntax.UnknownType)
	}
	if op == 0 {
		return &syntax.Assign{Typed: b.typedFrom(from, t), X: x, Y: b.convert(y, t), Common: t}
	}
	y = b.decay(y)
	common, _, yt := binaryTypes(op, t, y.Type())
	if common == nil {
		return b.badExpr(from, t)
	}
	return &syntax.Assign{Typed: b.typedFrom(from, t), Op: op, X: x, Y: b.convert(y, yt), Common: common}
}

// choose applies the conditional operator. then is nil if it is left out.
func (b *bodyParser) choose(cond, then, otherwise syntax.Expr) syntax.Expr {
	from := cond.Tokens().From
	t := conditionalType(cond.Type(), cmp.Or(then, cond), otherwise)
	if t == nil {
		return b.badExpr(from, syntax.UnknownType)
	}
	if then != nil {
		then = b.convert(then, t)
	}
	return &syntax.Conditional{Typed: b.typedFrom(from, t), Cond: cond, Then: then, Else: b.convert(otherwise, t)}
}

func conditionalType(cond *syntax.Type, then, otherwise syntax.Expr) *syntax.Type {
	x, y := then.Type(), otherwise.Type()
	switch {
	case isUnknown(then) || isUnknown(otherwise):
		return syntax.UnknownType
	case cond.Kind == syntax.Unknown && x.IsNumber() && y.IsNumber(): // It could be a vector.
		return syntax.UnknownType
	case cond.Kind == syntax.Vector && x.IsNumber() && y.IsNumber():
		return syntax.VectorOf(syntax.HigherRanked(x, y), cond.Len)
	case x.Kind == syntax.Void || y.Kind == syntax.Void:
		return syntax.VoidType
	case x.Kind == syntax.Pointer && (y.IsInteger() || isNull(otherwise)):
		return x
	case y.Kind == syntax.Pointer && (x.IsInteger() || isNull(then)):
		return y
	case x == y:
		return syntax.Promoted(x)
	case x.Kind == syntax.Pointer && y.Kind == syntax.Pointer:
		return mixedPointerType(x, y)
	}
	return syntax.CommonType(x, y)
}

// mixedPointerType returns the type of a choice between two sorts of pointer.
func mixedPointerType(x, y *syntax.Type) *syntax.Type {
	switch {
	case x.Space == y.Space && x.Elem.Kind == syntax.Void, x.Elem == y.Elem && x.Space == syntax.Private:
		return x
	case x.Space == y.Space && y.Elem.Kind == syntax.Void, x.Elem == y.Elem && y.Space == syntax.Private:
		return y
	}
	return syntax.UnknownType
}

// isNull reports whether x is what NULL stands for.
func isNull(x syntax.Expr) bool {
	cast, ok := syntax.Unparen(x).(*syntax.Cast)
	if !ok || cast.T.Kind != syntax.Pointer || cast.T.Elem.Kind != syntax.Void || cast.T.Space != syntax.Private {
		return false
	}
	zero, ok := syntax.Unparen(cast.X).(*syntax.Const)
	return ok && zero.T.IsInteger() && zero.Int == 0
}

func (b *bodyParser) subscript(x, i syntax.Expr) syntax.Expr {
	from := x.Tokens().From
	if x.Type().IsInteger() {
		x, i = i, x
	}
	if x.Type().Elem == nil || !i.Type().IsInteger() && !isUnknown(i) {
		return b.badExpr(from, syntax.UnknownType)
	}
	return &syntax.Index{Typed: b.typedFrom(from, x.Type().Elem), X: x, I: i}
}

// selectMember applies "." or "->", to a struct, a union or a vector.
func (b *bodyParser) selectMember(x syntax.Expr, name string, arrow bool) syntax.Expr {
	from, t := x.Tokens().From, x.Type()
	if arrow {
		x = b.decay(x)
		if x.Type().Kind != syntax.Pointer {
			return b.badExpr(from, syntax.UnknownType)
		}
		t = t.Elem
	}
	switch {
	case t.IsRecord():
		if f, ok := b.field(t, name); ok {
			return &syntax.Member{Typed: b.typedFrom(from, f.Type), X: x, Name: name, Offset: f.Offset, Arrow: arrow, TypedefAlign: f.TypedefAlign}
		}
	case t.Kind == syntax.Vector:
		lanes := syntax.SwizzleLanes(name, t.Len)
		if lanes == nil {
			break
		}
		if arrow {
			x = &syntax.Deref{Typed: syntax.Typed{Span: x.Tokens(), T: t}, X: x}
		}
		return &syntax.Swizzle{Typed: b.typedFrom(from, syntax.VectorOf(t.Elem, len(lanes))), X: x, Lanes: lanes}
	}
	return b.badExpr(from, syntax.UnknownType)
}
