package vet

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A kernelFact is about a generated function or method that launches a kernel.
type kernelFact struct {
	// Dims is how many dimensions the kernel has, or 0 if that is not known.
	Dims int
	// Optional holds the positions, among the kernel's parameters, of those that may be nil.
	Optional []int
}

func (*kernelFact) AFact() {}

func (f *kernelFact) String() string { return fmt.Sprintf("%d-D, optional %v", f.Dims, f.Optional) }

// These match the first paragraph of a launch function's doc comment. It starts with the
// number of dimensions that the caller should give, or with the sizes that the function computes.
var (
	sizeSentence     = regexp.MustCompile(`^\S+ launches the kernel \S+ over (?:the ([23])-D size that q gives|(.*?) work-items)?`)
	optionalSentence = regexp.MustCompile(`It takes nil for (.*?), which the kernel sees as NULL`)
	listSeparator    = regexp.MustCompile(`, | and `)
)

// exportFacts records what a generated file says of its kernels.
func (c checker) exportFacts() {
	for _, decl := range c.file.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok || function.Body == nil {
			continue
		}
		object, ok := c.TypesInfo.Defs[function.Name].(*types.Func)
		if !ok || !launches(object.Signature()) {
			continue
		}
		fact := c.factOfCallees(function.Body)
		if fact == nil {
			fact = documentedFact(function.Doc, object.Signature())
		}
		if fact != nil {
			c.ExportObjectFact(object, fact)
		}
	}
}

// factOfCallees is for a Launch method, and for a generic function. Those only call functions
// that are declared above them. Where variants differ, it allows what any of them allows.
func (c checker) factOfCallees(body *ast.BlockStmt) (merged *kernelFact) {
	for node := range ast.Preorder(body) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		switch fact := c.factOf(typeutil.Callee(c.TypesInfo, call)); {
		case fact == nil:
		case merged == nil:
			merged = fact
		default:
			merged = &kernelFact{min(merged.Dims, fact.Dims), slices.Concat(merged.Optional, fact.Optional)}
		}
	}
	return merged
}

func documentedFact(doc *ast.CommentGroup, signature *types.Signature) *kernelFact {
	paragraph, _, _ := strings.Cut(doc.Text(), "\n\n")
	summary := strings.Join(strings.Fields(paragraph), " ")
	var fact kernelFact
	switch size := sizeSentence.FindStringSubmatch(summary); {
	case size == nil:
		return nil
	case size[1] != "":
		fact.Dims = int(size[1][0] - '0')
	case size[2] != "":
		fact.Dims = 1 + strings.Count(size[2], " × ")
	}
	if optional := optionalSentence.FindStringSubmatch(summary); optional != nil {
		names := listSeparator.Split(optional[1], -1)
		for i := range signature.Params().Len() - 1 { // The queue comes first.
			if slices.Contains(names, signature.Params().At(i+1).Name()) {
				fact.Optional = append(fact.Optional, i)
			}
		}
	}
	return &fact
}

// factOf returns what is known of the kernel that callee launches, or nil.
func (c checker) factOf(callee types.Object) *kernelFact {
	var fact kernelFact
	if function, ok := callee.(*types.Func); ok && c.ImportObjectFact(function.Origin(), &fact) {
		return &fact
	}
	return nil
}
