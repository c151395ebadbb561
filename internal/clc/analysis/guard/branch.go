package guard

import (
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// maxBranches limits the ifs and alternatives that are followed both ways in one kernel.
const maxBranches = 64

// mayBranch reports whether to follow both ways through an if or a condition. That serves only
// to find a bound that is missing.
func (p *prover) mayBranch() bool {
	return p.isExtended && p.branchCount < maxBranches && !p.bounds.limits(p.seen.idsRead)
}

// branch reads an if that is no guard by itself. Each of its arms must have a guard before its
// first effect, or have no effect.
func (p *prover) branch(s *syntax.If) {
	p.branchCount++
	bounds, values, boundCount := p.bounds, p.values, p.boundCount
	var exits []region // the work-items that may come out of each arm
	for i, arm := range []syntax.Stmt{s.Then, s.Else} {
		p.bounds, p.values = bounds, maps.Clone(values)
		if arm != nil {
			p.readArm(s.Cond, i == 0, arm)
		}
		if arm == nil || !slices.ContainsFunc(p.statementsOf(arm), isReturn) {
			exits = append(exits, p.bounds)
		}
	}
	p.bounds, p.values = bounds, values
	if exits != nil {
		p.bounds = enclosing(exits)
	}
	p.forgetChanges(s)
	p.endBranch(s, boundCount)
}

// readArm reads the statement that runs if a condition has some result.
func (p *prover) readArm(condition syntax.Expr, result bool, arm syntax.Stmt) {
	stop := lex.Try(func() {
		p.condition(condition, result)
		p.statements(p.statementsOf(arm), false)
	})
	switch {
	case stop == nil:
	case p.bounds.limits(p.seen.idsRead):
		p.addWork(arm.Tokens().To)
	case result:
		p.abandon(stop)
	default:
		p.abandon(lex.Errorf(p.token(arm.Tokens().From-1).Pos, "this else runs where the condition fails, and has no guard of its own"))
	}
}

// alternatives reads a condition that lets a work-item go on if any one of its operands does,
// as "i < n || i < m" does.
func (p *prover) alternatives(x *syntax.Binary, continuesIfTrue bool) {
	p.branchCount++
	bounds, boundCount := p.bounds, p.boundCount
	var passing []region
	for _, operand := range chain(x) {
		p.bounds = bounds
		if stop := lex.Try(func() { p.condition(operand, continuesIfTrue) }); stop != nil {
			p.abandon(stop)
		}
		passing = append(passing, p.bounds)
		// Only the work-items that fail a bound evaluate the next operand.
		p.seen.testsID = p.seen.testsID || p.boundCount > boundCount
	}
	p.bounds = enclosing(passing)
	p.endBranch(x, boundCount)
}

// abandon ends the search without a proof. The bounds so far do not stand, as they hold for
// only one of several ways.
func (p *prover) abandon(reason *lex.Error) {
	p.bounds = region{}
	panic(reason)
}

// endBranch makes all of n a part of the guard if it has a bound, since the work-items that fail
// that bound go on through the rest of n, and past it. earlierBounds counts the bounds before n.
func (p *prover) endBranch(n syntax.Node, earlierBounds int) {
	if p.boundCount > earlierBounds {
		p.seen.testsID = true
		p.endGuard(n.Tokens().To)
	}
}

// forgetChanges forgets the value of each variable that an if may change, and notes if it may
// leave a pointer to one. It looks at the whole if, since the arms' work has not been read.
func (p *prover) forgetChanges(s *syntax.If) {
	on := onID
	if p.seen.asksAboutGroup {
		on |= onGroup
	}
	syntax.Walk(s, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.BadStmt, *syntax.BadExpr:
			p.seen.addressTaken = n.Tokens().From
		}
		target, isWrite := syntax.ExposedObject(n)
		if target == nil || syntax.SpaceOf(target) != syntax.Private {
			return true
		}
		if v := syntax.RootVariable(target); v != nil && v.Index < s.From {
			p.store(v.Index, value{dependsOn: on})
			if !isWrite {
				p.seen.addressTaken = n.Tokens().From
			}
		}
		return true
	})
}
