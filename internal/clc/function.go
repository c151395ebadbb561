package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// Function is a function, with all its declarations.
type Function struct {
	IsKernel bool
	attrs    attributes
	// Declarations holds the index of the name in each declaration.
	Declarations []int
	// Headers holds the same declarations, as the trees of bodies need them.
	Headers []*Header

	// The rest is set only by the definition of a kernel. start, NameIndex and BodyIndex are
	// the indices of its first token, its name and its opening brace.
	start, NameIndex, BodyIndex int
	Params                      []Parameter
	err                         *lex.Error
}

// Parameter is a parameter of a function, as it is written.
type Parameter struct {
	QualifiedType
	name      lex.Token // Kind is EOF if it has none
	nameIndex int       // -1 if it has no name
	From, To  int       // the indices of its tokens
	// ThroughTypedef reports that a typedef or __typeof__ names its type.
	ThroughTypedef bool
	// IsArray reports a pointer that is declared as an array.
	IsArray bool
}

// Pointee returns what a parameter points to, or else its own type.
func (p Parameter) Pointee() *TypeNode {
	if p.Form == PointerForm {
		return p.Base.TypeNode
	}
	return p.TypeNode
}

// declareFunction records a function, and reports whether it has a body.
func (p *Parser) declareFunction(start int, s *specifiers, d declarator) bool {
	name := p.Tokens[d.name]
	f := p.Functions[name.Sym]
	if f == nil {
		f = &Function{}
		p.Functions[name.Sym] = f
	}
	f.IsKernel = f.IsKernel || s.kernel
	f.attrs.merge(d.attrs)
	f.Declarations = append(f.Declarations, d.name)
	body := p.Index
	f.Headers = append(f.Headers, &Header{
		function: f, Start: start, NameIndex: d.name, End: body, Defines: p.Peek(0).Sym == '{', Type: d.TypeNode,
	})
	decl := variation.Decl{Name: name.Sym, Span: variation.Span{From: d.name, To: body}, Start: start, Body: body}
	if p.Peek(0).Sym != '{' {
		p.Outline.Prototypes = append(p.Outline.Prototypes, decl)
		return false
	}
	end := p.SkipToken(body)
	decl.To = end
	p.Outline.Functions = append(p.Outline.Functions, decl)
	if f.IsKernel {
		if f.BodyIndex != 0 {
			lex.Fail(name.Pos, "kernel %s is already defined, at %s", p.Set.Spelling(name.Sym), p.Position(p.Tokens[f.NameIndex].Pos))
		}
		f.err = f.attrs.err
		switch {
		case !d.Base.isVoid():
			f.err = lex.Errorf(name.Pos, "a kernel must return void")
		case name.Flags&lex.FromLineMacro != 0:
			f.err = lex.Errorf(name.Pos, "its name is made from __LINE__, which differs on the device")
		case s.static:
			f.err = lex.Errorf(name.Pos, "a kernel cannot be static")
		}
		p.parameters(f, d.ParamList)
		f.start, f.NameIndex, f.BodyIndex = start, d.name, body
		p.kernels = append(p.kernels, f)
	}
	p.Index = end
	return true
}

// parameters reads the parameters of a kernel, whose list opens at an index.
func (p *Parser) parameters(f *Function, open int) {
	p.Index = open + 1
	for !p.Accept(')') {
		if len(f.Params) > 0 && !p.Accept(',') {
			lex.Fail(p.Peek(0).Pos, `expected "," or ")", found %s`, p.Set.Quote(p.Peek(0)))
		}
		if t := p.Peek(0); p.Accept(lex.Ellipsis) {
			f.err = lex.Errorf(t.Pos, "a kernel cannot take a variable number of arguments")
			return
		}
		from, tags := p.Index, len(p.tags)
		s := p.specifiers()
		// A tag first declared in a parameter list goes out of scope with the
		// function, so the signature check could not name its type.
		newTag := len(p.tags) > tags && s.Tag != ""
		if newTag {
			delete(p.tags, p.Set.Intern(s.Tag))
		}
		d := p.declarator(s, false)
		param := Parameter{d.QualifiedType, p.TokenAt(d.name), d.name, from, p.Index, s.baseTypedef != nil, d.Kind == Array}
		isOnly := from == open+1 && p.Peek(0).Sym == ')'
		switch {
		case isOnly && d.isVoid() && d.name < 0: // "(void)"
			continue
		case s.defines:
			param.QualifiedType = QualifiedType{TypeNode: invalidType(lex.Errorf(0, "its type must be defined outside the parameter list"))}
		case newTag:
			param.QualifiedType = QualifiedType{TypeNode: invalidType(lex.Errorf(0, "%s is not declared; define it, or write \"%[1]s;\", above the kernel", s.Spelling))}
		case d.attrs.err != nil:
			param.QualifiedType = QualifiedType{TypeNode: invalidType(d.attrs.err)}
		case d.Kind == Array:
			param.QualifiedType = pointerTo(QualifiedType{d.Base.TypeNode, d.qualifiers})
		}
		if d.name < 0 {
			param.name.Pos = p.Tokens[from].Pos
		}
		f.Params = append(f.Params, param)
	}
}
