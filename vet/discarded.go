package vet

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// checkDiscarded reports a call that stands as a statement, if its result matters.
func (c checker) checkDiscarded(call call) {
	statement := outsideParens(call.at).Parent()
	how := ""
	switch statement.Node().(type) {
	case *ast.ExprStmt:
	case *ast.GoStmt:
		how = " by go"
	case *ast.DeferStmt:
		how = " by defer"
	default:
		return
	}
	switch results := call.signature.Results(); {
	case call.runtime && call.callee.Name() == "Close":
		// defer b.Close() is the idiom, and no result depends on it.
	case endsInError(results):
		c.Report(analysis.Diagnostic{
			Pos: call.Pos(), End: call.End(), Category: "dropped",
			Message:        "the error from " + call.name() + " is dropped" + how + ", so a failure would go unseen",
			SuggestedFixes: c.returnError(call, statement),
		})
	case call.runtime && results.Len() == 1 && isRuntimeType(results.At(0).Type(), "Command", "Launch"):
		c.Report(analysis.Diagnostic{
			Pos: call.Pos(), End: call.End(), Category: "unused",
			Message:        "the result of " + call.name() + " is unused, so it has no effect: pass it to the launch or transfer",
			SuggestedFixes: c.keepResult(call, statement),
		})
	}
}

func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

// returnError suggests returning the call's error, where the enclosing function can.
func (c checker) returnError(call call, statement inspector.Cursor) []analysis.SuggestedFix {
	switch kind, _ := statement.ParentEdge(); kind {
	case edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body:
	default:
		return nil // there is no room for an if statement
	}
	results := c.enclosingResults(statement)
	if statement.Node().End() != call.End() || !is[*ast.ExprStmt](statement.Node()) || !endsInError(results) {
		return nil
	}
	values := ""
	for i := range results.Len() - 1 {
		zero := zeroValue(results.At(i).Type())
		if zero == "" {
			return nil
		}
		values += zero + ", "
	}
	before, after := "", ""
	for range call.at.ChildAt(edge.CallExpr_Fun, -1).Preorder((*ast.CompositeLit)(nil)) {
		before, after = "(", ")" // or the brace in T{...}.Launch(q) would start the block
	}
	blanks := strings.Repeat("_, ", call.signature.Results().Len()-1)
	return []analysis.SuggestedFix{{Message: "Return the error", TextEdits: []analysis.TextEdit{
		insert(call.Pos(), "if "+blanks+"err := "+before),
		insert(call.End(), after+"; err != nil {\nreturn "+values+"err\n}"),
	}}}
}

func (c checker) enclosingResults(at inspector.Cursor) *types.Tuple {
	for function := range at.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if decl, ok := function.Node().(*ast.FuncDecl); ok {
			return c.TypesInfo.Defs[decl.Name].(*types.Func).Signature().Results()
		}
		return c.TypesInfo.TypeOf(function.Node().(*ast.FuncLit)).(*types.Signature).Results()
	}
	return nil
}

// zeroValue spells the zero of t, or returns "" if that would need t's name.
func zeroValue(t types.Type) string {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return ""
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return ""
	case *types.Basic:
		switch {
		case t.Info()&types.IsNumeric != 0:
			return "0"
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsBoolean != 0:
			return "false"
		}
	}
	return "nil"
}

// keepResult suggests l = l.Group(64), where l is a local variable of the result's type.
func (c checker) keepResult(call call, statement inspector.Cursor) []analysis.SuggestedFix {
	var root ast.Expr = call.CallExpr
	for {
		link, ok := root.(*ast.CallExpr)
		if !ok {
			break
		}
		selector, ok := link.Fun.(*ast.SelectorExpr)
		if !ok || !isRuntimeType(c.TypesInfo.TypeOf(selector.X), "Command", "Launch") {
			return nil
		}
		root = selector.X
	}
	name, ok := root.(*ast.Ident)
	if !ok || !is[*ast.ExprStmt](statement.Node()) {
		return nil
	}
	variable, ok := c.TypesInfo.Uses[name].(*types.Var)
	if !ok || variable.Kind() == types.PackageVar || !types.Identical(variable.Type(), call.signature.Results().At(0).Type()) {
		return nil
	}
	return []analysis.SuggestedFix{{
		Message:   "Assign the result to " + name.Name,
		TextEdits: []analysis.TextEdit{insert(statement.Node().Pos(), name.Name+" = ")},
	}}
}
