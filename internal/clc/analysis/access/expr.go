package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

func (m *machine) operand(x syntax.Expr) operand { return operand{m.eval(x), x.Type()} }

// condition evaluates an expression, and returns the condition that it is true.
func (m *machine) condition(x syntax.Expr) bounds.Ref { return m.truth(m.eval(x), x.Type()) }

// eval evaluates an expression.
func (m *machine) eval(x syntax.Expr) *value {
	t := x.Type()
	if !m.enter(x) {
		return m.unknown(t, fromOther)
	}
	if s := m.declaredSampler(x); s != nil {
		return &value{sampler: s}
	}
	switch x := x.(type) {
	case *syntax.Const:
		return m.constant(x)
	case *syntax.Builtin:
		return m.unknown(t, fromOther)
	case *syntax.Paren:
		return m.eval(x.X)
	case *syntax.Name, *syntax.Deref, *syntax.Index, *syntax.Member, *syntax.Swizzle:
		return m.load(m.locate(x))
	case *syntax.AddressOf:
		return m.address(m.locate(x.X))
	case *syntax.Cast:
		if x.X.Type().Kind == syntax.Array {
			return m.convert(operand{m.address(m.locate(x.X)), &syntax.Type{Kind: syntax.Pointer}}, t, x.From)
		}
		return m.convert(m.operand(x.X), t, x.From)
	case *syntax.Unary:
		return m.unary(x.Op, t, m.operand(x.X))
	case *syntax.Binary:
		return m.evalBinary(x)
	case *syntax.Assign:
		return m.assign(x)
	case *syntax.IncDec:
		return m.incDec(x)
	case *syntax.Conditional:
		return m.conditional(x)
	case *syntax.Call:
		return m.call(x)
	case *syntax.VectorLiteral:
		return m.vectorLiteral(x)
	case *syntax.InitList:
		return m.initList(x)
	case *syntax.StmtExpr:
		return m.statementExpression(x)
	}
	m.giveUp(x.Tokens().From, reasonUnreadable)
	return m.unknown(t, fromOther)
}

func (m *machine) constant(x *syntax.Const) *value {
	if x.T.IsInteger() {
		return &value{node: m.Const(x.Int)}
	}
	v := m.unknown(x.T, fromFloat)
	v.nonZero, v.hasNonZero = bounds.False, true
	if x.Float != 0 {
		v.nonZero = bounds.True
	}
	return v
}

func (m *machine) evalBinary(x *syntax.Binary) *value {
	switch {
	case x.Op == ',':
		m.eval(x.X)
		return m.eval(x.Y)
	case (x.Op == lex.AndAnd || x.Op == lex.OrOr) && x.T.Kind != syntax.Vector:
		return &value{node: m.logical(x)}
	}
	left := m.operand(x.X)
	return m.binary(x.Op, x.T, left, m.operand(x.Y), x.From)
}

// logical evaluates && or || of scalars, whose right side may not run.
func (m *machine) logical(x *syntax.Binary) bounds.Ref {
	left := m.condition(x.X)
	var right bounds.Ref
	evalRight := func() { right = m.condition(x.Y) }
	if x.Op == lex.AndAnd {
		m.branch(left, evalRight, func() {})
		return m.And(left, right)
	}
	m.branch(left, func() {}, evalRight)
	return m.Or(left, right)
}

func (m *machine) conditional(x *syntax.Conditional) *value {
	cond := m.operand(x.Cond)
	var then, otherwise *value
	evalThen := func() {
		if x.Then == nil {
			then = m.convert(cond, x.T, x.From)
		} else {
			then = m.eval(x.Then)
		}
	}
	if cond.t.Kind == syntax.Vector {
		evalThen()
		return m.selectLanes(x.T, m.operand(x.Else), operand{then, x.T}, cond)
	}
	truth := m.truth(cond.value, cond.t)
	m.branch(truth, evalThen, func() { otherwise = m.eval(x.Else) })
	return m.choose(x.T, truth, then, otherwise)
}

func (m *machine) assign(x *syntax.Assign) *value {
	right := m.operand(x.Y)
	p := m.locate(x.X)
	v := right.value
	if x.Op != 0 {
		old := operand{m.convert(operand{m.loadToUpdate(p), p.t}, x.Common, x.From), x.Common}
		v = m.convert(operand{m.binary(x.Op, x.Common, old, right, x.From), x.Common}, p.t, x.From)
	}
	if root := p.inMemory(); root != nil && (x.Op == '+' || x.Op == '-') {
		m.keepStored(root.value)
	}
	m.store(p, v)
	return v
}

// loadToUpdate is load for a place that is about to be written. The write is all that
// needs to be checked.
func (m *machine) loadToUpdate(p *place) *value {
	if root := p.inMemory(); root != nil {
		m.noteUpdate(root.value, root.extentOfStore(p), p.index)
		return m.computed(p.t, fromMemory, nil, true)
	}
	return m.load(p)
}

var intType = syntax.IntegerOf(4, true)

func (m *machine) incDec(x *syntax.IncDec) *value {
	p := m.locate(x.X)
	old := operand{m.loadToUpdate(p), p.t}
	op, common := lex.Sym('+'), p.t
	if x.Op == lex.Dec {
		op = '-'
	}
	if p.t.IsInteger() && p.t.Size < intType.Size {
		common = intType
	}
	sum := m.binary(op, common, operand{old.value, common}, operand{&value{node: bounds.One}, intType}, x.From)
	v := m.convert(operand{sum, common}, p.t, x.From)
	m.store(p, v)
	if x.Postfix {
		return old.value
	}
	return v
}

func (m *machine) vectorLiteral(x *syntax.VectorLiteral) *value {
	if len(x.Elems) == 1 && !x.Braces {
		return m.convert(m.operand(x.Elems[0]), x.T, x.From)
	}
	v := &value{}
	for _, elem := range x.Elems {
		part := m.operand(elem)
		if part.t.Kind != syntax.Vector {
			v.lanes = append(v.lanes, m.convert(part, x.T.Elem, x.From))
		}
		for i := 0; part.t.Kind == syntax.Vector && i < part.t.Len; i++ {
			v.lanes = append(v.lanes, m.convert(operand{m.lane(part.value, part.t, i), part.t.Elem}, x.T.Elem, x.From))
		}
		if part.t.Kind == syntax.Unknown { // It may fill any number of lanes.
			v.lanes = make([]*value, x.T.Len+1)
		}
	}
	for x.Braces && len(v.lanes) < x.T.Len {
		v.lanes = append(v.lanes, &value{hasNonZero: true})
	}
	if len(v.lanes) != x.T.Len {
		return m.unknown(x.T, fromOther)
	}
	return v
}

func (m *machine) initList(x *syntax.InitList) *value {
	v, placesAreKnown := &value{}, true
	for _, elem := range x.Elems {
		part := m.operand(elem.Value)
		m.escape(part.value, elem.Value.Tokens().From, reasonStored)
		placesAreKnown = placesAreKnown && elem.Offset >= 0
		if part.t.Kind != syntax.Pointer {
			v = withMember(v, member{part, elem.Offset})
		}
	}
	if kind := x.T.Kind; !placesAreKnown || kind != syntax.Struct && kind != syntax.Union && kind != syntax.Array {
		return m.unknown(x.T, fromOther)
	}
	return v
}

func (m *machine) statementExpression(x *syntax.StmtExpr) *value {
	list := x.Body.List
	for i, s := range list {
		if last, ok := s.(*syntax.ExprStmt); ok && i == len(list)-1 {
			return m.convert(m.operand(last.X), x.T, last.From)
		}
		m.execute(s)
	}
	return m.unknown(x.T, fromOther)
}
