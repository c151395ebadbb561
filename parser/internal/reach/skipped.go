package reach

import (
	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// maxIndexWork limits the tokens of macros that are searched for names. Past it,
// a block that uses a macro may define anything.
const maxIndexWork = 4 << 20

// block is the skipped text between two tokens outside any function's body.
type block struct{ events []cpp.Event }

// skippedCode says which blocks could define which functions.
type skippedCode struct {
	byName map[lex.Sym][]*block
	// pasting reports a block that could define a function of any name.
	pasting bool
	work    int
}

func (g *Graph) indexSkipped(functions []Decl) {
	g.skipped.byName = map[lex.Sym][]*block{}
	for events := g.u.Events; len(events) > 0; {
		place, n := int(events[0].Place), 1
		for n < len(events) && int(events[n].Place) == place {
			n++
		}
		for len(functions) > 0 && functions[0].To <= place {
			functions = functions[1:]
		}
		if len(functions) == 0 || place <= functions[0].Body {
			g.indexBlock(&block{events[:n]})
		}
		events = events[n:]
	}
}

// indexer finds the names that one block may declare.
type indexer struct {
	*Graph
	block  *block
	seen   map[lex.Sym]bool
	macros []*cpp.Macro // still to search
	pastes bool
}

func (g *Graph) indexBlock(b *block) {
	x := indexer{Graph: g, block: b, seen: map[lex.Sym]bool{}}
	var depths []int
	depth := 0
	for _, e := range b.events {
		switch last := len(depths) - 1; {
		case e.Kind == cpp.Open:
			depths = append(depths, depth)
		case e.Kind == cpp.Close && last >= 0:
			// Where branches leave different depths, the least hides no name.
			depth, depths = min(depth, depths[last]), depths[:last]
		default:
			depth = x.search(e.Text, depth, nil)
		}
	}
	for len(x.macros) > 0 && !x.pastes {
		m := x.macros[0]
		x.macros = x.macros[1:]
		x.search(m.Body, 0, m)
		g.skipped.work += len(m.Body) + 1
		x.pastes = x.pastes || g.skipped.work > maxIndexWork
	}
	g.skipped.pasting = g.skipped.pasting || x.pastes
}

// search looks outside braces, and returns how deep in them the text ends.
func (x *indexer) search(toks []lex.Token, depth int, m *cpp.Macro) int {
	argumentsEnd := -1
	for i, t := range toks {
		switch {
		case t.Sym == '{':
			depth++
		case t.Sym == '}':
			depth = max(depth-1, 0)
		case depth > 0:
		case t.Sym == lex.Paste:
			x.pastes = true
		case t.Kind == lex.Ident && (m == nil || !m.IsParam(i)):
			call := i+1 < len(toks) && toks[i+1].Sym == '('
			n := x.u.Names[t.Sym]
			if n != nil && call && i > argumentsEnd {
				argumentsEnd = lex.Close(toks, i+1)
			}
			if (call || n != nil || i < argumentsEnd || i == len(toks)-1) && !x.seen[t.Sym] {
				if x.seen[t.Sym] = true; n == nil || x.functions[t.Sym] != nil {
					x.skipped.byName[t.Sym] = append(x.skipped.byName[t.Sym], x.block)
				}
				if n != nil && x.skipped.work <= maxIndexWork {
					x.macros = append(x.macros, n.Defs...)
					x.skipped.work += len(n.Defs)
				} else if n != nil {
					x.pastes = true
				}
			}
		}
	}
	return depth
}

func (g *Graph) block(b *block) *vertex {
	return lookUp(g, g.blocks, b, func(v *vertex, b *block) {
		for _, e := range b.events {
			if g.scan(v, text{toks: e.Text}); e.Kind == cpp.Repeated {
				v.learn(cooperates)
			}
		}
	})
}
