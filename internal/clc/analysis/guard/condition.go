package guard

import (
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// maxBounds limits the comparisons that make up one guard.
const maxBounds = 8

// condition records the bounds in a condition, and fails where that may have an
// effect. continuesIfTrue says which result lets a work-item go on to the kernel's work.
func (p *prover) condition(x syntax.Expr, continuesIfTrue bool) {
	p.enter(x)
	defer p.leave()
	connective, alternative := lex.OrOr, lex.AndAnd
	if continuesIfTrue {
		connective, alternative = alternative, connective
	}
	switch x := p.unwrap(x).(type) {
	case *syntax.Unary:
		if x.Op == '!' {
			p.condition(x.X, !continuesIfTrue)
			return
		}
	case *syntax.Binary:
		if x.Op == connective {
			for _, operand := range chain(x) {
				p.condition(operand, continuesIfTrue)
			}
			return
		}
		if x.Op == alternative && p.mayBranch() {
			p.alternatives(x, continuesIfTrue)
			return
		}
		if c, ok := asComparison(x, continuesIfTrue); ok {
			p.compareValues(c, p.evaluate(c.less), p.evaluate(c.greater))
			return
		}
		if p.isExtended && isEquality(x, continuesIfTrue) {
			p.requireEqual(x, p.evaluate(x.X), p.evaluate(x.Y))
			return
		}
	case *syntax.Call:
		if p.vectorCondition(x, continuesIfTrue) {
			return
		}
	}
	if p.isExtended && !continuesIfTrue { // as in "if (i) return;"
		p.requireEqual(x, p.evaluate(p.unwrap(x)), numberOf(constant(0)))
		return
	}
	p.otherTest(x, p.evaluate(x).dependsOn)
}

// chain returns the operands of x, which is of the form a && b && c.
func chain(x *syntax.Binary) []syntax.Expr {
	var operands []syntax.Expr
	for {
		operands = append(operands, x.Y)
		left, ok := asWritten(x.X).(*syntax.Binary)
		if !ok || left.Op != x.Op {
			operands = append(operands, x.X)
			slices.Reverse(operands)
			return operands
		}
		x = left
	}
}

// comparison is a test that lets a work-item continue if less < greater, or also if
// they are equal if orEqual is set.
type comparison struct {
	*syntax.Binary
	less, greater syntax.Expr
	orEqual       bool
}

func asComparison(x *syntax.Binary, continuesIfTrue bool) (comparison, bool) {
	c := comparison{Binary: x, less: x.X, greater: x.Y, orEqual: x.Op == lex.LessEq || x.Op == lex.GreaterEq}
	switch x.Op {
	case '<', lex.LessEq:
	case '>', lex.GreaterEq:
		c.less, c.greater = c.greater, c.less
	default:
		return c, false
	}
	if !continuesIfTrue {
		c.less, c.greater, c.orEqual = c.greater, c.less, !c.orEqual
	}
	return c, true
}

// vectorCondition reads a condition of the form all(id < size) or any(id >= size),
// and reports whether call is one.
func (p *prover) vectorCondition(call *syntax.Call, continuesIfTrue bool) bool {
	function := "any"
	if continuesIfTrue {
		function = "all"
	}
	if call.Name != function || len(call.Args) != 1 || !call.IsBuiltin {
		return false
	}
	x, ok := p.unwrap(call.Args[0]).(*syntax.Binary)
	// any and all test the top bit, which a comparison of scalars never sets.
	if !ok || x.Type().Kind != syntax.Vector {
		return false
	}
	c, ok := asComparison(x, continuesIfTrue)
	if !ok {
		return false
	}
	less, greater := p.evaluate(c.less), p.evaluate(c.greater)
	for i := range x.Type().Len {
		p.compareValues(c, less.lane(i), greater.lane(i))
	}
	return true
}

// compareValues records the bound that c sets, if it sets one, given the values of its operands.
func (p *prover) compareValues(c comparison, id, n value) {
	b := p.boundOf(id, n, c.orEqual)
	if b == nil {
		p.noteNearMiss(c, id.settled(), n)
	}
	if !p.addBound(c.Binary, b) {
		p.otherTest(c, id.dependsOn|n.dependsOn)
	}
}

// boundOf returns the bound that "id < n" sets, or "id <= n" if orEqual is set. It is nil if there is none.
func (p *prover) boundOf(id, n value, orEqual bool) *bound {
	if id = id.settled(); id.kind != globalID || n.kind != number || id.shift != nil && !p.isExtended {
		return nil
	}
	if size := idsBelow(id, n.formula.settled(), orEqual); size != nil {
		return &bound{id: id, size: size}
	}
	return nil
}

// addBound records the bound that a test sets, if it suits the prover's choice, and reports
// whether it did. b may be nil.
func (p *prover) addBound(test syntax.Expr, b *bound) bool {
	switch {
	case b == nil, p.choice == firstDirect && !isDirect(b.id, b.size):
		return false
	case p.bounds[b.id.dim] == nil:
	case p.choice == leastOfAll && p.boundCount < maxBounds:
		if b = p.bounds[b.id.dim].combine("min", b); b == nil {
			return false
		}
	default:
		return false
	}
	p.recordBound(test, b)
	return true
}

// isDirect reports whether a bound suits a proof that [Proof.IsDirect].
func isDirect(id value, size *formula) bool {
	e, requires := size.asWorkSize()
	return isParameter(e) && len(requires) == 0 && id.groupLimit == 0
}

// idsBelow returns the number of global ids for which id, which may be a multiple of the
// global id plus a number, is below n. Both must be settled. It returns nil if n is nil.
func idsBelow(id value, n *formula, orEqual bool) *formula {
	add := id.scale - 1 - id.offset
	if orEqual {
		add++
	}
	switch {
	case id.shift == nil:
	case !id.shift.isConstant():
		n = exactly('-', n, id.shift)
	case id.shift.Low < -maxScale || id.shift.Low > maxScale:
		return nil
	default:
		add -= id.shift.Low
	}
	if n.isConstant() && n.Low > math.MaxInt64-max(add, maxScale) {
		return nil
	}
	size := n
	if add > 0 {
		size = exactly('+', n, constant(add))
	} else if add < 0 {
		size = exactly('-', n, constant(-add))
	}
	if id.scale > 1 {
		size = exactly('/', size, constant(id.scale))
	}
	return size
}

func (p *prover) noteNearMiss(c comparison, less, greater value) {
	switch {
	case p.nearMiss != nil:
	case less.kind == globalID:
		p.nearMiss = lex.Errorf(p.token(c.greater.Tokens().From).Pos,
			"this bound is not computed from integer arguments and constants")
	case less.dependsOn != 0 && greater.dependsOn == 0:
		p.nearMiss = lex.Errorf(p.token(c.less.Tokens().From).Pos, "this is not known to be a global id")
	}
}

// otherTest notes a condition that gives no bound.
func (p *prover) otherTest(x syntax.Node, on dependence) {
	if on&onGroup != 0 {
		p.fail(x.Tokens().From, "this condition depends on the size of the groups or of the launch")
	}
	p.seen.testsID = p.seen.testsID || on&onID != 0
}

func (p *prover) recordBound(test syntax.Expr, b *bound) {
	if p.boundCount == 0 {
		p.guardStart = test.Tokens().From
	}
	p.bounds[b.id.dim] = b
	p.seen.usesMacros = p.seen.usesMacros || p.namesMacroConstant(test)
	p.boundCount++
	p.endGuard(test.Tokens().To)
}

// endGuard notes that extra work-items may run all that has been read, which ends before an index.
func (p *prover) endGuard(index int) {
	p.guardEnd, p.seenByGuard = index, p.seen
	p.groupVariables = p.variablesThatDepend(onGroup)
}

func (p *prover) variablesThatDepend(on dependence) map[lex.Sym]bool {
	names := map[lex.Sym]bool{}
	for name, v := range p.values {
		if v.dependsOn&on != 0 {
			names[name] = true
		}
	}
	return names
}
