// Package reach answers what a stretch of code could do on any device: through
// the functions that it calls, the branches that were skipped, and every
// definition that its macros have.
package reach

import (
	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// Span is the places in [From, To).
type Span struct{ From, To int }

// Decl is a declaration at file scope.
type Decl struct {
	Name lex.Sym
	// Span starts at the name, for a function.
	Span
	// Body is the place of a function's opening brace.
	Body int
}

// Outline lists what a program declares, in order.
type Outline struct {
	Functions  []Decl
	Prototypes []lex.Sym
	// Others holds typedefs and variables.
	Others []Decl
}

// fact is something that code might do.
type fact uint8

const (
	// cooperates: it asks about its work-item or group, uses a barrier or local
	// memory, or cannot be seen well enough to rule that out.
	cooperates fact = 1 << iota
	// splits: a macro or branch could end a statement.
	splits
)

// vertex is a word or a stretch of code. It has the facts of all that it uses.
type vertex struct {
	facts fact
	users []edge
}

type edge struct {
	user  *vertex
	facts fact // those that pass
}

// Graph explores a program on demand, each part at most once.
type Graph struct {
	u          *cpp.Unit
	functions  map[lex.Sym][]Span
	others     map[lex.Sym][]Span
	prototypes map[lex.Sym]bool
	skipped    skippedCode

	words      map[lex.Sym]*vertex
	spans      map[Span]*vertex
	expansions map[*cpp.Expansion]*vertex
	softness   map[*cpp.Expansion]softness
	bodies     map[*cpp.Name]softness
	blocks     map[*block]*vertex
	todo       []func()
}

// New returns the graph of a program.
func New(u *cpp.Unit, o Outline) *Graph {
	g := &Graph{
		u: u, functions: map[lex.Sym][]Span{}, others: map[lex.Sym][]Span{}, prototypes: map[lex.Sym]bool{},
		words: map[lex.Sym]*vertex{}, spans: map[Span]*vertex{},
		expansions: map[*cpp.Expansion]*vertex{}, softness: map[*cpp.Expansion]softness{},
		bodies: map[*cpp.Name]softness{}, blocks: map[*block]*vertex{},
	}
	for _, d := range o.Functions {
		g.functions[d.Name] = append(g.functions[d.Name], d.Span)
	}
	for _, d := range o.Others {
		g.others[d.Name] = append(g.others[d.Name], d.Span)
	}
	for _, name := range o.Prototypes {
		g.prototypes[name] = true
	}
	g.indexSkipped(o.Functions)
	return g
}

// Solitary reports whether, on every device, the code in s keeps to its own
// brackets and neither it nor what it calls involves the work-item's identity,
// its group or local memory.
func (g *Graph) Solitary(s Span) bool { return g.facts(s)&cooperates == 0 }

// Splits reports whether another device could see more statements in s.
func (g *Graph) Splits(s Span) bool { return g.facts(s)&splits != 0 }

// Builtin reports whether a function's name can only mean OpenCL's own.
func (g *Graph) Builtin(name lex.Sym) bool {
	return g.functions[name] == nil && g.others[name] == nil && g.skipped.byName[name] == nil
}

func (g *Graph) facts(s Span) fact {
	v := g.span(s)
	for len(g.todo) > 0 {
		explore := g.todo[len(g.todo)-1]
		g.todo = g.todo[:len(g.todo)-1]
		explore()
	}
	return v.facts
}

// learn gives facts to v and to all that use it.
func (v *vertex) learn(facts fact) {
	for todo := []edge{{v, facts}}; len(todo) > 0; {
		e := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if news := e.facts &^ e.user.facts; news != 0 {
			e.user.facts |= news
			for _, next := range e.user.users {
				todo = append(todo, edge{next.user, news & next.facts})
			}
		}
	}
}

// use makes v take some of the facts of another vertex, now and later.
func (v *vertex) use(used *vertex, facts fact) {
	if n := len(used.users); n == 0 || used.users[n-1] != (edge{v, facts}) {
		used.users = append(used.users, edge{v, facts})
		v.learn(used.facts & facts)
	}
}

// lookUp returns the vertex for a key, and has a new one explored later.
func lookUp[K comparable](g *Graph, known map[K]*vertex, key K, explore func(*vertex, K)) *vertex {
	v := known[key]
	if v == nil {
		made := &vertex{}
		g.todo = append(g.todo, func() { explore(made, key) })
		v, known[key] = made, made
	}
	return v
}

func (g *Graph) span(s Span) *vertex { return lookUp(g, g.spans, s, g.exploreSpan) }

// exploreSpan leaves out conditionals before the first token.
func (g *Graph) exploreSpan(v *vertex, s Span) {
	g.scan(v, text{toks: g.u.Tokens[s.From:s.To], expanded: true})
	made := g.u.ExpansionsIn(s.From, s.To)
	for i := range made {
		if g.soft(&made[i]) != firm {
			v.use(lookUp(g, g.expansions, &made[i], g.exploreExpansion), cooperates|splits)
		}
	}
	var b balance
	at := s.From
	events := g.u.EventsIn(s.From+1, s.To)
	for _, e := range events {
		b.text(g.u.Tokens[at:e.Place])
		at = int(e.Place)
		b.event(e)
		g.scan(v, text{toks: e.Text})
		v.learn(splits)
	}
	if b.broken || len(b.open) > 0 {
		v.learn(cooperates)
	}
}

// exploreExpansion looks at an invocation that another device may expand otherwise.
func (g *Graph) exploreExpansion(v *vertex, e *cpp.Expansion) {
	if g.soft(e) == floating { // A type matters only as part of a name.
		for _, name := range e.Macros {
			if n := g.u.Names[name]; n != nil && n.Pastes {
				v.learn(cooperates)
			}
		}
		return
	}
	g.scan(v, text{toks: e.Source})
	for _, name := range e.Macros {
		v.use(g.word(name), cooperates|splits)
	}
	if e.Split || !balanced(e.Source) {
		v.learn(cooperates)
	}
}

func (g *Graph) word(name lex.Sym) *vertex { return lookUp(g, g.words, name, g.exploreWord) }

func (g *Graph) exploreWord(v *vertex, name lex.Sym) {
	for _, s := range g.functions[name] {
		v.use(g.span(s), cooperates)
		if g.skipped.pasting && g.conditional(s) {
			v.learn(cooperates)
		}
	}
	for _, s := range g.others[name] {
		v.use(g.span(s), cooperates)
	}
	if g.functions[name] != nil || g.others[name] == nil {
		for _, block := range g.skipped.byName[name] {
			v.use(g.block(block), cooperates)
		}
	}
	if g.prototypes[name] && g.functions[name] == nil { // It is linked in.
		v.learn(cooperates)
	}
	n := g.u.Names[name]
	if g.overridable(name) && (n == nil || len(n.Defs) == 0) {
		v.learn(cooperates)
	}
	if n == nil {
		return
	}
	for _, m := range n.Defs {
		g.scan(v, text{toks: m.Body, macro: m})
		if !balanced(m.Body) || g.overridable(name) && !g.isValue(m) {
			v.learn(cooperates)
		}
	}
}

// overridable reports a macro that options given at run time may define.
func (g *Graph) overridable(name lex.Sym) bool {
	n := g.u.Names[name]
	return n != nil && n.Option || g.u.Tested(name) && (n == nil || !n.Device)
}

// isValue tells a default for a number, type or formula from a hook for a statement.
func (g *Graph) isValue(m *cpp.Macro) bool {
	for _, t := range m.Body {
		if t.Sym == ';' || t.Sym == '{' || g.u.Set.Name(t.Sym) == "void" {
			return false
		}
	}
	return len(m.Body) > 0
}

// text is tokens to scan.
type text struct {
	toks     []lex.Token
	macro    *cpp.Macro // set if they are its body
	expanded bool
}

// called reports whether word i is called. A statement of one word counts, since
// it can only be a macro.
func (x text) called(i int) bool {
	next := i + 1
	for open := i - 1; open >= 0 && x.toks[open].Sym == '(' && next < len(x.toks) && x.toks[next].Sym == ')'; open-- {
		next++
	}
	if next == len(x.toks) {
		return false
	}
	return x.toks[next].Sym == '(' || x.toks[next].Sym == ';' && i > 0 && (x.toks[i-1].Sym == ';' || x.toks[i-1].Sym == '{')
}

// scan notes what a text uses.
func (g *Graph) scan(v *vertex, x text) {
	attributeEnd := -1
	for i, t := range x.toks {
		switch {
		case t.Sym == lex.Paste: // It could make any word.
			v.learn(cooperates)
		case x.macro != nil && (t.Sym == ';' || t.Sym == '}'):
			v.learn(splits)
		}
		if t.Kind != lex.Ident || x.macro != nil && x.macro.IsParam(i) {
			continue
		}
		word := lex.Keyword(g.u.Set.Name(t.Sym))
		if word == "__attribute" && i > attributeEnd {
			attributeEnd = lex.Close(x.toks, i+1)
		}
		call := i > attributeEnd && x.called(i) && !isKeyword(word)
		known := g.others[t.Sym] != nil || g.u.Names[t.Sym] != nil || g.u.Tested(t.Sym)
		// OpenCL C has no pointers to functions, but a macro can add the brackets.
		if call || !x.expanded {
			known = known || g.functions[t.Sym] != nil || g.prototypes[t.Sym] || g.skipped.byName[t.Sym] != nil && !isKeyword(word)
		}
		if known {
			v.use(g.word(t.Sym), cooperates|splits)
		}
		// A word in brackets before a bracket is most likely a cast or a condition.
		unknown := call && !known && x.toks[i+1].Sym != ')' && !isSolitary(word)
		if unknown || isCooperative(word) && i > attributeEnd || isDoubtfulAttribute(word, i <= attributeEnd) {
			v.learn(cooperates)
		}
	}
}

// balance checks that each conditional branch keeps to its own brackets.
type balance struct {
	depth  int
	open   []int // the depth at the start of each open branch
	broken bool
}

func (b *balance) text(toks []lex.Token) {
	for _, t := range toks {
		if b.depth += t.Depth(); len(b.open) > 0 && b.depth < b.open[len(b.open)-1] {
			b.broken = true
		}
	}
}

func (b *balance) event(e cpp.Event) {
	last := len(b.open) - 1
	switch {
	case e.Kind == cpp.Open:
		b.open = append(b.open, b.depth)
	case last < 0, e.Kind == cpp.Repeated:
		b.broken = true
	case e.Kind == cpp.Close:
		b.broken, b.open = b.broken || b.depth != b.open[last], b.open[:last]
	default:
		b.text(e.Text)
	}
}

func balanced(toks []lex.Token) bool {
	b := balance{open: []int{0}}
	b.text(toks)
	return !b.broken && b.depth == 0
}
