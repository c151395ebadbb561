package parser

import (
	"math"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/reach"
)

// prover follows a kernel's body from the top, for as long as no statement has
// an effect, and collects the comparisons that send work-items away.
type prover struct {
	*parser
	values map[lex.Sym]value // the parameters and variables in scope
	bounds [3]*Bound
	read   [3]bool // the ids that were asked for
	// proved is the place after the last comparison that gave a bound, and
	// settled is what had been read by then.
	proved  int
	settled [3]bool
	// wrappers lists the statements that a guard must hold in whole.
	wrappers []wrapper
	// tests lists the conditions, each with its return if it has one.
	tests []reach.Span
}

// wrapper is the statement of "if (i < n) statement".
type wrapper struct {
	statement reach.Span
	// start is the place of the if, and end that of the end of the enclosing block.
	start, end int
}

// prove returns the bounds that a kernel's guard sets, or nil.
func (p *parser) prove(r *routine) []Bound {
	g := &prover{parser: p, values: map[lex.Sym]value{}}
	for i, param := range r.params {
		if param.form == pointer && param.elem.space == Local {
			return nil
		}
		v := value{}
		if param.isInteger() {
			v = value{kind: bound, index: i, limit: param.largest()}
		}
		g.values[param.name.Sym] = v
	}
	end := int(p.match[r.body])
	p.At = r.body + 1
	parts := p.parts
	_ = lex.Try(func() { g.block(end) }) // What cannot be read proves nothing more.
	p.parts = parts
	var bounds []Bound
	for dim, b := range g.bounds {
		if b != nil && dim == len(bounds) {
			bounds = append(bounds, *b)
		} else if b != nil || g.settled[dim] {
			return nil
		}
	}
	if bounds == nil || !g.holdsEverywhere(r, bounds, end) {
		return nil
	}
	return bounds
}

// holdsEverywhere checks the proof against what other macros could do.
func (g *prover) holdsEverywhere(r *routine, bounds []Bound, end int) bool {
	graph := g.graph
	if !graph.Unique(g.Toks[r.name].Sym) || len(g.unit.EventsIn(r.name+1, r.body+1)) > 0 ||
		!graph.Firm(reach.Span{From: r.name, To: r.name + 1}) || !graph.Firm(reach.Span{From: r.body, To: g.proved}) {
		return false
	}
	for _, b := range bounds {
		// The device checks a parameter's type, but not its name.
		if at := r.params[b.Param].place; !graph.Firm(reach.Span{From: at, To: at + 1}) {
			return false
		}
	}
	for _, s := range g.tests {
		if s.From < g.proved && !graph.Firm(s) {
			return false
		}
	}
	for _, w := range g.wrappers {
		s := w.statement
		if w.start >= g.proved {
			break
		}
		if !graph.Firm(reach.Span{From: s.From - 1, To: s.From + 1}) && g.Toks[s.From].Sym == '{' ||
			!graph.Firm(reach.Span{From: s.To - 1, To: w.end + 1}) ||
			g.Toks[s.From].Sym != '{' && graph.Splits(reach.Span{From: s.From - 1, To: s.To}) {
			return false
		}
	}
	return graph.Solitary(reach.Span{From: g.proved - 1, To: end + 1})
}

// block reads statements up to a place, while they have no effect.
func (g *prover) block(end int) {
	g.Enter()
	defer g.Leave()
	for g.At < end {
		t := g.Peek(0)
		switch {
		case g.Accept(';'):
		case g.word(t) == "if":
			if !g.guard(end) {
				return
			}
		case g.isType(t):
			if !g.locals() {
				return
			}
		case !g.assignment():
			return
		}
	}
}

// idleFrom reports whether [from, end) holds at most a return.
func (g *prover) idleFrom(from, end int) bool {
	for ; from < end; from++ {
		if t := g.Toks[from]; t.Sym != ';' && g.word(t) != "return" {
			return false
		}
	}
	return from == end
}

// guard reads an if statement, and reports whether the proof goes on after it.
func (g *prover) guard(end int) bool {
	open := g.At + 1
	if g.at(open).Sym != '(' {
		return false
	}
	body := g.after(open)
	after := g.statementEnd(body)
	if g.word(g.at(after)) == "else" || after > end {
		return false
	}
	first, last := body, after
	if g.Toks[body].Sym == '{' {
		first, last = body+1, after-1
	}
	if g.word(g.Toks[first]) == "return" && g.idleFrom(first, last) {
		g.tests = append(g.tests, reach.Span{From: open, To: after})
		ok := g.condition(open+1, body-1, false)
		g.At = after
		return ok
	}
	if g.idleFrom(after, end) {
		g.wrappers = append(g.wrappers, wrapper{reach.Span{From: body, To: after}, open - 1, end})
		g.tests = append(g.tests, reach.Span{From: open, To: body})
		ok := g.condition(open+1, body-1, true)
		if g.At = first; ok {
			g.block(last)
		}
	}
	return false
}

// statementEnd returns the place after the statement that starts at a place.
func (g *prover) statementEnd(at int) int {
	g.Enter()
	defer g.Leave()
	switch t := g.at(at); g.word(t) {
	case "if":
		end := g.statementEnd(g.after(at + 1))
		if g.word(g.at(end)) == "else" {
			return g.statementEnd(end + 1)
		}
		return end
	case "for", "while", "switch", "__attribute":
		return g.statementEnd(g.after(at + 1))
	case "do":
		at = g.statementEnd(at + 1)
	default:
		if t.Sym == '{' {
			return g.after(at)
		}
		if g.at(at+1).Sym == ':' || g.word(t) == "case" {
			lex.Fail(t.Pos, "a label")
		}
	}
	end := g.until(at, ';', ';')
	if g.at(end).Sym != ';' {
		lex.Fail(g.at(end).Pos, "no statement")
	}
	return end + 1
}

// condition reads [from, to), which is true for a work-item that stays if stay
// is set, and false for it otherwise. It reports whether that has no effect.
func (g *prover) condition(from, to int, stay bool) bool {
	g.Enter()
	defer g.Leave()
	from, to = g.unwrap(from, to)
	joint := lex.OrOr
	if stay {
		joint = lex.AndAnd
	}
	op, at := g.loosest(from, to)
	switch {
	case op == joint:
		for from < to {
			end := from
			for end < to && g.Toks[end].Sym != joint {
				end = g.after(end)
			}
			if !g.condition(from, end, stay) {
				return false
			}
			from = end + 1
		}
		return true
	case op == 0 && from < to && g.Toks[from].Sym == '!':
		return g.condition(from+1, to, !stay)
	case stay && op == '<', !stay && op == lex.GreaterEq:
		return g.compare(g.operand(from, at), g.operand(at+1, to), to) || g.pure(from, to)
	case stay && op == '>', !stay && op == lex.LessEq:
		return g.compare(g.operand(at+1, to), g.operand(from, at), to) || g.pure(from, to)
	}
	return g.pure(from, to)
}

// compare notes that only work-items with x < n go on, if that is a new bound.
func (g *prover) compare(x, n value, end int) bool {
	if x.kind != id || n.kind != bound || g.bounds[x.index] != nil {
		return false
	}
	g.bounds[x.index] = &Bound{n.index, x.limit}
	g.proved, g.settled = end, g.read
	return true
}

// loosest returns the binary operator that binds least in [from, to), and its
// last place. It is 0 if there is none.
func (g *prover) loosest(from, to int) (op lex.Sym, at int) {
	least := math.MaxInt
	for i := from; i < to; i = g.after(i) {
		t := g.Toks[i]
		level := expr.Precedence(t.Sym)
		// Assignments, commas and choices bind less than any that has a level.
		plain := t.Kind != lex.Punct || t.Depth() != 0 || t.Sym == '!' || t.Sym == '~' || t.Sym == '.' || t.Sym == lex.Arrow
		if !plain && level <= least {
			op, at, least = t.Sym, i, level
		}
	}
	return op, at
}

// locals reads a declaration, and reports whether it has no effect.
func (g *prover) locals() bool {
	end := g.until(g.At, ';', ';')
	for _, t := range g.Toks[g.At:end] {
		switch g.word(t) {
		case "struct", "union", "enum", "typedef", "static", "extern", "local", "__attribute", "__typeof", "typeof", "__asm":
			return false
		}
	}
	s := g.specifiers()
	if s.unsized || !g.graph.Solitary(reach.Span{From: s.start, To: g.At}) {
		return false
	}
	for more := true; more; more = g.Accept(',') {
		d := g.declarator(s, true)
		if d.unsized {
			return false
		}
		name := g.Toks[d.name].Sym
		v := value{}
		if g.firmType(s.from) {
			v.variable = d.node
		}
		if g.values[name] = v; g.Accept('=') && !g.assign(name) {
			return false
		}
	}
	return g.Accept(';')
}

// assignment reads "variable = value;", and reports whether it has no other effect.
func (g *prover) assignment() bool {
	name := g.Next().Sym
	v := g.values[name]
	return v.variable != nil && v.kind == other && g.Accept('=') && g.assign(name) && g.Accept(';')
}

func (g *prover) assign(name lex.Sym) bool {
	from, to := g.At, g.until(g.At, ',', ';')
	t := g.values[name].variable
	v := g.operand(from, to)
	if g.at(from).Sym == '{' && g.after(from) == to {
		v = g.vector(t, from)
	}
	g.At = to
	if v.kind == other && !g.pure(from, to) {
		return false
	}
	v = v.convert(t)
	v.variable = t
	g.values[name] = v
	return true
}
