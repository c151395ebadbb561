package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// dimsFact is about a generated function or method whose kernel has several dimensions.
type dimsFact struct{ Dims int }

func (*dimsFact) AFact() {}

func (f *dimsFact) String() string { return fmt.Sprintf("%d-D", f.Dims) }

// sizeSentence matches how a launch function's doc comment starts: with the number of
// dimensions that the caller should give, or with the sizes that the function computes.
var sizeSentence = regexp.MustCompile(`^\S+ launches the kernel \S+ over (?:the ([23])-D size that q gives|(.*?) work-items)`)

// exportDims records the dimensions of the kernels in a generated file.
func (c checker) exportDims() {
	for _, decl := range c.file.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok || function.Body == nil {
			continue
		}
		object, ok := c.TypesInfo.Defs[function.Name].(*types.Func)
		if !ok || !launches(object.Signature()) {
			continue
		}
		dims := documentedDims(function.Doc)
		if function.Recv != nil { // It only calls a function that is declared above.
			for node := range ast.Preorder(function.Body) {
				if inner, ok := node.(*ast.CallExpr); ok {
					dims = max(dims, c.kernelDims(typeutil.Callee(c.TypesInfo, inner)))
				}
			}
		}
		if dims > 1 {
			c.ExportObjectFact(object, &dimsFact{dims})
		}
	}
}

func documentedDims(doc *ast.CommentGroup) int {
	match := sizeSentence.FindStringSubmatch(strings.Join(strings.Fields(doc.Text()), " "))
	switch {
	case match == nil:
		return 0
	case match[1] != "":
		return int(match[1][0] - '0')
	}
	return 1 + strings.Count(match[2], " × ")
}

// kernelDims returns the dimensions of the kernel that callee launches, or 0.
func (c checker) kernelDims(callee types.Object) int {
	var fact dimsFact
	if function, ok := callee.(*types.Func); ok {
		c.ImportObjectFact(function.Origin(), &fact)
	}
	return fact.Dims
}

var overMethods = [...]string{1: "Over", 2: "Over2D", 3: "Over3D"}

// checkDims reports a size that has fewer dimensions than its kernel.
func (c checker) checkDims(call call) {
	want := c.kernelDims(call.callee)
	if want == 0 || want >= len(overMethods) {
		return
	}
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
	for declaration := range at.Enclosing((*ast.FuncDecl)(nil)) {
		for mention := range declaration.Preorder((*ast.Ident)(nil)) {
			ident := mention.Node().(*ast.Ident)
			if c.TypesInfo.ObjectOf(ident) != variable {
				continue
			}
			assigned, changes := assignedValue(mention)
			if c.TypesInfo.Defs[ident] != nil {
				value = assigned
			} else if changes && !c.isCopyOf(assigned, variable) {
				return nil
			}
		}
	}
	return value
}

// assignedValue reports whether the variable named at a cursor may be changed there,
// and returns its new value if that is written out.
func assignedValue(at inspector.Cursor) (value ast.Expr, changes bool) {
	for is[*ast.ParenExpr](at.Parent().Node()) {
		at = at.Parent()
	}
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
