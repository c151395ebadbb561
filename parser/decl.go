package parser

import (
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/reach"
)

// maxParts limits declarators, their pointers and dimensions, enumerators and
// faults, taken together.
const maxParts = 1 << 19

// parser reads the declarations at file scope, and skips function bodies.
//
// A fault in a type is kept with that type, and matters only if a kernel takes it.
type parser struct {
	expr.Evaluator
	unit  *cpp.Unit
	match []int32 // for each bracket, the place of its partner

	builtins map[string]*node
	symbols  map[lex.Sym]*symbol
	tags     map[lex.Sym]*node
	routines map[lex.Sym]*routine
	kernels  []*routine
	// lineNames holds the members that are named with __LINE__.
	lineNames map[lex.Sym]bool
	outline   reach.Outline
	graph     *reach.Graph

	parts, searched, spelled int
}

// symbol is a typedef, variable or enumerator.
type symbol struct {
	ctype
	kind symbolKind
	name int // its place
	span reach.Span
	// from is the typedef that a typedef starts from, if any.
	from     *symbol
	firmness firmness
	// value is that of a constant, unless fault says why it is not known.
	value expr.Value
	fault *lex.Error
}

type symbolKind uint8

const (
	variable symbolKind = iota
	typedef
	enumerator
)

// routine is a function, with all its declarations.
type routine struct {
	kernel bool
	attrs  attributes
	// declared holds the place of the name in each declaration.
	declared []int

	// The rest is set by the definition of a kernel.
	start, name, body int
	params            []parameter
	fault             *lex.Error
}

type parameter struct {
	ctype
	name     lex.Token // Kind is EOF if it has none
	place    int       // of the name
	from, to int
}

func newParser(u *cpp.Unit) *parser {
	p := &parser{
		unit: u, builtins: map[string]*node{}, symbols: map[lex.Sym]*symbol{},
		tags: map[lex.Sym]*node{}, routines: map[lex.Sym]*routine{}, lineNames: map[lex.Sym]bool{},
	}
	p.Set, p.Scope, p.SinglePrecision = u.Set, p, u.SinglePrecision
	return p
}

// load starts on new tokens, and pairs their brackets.
func (p *parser) load(toks []lex.Token) {
	p.Cursor = expr.Cursor{Toks: toks}
	p.match = make([]int32, len(toks))
	open := int32(-1) // Until it is closed, a bracket's entry is the one around it.
	for i, t := range toks {
		switch t.Depth() {
		case 1:
			p.match[i], open = open, int32(i)
		case -1:
			if open < 0 {
				lex.Fail(t.Pos, "%s closes nothing", p.Set.Quote(t))
			}
			if first := toks[open]; t.Sym != closer(first.Sym) {
				lex.Fail(t.Pos, "%s does not close the %s at %s", p.Set.Quote(t), p.Set.Quote(first), p.position(first.Pos))
			}
			p.match[i] = open
			open, p.match[open] = p.match[open], int32(i)
		}
		p.End = t.Pos
	}
	if open >= 0 {
		lex.Fail(toks[open].Pos, "%s is never closed", p.Set.Quote(toks[open]))
	}
}

func closer(open lex.Sym) lex.Sym {
	if open == '(' {
		return ')'
	}
	return open + 2
}

// after returns the place after a token, or after the brackets that it opens.
func (p *parser) after(place int) int {
	if place < len(p.Toks) && p.Toks[place].Depth() > 0 {
		return int(p.match[place]) + 1
	}
	return place + 1
}

// until returns the first place from a given one that holds a, b or a closing
// bracket, outside any brackets on the way.
func (p *parser) until(place int, a, b lex.Sym) int {
	for place < len(p.Toks) && p.Toks[place].Sym != a && p.Toks[place].Sym != b && p.Toks[place].Depth() >= 0 {
		place = p.after(place)
	}
	return place
}

// within runs read, which must stop at a place, and goes there even if it fails.
func (p *parser) within(end int, read func()) *lex.Error {
	err := lex.Try(func() {
		if read(); p.At != end {
			lex.Fail(p.Peek(0).Pos, "unexpected %s", p.Set.Quote(p.Peek(0)))
		}
	})
	if p.At = end; err != nil {
		p.count()
	}
	return err
}

// count charges one part against the limit.
func (p *parser) count() {
	if p.parts++; p.parts > maxParts {
		lex.Fail(p.Peek(0).Pos, "the declarations have more than the limit of %d parts", maxParts)
	}
}

// word returns the keyword or name that a token spells, or "".
func (p *parser) word(t lex.Token) string {
	if t.Kind != lex.Ident {
		return ""
	}
	return lex.Keyword(p.Set.Name(t.Sym))
}

func (p *parser) position(pos lex.Pos) Pos { return position(p.Set, pos) }

func position(set *lex.Set, pos lex.Pos) Pos {
	file, line, col := set.Position(pos)
	return Pos{file, line, col}
}

// doc returns the comment above the declaration that starts at a place. Unless
// shared is set, only the first thing that a macro makes has one.
func (p *parser) doc(place int, shared bool) string {
	made := p.unit.ExpansionsIn(place, place+1)
	if len(made) == 0 || int(made[len(made)-1].To) <= place {
		if doc := p.Set.DocAbove(p.Toks[place].Pos); doc != "" {
			return doc
		}
	}
	for i := len(made) - 1; i >= 0 && (shared || int(made[i].From) == place); i-- {
		if doc := p.Set.DocAbove(made[i].Source[0].Pos); doc != "" {
			return doc
		}
	}
	return ""
}

// partDoc returns the comment of a member or enumerator that ends with a token.
func (p *parser) partDoc(first, last int) string {
	if doc := p.doc(first, false); doc != "" {
		return doc
	}
	return p.Set.DocAfter(p.Toks[last])
}

func (p *parser) file() {
	p.load(p.unit.Tokens)
	for p.At < len(p.Toks) {
		start := p.At
		if err := lex.Try(p.declaration); err != nil {
			p.count()
			p.skip(start, err)
		}
	}
}

// skip passes over a declaration that was not understood. Only one that might
// be a kernel's is fatal.
func (p *parser) skip(start int, err *lex.Error) {
	end := start
	for done := false; !done && end < len(p.Toks); end = p.after(end) {
		sym := p.Toks[end].Sym
		done = sym == ';' || sym == '{' && (end == start || p.Toks[end-1].Sym == ')')
	}
	for i, t := range p.Toks[start:end] {
		if r := p.routines[t.Sym]; p.word(t) == "kernel" || r != nil && r.kernel && p.at(start+i+1).Sym == '(' && p.Toks[end-1].Sym == '}' {
			panic(err)
		}
	}
	if name := p.at(end - 2); p.word(p.Toks[start]) == "typedef" && name.Kind == lex.Ident {
		p.symbols[name.Sym] = &symbol{ctype: ctype{node: unusable(err)}, kind: typedef}
	}
	p.At = end
}

// at returns the token at a place, or EOF.
func (p *parser) at(place int) lex.Token {
	if place < 0 || place >= len(p.Toks) {
		return lex.Token{Pos: p.End}
	}
	return p.Toks[place]
}

func (p *parser) declaration() {
	start := p.At
	if p.Accept(';') || p.staticAssert() {
		return
	}
	s := p.specifiers()
	var declared []*symbol
	for first := true; !p.Accept(';'); first = false {
		if !first && !p.Accept(',') {
			lex.Fail(p.Peek(0).Pos, `expected ";", found %s`, p.Set.Quote(p.Peek(0)))
		}
		d := p.declarator(s, true)
		switch {
		case s.typedef:
			declared = append(declared, p.typedef(s, d))
		case d.form != function:
			if s.kernel {
				lex.Fail(p.Peek(0).Pos, `expected the "(" of a kernel's parameters, found %s`, p.Set.Quote(p.Peek(0)))
			}
			declared = append(declared, p.variable(d))
		case p.function(start, s, d):
			return
		}
	}
	for _, sym := range declared {
		name := p.Toks[sym.name].Sym
		sym.span = reach.Span{From: start, To: p.At}
		p.symbols[name] = sym
		p.outline.Others = append(p.outline.Others, reach.Decl{Name: name, Span: sym.span})
	}
}

func (p *parser) staticAssert() bool {
	if p.word(p.Peek(0)) != "_Static_assert" {
		return false
	}
	p.At = p.until(p.At, ';', ';')
	p.Expect(';')
	return true
}

func (p *parser) typedef(s *specifiers, d declarator) *symbol {
	tok := p.Toks[d.name]
	name, t := p.Set.Name(tok.Sym), d.ctype
	t.reachBy(name)
	if d.attrs.fault != nil {
		t.node = unusable(d.attrs.fault)
	} else if d.attrs.align != 0 && (d.attrs.align != t.Align || t.Kind == Incomplete) {
		if t.node = t.aligned(d.attrs.align); t.tagKind != Void {
			t.Pos = p.position(tok.Pos)
		}
	}
	if t.tagKind != Void && t.Name == "" {
		t.Name = name
	}
	if t.tagKind != Void && t.Doc == "" && s.from == nil {
		t.Doc = p.doc(s.start, false)
	}
	return &symbol{ctype: t, kind: typedef, name: d.name, from: s.from}
}

// reachBy notes how layout checks can name a type that has no tag, given a
// typedef of t.
func (t ctype) reachBy(name string) {
	if t.base().spelling == "" && t.qualifiers == (qualifiers{}) && (t.tagKind != Void || t.Kind == Vector) {
		t.base().spelling = name
		return
	}
	steps := 0
	for ; steps < expr.MaxDepth && (t.form == pointer || t.Kind == Array); steps++ {
		if t.form == pointer {
			t = t.elem
		} else {
			t.node = t.elem.node
		}
	}
	if n := t.base(); n.isRecord() && n.via == "" {
		n.via, n.viaSpace = "(*("+name+" *)0)"+strings.Repeat("[0]", steps), t.space
	}
}

func (p *parser) variable(d declarator) *symbol {
	sym := &symbol{ctype: d.ctype, name: d.name, fault: errNotConstant}
	if !p.Accept('=') {
		return sym
	}
	end := p.until(p.At, ',', ';')
	for _, t := range p.Toks[p.At:end] {
		if p.word(t) == "kernel" {
			lex.Fail(t.Pos, `expected ";", found %s`, p.Set.Quote(t))
		}
	}
	if t, ok := d.arithmetic(); ok && (d.constant || d.space == Constant) {
		sym.fault = p.within(end, func() { sym.value = p.number().Convert(t) })
	} else if d.Kind == Array && d.Len == 0 && !d.unsized {
		sym.ctype = arrayOf(d.elem, p.initializerLength(d.elem.node, end), p.Toks[d.name].Pos)
		sym.qualifiers = d.qualifiers
	}
	if sym.Kind == Array && sym.Len == 0 {
		sym.node = unusable(lex.Errorf(0, "the length of %s is not known", p.Set.Quote(p.Toks[d.name])))
	}
	p.At = end
	return sym
}

var errNotConstant = lex.Errorf(0, "a variable is not a constant")

// initializerLength counts the elements of an array's initializer, or returns 0
// if that takes more than counting.
func (p *parser) initializerLength(elem *node, end int) (n int64) {
	start := p.At
	defer func() { p.At = start }()
	if p.Peek(0).Kind == lex.String {
		_ = p.within(end, func() { n = int64(p.Eval().Size) })
		return n
	}
	if p.Peek(0).Sym != '{' {
		return 0
	}
	_, simple := elem.arithmetic()
	for at := start + 1; at < int(p.match[start]); at = p.until(at, ',', ',') + 1 {
		if t := p.Toks[at]; t.Sym == '[' || t.Kind == lex.String || !simple && elem.Kind != Vector && t.Sym != '{' {
			return 0
		}
		n++
	}
	return n
}

// function records a function, and reports whether it has a body.
func (p *parser) function(start int, s *specifiers, d declarator) bool {
	name := p.Toks[d.name]
	r := p.routines[name.Sym]
	if r == nil {
		r = &routine{}
		p.routines[name.Sym] = r
	}
	r.kernel = r.kernel || s.kernel
	r.attrs.merge(d.attrs)
	r.declared = append(r.declared, d.name)
	body := p.At
	if p.Peek(0).Sym != '{' {
		p.outline.Prototypes = append(p.outline.Prototypes, name.Sym)
		return false
	}
	end := p.after(body)
	p.outline.Functions = append(p.outline.Functions, reach.Decl{Name: name.Sym, Span: reach.Span{From: d.name, To: end}, Body: body})
	if r.kernel {
		if r.body != 0 {
			lex.Fail(name.Pos, "kernel %s is already defined, at %s", p.Set.Name(name.Sym), p.position(p.Toks[r.name].Pos))
		}
		switch r.fault = r.attrs.fault; {
		case d.elem.Kind != Void || d.elem.form != plain:
			r.fault = lex.Errorf(name.Pos, "a kernel must return void")
		case name.Flags&lex.FromLine != 0:
			r.fault = lex.Errorf(name.Pos, "its name is made from __LINE__, which differs on the device")
		case s.static:
			r.fault = lex.Errorf(name.Pos, "a kernel cannot be static")
		}
		p.parameters(r, d.open)
		r.start, r.name, r.body = start, d.name, body
		p.kernels = append(p.kernels, r)
	}
	p.At = end
	return true
}

func (p *parser) parameters(r *routine, open int) {
	p.At = open + 1
	for !p.Accept(')') {
		if len(r.params) > 0 && !p.Accept(',') {
			lex.Fail(p.Peek(0).Pos, `expected "," or ")", found %s`, p.Set.Quote(p.Peek(0)))
		}
		if t := p.Peek(0); p.Accept(lex.Ellipsis) {
			r.fault = lex.Errorf(t.Pos, "a kernel cannot take a variable number of arguments")
			return
		}
		from, tags := p.At, len(p.tags)
		s := p.specifiers()
		// A tag that is new here ends with the list, so no check could name its type.
		newTag := len(p.tags) > tags && s.Tag != ""
		if newTag {
			delete(p.tags, p.Set.Intern(s.Tag))
		}
		d := p.declarator(s, false)
		param := parameter{d.ctype, p.at(d.name), d.name, from, p.At}
		switch {
		case d.Kind == Void && d.form == plain && d.name < 0 && from == open+1 && p.Peek(0).Sym == ')':
			continue
		case s.defines:
			param.ctype = ctype{node: unusable(lex.Errorf(0, "its type must be defined outside the parameter list"))}
		case newTag:
			param.ctype = ctype{node: unusable(lex.Errorf(0, "%s is not declared; define it, or write \"%[1]s;\", above the kernel", s.spelling))}
		case d.attrs.fault != nil:
			param.ctype = ctype{node: unusable(d.attrs.fault)}
		case d.Kind == Array:
			param.ctype = pointerTo(ctype{d.elem.node, d.qualifiers})
		}
		if d.name < 0 {
			param.name.Pos = p.Toks[from].Pos
		}
		r.params = append(r.params, param)
	}
}
