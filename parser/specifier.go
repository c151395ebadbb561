package parser

import (
	"cmp"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// specifiers is the part of a declaration that its declarators share.
type specifiers struct {
	ctype
	attrs                   attributes
	start                   int
	from                    *symbol // the typedef that names the type
	typedef, kernel, static bool
	defines                 bool // it has the body of a struct, union or enum
	pipe                    bool
}

// basicType gathers the keywords that C combines into one type.
type basicType struct {
	name                    string
	signed, unsigned, short bool
	longs                   int
}

func (b *basicType) add(word string) bool {
	switch word {
	case "signed":
		b.signed = true
	case "unsigned":
		b.unsigned = true
	case "short":
		b.short = true
	case "long":
		b.longs++
	case "void", "char", "int", "float", "double":
		if b.name != "" {
			return false
		}
		b.name = word
	default:
		return false
	}
	return true
}

// String returns the name of the built-in type, or one that no type has.
func (b basicType) String() string {
	name := cmp.Or(b.name, "int")
	switch {
	case b.longs > 1:
		return "long long"
	case b.longs > 0 && name == "int":
		name = "long"
	case b.longs > 0:
		name = "long " + name
	case b.short && name == "int":
		name = "short"
	case b.short:
		name = "short " + name
	}
	if b.unsigned {
		return "u" + name
	}
	if b.signed && name == "char" {
		return "signed char"
	}
	return name
}

var spaces = map[string]Space{"global": Global, "constant": Constant, "local": Local, "private": Private, "generic": Private}

// add applies a qualifier, and reports whether the word is one.
func (q *qualifiers) add(word string) bool {
	switch word {
	case "const":
		q.constant = true
	case "volatile":
		q.isVolatile = true
	case "global", "constant", "local", "private", "generic":
		q.space = spaces[word]
	case "read_only":
		q.access = ReadOnly
	case "write_only":
		q.access = WriteOnly
	case "read_write":
		q.access = ReadWrite
	case "restrict", "_Nonnull", "_Nullable", "_Null_unspecified":
	default:
		return false
	}
	return true
}

func (q *qualifiers) merge(other qualifiers) {
	q.space, q.access = cmp.Or(q.space, other.space), cmp.Or(q.access, other.access)
	q.constant, q.isVolatile = q.constant || other.constant, q.isVolatile || other.isVolatile
}

// storage applies a word that is no part of the type, and reports whether it is one.
func (s *specifiers) storage(word string) bool {
	switch word {
	case "typedef":
		s.typedef = true
	case "kernel":
		s.kernel = true
	case "static":
		s.static = true
	case "extern", "inline", "register", "auto", "_Noreturn", "__extension__":
	default:
		return false
	}
	return true
}

// named returns the type that a word names, and its typedef unless it is built in.
func (p *parser) named(t lex.Token) (ctype, *symbol) {
	sym := p.symbols[t.Sym]
	switch {
	case t.Kind != lex.Ident, sym != nil && sym.kind != typedef:
		return ctype{}, nil
	case sym != nil:
		return sym.ctype, sym
	}
	return ctype{node: p.builtin(p.Set.Name(t.Sym))}, nil
}

// startsType reports whether a token can start the name of a type.
func (p *parser) startsType(t lex.Token) bool {
	word := p.word(t)
	switch word {
	case "":
		return false
	case "struct", "union", "enum", "__typeof", "_Atomic":
		return true
	}
	named, _ := p.named(t)
	return named.node != nil || new(qualifiers).add(word) || new(basicType).add(word)
}

func (p *parser) specifiers() *specifiers {
	p.Enter()
	defer p.Leave()
	s := &specifiers{start: p.At}
	var basic basicType
	var unknown lex.Token
	for t := p.Peek(0); t.Kind == lex.Ident; t = p.Peek(0) {
		word := p.word(t)
		switch {
		case p.attribute(&s.attrs):
		case s.storage(word), s.add(word), s.node == nil && basic.add(word):
			p.At++
		case word == "pipe" && (p.unit.Version >= 200 || s.node == nil && p.startsType(p.Peek(1))):
			s.pipe = true
			p.At++
		case unknown.Kind != lex.EOF && p.Peek(1).Sym != ',' && p.Peek(1).Sym != ')' && p.Peek(1).Sym != ';' && p.startsType(t):
			lex.Fail(unknown.Pos, "unknown word %s; if it is a macro, define it with -D", p.Set.Quote(unknown))
		case s.node != nil || basic != basicType{}:
			return p.finish(s, basic)
		case word == "struct" || word == "union" || word == "enum":
			s.node = p.tagged(s)
		case word == "__typeof" || word == "_Atomic" || word == "typeof" && p.Peek(1).Sym == '(':
			p.typeOperator(s)
		default:
			p.At++
			named, from := p.named(t)
			if named.node == nil {
				unknown = t
				named.node = unusable(lex.Errorf(t.Pos, "unknown type name %s", p.Set.Quote(t)))
			}
			s.node, s.from = named.node, from
			s.merge(named.qualifiers)
		}
	}
	return p.finish(s, basic)
}

func (p *parser) finish(s *specifiers, basic basicType) *specifiers {
	if basic != (basicType{}) {
		if s.node = p.builtin(basic.String()); s.node == nil {
			lex.Fail(p.Toks[s.start].Pos, "these keywords do not make a type")
		}
	}
	if s.node == nil {
		lex.Fail(p.Peek(0).Pos, "expected a type, found %s", p.Set.Quote(p.Peek(0)))
	}
	s.ctype = p.applyToType(&s.attrs, s.ctype)
	if s.pipe {
		s.node = unusable(lex.Errorf(0, "pipes are not supported"))
	}
	return s
}

// typeOperator reads __typeof__(...) or _Atomic.
func (p *parser) typeOperator(s *specifiers) {
	op := p.Next()
	if p.word(op) == "_Atomic" {
		s.node = unusable(lex.Errorf(op.Pos, "_Atomic is not supported; use a type such as atomic_int"))
		if p.Peek(0).Sym == '(' {
			p.At = p.after(p.At)
		}
		return
	}
	var t ctype
	if err := p.within(min(p.after(p.At), len(p.Toks)), func() { t = p.typeOf() }); err != nil {
		t = ctype{node: unusable(err)}
	}
	s.node, s.from = t.node, &symbol{} // No typedef vouches for it.
	s.merge(t.qualifiers)
}

// typeName reads a type as a cast spells it.
func (p *parser) typeName() ctype {
	d := p.declarator(p.specifiers(), false)
	if d.name >= 0 {
		lex.Fail(p.Toks[d.name].Pos, "unexpected %s in a type", p.Set.Quote(p.Toks[d.name]))
	}
	return d.ctype
}

// declarator is one declared name and its whole type.
type declarator struct {
	ctype
	name  int // its place, or -1
	attrs attributes
}

func (p *parser) declarator(s *specifiers, needName bool) declarator {
	d := declarator{ctype: s.ctype, name: -1, attrs: s.attrs}
	p.derive(&d, needName)
	for p.attribute(&d.attrs) {
	}
	d.ctype = p.applyToType(&d.attrs, d.ctype)
	return d
}

// derive reads a declarator, and builds its type outwards from that of d.
func (p *parser) derive(d *declarator, needName bool) {
	p.Enter()
	defer p.Leave()
	p.count()
	for {
		t := p.Peek(0)
		if p.attribute(&d.attrs) {
			continue
		}
		if t.Sym == '*' {
			d.ctype = pointerTo(d.ctype)
		} else if t.Sym == '^' {
			d.ctype = ctype{node: unusable(lex.Errorf(0, "blocks are not supported"))}
		} else if !d.add(p.word(t)) {
			break
		}
		p.count()
		p.At++
	}
	t, next := p.Peek(0), p.Peek(1)
	switch word := p.word(t); {
	case t.Sym == '(' && (needName || next.Sym != ')' && !p.startsType(next)):
		inner := p.At
		p.At = p.after(inner)
		d.ctype = p.suffixes(d.ctype)
		end := p.At
		p.At = inner + 1
		p.derive(d, needName)
		for p.attribute(&d.attrs) {
		}
		p.Expect(')')
		p.At = end
		return
	case word != "" && !new(specifiers).storage(word) && !new(basicType).add(word):
		d.name = p.At
		p.At++
	case needName:
		lex.Fail(t.Pos, "expected a name, found %s", p.Set.Quote(t))
	}
	d.ctype = p.suffixes(d.ctype)
}

// suffixes reads the dimensions or parameter list that follow a name.
func (p *parser) suffixes(t ctype) ctype {
	open := p.At
	bracket := p.Peek(0)
	if bracket.Sym != '(' && bracket.Sym != '[' {
		return t
	}
	p.Enter()
	defer p.Leave()
	p.count()
	if bracket.Sym == '(' {
		p.At = p.after(open)
		n := unusable(lex.Errorf(0, "a function cannot be passed"))
		n.form, n.open, n.elem = function, open, p.suffixes(t)
		return ctype{node: n}
	}
	length, end := int64(-1), int(p.match[open])
	var err *lex.Error
	if p.At++; p.At < end {
		err = p.within(end, func() { length = p.natural("the length of an array") })
	}
	p.At++
	t = arrayOf(p.suffixes(t), length, bracket.Pos)
	t.spoil(err)
	return t
}
