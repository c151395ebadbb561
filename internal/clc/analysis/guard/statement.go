package guard

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

const effectBeforeGuard = "this may have an effect, and no guard comes before it"

// statements reads the statements of a block. It fails at the first that may have an effect.
// endsKernel says that no code follows the block.
func (p *prover) statements(list []syntax.Stmt, endsKernel bool) {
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
	for i, s := range list[:idle] {
		isLast := endsKernel && i+1 == idle
		switch s := s.(type) {
		case *syntax.If:
			p.ifStatement(s, isLast)
		case *syntax.Loop:
			p.strideLoop(s, isLast)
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

// ifStatement reads an if statement. A guard has one of two forms: "if (condition) return;",
// or an if around all the rest of the kernel. isLast says that no code follows it.
func (p *prover) ifStatement(s *syntax.If, isLast bool) {
	if p.word(s.From) != "if" {
		p.fail(s.From, "the statement has an attribute")
	}
	list, elseIndex := p.statementsOf(s.Then), s.Then.Tokens().To
	switch returns := onlyReturns(list); {
	case s.Else == nil && returns:
		p.condition(s.Cond, false)
	case s.Else == nil && isLast:
		p.condition(s.Cond, true)
		p.statements(list, true)
	case p.mayBranch():
		p.branch(s)
	case returns:
		p.condition(s.Cond, false)
		p.fail(elseIndex, effectBeforeGuard)
	case s.Else != nil:
		p.fail(elseIndex, "this else runs where the condition fails, so its if is no guard")
	default:
		p.fail(s.From, "this if is no guard: it does more than return, and code follows it")
	}
}

// statementsOf returns the statements in an arm of an if.
func (p *prover) statementsOf(arm syntax.Stmt) []syntax.Stmt {
	if block, ok := arm.(*syntax.Block); ok && p.sym(block.From) == '{' {
		return block.List
	}
	return []syntax.Stmt{arm}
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
		case "enum", "typedef", "static", "extern", "__attribute", "__typeof", "typeof", "__asm":
			p.fail(i, "a declaration before the guard has %s", word)
		}
	}
	if slices.ContainsFunc(s.Vars, isLocal) {
		p.fail(s.From, "the kernel has local memory")
	}
	if !p.startsType(s.From) || !p.declarations.HasKnownLayouts(s.From) {
		p.fail(s.From, "a declaration before the guard has a type that is not understood")
	}
	name := p.declarations.TypeName(s.From)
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
	return !hidden && p.declarations.StartsType(index)
}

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
		// It is a parameter, whose type is left unknown if it is an enum.
		declared = &declaredType{name.T, clc.TypeName{End: name.To, Unknown: old.kind == unknown}}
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
