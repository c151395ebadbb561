package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// checkPointers fails if a variable may depend on the group, and a pointer could let code
// use it without naming it.
func (p *prover) checkPointers() {
	if p.seen.addressTaken != 0 && p.seen.asksAboutGroup {
		p.fail(p.seen.addressTaken, "the address of a variable is taken before the guard")
	}
}

// checkWork fails unless the code after the guard does the same in a launch of any
// size, in groups of any size, on every device.
func (p *prover) checkWork(a *variation.Analysis) {
	work, forbidden := variation.Span{From: p.guardEnd, To: p.kernel.Body.To}, p.groupVariables
	var idReads []variation.Span
	if p.loop != nil {
		work, forbidden = p.loop.work, p.loop.workItemVariables
	} else {
		idReads = p.laterIDReads()
	}
	if !a.IndependentOfGroupExcept(work, idReads) {
		p.failAtGroupWord(work, idReads)
	}
	if at := a.FirstMention(work, forbidden); at >= 0 {
		p.fail(at, "this may use a variable that depends on the size of the groups or of the launch")
	}
}

// laterIDReads returns, in order, the calls after the guard that only read one of the
// ids that it bounds.
func (p *prover) laterIDReads() []variation.Span {
	var reads []variation.Span
	dims := p.dimensions()
	syntax.Walk(p.kernel.Body, func(n syntax.Node) bool {
		span := n.Tokens()
		call, ok := n.(*syntax.Call)
		if !ok || span.From < p.guardEnd || call.Name != "get_global_id" {
			return span.To > p.guardEnd
		}
		if len(call.Args) == 1 && p.isInvariant(span.From, span.To) && p.callsLibrary(call) {
			// Only a literal will do, since the prover has not followed the variables this far.
			dim, ok := p.unwrap(call.Args[0]).(*syntax.Const)
			if ok && p.token(dim.From).Kind == lex.Number && dim.T.Kind == syntax.Integer && uint64(dim.Int) < uint64(dims) {
				reads = append(reads, variation.Span(span))
			}
		}
		return false
	})
	return reads
}

// failAtGroupWord fails at the first name in a span that involves the work-item or
// its group, passing over the spans in except.
func (p *prover) failAtGroupWord(s variation.Span, except []variation.Span) {
	for i := s.From; i < s.To; i++ {
		if len(except) > 0 && except[0].From == i {
			i, except = except[0].To-1, except[1:]
			continue
		}
		name := variation.Span{From: i, To: i + 1}
		if p.sym(i+1) == '(' {
			name.To++
		}
		switch {
		case p.word(i) == "" || p.strict.IndependentOfGroup(name):
		case p.strict.FromVaryingMacro(i):
			p.fail(i, "this macro may involve the work-item or its group on some device, or under some -D option")
		default:
			p.fail(i, "%s involves the work-item or its group, or is not known well enough to rule that out", p.spelling(i))
		}
	}
	p.fail(s.From, "a conditional or macro after the guard may involve the work-item or its group")
}
