package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// ending decides whether a loop ends whatever its reads give.
type ending struct {
	*origins
	// changes counts the places in the loop that write each variable.
	changes map[*syntax.Var]int
	// steps holds the variables that each round changes once, by an amount that is not from
	// memory, and the expressions that do so.
	steps map[*syntax.Var]syntax.Expr
}

// endsAnyway reports a loop such as "for (j = start[i]; j < start[i + 1]; j++)", in which a
// counter reaches its bound even if bad reads gave zeros for both.
func (s *Survey) endsAnyway(f *function, loop *syntax.Loop, o *origins) bool {
	writes, _ := countWrites(loop.Cond, loop.Post, loop.Body)
	e := ending{origins: o, changes: writes, steps: map[*syntax.Var]syntax.Expr{}}
	for _, x := range inEachRound(loop) {
		object, isWrite := syntax.ExposedObject(x)
		if assign, ok := x.(*syntax.Assign); !isWrite || ok && o.usesMemory(assign.Y) {
			continue
		}
		if v := variableOf(object); v != nil && e.changes[v] == 1 && s.isPlain(f, v) {
			e.steps[v] = x
		}
	}
	return slices.ContainsFunc(appendOperands(nil, loop.Cond, lex.AndAnd), e.turnsFalse)
}

// inEachRound returns the expressions that a loop evaluates between any two tests of its condition.
func inEachRound(loop *syntax.Loop) []syntax.Expr {
	list := appendOperands(nil, loop.Post, ',')
	if block, ok := loop.Body.(*syntax.Block); ok && !syntax.Holds(block, skipsRest) {
		for _, s := range block.List {
			if statement, ok := s.(*syntax.ExprStmt); ok {
				list = appendOperands(list, statement.X, ',')
			}
		}
	}
	return list
}

// appendOperands appends the parts of x, which may be nil, that an operator joins.
func appendOperands(list []syntax.Expr, x syntax.Expr, op lex.Sym) []syntax.Expr {
	if x == nil {
		return list
	}
	if binary, ok := syntax.Unparen(x).(*syntax.Binary); ok && binary.Op == op {
		return appendOperands(appendOperands(list, binary.X, op), binary.Y, op)
	}
	return append(list, syntax.Unparen(x))
}

var mirrored = map[lex.Sym]lex.Sym{'<': '>', '>': '<', lex.LessEq: lex.GreaterEq, lex.GreaterEq: lex.LessEq}

// turnsFalse reports whether the steps make a test false at last.
func (e ending) turnsFalse(test syntax.Expr) bool {
	if !e.usesMemory(test) {
		return syntax.NamesAny(test, func(v *syntax.Var) bool { return e.steps[v] != nil })
	}
	x, ok := test.(*syntax.Binary)
	return ok && (e.reaches(x.X, x.Op, x.Y) || e.reaches(x.Y, mirrored[x.Op], x.X))
}

// reaches reports whether a counter moves towards a bound until a comparison of the two fails.
func (e ending) reaches(counter syntax.Expr, comparison lex.Sym, bound syntax.Expr) bool {
	v := variableOf(withoutConversions(counter))
	if e.steps[v] == nil || !v.Type.IsInteger() && !isPointer(v.Type) || counter.Type().Kind == syntax.Float {
		return false
	}
	if hasEffects(bound) || syntax.NamesAny(bound, func(v *syntax.Var) bool { return e.changes[v] > 0 }) {
		return false
	}
	var op lex.Sym
	switch step := e.steps[v].(type) {
	case *syntax.IncDec:
		op = step.Op
	case *syntax.Assign:
		op = step.Op
	}
	isSigned := isPointer(v.Type) || v.Type.Signed && counter.Type().Signed
	switch comparison {
	case '<', lex.LessEq: // Without a sign, 0 - 1 is a bound that may never be reached.
		mayWrap := !isSigned && e.usesMemory(bound) && e.usesAny(bound, e.fromSubtraction)
		return (op == lex.Inc || op == '+') && !mayWrap
	case '>', lex.GreaterEq: // Without a sign, a counter may step over 0, and never gets below it.
		return isSigned && (op == lex.Dec || op == '-') || op == lex.Dec && comparison == '>'
	}
	return false
}
