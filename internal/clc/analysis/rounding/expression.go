package rounding

import (
	"math"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

func isFloat(t *syntax.Type) bool { return t.Lane().Kind == syntax.Float }

// expression reads x, which may be nil, and returns its value.
func (r *reader) expression(x syntax.Expr) *value {
	switch x := x.(type) {
	case *syntax.BadExpr:
		r.sawBadCode = true
	case *syntax.Const:
		if x.Int == 0 && x.Float == 0 {
			return r.source(zero)
		}
		literal := r.source(constant)
		literal.isNotOne = math.Abs(float64(x.Int)+x.Float) != 1
		return literal
	case *syntax.Name, *syntax.Index, *syntax.Member, *syntax.Swizzle, *syntax.Deref:
		_, loaded := r.object(x)
		return loaded
	case *syntax.AddressOf:
		object, loaded := r.object(x.X)
		object.addOperand(loaded)
		loaded.readAt = always
		return loaded
	case *syntax.Paren:
		return r.expression(x.X)
	case *syntax.Cast:
		return r.expression(x.X)
	case *syntax.Unary:
		if isFloat(x.T) {
			return r.expression(x.X)
		}
		return r.integerFrom(r.expression(x.X))
	case *syntax.Binary:
		return r.binary(x)
	case *syntax.IncDec:
		object, loaded := r.object(x.X)
		changed := r.operation('+', x.T, operand{value: loaded}, operand{value: r.source(constant)})
		r.store(object, changed, x.T)
		return changed
	case *syntax.Assign:
		return r.assign(x)
	case *syntax.Conditional:
		return r.conditional(x)
	case *syntax.Call:
		return r.call(x)
	case *syntax.VectorLiteral:
		return r.anyOf(x.Elems)
	case *syntax.InitList:
		elems := make([]syntax.Expr, len(x.Elems))
		for i, elem := range x.Elems {
			elems[i] = elem.Value
		}
		return r.anyOf(elems)
	case *syntax.StmtExpr:
		return r.statementExpression(x)
	}
	return r.source(constant)
}

// object reads an expression that may be assigned to. It returns the variable or the memory that
// x is part of, and what is loaded from there.
func (r *reader) object(x syntax.Expr) (object variable, loaded *value) {
	var subscripts []*value
	for object.value == nil {
		var whole syntax.Expr
		switch part := x.(type) {
		case *syntax.Name:
			object = r.variable(part.Var)
		case *syntax.Paren:
			x = part.X
			continue
		case *syntax.Index:
			whole, subscripts = part.X, append(subscripts, r.expression(part.I))
		case *syntax.Member:
			whole = part.X
		case *syntax.Swizzle:
			whole = part.X
		case *syntax.Deref:
			whole = part.X
		default:
			object.value = r.expression(x)
		}
		if whole != nil && whole.Type().Kind == syntax.Pointer {
			object.value = r.expression(whole)
		} else if whole != nil {
			x = whole
		}
	}
	loaded = r.derived(choice)
	pass(object.addControls(subscripts...), loaded, x.Type())
	if !mayHoldPointer(x.Type()) && r.inBody == 0 {
		loaded.readAt = len(r.values)
	}
	if name, ok := x.(*syntax.Name); ok && r.params[name.Var] {
		loaded.level, r.uses[loaded] = constant, name
	}
	return object, loaded
}

func (r *reader) variable(v *syntax.Var) variable {
	if _, isDeclared := r.variables[v]; !isDeclared { // It is at file scope, as a table is.
		r.variables[v] = variable{value: r.derived(choice, r.table)}
	}
	return r.variables[v]
}

func (r *reader) assign(x *syntax.Assign) *value {
	object, loaded := r.object(x.X)
	right := r.operand(x.Y)
	stored := right.value
	if x.Op != 0 {
		stored = r.operation(x.Op, x.Common, operand{value: loaded}, right)
	}
	r.store(object, stored, x.T)
	return stored
}

// operand is that of an operator.
type operand struct {
	*value
	isMultiplication bool // as it is written
}

func (r *reader) operand(x syntax.Expr) operand {
	b, ok := syntax.Unparen(x).(*syntax.Binary)
	return operand{r.expression(x), ok && b.Op == '*'}
}

func (r *reader) binary(x *syntax.Binary) *value {
	var right operand
	left := r.operand(x.X)
	switch x.Op {
	case ',':
		return r.expression(x.Y)
	case lex.AndAnd, lex.OrOr:
		r.under(left.value, func() { right = r.operand(x.Y) })
	default:
		right = r.operand(x.Y)
	}
	if x.Y.Type().Kind == syntax.Pointer {
		left, right = right, left
	}
	return r.operation(x.Op, x.T, left, right)
}

// operation returns the result, of some type, of an operator. A pointer is the left operand.
func (r *reader) operation(op lex.Sym, t *syntax.Type, left, right operand) *value {
	switch {
	case t.Kind == syntax.Pointer:
		return left.addControls(right.value)
	case isFloat(t) && (op == '*' || op == '/'):
		r.round(constant, left.value, right.value)
		return r.productOf(product, left.value, right.value)
	case isFloat(t) && left.isMultiplication:
		r.multiplyAdds = append(r.multiplyAdds, multiplyAdd{left.operands[0], left.operands[1], right.value})
	case isFloat(t) && right.isMultiplication:
		r.multiplyAdds = append(r.multiplyAdds, multiplyAdd{right.operands[0], right.operands[1], left.value})
	case isFloat(t):
		r.addends = append(r.addends, left.value, right.value)
	case op != '+':
		return r.integerFrom(left.value, right.value)
	}
	return r.derived(sum, left.value, right.value)
}

func (r *reader) conditional(x *syntax.Conditional) *value {
	result, condition := r.derived(choice), r.expression(x.Cond)
	r.under(condition, func() {
		then := condition
		if x.Then != nil {
			then = r.expression(x.Then)
		}
		pass(then, result, x.T)
		pass(r.expression(x.Else), result, x.T)
	})
	return result.addControls(condition)
}

// anyOf returns the value of a list in braces or of a vector, which has zeros where they leave gaps.
func (r *reader) anyOf(elems []syntax.Expr) *value {
	result := r.source(zero)
	for _, elem := range elems {
		pass(r.expression(elem), result, elem.Type())
	}
	return result
}

func (r *reader) statementExpression(x *syntax.StmtExpr) *value {
	result := r.derived(choice)
	for _, s := range x.Body.List {
		if last, ok := s.(*syntax.ExprStmt); ok {
			result = r.expression(last.X)
		} else {
			r.statement(s)
		}
	}
	return result
}
