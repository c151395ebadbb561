package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// work is a part of a kernel that follows a guard, and may have an effect.
type work struct {
	tokens syntax.Span
	// items holds the work-items that may run it.
	items region
	// groupVariables holds the variables that depend, where it starts, on the size of the
	// groups or of the launch.
	groupVariables map[lex.Sym]bool
}

// addWork notes that the code from the end of the guard to an index may have an effect.
func (p *prover) addWork(end int) {
	p.works = append(p.works, work{syntax.Span{From: p.guardEnd, To: end}, p.bounds, p.groupVariables})
	p.seen = p.seenByGuard // What has been read past the guard does not count.
}

// workingItems returns a region that holds every work-item that may have an effect.
func (p *prover) workingItems() region {
	var regions []region
	for _, w := range p.works {
		regions = append(regions, w.items)
	}
	return enclosing(regions)
}

// checkPointers fails if a variable may depend on the group, and a pointer could let code
// use it without naming it.
func (p *prover) checkPointers() {
	if p.seen.addressTaken != 0 && p.seen.asksAboutGroup {
		p.fail(p.seen.addressTaken, "the address of a variable is taken before the guard")
	}
}

// checkJumps fails if a goto could lead from one guarded part into another. Each part is checked
// only against what the variables hold when a work-item comes to it from above.
func (p *prover) checkJumps() {
	if len(p.works) < 2 {
		return
	}
	for i := p.kernel.Body.From; i < p.kernel.Body.To; i++ {
		if p.word(i) == "goto" {
			p.fail(i, "this goto may lead from the code under one guard to that under another")
		}
	}
}

// checkWork fails unless the code after the guard does the same in a launch of any size, in
// groups of any size. It notes a doubt if a linked object could change that.
func (p *prover) checkWork() {
	if p.loop != nil {
		p.checkIterations(p.loop)
		p.checkSpan(p.loop.work, p.loop.workItemVariables)
		return
	}
	for _, w := range p.works {
		p.checkSpan(w.tokens, w.groupVariables)
	}
}

// checkSpan is checkWork for some tokens, which must not name certain variables.
func (p *prover) checkSpan(work syntax.Span, forbidden map[lex.Sym]bool) {
	syntax.Walk(p.kernel.Body, func(n syntax.Node) bool {
		span := n.Tokens()
		if span.To <= work.From || span.From >= work.To {
			return false
		}
		if span.From >= work.From && !p.readsBoundedID(n) {
			p.checkUses(n)
		}
		return true
	})
	for i := work.From; i < work.To; i++ {
		if p.word(i) != "" && forbidden[p.sym(i)] {
			p.fail(i, "this may use a variable that depends on the size of the groups or of the launch")
		}
	}
}

// checkUses is checkWork for one node, apart from its children.
func (p *prover) checkUses(n syntax.Node) {
	at, what := n.Tokens().From, "this"
	if call, ok := n.(*syntax.Call); ok {
		what = call.Name
	}
	switch found := p.usesOf(func(s *summary) { p.addNode(s, n) }); {
	case found&usesGroup != 0:
		p.fail(at, "%s involves the work-item or its group, or is not known well enough to rule that out", what)
	case found&usesLinked != 0:
		p.doubt(at, "%s may run a function of a linked object", what)
	}
}

// readsBoundedID reports whether n is a call that only reads one of the ids that the guard bounds.
func (p *prover) readsBoundedID(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	if !ok || p.loop != nil || !call.IsBuiltin || call.Name != "get_global_id" || len(call.Args) != 1 {
		return false
	}
	// Only a literal will do, since the prover has not followed the variables this far.
	dim, ok := p.unwrap(call.Args[0]).(*syntax.Const)
	return ok && p.token(dim.From).Kind == lex.Number && dim.T.Kind == syntax.Integer && uint64(dim.Int) < uint64(p.bounds.dimensions())
}

// checkShadowing notes a doubt if an enum in a cast or sizeof may shadow an id or a bound.
func (p *prover) checkShadowing() {
	for i := p.kernel.Body.From; i < p.guardEnd; i++ {
		if p.word(i) == "enum" && (p.sym(i+1) == '{' || p.sym(i+2) == '{') {
			p.doubt(i, "this enum may shadow an id or a bound")
		}
	}
}
