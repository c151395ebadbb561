package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// guardedStatement is the statement in "if (i < n) statement", where the if is the
// last thing that its block does.
type guardedStatement struct {
	statement variation.Span
	ifIndex   int // the index of the keyword
	blockEnd  int // the index of the end of the enclosing block
}

const effectBeforeGuard = "this may have an effect, and no guard comes before it"

// statements reads the statements of a block that ends at index end. It fails at the
// first that may have an effect.
func (p *prover) statements(list []syntax.Stmt, end int) {
	if len(list) == 0 {
		return
	}
	p.enter(list[0])
	defer p.leave()
	// From index idle on, the block does nothing but return.
	idle := len(list)
	for idle > 0 && isIdle(list[idle-1]) {
		idle--
	}
	for i, s := range list {
		isLast := i+1 >= idle
		switch s := s.(type) {
		case *syntax.If:
			if !p.ifStatement(s, isLast, end) {
				return
			}
		case *syntax.Loop:
			p.strideLoop(s, isLast)
			return
		default:
			p.simpleStatement(s)
		}
	}
}

// isIdle reports whether s is ";" or "return;".
func isIdle(s syntax.Stmt) bool {
	_, isEmpty := s.(*syntax.Empty)
	return isEmpty && tokenCount(s) == 1 || isReturn(s)
}

func isReturn(s syntax.Stmt) bool {
	_, ok := s.(*syntax.Return)
	return ok && tokenCount(s) == 2
}

// simpleStatement reads a statement that may only give variables their values.
func (p *prover) simpleStatement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Empty:
		if isIdle(s) {
			return
		}
	case *syntax.Decl:
		p.declaration(s)
		return
	case *syntax.ExprStmt:
		if a, ok := p.unwrap(s.X).(*syntax.Assign); ok && s.X.Tokens().From == s.From {
			p.update(a)
			return
		}
	}
	p.fail(s.Tokens().From, effectBeforeGuard)
}

// ifStatement reads an if statement in a block that ends at index end. A guard has
// one of two forms: "if (condition) return;", or an if around all the rest of the
// block. It reports whether the statements after it should be read too.
func (p *prover) ifStatement(s *syntax.If, isLast bool, end int) bool {
	then := s.Then.Tokens()
	if p.word(s.From) != "if" {
		p.fail(s.From, "the statement has an attribute")
	}
	list, listEnd := []syntax.Stmt{s.Then}, then.To
	if block, ok := s.Then.(*syntax.Block); ok && p.sym(then.From) == '{' {
		list, listEnd = block.List, then.To-1
	}
	switch returns := onlyReturns(list); {
	case s.Else != nil && !returns:
		p.fail(then.To, "this else runs where the condition fails, so its if is no guard")
	case returns:
		p.conditions = append(p.conditions, variation.Span{From: s.From + 1, To: then.To})
		p.condition(s.Cond, false)
		if s.Else != nil {
			p.fail(then.To, effectBeforeGuard)
		}
		return true
	case !isLast:
		p.fail(s.From, "this if is no guard: it does more than return, and code follows it")
	}
	p.guardedStatements = append(p.guardedStatements, guardedStatement{variation.Span(then), s.From, end})
	p.conditions = append(p.conditions, variation.Span{From: s.From + 1, To: then.From})
	p.condition(s.Cond, true)
	p.statements(list, listEnd)
	return false
}

// onlyReturns reports whether a list starts with "return;", and has no other code.
func onlyReturns(list []syntax.Stmt) bool {
	for _, s := range list {
		if !isIdle(s) {
			return false
		}
	}
	return len(list) > 0 && isReturn(list[0])
}

// declaration reads a declaration of variables.
func (p *prover) declaration(s *syntax.Decl) {
	for i := s.From; i < s.To; i++ {
		switch word := p.word(i); word {
		case "struct", "union":
			if p.sym(i+1) == '{' || p.sym(i+2) == '{' {
				p.fail(i, "a declaration before the guard has %s", word)
			}
		case "local":
			p.fail(i, "the kernel has local memory")
		case "enum", "typedef", "static", "extern", "__attribute", "__typeof", "typeof", "__asm":
			p.fail(i, "a declaration before the guard has %s", word)
		}
	}
	if !p.startsType(s.From) || !p.Declarations.HasKnownLayouts(s.From) {
		p.fail(s.From, "a declaration before the guard has a type that is not understood")
	}
	name := p.Declarations.TypeName(s.From)
	if !p.strict.IndependentOfGroup(variation.Span{From: s.From, To: name.End}) {
		p.fail(s.From, "this type may be in local memory")
	}
	for _, v := range s.Vars {
		declared := &declaredType{v.Var.Type, name}
		p.values[p.sym(v.Var.Index)] = value{declared: declared}
		if v.Init != nil {
			p.store(v.Var.Index, p.evaluate(v.Init).convert(declared))
		}
	}
}

// store makes v the value of the variable that the token at an index names.
func (p *prover) store(name int, v value) {
	v.declared = p.values[p.sym(name)].declared
	p.values[p.sym(name)] = v
}

// startsType reports whether a token starts a type name, and no variable shadows it.
func (p *prover) startsType(index int) bool {
	_, hidden := p.values[p.sym(index)]
	return !hidden && p.Declarations.StartsType(index)
}

// maxAssignedParams limits the assignments to parameters whose values are tracked,
// since each costs a pass over the kernel's header.
const maxAssignedParams = 16

// update reads an assignment to a variable, or to one lane of a variable.
func (p *prover) update(a *syntax.Assign) {
	target, lane := p.unwrap(a.X), -1
	if s, ok := target.(*syntax.Swizzle); ok && len(s.Lanes) == 1 && s.Lanes[0] < s.X.Type().Len {
		target, lane = p.unwrap(s.X), s.Lanes[0]
	}
	name, ok := target.(*syntax.Name)
	if !ok || name.Var.Shared {
		p.fail(a.From, effectBeforeGuard)
	}
	old := p.values[p.sym(name.From)]
	declared := old.declared
	if declared == nil {
		// It is a parameter. The snapshot checks its type, unless that is an enum.
		isTracked := old.kind != unknown && len(p.seen.assignedParams) < maxAssignedParams
		declared = &declaredType{name.T, clc.TypeName{End: name.To, Varies: !isTracked}}
		if isTracked {
			p.seen.assignedParams = append(p.seen.assignedParams, name.Var.Index)
		}
	}
	v := p.evaluate(a.Y)
	if a.Op != 0 {
		v = p.binary(a.Op, a.Common, p.evaluate(a.X).convert(&declaredType{Type: a.Common}), v)
	}
	if lane >= 0 {
		lanes := make([]value, name.T.Len)
		for i := range lanes {
			lanes[i] = old.lane(i)
		}
		lanes[lane] = v
		v = vectorOf(lanes)
	}
	p.store(name.From, v.convert(declared))
}
