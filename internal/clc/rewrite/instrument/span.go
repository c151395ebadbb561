package instrument

import (
	"fmt"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// The spans that belong to no object. Every access fails against noObject, and passes against
// unchecked.
var (
	noObject  = spanValue("0", "0", "clbindgen_no_object")
	unchecked = spanValue("0", "0", "clbindgen_proved")
)

func spanValue(start, size, object string) string {
	return "((clbindgen_span){" + start + ", " + size + ", " + object + "})"
}

// companion returns the name of the variable that holds the span of a pointer, or the shape
// of an image. A parameter with no name goes by its position.
func companion(v *syntax.Var, position int) string {
	if v.Index < 0 {
		return "clbindgen_unnamed_" + strconv.Itoa(position)
	}
	return "clbindgen_about_" + strconv.Itoa(v.Index)
}

func (r *rewriter) newSpanVariable() string {
	name := r.newName()
	r.function.spanVariables = append(r.function.spanVariables, name)
	return name
}

// address returns a pointer as a number. A device may number generic pointers differently
// from those into one address space, so all that can be generic are made so first.
func (r *rewriter) address(pointer string, space syntax.Space) string {
	if r.program.HasGenericPointers && space != syntax.Constant {
		return "(ulong)(const volatile void *)(" + pointer + ")"
	}
	return "(ulong)(" + pointer + ")"
}

// pointer is the inverse of address.
func (r *rewriter) pointer(typeName, address string, space syntax.Space) string {
	if r.program.HasGenericPointers && space != syntax.Constant {
		address = "(void *)" + address
	}
	return "(" + typeName + ")" + address
}

// spanOf visits a pointer, and returns an expression for its span. That holds right after
// the pointer has been evaluated. It is unchecked if this build needs no check of that pointer.
func (r *rewriter) spanOf(x syntax.Expr) string {
	if r.function.isTooDeep(x) {
		return unchecked
	}
	if isNull(x) {
		return noObject
	}
	switch x := x.(type) {
	case *syntax.Paren:
		return r.spanOf(x.X)
	case *syntax.Name:
		if r.isTracked(x.Var) {
			return companion(x.Var, 0)
		}
	case *syntax.AddressOf:
		return r.spanOfAddress(x, x.X)
	case *syntax.Cast:
		if x.X.Type().Kind == syntax.Array {
			return r.spanOfAddress(x, x.X)
		}
		if isPointer(x.X.Type()) {
			span := r.spanOf(x.X)
			r.hideCast(x)
			return span
		}
	case *syntax.Binary:
		pointer, other := x.X, x.Y
		if x.Op == ',' || !isPointer(x.X.Type()) {
			pointer, other = other, pointer
		}
		r.visit(other)
		return r.spanOf(pointer)
	case *syntax.IncDec:
		if v := r.trackedVariable(x.X); v != nil {
			return companion(v, 0)
		}
	case *syntax.Assign:
		if v := r.trackedVariable(x.X); v != nil {
			r.assign(x)
			return companion(v, 0)
		}
	case *syntax.Conditional:
		if r.hasSpan(r.function.choices[x]) {
			return r.spanOfConditional(x)
		}
	case *syntax.Call:
		if r.goesToCopy(r.function.function, x) || r.passesNote(x) {
			return r.callHelper(x)
		}
	case *syntax.StmtExpr:
		if list := x.Body.List; r.hasSpan(r.function.choices[x]) {
			for _, s := range list[:len(list)-1] {
				r.visit(s)
			}
			span := r.newSpanVariable()
			r.captureSpan(list[len(list)-1].(*syntax.ExprStmt).X, span)
			return span
		}
	}
	r.visit(x)
	return r.spanOfUnknown(x)
}

func (r *rewriter) spanOfConditional(x *syntax.Conditional) string {
	span := r.newSpanVariable()
	r.visit(x.Cond)
	// A null pointer must stay a constant, so its span is set beforehand.
	r.replace(x.Cond, fmt.Sprintf("(%s = %s, %s)", span, noObject, r.changed(x.Cond)))
	for _, branch := range []syntax.Expr{x.Then, x.Else} {
		if !isNull(branch) {
			r.captureSpan(branch, span)
		}
	}
	return span
}

// captureSpan visits a pointer, and makes it put its span in a variable.
func (r *rewriter) captureSpan(x syntax.Expr, variable string) {
	span := r.spanOf(x)
	if span == unchecked {
		r.replace(x, fmt.Sprintf("(%s = %s, %s)", variable, span, r.changed(x)))
		return
	}
	if isNull(x) {
		r.replace(x, fmt.Sprintf("(%s = %s, (__%s void *)0)", variable, span, spaceNames[x.Type().Space]))
		return
	}
	pointerType := typeOf(r.original(x))
	if syntax.Holds(x, isLiteral) { // A block around it would end its life.
		kept := r.newSpanVariable() + ".start"
		r.replace(x, fmt.Sprintf("(%s = %s, %s = %s, %s)", kept, r.address(r.changed(x), x.Type().Space), variable, span, r.pointer(pointerType, kept, x.Type().Space)))
		return
	}
	pointer := r.newName()
	r.replace(x, fmt.Sprintf("({ %s %s = (%s); %s = %s; %[2]s; })", pointerType, pointer, r.changed(x), variable, span))
}

// typeOf spells the type of an expression's value, which has no qualifiers and is no array.
func typeOf(expression string) string { return "__typeof__((0, " + expression + "))" }

// isNull reports a null pointer constant, with any casts.
func isNull(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Cast:
		return isNull(x.X)
	case *syntax.Const:
		return x.T.IsInteger() && x.Int == 0
	}
	return false
}

// isTracked reports whether v is a pointer that has a span of its own.
func (r *rewriter) isTracked(v *syntax.Var) bool {
	return isPointer(v.Type) && r.hasSpan(r.function.pointers[v])
}

func (r *rewriter) trackedVariable(x syntax.Expr) *syntax.Var {
	if v := variableOf(x); v != nil && r.isTracked(v) {
		return v
	}
	return nil
}

// spanOfAddress is spanOf for an expression that takes the address of an object.
func (r *rewriter) spanOfAddress(x, object syntax.Expr) string {
	span := r.spanAround(object)
	if r.listsWhenAddressed(x) {
		r.replace(x, "("+r.listVariable(syntax.RootVariable(object))+", "+r.changed(x)+")")
	}
	return span
}

// spanAround visits an expression whose address is taken, and returns the span of the whole
// object that it is part of. An array in a struct does not count as an object, since correct
// programs step from one member or row into the next.
func (r *rewriter) spanAround(x syntax.Expr) string {
	steps, root := pathTo(x)
	for _, step := range steps {
		if index, ok := step.(*syntax.Index); ok {
			r.visit(index.I)
		}
	}
	if len(steps) > 0 && followsPointer(steps[0]) {
		return r.spanOf(root)
	}
	if name, ok := root.(*syntax.Name); ok {
		return r.spanOfVariable(name.Var)
	}
	if isLiteral(root) {
		return r.spanOfLiteral(root)
	}
	r.visit(root)
	return unchecked
}

// spanOfVariable returns the span of a variable, or unchecked if this build needs none.
func (r *rewriter) spanOfVariable(v *syntax.Var) string {
	if !r.hasSpan(r.function.addressOf[v]) {
		return unchecked
	}
	return r.wholeSpan(v)
}

func (r *rewriter) wholeSpan(v *syntax.Var) string {
	return spanValue(r.address("&"+v.Name, v.Space), "sizeof("+v.Name+")", r.objectOf(v))
}

// objectOf returns the number that stands for a variable in a span.
func (r *rewriter) objectOf(v *syntax.Var) string {
	number, ok := r.variableNumbers[v]
	if !ok {
		number = len(r.out.Variables)
		r.variableNumbers[v], r.out.Variables = number, append(r.out.Variables, describeVariable(v))
	}
	return strconv.Itoa(r.firstVariable + number)
}

func (r *rewriter) declaration(d *syntax.Decl) {
	for _, v := range d.Vars {
		switch {
		case v.Var.Shared: // Its initializer is constant.
			if call := r.listVariable(v.Var); call != "" {
				r.insert(d.To, call+";")
			}
		case r.isTracked(v.Var):
			span := companion(v.Var, 0)
			r.function.spanVariables = append(r.function.spanVariables, span)
			if v.Init != nil {
				r.captureSpan(v.Init, span)
			}
		default:
			r.visitNewValue(v.Init, v.Var)
		}
	}
}
