package parser

import (
	"cmp"
	"math"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// tagged reads a struct, union or enum specifier.
func (p *parser) tagged(s *specifiers) *node {
	keyword := p.Next()
	kind := map[string]Kind{"struct": Struct, "union": Union, "enum": Enum}[p.word(keyword)]
	var attrs attributes
	for p.attribute(&attrs) {
	}
	name := keyword
	if p.Peek(0).Kind == lex.Ident {
		name = p.Next()
	}
	var fixed *node
	if kind == Enum && p.Peek(0).Sym == ':' && p.startsType(p.Peek(1)) {
		p.At++
		fixed = p.specifiers().node
	}
	open, defines := p.At, p.Peek(0).Sym == '{'
	if name == keyword && !defines {
		lex.Fail(p.Peek(0).Pos, `expected a tag or "{", found %s`, p.Set.Quote(p.Peek(0)))
	}
	n := p.tag(kind, name, name != keyword, defines)
	if n.Kind == Incomplete {
		n.attrs.merge(attrs)
	}
	if !defines {
		return n
	}
	s.defines, n.defining = true, true
	n.Pos, n.Doc = p.position(name.Pos), cmp.Or(p.doc(s.start, false), n.Doc)
	// Attributes after the body bear on its layout, but may name what it declares.
	var members []member
	var values []*symbol
	p.At++
	err := p.within(int(p.match[open]), func() {
		if kind == Enum {
			values = p.enumerators(n, fixed)
		} else {
			members = p.members()
		}
	})
	for p.At++; p.word(p.Peek(0)) == "__attribute"; {
		p.attribute(&n.attrs)
	}
	n.spoil(cmp.Or(err, n.attrs.fault))
	if kind == Enum {
		p.finishEnum(n, fixed, values, name.Pos)
	} else {
		n.layOut(members, p.unit.PackAt(open), name.Pos)
	}
	n.Kind, n.defining = kind, false
	for _, c := range n.copies {
		c.follow()
	}
	return n
}

// tag returns the type that a tag names, which is new if there is none.
func (p *parser) tag(kind Kind, name lex.Token, hasTag, defines bool) *node {
	p.count()
	n := &node{Type: Type{Kind: Incomplete, Pos: p.position(name.Pos)}, tagKind: kind}
	if !hasTag {
		return n
	}
	n.Tag = p.Set.Name(name.Sym)
	n.spelling = kind.String() + " " + n.Tag
	switch old := p.tags[name.Sym]; {
	case old == nil:
	case old.tagKind != kind || defines && (old.Kind != Incomplete || old.defining):
		n.spoil(lex.Errorf(name.Pos, "%s is already declared as %s, at %s", n.spelling, old.spelling, old.Pos))
	default:
		return old
	}
	p.tags[name.Sym] = n
	return n
}

// member is a Field before its offset is known.
type member struct {
	Field
	node  *node
	attrs attributes
	pos   lex.Pos
}

func (p *parser) members() []member {
	var members []member
	for p.Peek(0).Sym != '}' {
		if p.Accept(';') || p.staticAssert() {
			continue
		}
		s := p.specifiers()
		first := len(members)
		if p.Peek(0).Sym == ';' && s.defines && s.isRecord() && s.Tag == "" {
			members = append(members, member{node: s.node, attrs: s.attrs, pos: p.Toks[s.start].Pos})
		}
		for more := p.Peek(0).Sym != ';'; more; more = p.Accept(',') {
			d := p.declarator(s, p.Peek(0).Sym != ':')
			name := p.at(max(d.name, s.start))
			if p.Peek(0).Sym == ':' {
				lex.Fail(name.Pos, "bit-fields are not supported")
			}
			members = append(members, member{Field{Name: p.Set.Name(name.Sym)}, d.node, d.attrs, name.Pos})
			if name.Flags&lex.FromLine != 0 {
				p.lineNames[name.Sym] = true
			}
		}
		if p.Peek(0).Sym != '}' { // Compilers forgive the last semicolon.
			p.Expect(';')
		}
		doc := p.partDoc(s.start, p.At-1)
		for i := first; i < len(members); i++ {
			members[i].Doc, members[i].Pos = doc, p.position(members[i].pos)
		}
	}
	return members
}

// layOut places the members of a struct or union, under a #pragma pack or 0.
func (n *node) layOut(members []member, pack int, pos lex.Pos) {
	var size int64
	n.Align = max(1, n.attrs.align)
	for _, m := range members {
		n.contain(m.node, m.pos)
		n.spoil(m.attrs.fault)
		align := max(m.node.Align, 1)
		if n.attrs.packed || m.attrs.packed {
			align = 1
		}
		if align = max(align, m.attrs.align); pack != 0 {
			align = min(align, pack)
		}
		var offset int64
		if n.tagKind == Struct {
			offset = roundUp(size, align)
		}
		size, n.Align = max(size, offset+int64(m.node.Size)), max(n.Align, align)
		m.Offset, m.Type = int(min(offset, maxTypeSize)), &m.node.Type
		if m.node.Kind == Incomplete || m.node.unsized {
			m.node = unusable(n.fault) // It could be n itself.
			m.Type = &m.node.Type
		}
		n.Fields, n.members = append(n.Fields, m.Field), append(n.members, m.node)
	}
	if n.setSize(roundUp(size, n.Align), pos); len(members) == 0 && n.fault == nil {
		n.fault = lex.Errorf(pos, "an empty %s has no counterpart on the host", n.tagKind)
	}
}

func roundUp(n int64, align int) int64 { return (n + int64(align) - 1) &^ (int64(align) - 1) }

// member finds a member by name, in anonymous members too.
func (p *parser) member(n *node, name string) (t *node, offset int) {
	for i, f := range n.Fields {
		if p.searched++; p.searched > maxSearched {
			lex.Fail(p.Peek(0).Pos, "constant expressions search more than the limit of %d members", maxSearched)
		}
		if f.Name == name {
			return n.members[i], f.Offset
		}
		if f.Name == "" {
			if t, offset = p.member(n.members[i], name); t != nil {
				return t, f.Offset + offset
			}
		}
	}
	return nil, 0
}

const maxSearched = 64 << 20

func (p *parser) enumerators(n, fixed *node) []*symbol {
	var values []*symbol
	last := &symbol{value: expr.Value{Type: expr.Int, Int: -1}}
	for p.Peek(0).Sym != '}' {
		p.count()
		sym := &symbol{ctype: ctype{node: n}, kind: enumerator, name: p.At}
		name := p.Next()
		if name.Kind != lex.Ident {
			lex.Fail(name.Pos, "expected the name of an enumerator, found %s", p.Set.Quote(name))
		}
		for p.attribute(new(attributes)) {
		}
		if p.Accept('=') {
			sym.fault = p.within(p.until(p.At, ',', ','), func() { sym.value = p.integer("an enumerator") })
		} else {
			sym.value, sym.fault = successor(last.value), last.fault
		}
		if v := sym.value; fixed != nil && fixed.isInteger() {
			t, _ := fixed.arithmetic()
			sym.value = v.Convert(t)
		} else if v.Int == int64(int32(v.Int)) && (v.Int >= 0 || v.Negative()) {
			sym.value.Type = expr.Int
		}
		n.spoil(sym.fault)
		n.Enumerators = append(n.Enumerators, Enumerator{
			p.Set.Name(name.Sym), p.position(name.Pos), p.partDoc(sym.name, p.At-1), sym.value.Int,
		})
		p.symbols[name.Sym], values, last = sym, append(values, sym), sym
		if p.Peek(0).Sym != '}' {
			p.Expect(',')
		}
	}
	return values
}

// successor adds one, in a wider type if need be.
func successor(v expr.Value) expr.Value {
	if v.Int++; v.Convert(v.Type).Int != v.Int {
		v.Size = 8
	}
	return v
}

// finishEnum gives an enum the smallest integer type that holds its values,
// unsigned if it can be, and no smaller than int unless it is packed.
func (p *parser) finishEnum(n, elem *node, values []*symbol, pos lex.Pos) {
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
		n.spoil(lex.Errorf(pos, "the type of an enum must be an integer"))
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
		if c := p.scalar(t); t.Size == 8 || most <= c.largest() && least >= -int64(min(c.largest(), math.MaxInt32))-1 {
			elem = c
		}
	}
	n.elem, n.Elem = ctype{node: elem}, &elem.Type
	n.Size, n.Align = elem.Size, cmp.Or(n.attrs.align, elem.Align)
	if len(values) == 0 {
		n.spoil(lex.Errorf(pos, "an enum needs an enumerator"))
	}
	t, _ = elem.arithmetic()
	for _, sym := range values {
		if sym.value.Type != expr.Int {
			sym.value = sym.value.Convert(t)
		}
	}
}
