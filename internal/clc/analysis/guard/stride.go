package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// strideLoop is a loop of the form
//
//	for (int i = get_global_id(0); i < n; i += get_global_size(0))
//
// Whatever the work size, the work-items together run each iteration once.
type strideLoop struct {
	*syntax.Loop
	test comparison
	// index is the variable that it counts with, and step the assignment that adds the stride.
	index *syntax.Var
	step  *syntax.Assign
	// statements is the body without the step, and work covers their tokens.
	statements []syntax.Stmt
	work       syntax.Span
	// workItemVariables holds the variables, other than index, that depend on the
	// work-item or on the size of the launch.
	workItemVariables map[lex.Sym]bool
}

// strideLoop reads a loop. If it is a grid-stride loop, its condition is the guard.
// isLast says that no code follows it.
func (p *prover) strideLoop(s *syntax.Loop, isLast bool) {
	if p.boundCount > 0 || s.TestsLast || s.Cond == nil {
		p.fail(s.From, effectBeforeGuard)
	}
	if s.Init != nil {
		p.simpleStatement(s.Init)
	}
	loop := p.matchLoop(s)
	id, n := p.evaluate(loop.test.less), p.evaluate(loop.test.greater)
	if id.kind != globalID || id.scale != 1 || id.offset != 0 || id.shift != nil {
		p.fail(s.From, effectBeforeGuard)
	}
	p.nearMiss = nil // This loop is the best candidate, so its fault is the one to report.
	stride := p.stride(loop)
	p.checkPointers()
	size := idsBelow(id, n.formula.settled(), loop.test.orEqual)
	switch {
	case size == nil:
		p.noteNearMiss(loop.test, id, n)
		p.fail(s.From, effectBeforeGuard)
	case stride.kind != globalSize || stride.dim != id.dim:
		p.fail(loop.step.From, "the loop's stride is not known to be the global size")
	case id.dim != 0 || p.seen.idsRead[1] || p.seen.idsRead[2]:
		p.fail(s.From, "a grid-stride loop is proved only in a kernel of one dimension")
	case !isLast:
		p.fail(s.To, "code follows the grid-stride loop")
	case p.seen.testsID, p.seen.mayFault:
		p.fail(s.From, "the code before the grid-stride loop depends on the work-item")
	}

	loop.workItemVariables = p.variablesThatDepend(onID | onGroup)
	delete(loop.workItemVariables, p.sym(loop.index.Index))
	id.limit, id.groupLimit = min(id.limit, stride.limit), leastLimit(id.groupLimit, stride.groupLimit)
	p.loop = loop
	p.recordBound(loop.test.Binary, &bound{id: id, size: size})
}

// matchLoop finds the parts of a loop that compares a variable with a bound, and that
// ends each iteration by assigning to it.
func (p *prover) matchLoop(s *syntax.Loop) *strideLoop {
	loop := &strideLoop{Loop: s, statements: []syntax.Stmt{s.Body}, work: s.Body.Tokens()}
	if block, ok := s.Body.(*syntax.Block); ok {
		loop.statements = block.List
	}
	step := s.Post
	if last := len(loop.statements) - 1; step == nil && last >= 0 {
		if statement, ok := loop.statements[last].(*syntax.ExprStmt); ok {
			step, loop.statements, loop.work.To = statement.X, loop.statements[:last], statement.From
		}
	}
	if x, ok := p.unwrap(s.Cond).(*syntax.Binary); ok && step != nil {
		loop.step, _ = p.unwrap(step).(*syntax.Assign)
		if loop.test, ok = asComparison(x, true); ok {
			loop.index = p.variableOf(withoutCasts(loop.test.less))
		}
	}
	if loop.index == nil || loop.step == nil || p.variableOf(loop.step.X) != loop.index {
		p.fail(s.From, effectBeforeGuard)
	}
	// The prover knows only the variables from before the body.
	syntax.Walk(loop.step, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && name.Var.Index > loop.work.From {
			p.fail(name.From, "the loop's stride is declared in its body")
		}
		return true
	})
	return loop
}

func withoutCasts(x syntax.Expr) syntax.Expr {
	for {
		cast, ok := syntax.Unparen(x).(*syntax.Cast)
		if !ok {
			return x
		}
		x = cast.X
	}
}

// stride returns what the step adds to the index, as a value of the type that the sum
// is computed in.
func (p *prover) stride(loop *strideLoop) value {
	if loop.step.Op == '+' {
		return p.evaluate(loop.step.Y)
	}
	sum, ok := p.unwrap(loop.step.Y).(*syntax.Binary)
	switch {
	case !ok || loop.step.Op != 0 || sum.Op != '+':
	case p.variableOf(sum.X) == loop.index:
		return p.evaluate(sum.Y)
	case p.variableOf(sum.Y) == loop.index:
		return p.evaluate(sum.X)
	}
	return value{}
}
