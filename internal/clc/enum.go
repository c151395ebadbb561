package clc

import (
	"cmp"
	"math"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

func (p *Parser) enumerators(n, fixed *TypeNode) []*symbol {
	var values []*symbol
	last := &symbol{value: expr.Value{Type: expr.Int, Int: -1}}
	for p.Peek(0).Sym != '}' {
		p.countPart()
		sym := &symbol{QualifiedType: QualifiedType{TypeNode: n}, kind: enumeratorSymbol, name: p.Index}
		name := p.Next()
		if name.Kind != lex.Ident {
			lex.Fail(name.Pos, "expected the name of an enumerator, found %s", p.Set.Quote(name))
		}
		for p.attribute(new(attributes)) {
		}
		if p.Accept('=') {
			sym.err = p.parseUpTo(p.FindEither(p.Index, ',', ','), func() { sym.value = p.integer("an enumerator") })
		} else {
			sym.value, sym.err = successor(last.value), last.err
		}
		if v := sym.value; fixed != nil && fixed.isInteger() {
			t, _ := fixed.arithmetic()
			sym.value = v.Convert(t)
		} else if v.Int == int64(int32(v.Int)) && (v.Int >= 0 || v.Negative()) {
			sym.value.Type = expr.Int
		}
		n.failLayout(sym.err)
		n.Enumerators = append(n.Enumerators, Enumerator{
			p.Set.Spelling(name.Sym), p.Position(name.Pos), p.memberDoc(sym.name, p.Index-1), sym.value.Int,
		})
		p.declare(name.Sym, sym)
		values, last = append(values, sym), sym
		if p.Peek(0).Sym != '}' {
			p.Expect(',')
		}
	}
	return values
}

// successor returns the value of the enumerator after v, in a wider type if need
// be.
func successor(v expr.Value) expr.Value {
	v.Int++
	if v.Convert(v.Type).Int != v.Int {
		v.Size = 8
	}
	return v
}

// finishEnum gives an enum the smallest integer type that holds its values,
// unsigned if it can be, and no smaller than int unless it is packed.
func (p *Parser) finishEnum(n, elem *TypeNode, values []*symbol, pos lex.Pos) {
	var least int64
	var most uint64
	for _, sym := range values {
		if v := sym.value; v.Negative() {
			least = min(least, v.Int)
		} else {
			most = max(most, uint64(v.Int))
		}
	}
	if elem != nil && !elem.isInteger() {
		n.failLayout(lex.Errorf(pos, "the type of an enum must be an integer"))
		elem = nil
	}
	t := expr.Type{Class: expr.Unsigned, Size: 4}
	if least < 0 {
		t.Class = expr.Signed
	}
	if n.attrs.packed {
		t.Size = 1
	}
	for ; elem == nil; t.Size *= 2 {
		c := p.scalar(t)
		fits := most <= c.maxValue() && least >= -int64(min(c.maxValue(), math.MaxInt32))-1
		if fits || t.Size == 8 {
			elem = c
		}
	}
	n.Base, n.Elem = QualifiedType{TypeNode: elem}, &elem.Type
	n.Size, n.Align = elem.Size, cmp.Or(n.attrs.align, elem.Align)
	if len(values) == 0 {
		n.failLayout(lex.Errorf(pos, "an enum needs an enumerator"))
	}
	t, _ = elem.arithmetic()
	for _, sym := range values {
		if sym.value.Type != expr.Int {
			sym.value = sym.value.Convert(t)
		}
	}
}
