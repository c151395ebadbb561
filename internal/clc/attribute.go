package clc

import (
	"cmp"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

const (
	// defaultAlign is what "aligned" means with no argument.
	defaultAlign = 16
	maxGroupSize = 1 << 30
)

// attributes holds the attributes that shape a signature.
type attributes struct {
	packed bool
	align  int
	group  [3]int
	err    *lex.Error
	// overloadable lets several functions share a name.
	overloadable bool
	// replaceable lets a linked object replace a definition.
	replaceable bool

	// These change the type itself; see applyToType.
	lanes, bytes int
	vectorPos    lex.Pos
	space        Space
}

func (a *attributes) merge(other attributes) {
	a.packed, a.align = a.packed || other.packed, max(a.align, other.align)
	a.overloadable, a.replaceable = a.overloadable || other.overloadable, a.replaceable || other.replaceable
	a.group, a.err = cmp.Or(other.group, a.group), cmp.Or(a.err, other.err)
}

// attribute reads an __attribute__, _Alignas or assembler name, if one is next.
func (p *Parser) attribute(a *attributes) bool {
	word := p.word(p.Peek(0))
	if word != "__attribute" && word != "_Alignas" && word != "__asm" {
		return false
	}
	p.Index++
	p.Expect('(')
	end := p.SkipToken(p.Index - 1)
	switch word {
	case "_Alignas":
		a.err = cmp.Or(a.err, p.parseUpTo(end-1, func() { p.alignas(a) }))
	case "__attribute":
		p.Expect('(')
		for !p.Accept(')') {
			if !p.Accept(',') {
				a.err = cmp.Or(a.err, p.parseUpTo(p.FindEither(p.Index, ',', ','), func() { p.oneAttribute(a) }))
			}
		}
	}
	p.Index = end
	return true
}

func (p *Parser) oneAttribute(a *attributes) {
	t := p.Next()
	name := strings.TrimSuffix(strings.TrimPrefix(p.Set.Spelling(t.Sym), "__"), "__")
	switch name {
	case "packed":
		a.packed = true
	case "aligned":
		if !p.Accept('(') || p.Accept(')') {
			a.align = max(a.align, defaultAlign)
			return
		}
		a.align = max(a.align, p.alignment())
		p.Expect(')')
	case "ext_vector_type", "vector_size":
		p.Expect('(')
		n := int(min(p.nonNegative("the size of a vector"), maxTypeSize))
		p.Expect(')')
		a.vectorPos = t.Pos
		if name == "vector_size" {
			a.bytes = n
		} else {
			a.lanes = n
		}
	case "reqd_work_group_size":
		var group [3]int
		for i, before := range [...]lex.Sym{'(', ',', ','} {
			p.Expect(before)
			pos := p.Peek(0).Pos
			n := p.nonNegative("a group size")
			if n < 1 || n > maxGroupSize {
				lex.Fail(pos, "a group size must be from 1 to %d", maxGroupSize)
			}
			group[i] = int(n)
		}
		p.Expect(')')
		a.group = group
	case "opencl_global", "opencl_constant", "opencl_local":
		a.space = spaces[strings.TrimPrefix(name, "opencl_")]
	case "overloadable":
		a.overloadable = true
		p.Index = p.FindEither(p.Index, ',', ',')
	case "weak", "weak_import", "selectany", "gnu_inline":
		a.replaceable = true
		p.Index = p.FindEither(p.Index, ',', ',')
	case "cleanup":
		if p.inBody != nil {
			lex.Fail(t.Pos, "the attribute cleanup calls a function")
		}
		p.Index = p.FindEither(p.Index, ',', ',')
	case "mode", "address_space", "matrix_type", "ms_struct":
		lex.Fail(t.Pos, "the attribute %s is not supported", name)
	default:
		p.Index = p.FindEither(p.Index, ',', ',')
	}
}

func (p *Parser) alignas(a *attributes) {
	t := p.Peek(0)
	switch {
	case p.startsType(t):
		a.align = max(a.align, p.requireLayout(p.typeName(), t.Pos).Align)
	case p.Set.Spelling(t.Sym) == "0" && p.Peek(1).Sym == ')':
		p.Index++
	default:
		a.align = max(a.align, p.alignment())
	}
}

func (p *Parser) alignment() int {
	pos := p.Peek(0).Pos
	n := p.nonNegative("an alignment")
	if n < 1 || n > maxTypeSize || n&(n-1) != 0 {
		lex.Fail(pos, "an alignment must be a power of two, up to the limit of %d MiB", maxTypeSize>>20)
	}
	return int(n)
}

// applyToType applies to t the attributes that change a type, which are vector
// sizes and address spaces, and clears them in a.
func (p *Parser) applyToType(a *attributes, t QualifiedType) QualifiedType {
	if a.vectorPos != 0 {
		elem := t.Unaligned()
		if a.bytes != 0 && elem.Size != 0 && a.bytes%elem.Size == 0 {
			a.lanes = a.bytes / elem.Size
		}
		t.TypeNode = vectorOf(elem, a.lanes, a.vectorPos)
		if t.err == nil && a.bytes == 0 && elem.Spelling == elem.Kind.String() {
			t.TypeNode = p.builtin(t.String())
		}
	}
	t.Space = cmp.Or(a.space, t.Space)
	a.lanes, a.bytes, a.vectorPos, a.space = 0, 0, 0, Private
	return t
}
