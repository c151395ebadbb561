package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// maxIndexWork limits the tokens of macros that are searched for names. Past it,
// a block that uses a macro may define anything.
const maxIndexWork = 4 << 20

// skippedBlock is all the skipped text between two neighboring tokens, outside
// function bodies.
//
// A strict analysis also makes a block of each macro invocation at file scope that
// another device may expand differently.
type skippedBlock struct {
	events []cpp.BranchEvent
	// sharedBody is a function that was read, and whose body may follow a
	// function's header in the block. Only a strict analysis sets it.
	sharedBody *Decl
}

// skippedCode is an index of the functions that skipped text might define.
type skippedCode struct {
	byName map[lex.Sym][]*skippedBlock
	// mayDefineAnyName reports a block that builds names with ##, or that was
	// too costly to search.
	mayDefineAnyName bool
	work             int // counts against maxIndexWork
	// pasteOperands holds the spellings that the blocks could join with ##. Only a
	// strict analysis fills it.
	pasteOperands map[string]bool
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
			a.indexBlock(&skippedBlock{events: events[:n], sharedBody: a.sharedBody(functions)})
		}
		events = events[n:]
	}
}

// indexer finds the names that one block may declare.
type indexer struct {
	*Analysis
	block  *skippedBlock
	seen   map[lex.Sym]bool
	macros []*cpp.Macro // macros that the block uses, still to be searched
	pastes bool         // the block or one of its macros uses ##
	gaveUp bool         // the search passed maxIndexWork
	// words holds the identifiers and numbers outside braces, in a strict analysis.
	words []lex.Sym
}

func (a *Analysis) indexBlock(b *skippedBlock) {
	x := indexer{Analysis: a, block: b, seen: map[lex.Sym]bool{}}
	var depths []int
	depth := 0
	for _, e := range b.events {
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
	if x.pastes {
		for _, word := range x.words {
			a.skipped.pasteOperands[a.unit.Set.Spelling(word)] = true
		}
	}
}

// search indexes the names outside braces that could be those of functions.
// depth is the number of braces open at the start, and the result is that at the
// end. m is the macro whose body the tokens are, or nil.
func (x *indexer) search(toks []lex.Token, depth int, m *cpp.Macro) int {
	text := fragment{toks: toks, macro: m}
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
		case text.isName(i):
			isMacro, beforeParen := x.unit.Histories[t.Sym] != nil, text.is(i+1, '(')
			if isMacro && beforeParen && i > argumentsEnd {
				argumentsEnd = lex.ClosingBracket(toks, i+1)
			}
			// A macro's argument, or the last token, may be followed by a
			// parenthesis once it is expanded.
			if isMacro || beforeParen || i < argumentsEnd || i == len(toks)-1 && !x.isParameter(text) {
				x.addName(t.Sym)
			}
		}
		if x.strict && depth == 0 {
			x.searchStrictly(text, i, i < argumentsEnd)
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
		x.addFunction(name)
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

// mayBeAbsent reports whether another device could lack the function that s defines.
func (a *Analysis) mayBeAbsent(s Span) bool {
	return a.unit.BranchAt(s.From) != nil || a.FromVaryingMacro(s.From)
}

// HasOneDefinition reports whether no device could see another definition of a
// function.
func (a *Analysis) HasOneDefinition(name lex.Sym) bool {
	defs := a.functions[name]
	if len(defs) != 1 || a.skipped.byName[name] != nil {
		return false
	}
	if a.strict && a.effectsOf(a.linkageVertex(name))&replaceable != 0 {
		return false
	}
	return !a.mayBeReplaced(defs[0].Span)
}

// mayBeReplaced reports whether another device could lack the function definition
// in s, and get one in its place whose name is built with ##.
func (a *Analysis) mayBeReplaced(s Span) bool {
	return a.skipped.mayDefineAnyName && a.mayBeAbsent(s)
}

// IsBuiltin reports whether the program has no function, variable or typedef of a
// name in any branch, so that the name can only mean OpenCL's own function.
func (a *Analysis) IsBuiltin(name lex.Sym) bool {
	if a.strict && a.prototypes[name] != nil {
		return false
	}
	return a.functions[name] == nil && a.typedefsAndVariables[name] == nil && a.skipped.byName[name] == nil
}

// addFunction records that the block may declare a function of a name.
func (x *indexer) addFunction(name lex.Sym) {
	blocks := x.skipped.byName[name]
	if len(blocks) == 0 || blocks[len(blocks)-1] != x.block {
		x.skipped.byName[name] = append(blocks, x.block)
	}
}

// mayDefineAnyName reports whether nothing is known about the names that the block
// defines. A strict analysis tracks what ## could make; see mayBePastedFunction.
func (x *indexer) mayDefineAnyName() bool { return x.gaveUp || x.pastes && !x.strict }
