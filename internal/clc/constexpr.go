package clc

import (
	"math"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// number reads a constant expression that is not a string.
func (p *Parser) number() expr.Value {
	pos := p.Peek(0).Pos
	v := p.Eval()
	if v.Class == expr.String {
		lex.Fail(pos, "a string is not a number")
	}
	return v
}

func (p *Parser) integer(what string) expr.Value {
	pos := p.Peek(0).Pos
	v := p.Eval()
	if !v.IsInt() {
		lex.Fail(pos, "%s must be an integer", what)
	}
	return v
}

// nonNegative reads a constant integer that must not be negative. It returns at
// most math.MaxInt64.
func (p *Parser) nonNegative(what string) int64 {
	pos := p.Peek(0).Pos
	v := p.integer(what)
	if v.Negative() {
		lex.Fail(pos, "%s is negative", what)
	}
	return int64(min(uint64(v.Int), math.MaxInt64))
}

// requireLayout returns t, and fails if its size is not known.
func (p *Parser) requireLayout(t QualifiedType, pos lex.Pos) QualifiedType {
	if err := t.layoutError(pos); err != nil {
		panic(err)
	}
	return t
}

func sizeValue(n int64) expr.Value { return expr.Value{Type: expr.SizeT, Int: n} }

// Operand implements expr.Scope.
func (p *Parser) Operand() expr.Value {
	t := p.Next()
	if sym := p.lookUp(t.Sym); sym != nil && sym.kind != typedefSymbol {
		if sym.err != nil {
			panic(withDefaultPos(sym.err, t.Pos))
		}
		return sym.value
	}
	switch p.word(t) {
	case "true":
		return expr.Value{Type: expr.Boolean, Int: 1}
	case "false":
		return expr.Value{Type: expr.Boolean}
	case "__extension__":
		return p.Unary()
	case "sizeof":
		return sizeValue(int64(p.requireLayout(p.typeOf(), t.Pos).Size))
	case "__alignof":
		return sizeValue(int64(p.requireLayout(p.typeOf(), t.Pos).Align))
	case "vec_step":
		n := p.requireLayout(p.typeOf(), t.Pos)
		if n.Kind != Vector {
			return sizeValue(1)
		}
		return sizeValue(int64(n.Size / n.Elem.Size))
	case "__builtin_offsetof", "offsetof":
		p.Expect('(')
		n := p.requireLayout(p.typeName(), t.Pos).TypeNode
		p.Expect(',')
		n, first := p.memberAccess(n)
		_, rest := p.postfixOperators(QualifiedType{TypeNode: n})
		p.Expect(')')
		return sizeValue(first + rest)
	}
	lex.Fail(t.Pos, "%s is not a constant; if it is a macro, define it with -D", p.Set.Quote(t))
	return expr.Value{}
}

func (p *Parser) castNext() bool { return p.Peek(0).Sym == '(' && p.startsType(p.Peek(1)) }

func (p *Parser) parenthesizedType() QualifiedType {
	p.Index++
	t := p.typeName()
	p.Expect(')')
	return t
}

// Cast implements expr.Scope.
func (p *Parser) Cast() (expr.Type, bool) {
	if !p.castNext() {
		return expr.Type{}, false
	}
	pos := p.Peek(0).Pos
	t, ok := p.requireLayout(p.parenthesizedType(), pos).arithmetic()
	if !ok {
		lex.Fail(pos, "a constant can be cast only to a scalar type")
	}
	return t, true
}

// typeOf reads the operand of sizeof, and returns its type.
func (p *Parser) typeOf() QualifiedType {
	if p.inBody != nil {
		return p.inBody.operandType()
	}
	if p.castNext() {
		return p.parenthesizedType()
	}
	start := p.Index
	if t, ok := p.lvalue(); ok {
		return t
	}
	p.Index = start
	return QualifiedType{TypeNode: p.scalar(p.Unary().Type)}
}

// lvalue reads an expression that designates an object, such as "table[0]" or
// "((body *)0)->mass", and returns its type. It reports false for any other
// expression.
func (p *Parser) lvalue() (t QualifiedType, ok bool) {
	p.Enter()
	defer p.Leave()
	p.countPart()
	first := p.Peek(0)
	switch sym := p.symbols[first.Sym]; {
	case p.castNext():
		t = p.parenthesizedType()
		if p.Peek(0).Kind != lex.Number && p.Peek(0).Sym != '(' {
			return t, false
		}
		p.Index = p.SkipToken(p.Index)
		return t, true
	case p.Accept('*'):
		t, ok = p.lvalue()
		if ok {
			t = p.dereference(t, first.Pos)
		}
		return t, ok
	case p.Accept('('):
		t, ok = p.lvalue()
		if !ok || !p.Accept(')') {
			return t, false
		}
	case sym != nil && sym.kind == variableSymbol:
		t = sym.QualifiedType
		p.Index++
	default:
		return t, false
	}
	t, _ = p.postfixOperators(t)
	return t, true
}

// dereference returns what a pointer points to, or an array holds.
func (p *Parser) dereference(t QualifiedType, pos lex.Pos) QualifiedType {
	if t.Form != PointerForm && p.requireLayout(t, pos).Kind != Array {
		lex.Fail(pos, "%s is not a pointer or an array", t.TypeNode)
	}
	return t.Base
}

// postfixOperators reads the subscripts and member accesses that follow an object
// of type t. It returns the type and offset of the result.
func (p *Parser) postfixOperators(t QualifiedType) (_ QualifiedType, offset int64) {
	for {
		op := p.Peek(0)
		switch {
		case p.Accept('['):
			t = p.dereference(t, op.Pos)
			offset += p.integer("a subscript").Int * int64(t.Size)
			p.Expect(']')
		case p.Accept('.'), p.Accept(lex.Arrow):
			if op.Sym == lex.Arrow {
				t = p.dereference(t, op.Pos)
			}
			n, at := p.memberAccess(p.requireLayout(t, op.Pos).TypeNode)
			t, offset = QualifiedType{TypeNode: n}, offset+at
		default:
			return t, offset
		}
	}
}

// memberAccess reads the name of a member of n, and returns its type and offset.
func (p *Parser) memberAccess(n *TypeNode) (*TypeNode, int64) {
	name := p.Next()
	t, offset := p.findMember(n, p.Set.Spelling(name.Sym))
	if t == nil || name.Kind != lex.Ident {
		lex.Fail(name.Pos, "%s has no member %s", n, p.Set.Quote(name))
	}
	return t, int64(offset)
}
