package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// checkOmitted reports the fields that a literal of a generated struct of arguments leaves
// out, unless they are optional or are set later.
func (c checker) checkOmitted(at inspector.Cursor) {
	literal := at.Node().(*ast.CompositeLit)
	named, fields, launch := argsStruct(c.TypesInfo.TypeOf(literal))
	if launch == nil || len(literal.Elts) == 0 || !is[*ast.KeyValueExpr](literal.Elts[0]) {
		return
	}
	fact := c.factOf(launch)
	if fact == nil {
		return // The struct is the user's own, and may have defaults.
	}
	given := map[string]bool{}
	for _, element := range literal.Elts {
		given[types.ExprString(element.(*ast.KeyValueExpr).Key)] = true
	}
	var missing []*types.Var
	for i, field := range fields {
		if !given[field.Name()] && !slices.Contains(fact.Optional, i) {
			missing = append(missing, field.Origin())
		}
	}
	if len(missing) == 0 {
		return
	}
	setLater := c.fieldsSetLater(at)
	var names []string
	for _, field := range missing {
		if !setLater[field] {
			names = append(names, field.Name())
		}
	}
	if len(names) > 0 {
		c.Report(analysis.Diagnostic{
			Pos: literal.Pos(), End: literal.End(), Category: "omitted",
			Message: named.Obj().Name() + " leaves out " + joinWithAnd(names) + "; write out a zero that is meant",
		})
	}
}

// argsStruct takes apart a struct that has a method Launch. For another type, launch is nil.
func argsStruct(t types.Type) (named *types.Named, fields []*types.Var, launch *types.Func) {
	if named = namedType(t); named == nil {
		return nil, nil, nil
	}
	structType, ok := named.Underlying().(*types.Struct)
	for method := range named.Methods() {
		if ok && method.Name() == "Launch" && launches(method.Signature()) {
			return named, slices.Collect(structType.Fields()), method
		}
	}
	return nil, nil, nil
}

// fieldsSetLater returns the fields that may be set in the value of the literal at a cursor. If
// it cannot follow the value, those are all that are set anywhere in the package.
func (c checker) fieldsSetLater(literal inspector.Cursor) map[*types.Var]bool {
	at := outsideParens(literal)
	if is[*ast.UnaryExpr](at.Parent().Node()) { // &BlurArgs{…}
		at = outsideParens(at.Parent())
	}
	if isLaunched(at) {
		return nil
	}
	variable := c.localAssignedFrom(at)
	if variable == nil {
		return c.fieldsSetInPackage()
	}
	set := map[*types.Var]bool{}
	for mention := range c.mentions(variable, at) {
		use := outsideParens(mention)
		switch kind, _ := use.ParentEdge(); {
		case kind == edge.AssignStmt_Lhs, kind == edge.ValueSpec_Names, isLaunched(use):
		case kind == edge.SelectorExpr_X && c.selectedField(use.Parent()) != nil:
			set[c.fieldSetAt(use.Parent())] = true
		default: // It is copied, pointed to, or given to a function or a method of the user's.
			return c.fieldsSetInPackage()
		}
	}
	return set
}

// isLaunched reports whether the expression at a cursor is the x of x.Launch.
func isLaunched(at inspector.Cursor) bool {
	selector, ok := at.Parent().Node().(*ast.SelectorExpr)
	return ok && selector.Sel.Name == "Launch"
}

// localAssignedFrom returns the local variable that is given the expression at a cursor, or nil.
func (c checker) localAssignedFrom(at inspector.Cursor) *types.Var {
	var name *ast.Ident
	switch kind, i := at.ParentEdge(); kind {
	case edge.AssignStmt_Rhs:
		name, _ = at.Parent().Node().(*ast.AssignStmt).Lhs[i].(*ast.Ident)
	case edge.ValueSpec_Values:
		name = at.Parent().Node().(*ast.ValueSpec).Names[i]
	}
	if variable, ok := c.TypesInfo.ObjectOf(name).(*types.Var); ok && variable.Kind() == types.LocalVar {
		return variable
	}
	return nil
}

// fieldsSetIn returns the fields that are set anywhere below a cursor.
func (c checker) fieldsSetIn(root inspector.Cursor) map[*types.Var]bool {
	set := map[*types.Var]bool{}
	for at := range root.Preorder((*ast.SelectorExpr)(nil)) {
		set[c.fieldSetAt(at)] = true
	}
	return set
}

// selectedField returns the field that the selector at a cursor names, or nil.
func (c checker) selectedField(at inspector.Cursor) *types.Var {
	if field, ok := c.TypesInfo.Uses[at.Node().(*ast.SelectorExpr).Sel].(*types.Var); ok && field.IsField() {
		return field.Origin()
	}
	return nil
}

// fieldSetAt returns the field that the selector at a cursor names, if that or a part of it may
// be changed there. Otherwise it returns nil.
func (c checker) fieldSetAt(at inspector.Cursor) *types.Var {
	field := c.selectedField(at)
	if field == nil {
		return nil
	}
	for {
		at = outsideParens(at)
		kind, _ := at.ParentEdge()
		if _, changes := assignedValue(at); changes || kind == edge.SliceExpr_X || c.takesAddress(at) {
			return field
		}
		if kind != edge.SelectorExpr_X && kind != edge.IndexExpr_X {
			return nil
		}
		at = at.Parent()
	}
}

// takesAddress reports whether the expression at a cursor is a method with a pointer receiver,
// of a value that is not a pointer.
func (c checker) takesAddress(at inspector.Cursor) bool {
	selector, _ := at.Node().(*ast.SelectorExpr)
	selection := c.TypesInfo.Selections[selector]
	if selection == nil || selection.Kind() != types.MethodVal {
		return false
	}
	_, wantsPointer := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
	_, hasPointer := selection.Recv().Underlying().(*types.Pointer)
	return wantsPointer && !hasPointer
}
