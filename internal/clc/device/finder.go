package device

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// finder tells whether a function, or one that it calls, has some qualifier or some kind of node.
// It looks at each function of a program once.
type finder struct {
	*clc.Parser
	// isQualifier is true, by a symbol, for each spelling of the qualifier.
	isQualifier []bool
	isWanted    func(syntax.Node) bool
	// isInTypes is set if the qualifier is used outside functions, as in a typedef. Trees keep
	// no qualifiers, so any function may then use such a type.
	isInTypes bool
	found     map[*syntax.Function]bool
}

func newFinder(p *clc.Parser, qualifier string, isWanted func(syntax.Node) bool) *finder {
	f := &finder{Parser: p, isWanted: isWanted, found: map[*syntax.Function]bool{}}
	for _, word := range p.Set.Spellings() {
		f.isQualifier = append(f.isQualifier, lex.CanonicalKeyword(word) == qualifier)
	}
	inFunction := make([]bool, len(p.Tokens))
	for _, function := range p.Functions {
		for _, span := range f.declarationsOf(function) {
			for i := span.From; i < span.To; i++ {
				inFunction[i] = true
			}
		}
	}
	for i, token := range p.Tokens {
		f.isInTypes = f.isInTypes || !inFunction[i] && f.isQualifier[token.Sym]
	}
	return f
}

// declarationsOf returns the tokens of each declaration of a function, with any body. That may be nil.
func (f *finder) declarationsOf(function *clc.Function) (spans []syntax.Span) {
	if function == nil {
		return nil
	}
	for _, h := range function.Headers {
		span := syntax.Span{From: h.Start, To: h.End}
		if h.Defines {
			span.To = f.SkipToken(h.End)
		}
		spans = append(spans, span)
	}
	return spans
}

func (f *finder) hasQualifier(span syntax.Span) bool {
	return slices.ContainsFunc(f.Tokens[span.From:span.To], func(t lex.Token) bool { return f.isQualifier[t.Sym] })
}

// finds reports whether a function, or one that it calls, has what f looks for.
func (f *finder) finds(function *syntax.Function) bool {
	if found, ok := f.found[function]; ok {
		return found
	}
	f.found[function] = true // for a call of itself
	found := f.isInTypes || slices.ContainsFunc(f.declarationsOf(f.Functions[f.Set.Intern(function.Name)]), f.hasQualifier)
	syntax.Walk(function.Body, func(n syntax.Node) bool {
		call, isCall := n.(*syntax.Call)
		found = found || f.isWanted(n) || isCall && call.Func != nil && f.finds(call.Func)
		return !found
	})
	f.found[function] = found
	return found
}

// synchronizing holds the traits of the functions with which work-items may talk to each other.
const synchronizing = builtin.Collective | builtin.Fence | builtin.Atomic | builtin.Pipe | builtin.DeviceEnqueue

// maySynchronize reports a call of such a function, or of one that is not known, and code that
// is not understood.
func maySynchronize(n syntax.Node) bool {
	if call, ok := n.(*syntax.Call); ok && call.Func == nil {
		callee := builtin.Called(call)
		return callee == nil || callee.Is(synchronizing)
	}
	return isUnread(n)
}

func isUnread(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.BadStmt, *syntax.BadExpr:
		return true
	}
	return false
}
