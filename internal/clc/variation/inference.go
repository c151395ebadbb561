package variation

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// IndependentOfGroupExcept is like [Analysis.IndependentOfGroup], but passes over
// some expressions in s. They must be invariant, and in order.
func (a *Analysis) IndependentOfGroupExcept(s Span, except []Span) bool {
	if len(except) == 0 {
		return a.IndependentOfGroup(s)
	}
	var toks []lex.Token
	from := s.From
	for _, e := range except {
		toks = append(append(toks, a.unit.Tokens[from:e.From]...), lex.Token{Kind: lex.Number})
		from = e.To
	}
	v := &vertex{}
	a.scan(v, fragment{toks: append(toks, a.unit.Tokens[from:s.To]...), expanded: true})
	a.exploreVariants(v, s)
	return a.effectsOf(v)&callEffects == 0
}

// FirstMention returns the index of a token in s at which some device could see one
// of some names, or -1 if there is none.
func (a *Analysis) FirstMention(s Span, names map[lex.Sym]bool) int {
	if len(names) == 0 {
		return -1
	}
	isNamed := func(t lex.Token) bool { return t.Kind == lex.Ident && names[t.Sym] }
	if i := slices.IndexFunc(a.unit.Tokens[s.From:s.To], isNamed); i >= 0 {
		return s.From + i
	}
	if a.Invariant(s) {
		return -1
	}
	// Any macro might be used, in skipped text or by another definition of a macro.
	for name := range names {
		if a.isInSomeMacro(name) {
			return s.From
		}
	}
	for _, e := range a.unit.BranchEventsIn(s.From+1, s.To) {
		if slices.ContainsFunc(e.Text, isNamed) {
			return int(e.Index)
		}
	}
	for _, e := range a.unit.ExpansionsIn(s.From, s.To) {
		if slices.ContainsFunc(e.Source, isNamed) && a.expansionVariability(&e) != invariant {
			return max(int(e.From), s.From)
		}
	}
	return -1
}

// isInSomeMacro reports whether the body of any definition of a macro has a name.
func (a *Analysis) isInSomeMacro(name lex.Sym) bool {
	if a.namesInMacros == nil {
		a.namesInMacros = map[lex.Sym]bool{}
		for _, history := range a.unit.Histories {
			for _, m := range history.Defs {
				for i, t := range m.Body {
					if t.Kind == lex.Ident && !m.IsParam(i) {
						a.namesInMacros[t.Sym] = true
					}
				}
			}
		}
	}
	return a.namesInMacros[name]
}

// BranchesAreBalanced reports whether each conditional in s lies wholly within it, and
// each of its branches closes exactly the brackets that it opens.
func (a *Analysis) BranchesAreBalanced(s Span) bool {
	var b bracketChecker
	at := s.From
	for _, e := range a.unit.BranchEventsIn(s.From+1, s.To) {
		b.addTokens(a.unit.Tokens[at:e.Index])
		b.addEvent(e)
		at = int(e.Index)
	}
	return !b.unbalanced && len(b.branchDepths) == 0
}

// FirstVariation returns the index of the first token in s that another device may
// see otherwise, or -1. It allows another floating-point type, as
// [Analysis.Invariant] does, and also another constant from a macro.
func (a *Analysis) FirstVariation(s Span) int {
	first := s.To
	if events := a.unit.BranchEventsIn(s.From+1, s.To); len(events) > 0 {
		first = int(events[0].Index)
	}
	expansions := a.unit.ExpansionsIn(s.From, first)
	for i := range expansions {
		e := &expansions[i]
		isConstant := len(e.Source) == 1 && a.isConstantMacro(e.Source[0].Sym, 0)
		if !isConstant && a.expansionVariability(e) == variesFreely {
			first = max(int(e.From), s.From)
			break
		}
	}
	for i, t := range a.unit.Tokens[s.From:first] {
		if t.Kind == lex.Ident && a.nameVariability(t.Sym) == variesFreely {
			return s.From + i
		}
	}
	if first == s.To {
		return -1
	}
	return first
}

// maxConstantDepth limits the macros within one another that isConstantMacro follows.
const maxConstantDepth = 16

// isConstantMacro reports whether every definition of a name is arithmetic on
// numbers, types and other such macros.
func (a *Analysis) isConstantMacro(name lex.Sym, depth int) bool {
	verdict, known := a.constantMacros[name]
	history := a.unit.Histories[name]
	if known || history == nil || depth > maxConstantDepth {
		return verdict
	}
	if a.constantMacros == nil {
		a.constantMacros = map[lex.Sym]bool{}
	}
	a.constantMacros[name] = false // the verdict if it names itself
	isOther := func(t lex.Token) bool {
		switch word := a.word(t.Sym); {
		case t.Kind == lex.Number, t.Kind == lex.Punct && len(word) == 1 && strings.Contains("()+-*/", word):
			return false
		case word == "void", word == "float", word == "double", word == "int":
			return a.mayBeMacro(t.Sym)
		}
		return !a.isConstantMacro(t.Sym, depth+1)
	}
	for _, m := range history.Defs {
		hasValue := slices.ContainsFunc(m.Body, func(t lex.Token) bool { return t.Kind == lex.Number || a.mayBeMacro(t.Sym) })
		if m.FunctionLike || !hasValue || !balanced(m.Body) || slices.ContainsFunc(m.Body, isOther) {
			return false
		}
	}
	a.constantMacros[name] = len(history.Defs) > 0
	return len(history.Defs) > 0
}

// OnlyDefinition returns the tokens that define a function, and reports whether every
// device that calls it gets that definition.
func (a *Analysis) OnlyDefinition(name lex.Sym) (Span, bool) {
	if !a.HasOneDefinition(name) {
		return Span{}, false
	}
	f := a.functions[name][0]
	s := Span{f.Start, f.To}
	// A device that lacks the function would call its own.
	if a.mayBeAbsent(f.Span) && IsLibraryFunction(a.word(name)) {
		return s, false
	}
	// Skipped text directly before it could be part of its result type.
	for _, e := range a.unit.BranchEventsIn(f.Start, f.Start+1) {
		if len(e.Text) > 0 && !endsStatement(e.Text[len(e.Text)-1]) {
			return s, false
		}
	}
	return s, true
}

// isParameter reports whether a strict analysis knows that some skipped text only
// declares a parameter, as ", global float *bias" does. In no other list can a
// qualifier follow a comma.
func (a *Analysis) isParameter(x fragment) bool {
	if !a.strict || x.macro != nil || len(x.toks) < 2 || !x.is(0, ',') || a.mayBeMacro(x.toks[1].Sym) {
		return false
	}
	switch a.word(x.toks[1].Sym) {
	case "global", "constant", "private", "const", "read_only", "write_only":
		return !slices.ContainsFunc(x.toks, func(t lex.Token) bool { return t.DepthChange() != 0 || t.Sym == ';' })
	}
	return false
}
