package guard

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

const variesByDevice = "this may differ on another device, or under another -D option"

// checkDevices fails unless the guard also gives the work size on devices with other
// macros. It notes a doubt unless they surely ignore extra work-items too.
func (p *prover) checkDevices() {
	p.checkHeader()
	p.checkInvariant(p.kernel.Body.From, p.guardEnd)
	for _, s := range p.conditions {
		if s.From < p.guardEnd {
			p.checkInvariant(s.From, s.To)
		}
	}
	for _, s := range p.guardedStatements {
		if s.ifIndex < p.guardEnd {
			p.checkStaysGuarded(s)
		}
	}
	p.checkPointers()
	p.insist(p.checkWork)
	p.checkShadowing()
	p.checkBoundsStayPut()
}

// insist calls check, which may fail, with the strict analysis. If it passes only with the
// other analysis, its failure is a mere doubt.
func (p *prover) insist(check func(*variation.Analysis)) {
	failure := lex.Try(func() { check(p.strict) })
	switch {
	case failure == nil:
	case lex.Try(func() { check(p.Variation) }) != nil:
		panic(failure)
	case p.seen.doubt == nil:
		p.seen.doubt = failure
	}
}

// isInvariant reports whether every device sees the same tokens in [from, to).
func (p *prover) isInvariant(from, to int) bool {
	return p.strict.Invariant(variation.Span{From: from, To: to})
}

// checkInvariant fails, at the first token that may differ, unless isInvariant.
func (p *prover) checkInvariant(from, to int) {
	if p.isInvariant(from, to) {
		return
	}
	at := from
	for at < to-1 && p.isInvariant(max(at-1, from), at+1) {
		at++
	}
	p.fail(at, variesByDevice)
}

// checkHeader fails unless every device gets this definition of the kernel, with the
// same names for the parameters that its bounds are computed from.
func (p *prover) checkHeader() {
	name := p.kernel.NameIndex
	p.insist(func(a *variation.Analysis) {
		if !a.HasOneDefinition(p.sym(name)) {
			p.fail(name, "another device or a linked object may have another definition of the kernel")
		}
	})
	p.checkInvariant(name, name+1)
	// The snapshot checks the types of the parameters, but not their names.
	for _, param := range p.boundParams() {
		p.checkInvariant(param, param+1)
	}
	if p.hasConditionalParams() {
		p.checkConditionalParams()
	}
}

// hasConditionalParams reports whether the kernel's header has an #if in it.
func (p *prover) hasConditionalParams() bool {
	return len(p.Unit.BranchEventsIn(p.kernel.NameIndex+1, p.kernel.Body.From+1)) > 0
}

// checkConditionalParams is checkHeader for a header that has an #if in it.
func (p *prover) checkConditionalParams() {
	name := p.kernel.NameIndex
	if !p.strict.BranchesAreBalanced(variation.Span{From: name + 1, To: p.kernel.Body.From + 1}) {
		p.fail(name, "a conditional in the kernel's header has unmatched brackets")
	}
	for _, param := range p.boundParams() {
		if p.isConditional(param) {
			p.fail(param, "another device may give this parameter another name")
		}
	}
}

// isConditional reports whether a device that has the kernel may skip one of its tokens.
func (p *prover) isConditional(index int) bool {
	return p.Unit.BranchAt(index) != p.Unit.BranchAt(p.kernel.NameIndex)
}

// boundParams returns the indices of the tokens that name the parameters that the bounds
// may be computed from or with.
func (p *prover) boundParams() []int {
	names := slices.Clone(p.seen.assignedParams)
	for _, b := range p.bounds[:p.dimensions()] {
		for _, param := range b.size.params {
			names = append(names, p.kernel.Params[param].Index)
		}
	}
	return names
}

// checkStaysGuarded fails if a device could see code after a guarded statement,
// where every work-item would run it.
func (p *prover) checkStaysGuarded(s guardedStatement) {
	from, to := s.statement.From, s.statement.To
	p.checkInvariant(to-1, s.blockEnd+1)
	if p.sym(from) == '{' {
		p.checkInvariant(from-1, from+1)
	} else if p.Variation.MayAddStatements(variation.Span{From: from - 1, To: to}) {
		p.fail(from, mayEndEarly)
	}
	p.checkExtent(s.statement)
}

// checkShadowing notes a doubt if an enum in a cast or sizeof may shadow an id or a bound.
func (p *prover) checkShadowing() {
	for i := p.kernel.Body.From; i < p.guardEnd; i++ {
		if p.word(i) == "enum" && (p.sym(i+1) == '{' || p.sym(i+2) == '{') {
			p.doubt(i, "this enum may shadow an id or a bound")
		}
	}
}

// checkBoundsStayPut looks for a bound that another device could have at another position
// in the parameter list. The snapshot checks how many parameters there are, so that device
// would have to add one on one side of it and drop one on the other. Where an #if could do
// so, this fails; where only macros could, it notes a doubt.
func (p *prover) checkBoundsStayPut() {
	mayDropComma := func(param Param) bool {
		return !p.isInvariant(param.From-1, param.From) || p.isConditional(param.From-1)
	}
	if params := p.kernel.Declared; len(params) == 0 || !slices.ContainsFunc(params[1:], mayDropComma) {
		return
	}
	for _, name := range p.boundParams() {
		const moves = "another device may have this parameter at another position"
		switch {
		case p.isInvariant(p.kernel.NameIndex, name+1), p.isInvariant(name, p.kernel.Body.From):
		case p.hasConditionalParams():
			p.fail(name, moves)
		default:
			p.doubt(name, moves)
		}
	}
}

const mayEndEarly = "a macro may end the guarded statement early on another device; put it in braces"

// checkExtent notes a doubt if a macro could end a guarded statement early on another
// device, so that every work-item would run the rest of it. A macro cannot do that
// from within braces that every device sees.
func (p *prover) checkExtent(statement variation.Span) {
	from := statement.From
	for i := from; i < statement.To; i = p.skipToken(i) {
		if p.sym(i) != '{' || p.strict.FromVaryingMacro(i) {
			continue
		}
		if p.strict.MayAddStatements(variation.Span{From: from, To: i + 1}) {
			p.doubt(statement.From, mayEndEarly)
		}
		from = p.skipToken(i)
	}
	if p.strict.MayAddStatements(variation.Span{From: from, To: statement.To}) {
		p.doubt(statement.From, mayEndEarly)
	}
}
