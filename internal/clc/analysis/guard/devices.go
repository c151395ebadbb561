package guard

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

const variesByDevice = "this may differ on another device, or under another -D option"

// checkDevices fails unless the guard also gives the work size on devices with other
// macros.
//
// For Program.Prove, this decides the signature of the generated function, so it must
// never change. A new reason for doubt belongs in checkRounding.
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
	if p.infers {
		p.checkWork()
	} else {
		p.checkIndependentOfGroup(p.variation)
	}
}

// isInvariant reports whether every device sees the same tokens in [from, to).
func (p *prover) isInvariant(from, to int) bool {
	return p.variation.Invariant(variation.Span{From: from, To: to})
}

// checkInvariant fails, at the first token that may differ, unless isInvariant.
func (p *prover) checkInvariant(from, to int) {
	if p.isInvariant(from, to) {
		return
	}
	at := from
	for p.infers && at < to-1 && p.isInvariant(max(at-1, from), at+1) {
		at++
	}
	p.fail(at, variesByDevice)
}

// checkHeader fails unless every device gets this definition of the kernel, with the
// same names for the parameters that its bounds are computed from.
func (p *prover) checkHeader() {
	name := p.kernel.NameIndex
	if !p.variation.HasOneDefinition(p.sym(name)) {
		p.fail(name, "another device or a linked object may have another definition of the kernel")
	}
	p.checkInvariant(name, name+1)
	// The snapshot checks the types of the parameters, but not their names.
	for _, param := range p.boundParams() {
		p.checkInvariant(param, param+1)
	}
	if len(p.Unit.BranchEventsIn(name+1, p.kernel.Body.From+1)) > 0 {
		p.checkConditionalParams()
	}
}

// checkConditionalParams is checkHeader for a header that has an #if in it.
func (p *prover) checkConditionalParams() {
	name := p.kernel.NameIndex
	if !p.infers || !p.variation.BranchesAreBalanced(variation.Span{From: name + 1, To: p.kernel.Body.From + 1}) {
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
	names := slices.Clone(p.assignedParams)
	for _, b := range p.bounds[:p.dimensions()] {
		for _, param := range b.params {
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
}

func (p *prover) checkIndependentOfGroup(a *variation.Analysis) {
	if !a.IndependentOfGroup(variation.Span{From: p.guardEnd - 1, To: p.kernel.Body.To}) {
		p.fail(p.guardEnd, "the code after the guard depends on the work size")
	}
}

// checkRounding fails unless a kernel that has a guard surely gives the same result
// when its work size is rounded up.
func (p *prover) checkRounding() {
	strict := p.Strict()
	if !strict.HasOneDefinition(p.sym(p.kernel.NameIndex)) {
		p.fail(p.kernel.NameIndex, "a linked object may replace the kernel")
	}
	p.checkShadowing(strict)
	p.checkBoundsStayPut()
	for _, s := range p.guardedStatements {
		if s.ifIndex < p.guardEnd {
			p.checkExtent(strict, s.statement)
		}
	}
	if !p.infers { // checkWork has done this.
		p.checkIndependentOfGroup(strict)
	}
}

// checkShadowing fails if a name in or before the guard may mean something else than
// the prover took it for. The program may declare a function in place of a built-in
// one, and an enum in a cast or sizeof may shadow an id or a parameter.
func (p *prover) checkShadowing(strict *variation.Analysis) {
	for i := p.kernel.Body.From; i < p.guardEnd; i++ {
		word := p.word(i)
		if word == "enum" && (p.sym(i+1) == '{' || p.sym(i+2) == '{') {
			p.fail(i, "this enum may shadow an id or a bound")
		}
		if word == "sizeof" || p.sym(i+1) != '(' || p.infers { // Program.Infer checks each call as it reads it.
			continue
		}
		if (word == "get_global_id" || isPlainFunction(word)) && !strict.IsBuiltin(p.sym(i)) {
			p.fail(i, "the program may declare its own %s", word)
		}
	}
}

// checkBoundsStayPut fails if another device could have a bound at another position
// in the parameter list. The snapshot checks how many parameters there are, so
// macros would have to add one on one side of it and drop one on the other.
func (p *prover) checkBoundsStayPut() {
	mayDropComma := func(param Param) bool {
		return !p.isInvariant(param.From-1, param.From) || p.isConditional(param.From-1)
	}
	if params := p.kernel.Declared; len(params) == 0 || !slices.ContainsFunc(params[1:], mayDropComma) {
		return
	}
	for _, name := range p.boundParams() {
		after := name + 1
		if p.infers { // A conditional directly after the name counts too.
			after = name
		}
		if !p.isInvariant(p.kernel.NameIndex, name+1) && !p.isInvariant(after, p.kernel.Body.From) {
			p.fail(name, "another device may have this parameter at another position")
		}
	}
}

const mayEndEarly = "a macro may end the guarded statement early on another device; put it in braces"

// checkExtent fails if a macro could end a guarded statement early on another
// device, so that every work-item would run the rest of it. A macro cannot do that
// from within braces that every device sees.
func (p *prover) checkExtent(strict *variation.Analysis, statement variation.Span) {
	from := statement.From
	for i := from; i < statement.To; i = p.skipToken(i) {
		if p.sym(i) != '{' || strict.FromVaryingMacro(i) {
			continue
		}
		if strict.MayAddStatements(variation.Span{From: from, To: i + 1}) {
			p.fail(statement.From, mayEndEarly)
		}
		from = p.skipToken(i)
	}
	if strict.MayAddStatements(variation.Span{From: from, To: statement.To}) {
		p.fail(statement.From, mayEndEarly)
	}
}
