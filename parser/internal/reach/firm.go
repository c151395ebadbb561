package reach

import (
	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// softness says how far another device could see a macro otherwise.
type softness uint8

const (
	firm     softness = iota + 1
	floating          // it may only choose among floating-point types
	soft
)

func (g *Graph) softName(name lex.Sym) softness {
	n := g.u.Names[name]
	if (n == nil || !n.Varies) && !g.overridable(name) {
		return firm
	}
	if n == nil || len(n.Defs) == 0 {
		return soft
	}
	for _, m := range n.Defs {
		if m.Function || len(m.Body) != 1 {
			return soft
		}
		if elem, _ := lex.SplitVector(g.u.Set.Name(m.Body[0].Sym)); elem != "half" && elem != "float" && elem != "double" {
			return soft
		}
	}
	return floating
}

func (g *Graph) soft(e *cpp.Expansion) softness {
	s := g.softness[e]
	if s != 0 {
		return s
	}
	if s = firm; e.Split {
		s = soft
	}
	for _, name := range e.Macros {
		s = max(s, g.softName(name))
		// A word that is a macro only elsewhere may have been pasted or dropped here.
		if n := g.u.Names[name]; n != nil && s != soft {
			s = max(s, g.softBodies(n))
		}
	}
	for _, t := range e.Source {
		if t.Kind == lex.Ident {
			s = max(s, g.softName(t.Sym))
		}
	}
	g.softness[e] = s
	return s
}

func (g *Graph) softBodies(n *cpp.Name) softness {
	s, ok := g.bodies[n]
	if !ok {
		for _, m := range n.Defs {
			for i, t := range m.Body {
				if t.Kind == lex.Ident && !m.IsParam(i) {
					s = max(s, g.softName(t.Sym))
				}
			}
		}
		g.bodies[n] = s
	}
	return s
}

// Firm reports whether every device sees the same tokens in s, but for the
// choice of floating-point types. Conditionals before its first token do not count.
func (g *Graph) Firm(s Span) bool {
	if len(g.u.EventsIn(s.From+1, s.To)) > 0 {
		return false
	}
	made := g.u.ExpansionsIn(s.From, s.To)
	for i := range made {
		if g.soft(&made[i]) == soft {
			return false
		}
	}
	for _, t := range g.u.Tokens[s.From:s.To] {
		if t.Kind == lex.Ident && g.softName(t.Sym) == soft {
			return false
		}
	}
	return true
}

// Varies reports whether the token at a place comes from an invocation that
// another device may expand otherwise.
func (g *Graph) Varies(place int) bool {
	made := g.u.ExpansionsIn(place, place+1)
	last := len(made) - 1
	return last >= 0 && int(made[last].To) > place && g.soft(&made[last]) != firm
}

// conditional reports whether another device could do without a function.
func (g *Graph) conditional(s Span) bool { return g.u.BranchAt(s.From) != nil || g.Varies(s.From) }

// Unique reports whether no device could have another definition of a function.
func (g *Graph) Unique(name lex.Sym) bool {
	defs := g.functions[name]
	return len(defs) == 1 && g.skipped.byName[name] == nil && (!g.skipped.pasting || !g.conditional(defs[0]))
}
