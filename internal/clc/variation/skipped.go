package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// maxIndexWork limits the tokens of macros that are searched for names. Past it,
// a block that uses a macro may define anything.
const maxIndexWork = 4 << 20

// skippedCode is an index of the functions that skipped text might define.
type skippedCode struct {
	functions map[lex.Sym]bool
	// mayDefineAnyName reports a block that builds names with ##, or that was
	// too costly to search.
	mayDefineAnyName bool
	work             int // counts against maxIndexWork
}

// indexSkipped fills in a.skipped. functions lists the definitions that were read,
// in order.
func (a *Analysis) indexSkipped(functions []Decl) {
	for events := a.unit.BranchEvents; len(events) > 0; {
		index, n := int(events[0].Index), 1
		for n < len(events) && int(events[n].Index) == index {
			n++
		}
		for len(functions) > 0 && functions[0].To <= index {
			functions = functions[1:]
		}
		if len(functions) == 0 || index <= functions[0].Body {
			a.indexBlock(events[:n])
		}
		events = events[n:]
	}
}

// indexer finds the names that one block may declare. A block is all the skipped text between
// two neighboring tokens, outside function bodies.
type indexer struct {
	*Analysis
	seen   map[lex.Sym]bool
	macros []*cpp.Macro // macros that the block uses, still to be searched
	pastes bool         // the block or one of its macros uses ##
	gaveUp bool         // the search passed maxIndexWork
}

func (a *Analysis) indexBlock(events []cpp.BranchEvent) {
	x := indexer{Analysis: a, seen: map[lex.Sym]bool{}}
	var depths []int
	depth := 0
	for _, e := range events {
		switch last := len(depths) - 1; {
		case e.Kind == cpp.BranchStart:
			depths = append(depths, depth)
		case e.Kind == cpp.BranchEnd && last >= 0:
			// Branches may leave different numbers of braces open. Assume the
			// fewest, so that no definition is mistaken for part of a body.
			depth, depths = min(depth, depths[last]), depths[:last]
		default:
			depth = x.search(e.Text, depth, nil)
		}
	}
	for len(x.macros) > 0 && !x.mayDefineAnyName() {
		m := x.macros[0]
		x.macros = x.macros[1:]
		x.search(m.Body, 0, m)
		a.skipped.work += len(m.Body) + 1
		x.gaveUp = x.gaveUp || a.skipped.work > maxIndexWork
	}
	if x.mayDefineAnyName() {
		a.skipped.mayDefineAnyName = true
	}
}

// search indexes the names outside braces that could be those of functions.
// depth is the number of braces open at the start, and the result is that at the
// end. m is the macro whose body the tokens are, or nil.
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
			isMacro, beforeParen := x.unit.Histories[t.Sym] != nil, i+1 < len(toks) && toks[i+1].Sym == '('
			if isMacro && beforeParen && i > argumentsEnd {
				argumentsEnd = lex.ClosingBracket(toks, i+1)
			}
			// A macro's argument, or the last token, may be followed by a
			// parenthesis once it is expanded.
			if isMacro || beforeParen || i < argumentsEnd || i == len(toks)-1 {
				x.addName(t.Sym)
			}
		}
	}
	return depth
}

// addName records that the block may define a function of a name. If the name is
// a macro, its definitions are queued to be searched.
func (x *indexer) addName(name lex.Sym) {
	if x.seen[name] {
		return
	}
	x.seen[name] = true
	history := x.unit.Histories[name]
	if history == nil || x.functions[name] != nil {
		x.skipped.functions[name] = true
	}
	if history == nil {
		return
	}
	if x.skipped.work > maxIndexWork {
		x.gaveUp = true
		return
	}
	x.macros = append(x.macros, history.Defs...)
	x.skipped.work += len(history.Defs)
}

// mayDefineAnyName reports whether nothing is known about the names that the block defines.
func (x *indexer) mayDefineAnyName() bool { return x.gaveUp || x.pastes }
