package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/kernelfact"
)

// A kernelFact is about the variable that holds a generated kernel, or about a generated
// function or method that launches one.
type kernelFact kernelfact.Fact

func (*kernelFact) AFact() {}

func (f *kernelFact) String() string {
	return fmt.Sprintf("%d-D, optional %v", max(f.Dims, 1), f.Optional)
}

// exportFacts records what a generated file says of its kernels. A launch function comes
// after the variable or the functions that it uses, so one pass is enough.
func (c checker) exportFacts() {
	for _, decl := range c.file.Decls {
		switch decl := decl.(type) {
		case *ast.GenDecl:
			c.exportKernelFact(decl)
		case *ast.FuncDecl:
			c.exportFunctionFact(decl)
		}
	}
}

func (c checker) exportKernelFact(decl *ast.GenDecl) {
	if len(decl.Specs) != 1 {
		return
	}
	value, ok := decl.Specs[0].(*ast.ValueSpec)
	if !ok {
		return
	}
	variable := c.TypesInfo.Defs[value.Names[0]]
	if variable == nil || !isRuntimeType(variable.Type(), "Kernel") {
		return
	}
	var fact kernelFact
	if decl.Doc != nil {
		for _, comment := range decl.Doc.List {
			if stated, ok := kernelfact.Parse(comment.Text); ok {
				fact = kernelFact(stated)
			}
		}
	}
	c.ExportObjectFact(variable, &fact)
}

// exportFunctionFact gives a launch function the fact of the kernel, or of the other launch
// functions, that its body names. A generic function allows what any of its variants allows.
func (c checker) exportFunctionFact(decl *ast.FuncDecl) {
	function, ok := c.TypesInfo.Defs[decl.Name].(*types.Func)
	if !ok || decl.Body == nil || !launches(function.Signature()) {
		return
	}
	var merged *kernelFact
	for node := range ast.Preorder(decl.Body) {
		name, ok := node.(*ast.Ident)
		if !ok {
			continue
		}
		switch fact := c.factOf(c.TypesInfo.Uses[name]); {
		case fact == nil:
		case merged == nil:
			merged = fact
		default:
			optional := slices.Concat(merged.Optional, fact.Optional)
			slices.Sort(optional)
			merged = &kernelFact{Dims: min(merged.Dims, fact.Dims), Optional: slices.Compact(optional)}
		}
	}
	if merged != nil {
		c.ExportObjectFact(function, merged)
	}
}

// factOf returns what is known of the kernel that an object holds or launches, or nil.
func (c checker) factOf(object types.Object) *kernelFact {
	if function, ok := object.(*types.Func); ok {
		object = function.Origin()
	}
	var fact kernelFact
	if object != nil && c.ImportObjectFact(object, &fact) {
		return &fact
	}
	return nil
}
