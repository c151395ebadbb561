package device

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// synchronizing holds the traits of the functions with which work-items may talk to each other.
const synchronizing = builtin.Collective | builtin.Fence | builtin.Atomic | builtin.Pipe | builtin.DeviceEnqueue

// synchronizers finds reading.Kernel.Synchronizes. It looks at each function of a program once.
type synchronizers struct {
	*clc.Parser
	// hasVolatileTypes is set if the word volatile is used outside functions, as in a typedef.
	// Trees keep no qualifiers, so any function may then use such a type.
	hasVolatileTypes bool
	found            map[*syntax.Function]bool
}

func newSynchronizers(p *clc.Parser) *synchronizers {
	s := &synchronizers{Parser: p, found: map[*syntax.Function]bool{}}
	inFunction := make([]bool, len(p.Tokens))
	for _, f := range p.Functions {
		for _, span := range s.declarationsOf(f) {
			for i := span.From; i < span.To; i++ {
				inFunction[i] = true
			}
		}
	}
	for i := range p.Tokens {
		s.hasVolatileTypes = s.hasVolatileTypes || !inFunction[i] && s.isVolatile(i)
	}
	return s
}

// declarationsOf returns the tokens of each declaration of f, with any body. f may be nil.
func (s *synchronizers) declarationsOf(f *clc.Function) (spans []syntax.Span) {
	if f == nil {
		return nil
	}
	for _, h := range f.Headers {
		span := syntax.Span{From: h.Start, To: h.End}
		if h.Defines {
			span.To = s.SkipToken(h.End)
		}
		spans = append(spans, span)
	}
	return spans
}

func (s *synchronizers) isVolatile(index int) bool {
	word := s.SpellingAt(index)
	return word == "volatile" || word == "__volatile" || word == "__volatile__"
}

func (s *synchronizers) hasVolatile(span syntax.Span) bool {
	for i := span.From; i < span.To; i++ {
		if s.isVolatile(i) {
			return true
		}
	}
	return false
}

// includes reports whether a function, or one that it calls, may synchronise work-items.
func (s *synchronizers) includes(f *syntax.Function) bool {
	if found, ok := s.found[f]; ok {
		return found
	}
	s.found[f] = true // for a call of itself
	found := s.hasVolatileTypes || slices.ContainsFunc(s.declarationsOf(s.Functions[s.Set.Intern(f.Name)]), s.hasVolatile)
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BadStmt, *syntax.BadExpr:
			found = true
		case *syntax.Call:
			if n.Func != nil {
				found = found || s.includes(n.Func)
			} else if callee := builtin.Called(n); callee == nil || callee.Is(synchronizing) {
				found = true
			}
		}
		return !found
	})
	s.found[f] = found
	return found
}
