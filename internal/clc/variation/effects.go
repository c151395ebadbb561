package variation

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// IndependentOfGroup reports whether the code in s does the same in a launch of any
// size, on every device. Neither it nor anything it calls may ask about the
// work-item or its group, use a barrier or local memory, or have a branch or macro
// with unbalanced brackets.
func (a *Analysis) IndependentOfGroup(s Span) bool {
	return a.effectsOf(a.spanVertex(s))&callEffects == 0
}

// MayAddStatements reports whether another device could see more statements in s.
func (a *Analysis) MayAddStatements(s Span) bool {
	return a.effectsOf(a.spanVertex(s))&addsStatements != 0
}

func (a *Analysis) spanVertex(s Span) *vertex { return vertexFor(a, a.spans, s, a.exploreSpan) }

// exploreSpan finds the effects of a span, with its macros and skipped branches.
// Conditionals before its first token do not belong to it.
func (a *Analysis) exploreSpan(v *vertex, s Span) {
	a.scan(v, fragment{toks: a.unit.Tokens[s.From:s.To], expanded: true})
	a.exploreVariants(v, s)
}

// exploreVariants finds the effects of what other devices may see in a span.
func (a *Analysis) exploreVariants(v *vertex, s Span) {
	expansions := a.unit.ExpansionsIn(s.From, s.To)
	for i := range expansions {
		if a.expansionVariability(&expansions[i]) != invariant {
			v.dependOn(vertexFor(a, a.expansions, &expansions[i], a.exploreExpansion), allEffects)
		}
	}
	for _, e := range a.unit.BranchEventsIn(s.From+1, s.To) {
		a.scan(v, fragment{toks: e.Text})
		v.add(addsStatements)
	}
	if !a.BranchesAreBalanced(s) {
		v.add(dependsOnGroup)
	}
}

// exploreExpansion finds the effects of an invocation that another device may
// expand differently.
func (a *Analysis) exploreExpansion(v *vertex, e *cpp.Expansion) {
	if a.expansionVariability(e) == variesInFloatType {
		// Another floating-point type is harmless, unless ## makes it part of a name.
		for _, name := range e.Macros {
			if history := a.unit.Histories[name]; history != nil && history.Pastes {
				v.add(dependsOnGroup)
			}
		}
		return
	}
	a.scan(v, fragment{toks: e.Source})
	for _, name := range e.Macros {
		v.dependOn(a.nameVertex(name), allEffects)
	}
	if e.HasDirective || !a.keepsBrackets(e.Source) {
		v.add(dependsOnGroup)
	}
}

func (a *Analysis) nameVertex(name lex.Sym) *vertex {
	return vertexFor(a, a.names, name, a.exploreName)
}

// exploreName finds the effects of everything that a name could stand for.
func (a *Analysis) exploreName(v *vertex, name lex.Sym) {
	a.exploreDeclarations(v, name)
	a.exploreMacro(v, name)
}

// exploreDeclarations finds the effects of the functions, variables and typedefs of a name.
func (a *Analysis) exploreDeclarations(v *vertex, name lex.Sym) {
	functions, others := a.functions[name], a.typedefsAndVariables[name]
	for _, d := range functions {
		v.dependOn(a.spanVertex(d.Span), callEffects)
		if a.mayBeReplaced(d.Span) {
			v.add(dependsOnGroup)
		}
	}
	for _, d := range others {
		v.dependOn(a.spanVertex(d.Span), callEffects)
	}
	if a.strict || functions != nil || others == nil {
		for _, block := range a.skipped.byName[name] {
			v.dependOn(a.blockVertex(block), callEffects)
		}
	}
	if a.prototypes[name] != nil && functions == nil {
		// The definition is linked in, and could do anything.
		v.add(dependsOnGroup)
	}
	if a.strict {
		v.dependOn(a.linkageVertex(name), replaceable)
		if a.mayBePastedFunction(name) {
			v.add(dependsOnGroup)
		}
	}
}

// exploreMacro finds the effects of every definition of a name as a macro.
func (a *Analysis) exploreMacro(v *vertex, name lex.Sym) {
	var defs []*cpp.Macro
	if history := a.unit.Histories[name]; history != nil {
		defs = history.Defs
	}
	overridable := a.overridable(name)
	if overridable && len(defs) == 0 {
		v.add(dependsOnGroup)
	}
	for _, m := range defs {
		a.scan(v, fragment{toks: m.Body, macro: m})
		isHook := overridable && !a.isExpressionOrType(m)
		if isHook || !a.keepsBrackets(m.Body) {
			v.add(dependsOnGroup)
		}
	}
}

func (a *Analysis) blockVertex(b *skippedBlock) *vertex {
	return vertexFor(a, a.blocks, b, func(v *vertex, b *skippedBlock) {
		if b.sharedBody != nil {
			v.dependOn(a.spanVertex(b.sharedBody.Span), callEffects)
		}
		for _, e := range b.events {
			a.scan(v, fragment{toks: e.Text})
			if e.Kind == cpp.RepeatedInclude {
				v.add(dependsOnGroup)
			}
		}
	})
}

// isExpressionOrType reports whether the default definition of a macro is an
// expression or a type. An empty one, or a statement, is a hook that options may
// fill with any code.
func (a *Analysis) isExpressionOrType(m *cpp.Macro) bool {
	for _, t := range m.Body {
		if t.Sym == ';' || t.Sym == '{' || a.unit.Set.Spelling(t.Sym) == "void" {
			return false
		}
	}
	return len(m.Body) > 0
}

// scan gives v the effects of a fragment, and makes it depend on the names in it.
func (a *Analysis) scan(v *vertex, x fragment) {
	attributeEnd := -1
	for i, t := range x.toks {
		switch {
		case t.Sym == lex.Paste: // The result could be any name.
			v.add(dependsOnGroup)
		case x.macro != nil && (t.Sym == ';' || t.Sym == '}'):
			v.add(addsStatements)
		case x.isName(i):
			if i > attributeEnd && a.word(t.Sym) == "__attribute" {
				attributeEnd = lex.ClosingBracket(x.toks, i+1)
			}
			a.scanName(v, x, i, i <= attributeEnd)
		}
	}
	if a.strict {
		a.scanStrictly(v, x)
	}
}

// scanName is scan for the identifier at i.
func (a *Analysis) scanName(v *vertex, x fragment, i int, inAttribute bool) {
	name := x.toks[i].Sym
	word := a.word(name)
	if isGroupAttribute(word, inAttribute) || !inAttribute && isGroupWord(word) {
		v.add(dependsOnGroup)
	}
	// In text that is not yet expanded, a macro can make any word an attribute.
	if a.strict && isLinkageAttribute(word) && (inAttribute || !x.expanded) {
		v.add(replaceable)
	}
	called := !inAttribute && x.isCalled(i) && !isKeyword(word)
	// OpenCL C has no function pointers, so only a call uses a function. But in
	// text that is not yet expanded, a macro can supply the parentheses.
	mayBeCalled := called || !x.expanded
	switch {
	case a.typedefsAndVariables[name] != nil, a.mayBeMacro(name), mayBeCalled && a.mayBeFunction(name):
		v.dependOn(a.nameVertex(name), allEffects)
	case !called, isPerItemFunction(word):
	case x.is(i+1, ')'): // "(name)(" is most likely a cast or a condition.
	default: // An unknown function could do anything.
		v.add(dependsOnGroup)
	}
}

// mayBeMacro reports whether any branch defines a name as a macro, or tests for it.
func (a *Analysis) mayBeMacro(name lex.Sym) bool {
	return a.unit.Histories[name] != nil || a.unit.TestedForDefinition(name)
}

// mayBeFunction reports whether any branch might declare a function of a name.
func (a *Analysis) mayBeFunction(name lex.Sym) bool {
	if a.functions[name] != nil || a.prototypes[name] != nil {
		return true
	}
	return a.skipped.byName[name] != nil && !isKeyword(a.word(name))
}

// scanStrictly gives v the effects of a fragment that only a strict analysis finds.
func (a *Analysis) scanStrictly(v *vertex, x fragment) {
	if a.declaresUndefinedFunction(x) {
		v.add(replaceable)
	}
	if !x.expanded && slices.ContainsFunc(x.toks, a.shapesStatements) {
		v.add(addsStatements)
	}
}

// shapesStatements reports whether adding or dropping a token can move the end of
// a statement. Without an "if", for example, its "else" belongs to an outer one.
func (a *Analysis) shapesStatements(t lex.Token) bool {
	switch a.word(t.Sym) {
	case ";", "{", "}", "if", "else", "do":
		return true
	}
	return false
}
