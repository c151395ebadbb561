package clc

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// declarator is one declared name and its whole type.
type declarator struct {
	qualifiedType
	name  int // the index of the name, or -1
	attrs attributes
}

func (p *parser) declarator(s *specifiers, needName bool) declarator {
	d := declarator{qualifiedType: s.qualifiedType, name: -1, attrs: s.attrs}
	p.deriveType(&d, needName)
	for p.attribute(&d.attrs) {
	}
	d.qualifiedType = p.applyToType(&d.attrs, d.qualifiedType)
	return d
}

// deriveType reads a declarator, and applies its pointers, dimensions and parameter
// lists to the type in d.
func (p *parser) deriveType(d *declarator, needName bool) {
	p.Enter()
	defer p.Leave()
	p.countPart()
	for {
		t := p.Peek(0)
		if p.attribute(&d.attrs) {
			continue
		}
		if t.Sym == '*' {
			d.qualifiedType = pointerTo(d.qualifiedType)
		} else if t.Sym == '^' {
			d.qualifiedType = qualifiedType{typeNode: invalidType(lex.Errorf(0, "blocks are not supported"))}
		} else if !d.add(p.word(t)) {
			break
		}
		p.countPart()
		p.Index++
	}
	t, next := p.Peek(0), p.Peek(1)
	switch word := p.word(t); {
	case t.Sym == '(' && (needName || next.Sym != ')' && !p.startsType(next)):
		inner := p.Index
		p.Index = p.skipToken(inner)
		d.qualifiedType = p.suffixes(d.qualifiedType)
		end := p.Index
		p.Index = inner + 1
		p.deriveType(d, needName)
		for p.attribute(&d.attrs) {
		}
		p.Expect(')')
		p.Index = end
		return
	case word != "" && !new(specifiers).addStorageClass(word) && !new(basicType).add(word):
		d.name = p.Index
		p.Index++
	case needName:
		lex.Fail(t.Pos, "expected a name, found %s", p.Set.Quote(t))
	}
	d.qualifiedType = p.suffixes(d.qualifiedType)
}

// suffixes reads the dimensions or parameter list that follow a name.
func (p *parser) suffixes(t qualifiedType) qualifiedType {
	open := p.Index
	bracket := p.Peek(0)
	if bracket.Sym != '(' && bracket.Sym != '[' {
		return t
	}
	p.Enter()
	defer p.Leave()
	p.countPart()
	if bracket.Sym == '(' {
		p.Index = p.skipToken(open)
		n := invalidType(lex.Errorf(0, "a function cannot be passed"))
		n.form, n.paramList, n.elem = functionForm, open, p.suffixes(t)
		return qualifiedType{typeNode: n}
	}
	length, end := int64(-1), int(p.match[open])
	var err *lex.Error
	p.Index++
	if p.Index < end {
		err = p.parseUpTo(end, func() { length = p.nonNegative("the length of an array") })
	}
	p.Index++
	t = arrayOf(p.suffixes(t), length, bracket.Pos)
	t.failLayout(err)
	return t
}

// typeName reads a type as a cast spells it.
func (p *parser) typeName() qualifiedType {
	d := p.declarator(p.specifiers(), false)
	if d.name >= 0 {
		lex.Fail(p.Tokens[d.name].Pos, "unexpected %s in a type", p.Set.Quote(p.Tokens[d.name]))
	}
	return d.qualifiedType
}
