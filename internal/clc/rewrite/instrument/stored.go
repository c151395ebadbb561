package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// A pointer that a work-item reads from its private memory is one that it has stored there, unless it
// can also get pointers from elsewhere. Its search then leaves out the objects whose pointers it never stores.

// findForeignPointers sets getsForeignPointers for some functions, which come after their callees.
func (s *Survey) findForeignPointers(functions []*function) {
	h := pointerHolders{}
	for _, f := range functions {
		f.getsForeignPointers = f.hasUnreadCode || f.isRecursive ||
			slices.ContainsFunc(f.calls, func(call *syntax.Call) bool { return s.callees[call.Func].getsForeignPointers }) ||
			f.isKernel && slices.ContainsFunc(f.Params, func(v *syntax.Var) bool { return v.Type.IsRecord() && h.has(v.Type) }) ||
			syntax.Holds(f.Body, h.mayGiveForeignPointer)
	}
}

// pointerHolders remembers the answers of holdsPointer.
type pointerHolders map[*syntax.Type]bool

func (h pointerHolders) has(t *syntax.Type) bool {
	if _, isKnown := h[t]; !isKnown {
		h[t] = holdsPointer(t, map[*syntax.Type]bool{})
	}
	return h[t]
}

func (h pointerHolders) hasTargetOf(t *syntax.Type) bool { return isPointer(t) && h.has(t.Elem) }

// mayGiveForeignPointer reports an expression that may make a pointer from a number or from other
// bytes, or that reaches one in memory which others can write.
func (h pointerHolders) mayGiveForeignPointer(n syntax.Node) bool {
	x, ok := n.(syntax.Expr)
	if !ok {
		return false
	}
	t := x.Type()
	if h.hasTargetOf(t) && t.Space != syntax.Private {
		return true
	}
	switch x := x.(type) {
	case *syntax.Name:
		return x.Var.Shared && h.has(t)
	case *syntax.Member:
		return h.isInUnion(x)
	case *syntax.Call:
		return x.Func == nil && (isPointer(t) && !x.IsBuiltin || slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool { return h.hasTargetOf(arg.Type()) }))
	case *syntax.Cast:
		from := x.X.Type()
		if isNull(x) || from.Kind == syntax.Array {
			return false
		}
		if isPointer(from) && isPointer(t) {
			return from.Elem != t.Elem && (h.hasTargetOf(from) || h.hasTargetOf(t))
		}
		return isPointer(t) || h.hasTargetOf(from) && t.IsInteger()
	}
	return false
}

// isInUnion reports a member that holds a pointer, and that may share its bytes with another.
func (h pointerHolders) isInUnion(x *syntax.Member) bool {
	whole := x.X.Type()
	if x.Arrow {
		whole = whole.Elem
	}
	return h.has(x.T) && mayOverlap(whole)
}

// mayOverlap reports a union, or a struct whose members share bytes through a union with no name.
func mayOverlap(t *syntax.Type) bool {
	return t.Kind == syntax.Union || slices.ContainsFunc(t.Fields, func(f syntax.Field) bool { return f.Name == "" && mayOverlap(f.Type) })
}

// mayBeFound reports whether a pointer of unknown origin in a kernel may lead into a parameter.
func (f *function) mayBeFound(param *syntax.Var) bool {
	p := f.pointers[param]
	return f.getsForeignPointers || p == nil || p.escapes
}
