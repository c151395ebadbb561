package clc

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// specifiers holds the declaration specifiers: the part of a declaration that its
// declarators share.
type specifiers struct {
	QualifiedType
	attrs                   attributes
	start                   int
	baseTypedef             *symbol // the typedef that names the type
	typedef, kernel, static bool
	defines                 bool // it has the body of a struct, union or enum
	pipe, extern            bool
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

// String returns the name of the built-in type. An invalid combination of keywords
// gives a name that no type has.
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
		q.IsConst = true
	case "volatile":
		q.IsVolatile = true
	case "global", "constant", "local", "private", "generic":
		q.Space = spaces[word]
	case "read_only":
		q.Access = ReadOnly
	case "write_only":
		q.Access = WriteOnly
	case "read_write":
		q.Access = ReadWrite
	case "restrict", "_Nonnull", "_Nullable", "_Null_unspecified":
	default:
		return false
	}
	return true
}

func (q *qualifiers) merge(other qualifiers) {
	q.Space, q.Access = cmp.Or(q.Space, other.Space), cmp.Or(q.Access, other.Access)
	q.IsConst, q.IsVolatile = q.IsConst || other.IsConst, q.IsVolatile || other.IsVolatile
}

// addStorageClass applies a storage-class or function specifier, and reports
// whether the word is one.
func (s *specifiers) addStorageClass(word string) bool {
	switch word {
	case "typedef":
		s.typedef = true
	case "kernel":
		s.kernel = true
	case "static":
		s.static = true
	case "extern":
		s.extern = true
	case "inline", "register", "auto", "_Noreturn", "__extension__":
	default:
		return false
	}
	return true
}

// lookUpType returns the type that an identifier names, with its typedef unless it
// is built in. The typeNode is nil if it names no type.
func (p *Parser) lookUpType(t lex.Token) (QualifiedType, *symbol) {
	sym := p.lookUp(t.Sym)
	switch {
	case t.Kind != lex.Ident, sym != nil && sym.kind != typedefSymbol:
		return QualifiedType{}, nil
	case sym != nil:
		return sym.QualifiedType, sym
	}
	return QualifiedType{TypeNode: p.builtin(p.Set.Spelling(t.Sym))}, nil
}

// startsType reports whether a token can start the name of a type.
func (p *Parser) startsType(t lex.Token) bool {
	word := p.word(t)
	switch word {
	case "":
		return false
	case "struct", "union", "enum", "__typeof", "_Atomic":
		return true
	}
	named, _ := p.lookUpType(t)
	return named.TypeNode != nil || new(qualifiers).add(word) || new(basicType).add(word)
}

func (p *Parser) specifiers() *specifiers {
	p.Enter()
	defer p.Leave()
	s := &specifiers{start: p.Index}
	var basic basicType
	var unknown lex.Token
	for t := p.Peek(0); t.Kind == lex.Ident; t = p.Peek(0) {
		word := p.word(t)
		switch {
		case p.attribute(&s.attrs):
		case s.addStorageClass(word), s.add(word), s.TypeNode == nil && basic.add(word):
			p.Index++
		case word == "pipe" && (p.Unit.Version >= 200 || s.TypeNode == nil && p.startsType(p.Peek(1))):
			s.pipe = true
			p.Index++
		case unknown.Kind != lex.EOF && p.startsType(t) && !endsDeclarator(p.Peek(1)):
			// A type follows the unknown word, so that word was not the type.
			lex.Fail(unknown.Pos, "unknown word %s; if it is a macro, define it with -D", p.Set.Quote(unknown))
		case s.TypeNode != nil || basic != basicType{}:
			return p.finishSpecifiers(s, basic)
		case word == "struct" || word == "union" || word == "enum":
			s.TypeNode = p.taggedSpecifier(s)
		case word == "__typeof" || word == "_Atomic" || word == "typeof" && p.Peek(1).Sym == '(':
			p.typeOperator(s)
		default:
			p.Index++
			named, from := p.lookUpType(t)
			if named.TypeNode == nil {
				unknown = t
				named.TypeNode = invalidType(lex.Errorf(t.Pos, "unknown type name %s", p.Set.Quote(t)))
			}
			s.TypeNode, s.baseTypedef = named.TypeNode, from
			s.merge(named.qualifiers)
		}
	}
	return p.finishSpecifiers(s, basic)
}

func (p *Parser) finishSpecifiers(s *specifiers, basic basicType) *specifiers {
	if basic != (basicType{}) {
		s.TypeNode = p.builtin(basic.String())
		if s.TypeNode == nil {
			lex.Fail(p.Tokens[s.start].Pos, "these keywords do not make a type")
		}
	}
	if s.TypeNode == nil {
		lex.Fail(p.Peek(0).Pos, "expected a type, found %s", p.Set.Quote(p.Peek(0)))
	}
	s.QualifiedType = p.applyToType(&s.attrs, s.QualifiedType)
	if s.pipe {
		s.TypeNode = invalidType(lex.Errorf(0, "pipes are not supported"))
	}
	return s
}

// typeOperator reads __typeof__(...) or _Atomic.
func (p *Parser) typeOperator(s *specifiers) {
	op := p.Next()
	if p.word(op) == "_Atomic" {
		s.TypeNode = invalidType(lex.Errorf(op.Pos, "_Atomic is not supported; use a type such as atomic_int"))
		if p.Peek(0).Sym == '(' {
			p.Index = p.SkipToken(p.Index)
		}
		return
	}
	if p.inBody != nil && p.Peek(0).Sym != '(' {
		lex.Fail(op.Pos, `expected "(", found %s`, p.Set.Quote(p.Peek(0)))
	}
	var t QualifiedType
	if err := p.parseUpTo(min(p.SkipToken(p.Index), len(p.Tokens)), func() { t = p.typeOf() }); err != nil {
		t = QualifiedType{TypeNode: invalidType(err)}
	}
	// The operand may differ between devices. isInvariantType rejects an empty symbol.
	s.TypeNode, s.baseTypedef = t.TypeNode, &symbol{}
	s.merge(t.qualifiers)
}

// endsDeclarator reports whether a token can come directly after a declared name.
func endsDeclarator(t lex.Token) bool { return t.Sym == ',' || t.Sym == ')' || t.Sym == ';' }
