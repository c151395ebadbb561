package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

var overMethods = [...]string{1: "Over", 2: "Over2D", 3: "Over3D"}

// checkDims reports a size that has fewer dimensions than its kernel.
func (c checker) checkDims(call call) {
	fact := c.factOf(call.callee)
	if fact == nil || fact.Dims >= len(overMethods) {
		return
	}
	want := fact.Dims
	for _, arg := range call.Args {
		if got := c.sizeDims(arg, call.at); got > 0 && got < want {
			c.Report(analysis.Diagnostic{
				Pos: arg.Pos(), End: arg.End(), Category: "dimensions",
				Message: fmt.Sprintf("the size has too few dimensions: %s is %d-D, but gets %s; use %s, with a size of 1 where that is meant",
					call.name(), want, overMethods[got], overMethods[want]),
			})
		}
	}
}

// sizeDims returns the dimensions of the size that an rt.Launch has, or 0 if it is not
// known. The expression is part of the call at a cursor, or comes before it.
func (c checker) sizeDims(e ast.Expr, at inspector.Cursor) int {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if value := c.onlyValue(e, at); value != nil && value.End() <= e.Pos() {
			return c.sizeDims(value, at)
		}
	case *ast.CallExpr:
		selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr)
		method := typeutil.StaticCallee(c.TypesInfo, e)
		if !ok || method == nil || method.Signature().Recv() == nil ||
			!isRuntimeType(method.Signature().Recv().Type(), "Queue", "Command", "Launch") {
			return 0
		}
		for dims, name := range overMethods {
			if method.Name() == name {
				return dims
			}
		}
		return c.sizeDims(selector.X, at)
	}
	return 0
}

// onlyValue returns what a local variable is declared with, if nothing can give it
// another size. Setting it to a changed copy of itself, as in l = l.Group(8), does not.
func (c checker) onlyValue(name *ast.Ident, at inspector.Cursor) (value ast.Expr) {
	variable, ok := c.TypesInfo.Uses[name].(*types.Var)
	if !ok || variable.Parent() == c.Pkg.Scope() || !isRuntimeType(variable.Type(), "Launch", "Target") {
		return nil
	}
	for mention := range c.mentions(variable, at) {
		assigned, changes := assignedValue(mention)
		if c.TypesInfo.Defs[mention.Node().(*ast.Ident)] != nil {
			value = assigned
		} else if changes && !c.isCopyOf(assigned, variable) {
			return nil
		}
	}
	return value
}

// mentions yields each place that names a variable which is local to the code at a cursor.
func (c checker) mentions(variable *types.Var, at inspector.Cursor) iter.Seq[inspector.Cursor] {
	for !is[*ast.File](at.Parent().Node()) {
		at = at.Parent()
	}
	return func(yield func(inspector.Cursor) bool) {
		for mention := range at.Preorder((*ast.Ident)(nil)) {
			if c.TypesInfo.ObjectOf(mention.Node().(*ast.Ident)) == variable && !yield(mention) {
				return
			}
		}
	}
}

// outsideParens returns the outermost parentheses around an expression, or else the expression.
func outsideParens(at inspector.Cursor) inspector.Cursor {
	for is[*ast.ParenExpr](at.Parent().Node()) {
		at = at.Parent()
	}
	return at
}

// assignedValue reports whether the variable named at a cursor may be changed there,
// and returns its new value if that is written out.
func assignedValue(at inspector.Cursor) (value ast.Expr, changes bool) {
	at = outsideParens(at)
	kind, i := at.ParentEdge()
	switch parent := at.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs && len(parent.Lhs) == len(parent.Rhs) {
			return parent.Rhs[i], true
		}
		return nil, kind == edge.AssignStmt_Lhs
	case *ast.ValueSpec:
		if kind == edge.ValueSpec_Names && len(parent.Names) == len(parent.Values) {
			return parent.Values[i], true
		}
	case *ast.UnaryExpr:
		return nil, parent.Op == token.AND
	case *ast.IncDecStmt:
		return nil, true
	case *ast.RangeStmt:
		return nil, kind != edge.RangeStmt_X
	}
	return nil, false
}

// isCopyOf reports whether e is a variable, followed by calls of rt.Launch's methods.
func (c checker) isCopyOf(e ast.Expr, variable *types.Var) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.TypesInfo.Uses[e] == variable
	case *ast.CallExpr:
		selector, ok := e.Fun.(*ast.SelectorExpr)
		return ok && isRuntimeType(c.TypesInfo.TypeOf(selector.X), "Launch") && c.isCopyOf(selector.X, variable)
	}
	return false
}
