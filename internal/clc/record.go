package clc

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// taggedSpecifier reads a struct, union or enum specifier.
func (p *Parser) taggedSpecifier(s *specifiers) *TypeNode {
	keyword := p.Next()
	kind := map[string]Kind{"struct": Struct, "union": Union, "enum": Enum}[p.word(keyword)]
	var attrs attributes
	for p.attribute(&attrs) {
	}
	name := keyword
	if p.Peek(0).Kind == lex.Ident {
		name = p.Next()
	}
	var fixed *TypeNode
	if kind == Enum && p.Peek(0).Sym == ':' && p.startsType(p.Peek(1)) {
		p.Index++
		fixed = p.specifiers().TypeNode
	}
	open, defines := p.Index, p.Peek(0).Sym == '{'
	if name == keyword && !defines {
		lex.Fail(p.Peek(0).Pos, `expected a tag or "{", found %s`, p.Set.Quote(p.Peek(0)))
	}
	n := p.lookUpTag(kind, name, name != keyword, defines)
	if n.Kind == Incomplete && (p.inBody == nil || defines) {
		n.attrs.merge(attrs)
	}
	if !defines {
		return n
	}
	s.defines, n.defining = true, true
	if name != keyword {
		p.outlineName(name.Sym)
	}
	n.Pos, n.Doc = p.Position(name.Pos), cmp.Or(p.doc(s.start, false), n.Doc)
	// The body is laid out only after the attributes that follow it are read. They
	// affect the layout, and may refer to enumerators that the body declares.
	var members []member
	var values []*symbol
	p.Index++
	err := p.parseUpTo(int(p.Match[open]), func() {
		if kind == Enum {
			values = p.enumerators(n, fixed)
		} else {
			members = p.members()
		}
	})
	for p.Index++; p.word(p.Peek(0)) == "__attribute"; {
		p.attribute(&n.attrs)
	}
	n.failLayout(cmp.Or(err, n.attrs.err))
	if kind == Enum {
		p.finishEnum(n, fixed, values, name.Pos)
	} else {
		n.layOut(members, p.Unit.PackAt(open), name.Pos)
	}
	n.Kind, n.defining = kind, false
	for _, c := range n.copies {
		c.syncWithOriginal()
	}
	return n
}

// lookUpTag returns the type that a tag names, and declares it if it is new.
// defines says that a body follows.
func (p *Parser) lookUpTag(kind Kind, name lex.Token, hasTag, defines bool) *TypeNode {
	p.countPart()
	n := &TypeNode{Type: Type{Kind: Incomplete, Pos: p.Position(name.Pos)}, TagKind: kind, declaredAt: p.Index - 1}
	if !hasTag {
		return n
	}
	n.Tag = p.Set.Spelling(name.Sym)
	n.Spelling = kind.String() + " " + n.Tag
	switch old := p.visibleTag(name.Sym, defines || p.Peek(0).Sym == ';'); {
	case old == nil:
	case old.TagKind != kind || defines && (old.Kind != Incomplete || old.defining):
		n.failLayout(lex.Errorf(name.Pos, "%s is already declared as %s, at %s", n.Spelling, old.Spelling, old.Pos))
	default:
		return old
	}
	p.declareTag(name.Sym, n)
	return n
}

// member is a Field before its offset is known.
type member struct {
	Field
	node  *TypeNode
	attrs attributes
	pos   lex.Pos
}

func (p *Parser) members() []member {
	var members []member
	for p.Peek(0).Sym != '}' {
		if p.Accept(';') || p.staticAssert() {
			continue
		}
		s := p.specifiers()
		first := len(members)
		if p.Peek(0).Sym == ';' && s.defines && s.IsRecord() && s.Tag == "" {
			members = append(members, member{node: s.TypeNode, attrs: s.attrs, pos: p.Tokens[s.start].Pos})
		}
		for more := p.Peek(0).Sym != ';'; more; more = p.Accept(',') {
			d := p.declarator(s, p.Peek(0).Sym != ':')
			name := p.TokenAt(max(d.name, s.start))
			if p.Peek(0).Sym == ':' {
				lex.Fail(name.Pos, "bit-fields are not supported")
			}
			members = append(members, member{Field{Name: p.Set.Spelling(name.Sym)}, d.TypeNode, d.attrs, name.Pos})
			if name.Flags&lex.FromLineMacro != 0 && p.inBody == nil {
				p.MembersNamedByLine[name.Sym] = true
			}
		}
		if p.Peek(0).Sym != '}' { // Compilers accept a missing last semicolon.
			p.Expect(';')
		}
		doc := p.memberDoc(s.start, p.Index-1)
		for i := first; i < len(members); i++ {
			members[i].Doc, members[i].Pos = doc, p.Position(members[i].pos)
		}
	}
	return members
}

// layOut computes the offsets, size and alignment of a struct or union. pack is the
// alignment that #pragma pack sets, or 0.
func (n *TypeNode) layOut(members []member, pack int, pos lex.Pos) {
	var size int64
	n.Align = max(1, n.attrs.align)
	for _, m := range members {
		n.inheritFrom(m.node, m.pos)
		n.failLayout(m.attrs.err)
		align := max(m.node.Align, 1)
		if n.attrs.packed || m.attrs.packed {
			align = 1
		}
		align = max(align, m.attrs.align)
		if pack != 0 {
			align = min(align, pack)
		}
		n.HasUnion = n.HasUnion || n.TagKind == Union
		n.HasPacking = n.HasPacking || align < m.node.Align
		var offset int64
		if n.TagKind == Struct {
			offset = roundUp(size, align)
		}
		size, n.Align = max(size, offset+int64(m.node.Size)), max(n.Align, align)
		m.Offset, m.Type = int(min(offset, maxTypeSize)), &m.node.Type
		if m.node.Kind == Incomplete || m.node.layoutUnknown {
			m.node = invalidType(n.err) // The member could be n itself, which would form a cycle.
			m.Type = &m.node.Type
		}
		n.Fields, n.FieldTypes = append(n.Fields, m.Field), append(n.FieldTypes, m.node)
	}
	n.setSize(roundUp(size, n.Align), pos)
	if len(members) == 0 && n.err == nil {
		n.err = lex.Errorf(pos, "an empty %s has no counterpart on the host", n.TagKind)
	}
}

func roundUp(n int64, align int) int64 { return (n + int64(align) - 1) &^ (int64(align) - 1) }

// findMember finds a member by name, in anonymous members too.
func (p *Parser) findMember(n *TypeNode, name string) (t *TypeNode, offset int) {
	for i, f := range n.Fields {
		p.countMemberSearched()
		if f.Name == name {
			return n.FieldTypes[i], f.Offset
		}
		if f.Name == "" {
			if t, offset := p.findMember(n.FieldTypes[i], name); t != nil {
				return t, f.Offset + offset
			}
		}
	}
	return nil, 0
}

const maxMembersSearched = 64 << 20

func (p *Parser) countMemberSearched() {
	p.membersSearched++
	if p.membersSearched > maxMembersSearched {
		lex.Fail(p.Peek(0).Pos, "constant expressions search more than the limit of %d members", maxMembersSearched)
	}
}
