package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// execute runs a statement, which may be nil.
func (m *machine) execute(s syntax.Stmt) {
	if s == nil || !m.enter(s) {
		return
	}
	switch s := s.(type) {
	case *syntax.Empty:
	case *syntax.Block:
		for _, inner := range s.List {
			m.execute(inner)
		}
		m.endScope(s.List...)
	case *syntax.Decl:
		for _, v := range s.Vars {
			m.declare(v.Var, m.unknown(v.Var.Type, fromVariable))
			if v.Init != nil {
				m.declare(v.Var, m.convert(m.operand(v.Init), v.Var.Type, v.Var.Index))
			}
		}
	case *syntax.ExprStmt:
		m.eval(s.X)
	case *syntax.If:
		m.branch(m.condition(s.Cond), func() { m.execute(s.Then) }, func() { m.execute(s.Else) })
	case *syntax.Loop:
		m.execute(s.Init)
		m.loop(s)
		m.endScope(s.Init)
	case *syntax.Switch:
		m.switchStatement(s)
	case *syntax.Labeled:
		m.execute(s.Body)
	case *syntax.Break:
		m.frame.breaks = append(m.frame.breaks, m.leave())
	case *syntax.Continue:
		m.frame.continues = append(m.frame.continues, m.leave())
	case *syntax.Return:
		result := &value{}
		if s.Value != nil {
			result = m.eval(s.Value)
		} else if m.frame.Result.Kind != syntax.Void {
			result = m.unknown(m.frame.Result, fromOther)
		}
		m.returnValue(result)
	case *syntax.Goto:
		m.giveUp(s.From, reasonGoto)
	default:
		m.giveUp(s.Tokens().From, reasonUnreadable)
	}
}

// endScope forgets the variables that some statements declare.
func (m *machine) endScope(list ...syntax.Stmt) {
	for _, s := range list {
		if decl, ok := s.(*syntax.Decl); ok {
			for _, v := range decl.Vars {
				m.declare(v.Var, nil)
			}
		}
	}
}

// breakable runs code that a break leaves, and returns the states at those breaks.
func (m *machine) breakable(run func()) []state {
	f := m.frame
	outer := f.breaks
	f.breaks = nil
	run()
	breaks := f.breaks
	f.breaks = outer
	return breaks
}

func (m *machine) switchStatement(s *syntax.Switch) {
	list := []syntax.Stmt{s.Body}
	if block, ok := s.Body.(*syntax.Block); ok {
		list = block.List
	}
	tag := m.operand(s.Tag)
	matches, ok := m.matchCases(tag, list)
	if !ok {
		m.giveUp(s.From, reasonUnreadable)
		return
	}
	// A case may jump past a declaration, and its variable is still in scope.
	for _, inner := range list {
		if decl, ok := inner.(*syntax.Decl); ok {
			for _, v := range decl.Vars {
				m.declare(v.Var, m.unknown(v.Var.Type, fromVariable))
			}
		}
	}
	entry, jumps := m.leave(), len(m.frame.returns)+len(m.frame.continues)
	breaks := m.breakable(func() {
		for _, inner := range list {
			for label, ok := inner.(*syntax.Case); ok; label, ok = inner.(*syntax.Case) {
				m.join(m.fork(entry, matches[label]))
				inner = label.Body
			}
			m.execute(inner)
		}
	})
	m.join(append(breaks, m.fork(entry, matches[nil]))...)
	if m.running() && jumps == len(m.frame.returns)+len(m.frame.continues) {
		m.path = entry.path // Every work-item has come out again.
	}
	m.endScope(list...)
}

// matchCases returns the condition for each label among the statements of a switch, and
// under nil that for skipping them all. It fails if a label lies deeper, as in a loop.
func (m *machine) matchCases(tag operand, list []syntax.Stmt) (matches map[*syntax.Case]bounds.Ref, ok bool) {
	t, ok := integerType(tag.t)
	matches = map[*syntax.Case]bounds.Ref{}
	var fallback *syntax.Case
	matchesAny := bounds.False
	for _, s := range list {
		for label, isLabel := s.(*syntax.Case); isLabel; label, isLabel = s.(*syntax.Case) {
			s = label.Body
			if label.Default {
				fallback = label
				continue
			}
			low, high := m.Const(label.Low), m.Const(label.High)
			matches[label] = m.Binary(bounds.Equal, t, tag.node, low)
			if low != high {
				matches[label] = m.Not(m.Or(m.Binary(bounds.Less, t, tag.node, low), m.Binary(bounds.Less, t, high, tag.node)))
			}
			matchesAny = m.Or(matchesAny, matches[label])
		}
		ok = ok && !m.holdsLabel(s)
	}
	matches[fallback] = m.Not(matchesAny)
	return matches, ok
}

// holdsLabel reports whether a statement has a label of the switch around it, or text
// that was not read, which could be one.
func (m *machine) holdsLabel(s syntax.Stmt) (found bool) {
	syntax.Walk(s, func(n syntax.Node) bool {
		m.workLeft--
		switch n.(type) {
		case *syntax.Case, *syntax.BadStmt:
			found = true
		case *syntax.Switch, syntax.Expr:
			return false
		}
		found = found || m.workLeft < 0
		return !found
	})
	return found
}
