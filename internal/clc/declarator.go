package clc

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// declarator is one declared name and its whole type.
type declarator struct {
	QualifiedType
	name  int // the index of the name, or -1
	attrs attributes
}

func (p *Parser) declarator(s *specifiers, needName bool) declarator {
	d := declarator{QualifiedType: s.QualifiedType, name: -1, attrs: s.attrs}
	p.deriveType(&d, needName)
	for p.attribute(&d.attrs) {
	}
	d.QualifiedType = p.applyToType(&d.attrs, d.QualifiedType)
	return d
}

// deriveType reads a declarator, and applies its pointers, dimensions and parameter
// lists to the type in d.
func (p *Parser) deriveType(d *declarator, needName bool) {
	p.Enter()
	defer p.Leave()
	p.countPart()
	for {
		t := p.Peek(0)
		if p.attribute(&d.attrs) {
			continue
		}
		if t.Sym == '*' {
			d.QualifiedType = pointerTo(d.QualifiedType)
		} else if t.Sym == '^' {
			d.QualifiedType = QualifiedType{TypeNode: invalidType(lex.Errorf(0, "blocks are not supported"))}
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
		p.Index = p.SkipToken(inner)
		d.QualifiedType = p.suffixes(d.QualifiedType)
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
	d.QualifiedType = p.suffixes(d.QualifiedType)
}

// suffixes reads the dimensions or parameter list that follow a name.
func (p *Parser) suffixes(t QualifiedType) QualifiedType {
	open := p.Index
	bracket := p.Peek(0)
	if bracket.Sym != '(' && bracket.Sym != '[' {
		return t
	}
	p.Enter()
	defer p.Leave()
	p.countPart()
	if bracket.Sym == '(' {
		p.Index = p.SkipToken(open)
		n := invalidType(lex.Errorf(0, "a function cannot be passed"))
		n.Form, n.ParamList, n.Base = functionForm, open, p.suffixes(t)
		return QualifiedType{TypeNode: n}
	}
	length, end := int64(-1), int(p.Match[open])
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
func (p *Parser) typeName() QualifiedType {
	d := p.declarator(p.specifiers(), false)
	if d.name >= 0 {
		lex.Fail(p.Tokens[d.name].Pos, "unexpected %s in a type", p.Set.Quote(p.Tokens[d.name]))
	}
	return d.QualifiedType
}
