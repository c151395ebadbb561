package parser

import (
	"math"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// number reads a constant expression that is not a string.
func (p *parser) number() expr.Value {
	pos := p.Peek(0).Pos
	v := p.Eval()
	if v.Class == expr.String {
		lex.Fail(pos, "a string is not a number")
	}
	return v
}

func (p *parser) integer(what string) expr.Value {
	pos := p.Peek(0).Pos
	v := p.Eval()
	if !v.IsInt() {
		lex.Fail(pos, "%s must be an integer", what)
	}
	return v
}

// natural reads an integer that is not negative. A huge one is capped.
func (p *parser) natural(what string) int64 {
	pos := p.Peek(0).Pos
	v := p.integer(what)
	if v.Negative() {
		lex.Fail(pos, "%s is negative", what)
	}
	return int64(min(uint64(v.Int), math.MaxInt64))
}

// sized returns a type that must have a layout.
func (p *parser) sized(t ctype, pos lex.Pos) ctype {
	if err := t.layoutFault(pos); err != nil {
		panic(err)
	}
	return t
}

func sizeValue(n int64) expr.Value { return expr.Value{Type: expr.SizeT, Int: n} }

// Operand implements expr.Scope.
func (p *parser) Operand() expr.Value {
	t := p.Next()
	if sym := p.symbols[t.Sym]; sym != nil && sym.kind != typedef {
		if sym.fault != nil {
			panic(placed(sym.fault, t.Pos))
		}
		return sym.value
	}
	switch p.word(t) {
	case "true":
		return expr.Value{Type: expr.Truth, Int: 1}
	case "false":
		return expr.Value{Type: expr.Truth}
	case "__extension__":
		return p.Unary()
	case "sizeof":
		return sizeValue(int64(p.sized(p.typeOf(), t.Pos).Size))
	case "__alignof":
		return sizeValue(int64(p.sized(p.typeOf(), t.Pos).Align))
	case "vec_step":
		n := p.sized(p.typeOf(), t.Pos)
		if n.Kind != Vector {
			return sizeValue(1)
		}
		return sizeValue(int64(n.Size / n.Elem.Size))
	case "__builtin_offsetof", "offsetof":
		p.Expect('(')
		n := p.sized(p.typeName(), t.Pos).node
		p.Expect(',')
		n, first := p.field(n)
		_, rest := p.path(ctype{node: n})
		p.Expect(')')
		return sizeValue(first + rest)
	}
	lex.Fail(t.Pos, "%s is not a constant; if it is a macro, define it with -D", p.Set.Quote(t))
	return expr.Value{}
}

func (p *parser) castNext() bool { return p.Peek(0).Sym == '(' && p.startsType(p.Peek(1)) }

func (p *parser) parenType() ctype {
	p.At++
	t := p.typeName()
	p.Expect(')')
	return t
}

// Cast implements expr.Scope.
func (p *parser) Cast() (expr.Type, bool) {
	if !p.castNext() {
		return expr.Type{}, false
	}
	pos := p.Peek(0).Pos
	t, ok := p.sized(p.parenType(), pos).arithmetic()
	if !ok {
		lex.Fail(pos, "a constant can be cast only to a scalar type")
	}
	return t, true
}

// typeOf reads the operand of sizeof, and returns its type.
func (p *parser) typeOf() ctype {
	if p.castNext() {
		return p.parenType()
	}
	start := p.At
	if t, ok := p.object(); ok {
		return t
	}
	p.At = start
	return ctype{node: p.scalar(p.Unary().Type)}
}

// object reads an expression that names memory, as "table[0]" and
// "((body *)0)->mass" do, and returns its type.
func (p *parser) object() (t ctype, ok bool) {
	p.Enter()
	defer p.Leave()
	p.count()
	first := p.Peek(0)
	switch sym := p.symbols[first.Sym]; {
	case p.castNext():
		t = p.parenType()
		if p.Peek(0).Kind != lex.Number && p.Peek(0).Sym != '(' {
			return t, false
		}
		p.At = p.after(p.At)
		return t, true
	case p.Accept('*'):
		if t, ok = p.object(); ok {
			t = p.target(t, first.Pos)
		}
		return t, ok
	case p.Accept('('):
		if t, ok = p.object(); !ok || !p.Accept(')') {
			return t, false
		}
	case sym != nil && sym.kind == variable:
		t = sym.ctype
		p.At++
	default:
		return t, false
	}
	t, _ = p.path(t)
	return t, true
}

// target returns what a pointer points to, or an array holds.
func (p *parser) target(t ctype, pos lex.Pos) ctype {
	if t.form != pointer && p.sized(t, pos).Kind != Array {
		lex.Fail(pos, "%s is not a pointer or an array", t.node)
	}
	return t.elem
}

// path reads subscripts and members, and returns the type and offset they lead to.
func (p *parser) path(t ctype) (_ ctype, offset int64) {
	for {
		op := p.Peek(0)
		switch {
		case p.Accept('['):
			t = p.target(t, op.Pos)
			offset += p.integer("a subscript").Int * int64(t.Size)
			p.Expect(']')
		case p.Accept('.'), p.Accept(lex.Arrow):
			if op.Sym == lex.Arrow {
				t = p.target(t, op.Pos)
			}
			n, at := p.field(p.sized(t, op.Pos).node)
			t, offset = ctype{node: n}, offset+at
		default:
			return t, offset
		}
	}
}

// field reads the name of a member of n.
func (p *parser) field(n *node) (*node, int64) {
	name := p.Next()
	t, offset := p.member(n, p.Set.Name(name.Sym))
	if t == nil || name.Kind != lex.Ident {
		lex.Fail(name.Pos, "%s has no member %s", n, p.Set.Quote(name))
	}
	return t, int64(offset)
}
