package variation

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// linkageVertex returns a vertex that has the effect replaceable if a linked object
// could supply the function of a name.
func (a *Analysis) linkageVertex(name lex.Sym) *vertex {
	return vertexFor(a, a.linkages, name, a.exploreLinkage)
}

func (a *Analysis) exploreLinkage(v *vertex, name lex.Sym) {
	if a.weakByPragma[name] || a.hasUnmatchedPrototype(name) {
		v.add(replaceable)
	}
	if slices.ContainsFunc(a.functions[name], a.mayLoseBody) {
		v.add(replaceable)
	}
	for _, d := range slices.Concat(a.prototypes[name], a.functions[name]) {
		header := Span{d.Start, a.headerEnds[d.Start]}
		v.dependOn(vertexFor(a, a.headers, header, a.exploreHeader), replaceable)
	}
}

// exploreHeader finds the effects of a function's declaration without its body.
// Skipped text directly before it counts, from the end of the last declaration
// there, because that could be an attribute of this function.
func (a *Analysis) exploreHeader(v *vertex, header Span) {
	a.exploreSpan(v, header)
	for _, e := range a.unit.BranchEventsIn(header.From, header.From+1) {
		start := len(e.Text)
		for start > 0 && !endsStatement(e.Text[start-1]) {
			start--
		}
		a.scan(v, fragment{toks: e.Text[start:]})
	}
}

// isLinkageAttribute reports whether an attribute lets another object replace the
// definition of a function.
func isLinkageAttribute(word string) bool {
	switch strings.Trim(word, "_") {
	case "weak", "weak_import", "selectany", "gnu_inline":
		return true
	}
	return false
}

// namesWeakByPragma returns the names that "#pragma weak" may apply to. Where its
// operand is a macro, they include all that the macro could expand to.
func namesWeakByPragma(u *cpp.Unit) map[lex.Sym]bool {
	weak := map[lex.Sym]bool{}
	for queue := u.WeakPragmaOperands(); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if history := u.Histories[name]; history != nil && !weak[name] {
			for _, m := range history.Defs {
				for _, t := range m.Body {
					queue = append(queue, t.Sym)
				}
			}
		}
		weak[name] = true
	}
	return weak
}

// isAlwaysDefined reports whether every device sees the one definition of a function.
func (a *Analysis) isAlwaysDefined(name lex.Sym) bool {
	defs := a.functions[name]
	return len(defs) == 1 && !a.mayBeAbsent(defs[0].Span)
}

// mayLoseBody reports whether another device could see a function's header but not
// its body, which would leave a prototype.
func (a *Analysis) mayLoseBody(f Decl) bool {
	for _, e := range a.unit.BranchEventsIn(f.From+1, f.Body+1) {
		if slices.ContainsFunc(e.Text, endsStatement) {
			return true
		}
	}
	return a.FromVaryingMacro(f.Body) && !a.FromVaryingMacro(f.From)
}

// hasUnmatchedPrototype reports whether some device could see a prototype that was
// read without the definition that goes with it.
func (a *Analysis) hasUnmatchedPrototype(name lex.Sym) bool {
	if a.prototypes[name] == nil {
		return false
	}
	type definition struct {
		branch   *cpp.Branch
		overload string
	}
	defined := map[definition]bool{}
	for _, f := range a.functions[name] {
		if a.Invariant(Span{f.From, f.From + 1}) {
			defined[definition{a.unit.BranchAt(f.From), a.overloadKey(f)}] = true
		}
	}
	for _, p := range a.prototypes[name] {
		overload := a.overloadKey(p)
		everywhere := defined[definition{nil, overload}]
		inSameBranch := defined[definition{a.unit.BranchAt(p.From), overload}]
		if !everywhere && !inSameBranch {
			return true
		}
	}
	return false
}

// overloadKey tells apart the overloads of a function, by the tokens of its
// parameter list. It is "" in a program that has no overloads.
func (a *Analysis) overloadKey(f Decl) string {
	if !a.hasOverloads {
		return ""
	}
	header := a.unit.Tokens[f.From:f.Body]
	open := slices.IndexFunc(header, func(t lex.Token) bool { return t.Sym == '(' })
	if open < 0 { // A typedef gives the function its type.
		return ""
	}
	var key []byte
	for _, t := range header[open:lex.ClosingBracket(header, open)] {
		key = strconv.AppendInt(append(key, ' '), int64(t.Sym), 10)
	}
	return string(key)
}

// declaresUndefinedFunction reports whether a fragment has the prototype of a
// function that some device may have no definition for. It finds the prototypes
// that the parser does not read: those in bodies, macros and skipped text.
func (a *Analysis) declaresUndefinedFunction(x fragment) bool {
	for start, end := 0, 0; start < len(x.toks); start = end + 1 {
		end = start
		for end < len(x.toks) && !endsStatement(x.toks[end]) && x.toks[end].Sym != '{' {
			end++
		}
		name := a.prototypeName(x, start, end)
		if name < 0 {
			continue
		}
		if !x.isName(name) || a.hasOverloads || !a.isAlwaysDefined(x.toks[name].Sym) {
			return true
		}
	}
	return false
}

func endsStatement(t lex.Token) bool { return t.Sym == ';' || t.Sym == '}' }

// prototypeName returns the index of the function's name if the statement in
// [start, end) is a prototype, and otherwise -1.
func (a *Analysis) prototypeName(x fragment, start, end int) int {
	name := a.firstDeclarator(x, start, end)
	if name < 0 {
		return -1
	}
	if x.is(end, ';') {
		return name
	}
	// The semicolon may follow the macro. But "a * f(b)" is most likely a product.
	if end == len(x.toks) && x.macro != nil && !x.is(name-1, '*') {
		return name
	}
	return -1
}

// firstDeclarator returns the index of the name if [start, end) begins like the
// declaration of a function, and otherwise -1. Types are not known here, so any
// identifiers and stars before the name are taken for its result type.
func (a *Analysis) firstDeclarator(x fragment, start, end int) int {
	hasType := false
	for i := start; i < end; i++ {
		t := x.toks[i]
		word := a.word(t.Sym)
		switch {
		case word == "__attribute":
			i = lex.ClosingBracket(x.toks[:end], i+1)
		case nonTypeKeywords[word]:
			return -1
		case hasType && t.Sym == '*':
		case hasType && t.Sym == '(' && isKeyword(a.word(x.toks[i-1].Sym)): // as in "int (f)(int)"
		case t.Kind != lex.Ident:
			return -1
		case hasType && x.isCalled(i) && !isKeyword(word) && !a.isAlwaysMacro(t.Sym):
			return i
		default:
			hasType = true
		}
	}
	return -1
}

// nonTypeKeywords holds the keywords that show that a statement is no prototype.
var nonTypeKeywords = wordSet(`if else for while do switch case return goto typedef sizeof vec_step`)
