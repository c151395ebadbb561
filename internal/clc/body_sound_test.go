package clc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// requireSoundTrees reads and checks every function that the program defines.
func requireSoundTrees(t testing.TB, p *clc.Program) {
	for _, f := range p.Parser.Functions {
		if tree := p.Parser.Body(f); tree != nil {
			requireSoundTree(t, tree)
		}
	}
}

// requireSoundTree checks the promises that package syntax makes of every tree.
func requireSoundTree(t testing.TB, f *syntax.Function) {
	require.LessOrEqual(t, f.Varies, f.Body.To)
	require.False(t, syntax.IsHigherThan(f.Body, clc.MaxBodyNesting+clc.MaxExpressionHeight+2))
	syntax.Walk(f.Body, func(parent syntax.Node) bool {
		outer := parent.Tokens()
		syntax.Walk(parent, func(child syntax.Node) bool {
			if s := child.Tokens(); s.From < outer.From || s.To < s.From || s.To > outer.To {
				t.Fatalf("a %T at %v is in a %T at %v", child, s, parent, outer)
			}
			return child == parent
		})
		if !hasSoundTypes(f, parent) {
			t.Fatalf("wrong types in %#v", parent)
		}
		return true
	})
}

func hasSoundTypes(f *syntax.Function, n syntax.Node) bool {
	if x, ok := n.(syntax.Expr); ok && x.Type() == nil {
		return false
	}
	switch n := n.(type) {
	case *syntax.Decl:
		for _, v := range n.Vars {
			if v.Init != nil && v.Init.Type() != v.Var.Type {
				return false
			}
		}
	case *syntax.Return:
		return n.Value == nil || n.Value.Type() == f.Result
	case *syntax.Name:
		return n.T == n.Var.Type || n.T.Kind == syntax.Array // Its own initializer sees no length.
	case *syntax.Deref:
		return n.X.Type().Kind == syntax.Pointer && n.X.Type().Elem == n.T || n.T.Kind == syntax.Vector
	case *syntax.Index:
		return n.X.Type().Elem == n.T
	case *syntax.Swizzle:
		return n.X.Type().Kind == syntax.Vector && len(n.Lanes) > 0
	case *syntax.Assign:
		return n.Op != 0 || n.Y.Type() == n.X.Type()
	case *syntax.Conditional:
		return n.Else.Type() == n.T && (n.Then == nil || n.Then.Type() == n.T)
	case *syntax.Call:
		return n.Func == nil || n.Func.Body != nil && len(n.Args) == len(n.Func.Params)
	}
	return true
}
