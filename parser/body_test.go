package parser

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/parser/internal/syntax"
)

// treeOf returns the tree of a function of the program.
func treeOf(t testing.TB, p *Program, name string) *syntax.Function {
	t.Helper()
	f := p.parser.functions[p.parser.Set.Intern(name)]
	require.NotNil(t, f)
	return p.parser.body(f)
}

func TestCallsLeadToCallees(t *testing.T) {
	p := mustParse(t, `int odd(int n);
		int even(int n) { return n == 0 || odd(n - 1); }
		int odd(int n) { return n != 0 && even(n - 1); }`)
	callee := func(f *syntax.Function) (found *syntax.Function) {
		syntax.Walk(f.Body, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok {
				found = call.Func
			}
			return true
		})
		return found
	}
	even := treeOf(t, p, "even")
	require.Same(t, even, callee(callee(even)))
	require.Same(t, treeOf(t, p, "odd"), callee(even))
}
