package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// function is a function, with all its declarations.
type function struct {
	kernel bool
	attrs  attributes
	// declarations holds the index of the name in each declaration.
	declarations []int
	// headers holds the same declarations, as the trees of bodies need them.
	headers []*header

	// The rest is set only by the definition of a kernel. start, name and body are
	// the indices of its first token, its name and its opening brace.
	start, name, body int
	params            []parameter
	err               *lex.Error
}

type parameter struct {
	qualifiedType
	name      lex.Token // Kind is EOF if it has none
	nameIndex int       // -1 if it has no name
	from, to  int       // the indices of its tokens
	// throughTypedef reports that a typedef or __typeof__ names its type.
	throughTypedef bool
}

// pointee returns what a parameter points to, or else its own type.
func (p parameter) pointee() *typeNode {
	if p.form == pointerForm {
		return p.elem.typeNode
	}
	return p.typeNode
}

// declareFunction records a function, and reports whether it has a body. first says
// that d is the first declarator of its declaration.
func (p *parser) declareFunction(start int, s *specifiers, d declarator, first bool) bool {
	name := p.Tokens[d.name]
	f := p.functions[name.Sym]
	if f == nil {
		f = &function{}
		p.functions[name.Sym] = f
	}
	f.kernel = f.kernel || s.kernel
	f.attrs.merge(d.attrs)
	f.declarations = append(f.declarations, d.name)
	body := p.Index
	f.headers = append(f.headers, &header{
		function: f, start: start, name: d.name, end: body, defines: p.Peek(0).Sym == '{', afterComma: !first, typ: d.typeNode,
	})
	decl := variation.Decl{Name: name.Sym, Span: variation.Span{From: d.name, To: body}, Start: start, Body: body}
	if p.Peek(0).Sym != '{' {
		p.outline.Prototypes = append(p.outline.Prototypes, decl)
		return false
	}
	end := p.skipToken(body)
	decl.To = end
	p.outline.Functions = append(p.outline.Functions, decl)
	if f.kernel {
		if f.body != 0 {
			lex.Fail(name.Pos, "kernel %s is already defined, at %s", p.Set.Spelling(name.Sym), p.position(p.Tokens[f.name].Pos))
		}
		f.err = f.attrs.err
		switch {
		case !d.elem.isVoid():
			f.err = lex.Errorf(name.Pos, "a kernel must return void")
		case name.Flags&lex.FromLineMacro != 0:
			f.err = lex.Errorf(name.Pos, "its name is made from __LINE__, which differs on the device")
		case s.static:
			f.err = lex.Errorf(name.Pos, "a kernel cannot be static")
		}
		p.parameters(f, d.paramList)
		f.start, f.name, f.body = start, d.name, body
		p.kernels = append(p.kernels, f)
	}
	p.Index = end
	return true
}

// parameters reads the parameters of a kernel, whose list opens at an index.
func (p *parser) parameters(f *function, open int) {
	p.Index = open + 1
	for !p.Accept(')') {
		if len(f.params) > 0 && !p.Accept(',') {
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
		param := parameter{d.qualifiedType, p.tokenAt(d.name), d.name, from, p.Index, s.baseTypedef != nil}
		isOnly := from == open+1 && p.Peek(0).Sym == ')'
		switch {
		case isOnly && d.isVoid() && d.name < 0: // "(void)"
			continue
		case s.defines:
			param.qualifiedType = qualifiedType{typeNode: invalidType(lex.Errorf(0, "its type must be defined outside the parameter list"))}
		case newTag:
			param.qualifiedType = qualifiedType{typeNode: invalidType(lex.Errorf(0, "%s is not declared; define it, or write \"%[1]s;\", above the kernel", s.spelling))}
		case d.attrs.err != nil:
			param.qualifiedType = qualifiedType{typeNode: invalidType(d.attrs.err)}
		case d.Kind == Array:
			param.qualifiedType = pointerTo(qualifiedType{d.elem.typeNode, d.qualifiers})
		}
		if d.name < 0 {
			param.name.Pos = p.Tokens[from].Pos
		}
		f.params = append(f.params, param)
	}
}
