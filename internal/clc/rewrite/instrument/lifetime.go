package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// lifetime is the tokens from where a variable first gets a value to where it is last named.
type lifetime struct {
	first, last int
	isNamed     bool
	// mayBeDiscarded is false if no branch lies in between, so that any value is also used.
	mayBeDiscarded bool
}

func lifetimes(f *syntax.Function) map[*syntax.Var]lifetime {
	lives := map[*syntax.Var]lifetime{}
	for _, param := range f.Params {
		lives[param] = lifetime{first: param.Index}
	}
	var borders []int
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Decl:
			for _, v := range n.Vars {
				if v.Init != nil {
					lives[v.Var] = lifetime{first: v.Var.Index}
				}
			}
		case *syntax.Name:
			life, isKnown := lives[n.Var]
			if !isKnown {
				life.first = n.From
			}
			lives[n.Var] = lifetime{first: life.first, last: max(life.last, n.From), isNamed: isKnown}
		}
		for _, branch := range branchesOf(n) {
			if branch != nil {
				borders = append(borders, branch.Tokens().From, branch.Tokens().To)
			}
		}
		return true
	})
	slices.Sort(borders)
	for v, life := range lives {
		i, _ := slices.BinarySearch(borders, life.first+1)
		life.mayBeDiscarded = !life.isNamed || i < len(borders) && borders[i] <= life.last
		lives[v] = life
	}
	return lives
}

// branchesOf returns the parts of n that need not run when the code before them does. Some may be nil.
func branchesOf(n syntax.Node) []syntax.Node {
	switch n := n.(type) {
	case *syntax.If:
		return []syntax.Node{n.Then, n.Else}
	case *syntax.Loop:
		return []syntax.Node{n.Post, n.Body}
	case *syntax.Case, *syntax.Labeled:
		return []syntax.Node{n}
	case *syntax.Conditional:
		return []syntax.Node{n.Then, n.Else}
	case *syntax.Binary:
		if isLogical(n) {
			return []syntax.Node{n.Y}
		}
	}
	return nil
}
