package instrument

import "github.com/clbindgen/clbindgen/internal/clc/syntax"

// maxDepth limits checks inside one another, as each copies the text of all within it.
// Compilers refuse about twice as many, for their brackets.
const maxDepth = 64

func (f *function) isTooDeep(n syntax.Node) bool { return f.tooDeep != nil && f.tooDeep[n] }

// findTooDeep sets f.tooDeep.
func (f *function) findTooDeep() {
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		if tokens := n.Tokens(); tokens.To-tokens.From <= maxDepth {
			return false
		}
		x, isExpression := n.(syntax.Expr)
		if isExpression && nestsDeeper(x, maxDepth) {
			if f.tooDeep == nil {
				f.tooDeep = map[syntax.Node]bool{}
			}
			f.tooDeep[x] = true
		}
		return !isExpression
	})
}

// nestsDeeper reports whether more than so many nodes that may be rewritten lie inside one
// another, in x.
func nestsDeeper(x syntax.Node, levels int) (isDeeper bool) {
	if mayBeRewritten(x) {
		levels--
	}
	isDeeper = levels < 0
	syntax.Walk(x, func(n syntax.Node) bool {
		if n == x || isDeeper || !mayBeRewritten(n) {
			return !isDeeper
		}
		isDeeper = nestsDeeper(n, levels)
		return false
	})
	return isDeeper
}

func mayBeRewritten(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Call:
		return n.Func != nil || hasMemoryArgument(n)
	case *syntax.Assign:
		return isPointer(n.T) || operandOf(syntax.Unparen(n.X)) != nil
	case *syntax.Conditional:
		return isPointer(n.T)
	case *syntax.StmtExpr:
		return true
	case syntax.Expr:
		return operandOf(n) != nil && mayStray(n)
	}
	return false
}
