package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// bracketChecker checks that each branch of a conditional closes exactly the
// brackets that it opens.
type bracketChecker struct {
	depth        int
	branchDepths []int // the depth at the start of each open branch
	unbalanced   bool
}

func (b *bracketChecker) addTokens(toks []lex.Token) {
	for _, t := range toks {
		b.depth += t.DepthChange()
		if len(b.branchDepths) > 0 && b.depth < b.branchDepths[len(b.branchDepths)-1] {
			b.unbalanced = true
		}
	}
}

func (b *bracketChecker) addEvent(e cpp.BranchEvent) {
	last := len(b.branchDepths) - 1
	switch {
	case e.Kind == cpp.BranchStart:
		b.branchDepths = append(b.branchDepths, b.depth)
	case last < 0, e.Kind == cpp.RepeatedInclude:
		b.unbalanced = true
	case e.Kind == cpp.BranchEnd:
		if b.depth != b.branchDepths[last] {
			b.unbalanced = true
		}
		b.branchDepths = b.branchDepths[:last]
	default:
		b.addTokens(e.Text)
	}
}

// balanced reports whether tokens close exactly the brackets that they open.
func balanced(toks []lex.Token) bool {
	b := bracketChecker{branchDepths: []int{0}}
	b.addTokens(toks)
	return !b.unbalanced && b.depth == 0
}

// keepsBrackets reports whether the text of a macro, or of its invocation, leaves
// the brackets around it as they are.
func (a *Analysis) keepsBrackets(toks []lex.Token) bool {
	if a.strict && mayCutBraces(toks) {
		return false
	}
	return balanced(toks)
}

// mayCutBraces reports whether a macro could get one brace of a pair without the
// other. Only parentheses protect a comma, so M({x, y}) has the arguments "{x" and
// "y}".
func mayCutBraces(toks []lex.Token) bool {
	var openBraces []int // for each open parenthesis, the braces that are open in it
	for _, t := range toks {
		last := len(openBraces) - 1
		switch {
		case t.Sym == '(':
			openBraces = append(openBraces, 0)
		case last < 0:
		case t.Sym == ')':
			openBraces = openBraces[:last]
		case t.Sym == '{', t.Sym == '}':
			openBraces[last] += t.DepthChange()
		case t.Sym == ',' && openBraces[last] != 0:
			return true
		}
	}
	return false
}
