package rewrite

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// canRepeatHeader reports whether a second header can be put before a kernel's body.
func (a *adapter) canRepeatHeader(f *clc.Function) bool {
	return a.canRepeat(f.NameIndex, f.BodyIndex) && a.editor.CanInsert(f.BodyIndex)
}

// canRepeat reports whether the tokens from first to last mean the same when they
// are spelled out again: no conditional lies among them, and none would be expanded
// a second time.
func (a *adapter) canRepeat(first, last int) bool {
	if len(a.Unit.BranchEventsIn(first+1, last+1)) > 0 {
		return false
	}
	return !slices.ContainsFunc(a.Unit.Tokens[first:last], func(t lex.Token) bool {
		return t.Flags&(lex.NoExpand|lex.FromLineMacro) != 0
	})
}

// canChangeTypes reports whether a kernel can be given parameters of other types.
// All its declarations must change with it, and nothing may call it.
func (a *adapter) canChangeTypes(f *clc.Function) bool {
	name := a.Unit.Tokens[f.NameIndex].Sym
	if !a.Variation.HasOneDefinition(name) || a.countMentions(name) != len(f.Declarations) {
		return false
	}
	for _, param := range f.Params {
		if isIrregularValue(param) && a.valueType(param) == "" {
			return false
		}
	}
	for _, index := range f.Declarations {
		open := index + 1
		if a.TokenAt(open).Sym != '(' || len(a.spellParams(open)) != len(f.Params) {
			return false
		}
		end := a.SkipToken(open)
		// An attribute after the list would go with the user's parameters alone.
		if a.TokenAt(end).Kind != lex.Punct || !a.canRepeat(index, end) || !a.editor.CanInsert(open) {
			return false
		}
	}
	return true
}

// spellParams returns the text of each parameter in the list that opens at an index.
func (a *adapter) spellParams(open int) []string {
	var params []string
	for from := open + 1; from < int(a.Match[open]); {
		to := a.FindEither(from, ',', ',')
		params = append(params, a.Spell(from, to))
		from = to + 1
	}
	return params
}

// countMentions returns the number of places where a name may declare or call a
// function, on this device or another.
func (a *adapter) countMentions(name lex.Sym) int {
	if a.mentions != nil {
		return a.mentions[name]
	}
	a.mentions = map[lex.Sym]int{}
	count := func(toks []lex.Token) {
		for i, t := range toks {
			if t.Kind == lex.Ident && a.Functions[t.Sym] != nil && isBeforeArguments(toks[i+1:]) {
				a.mentions[t.Sym]++
			}
		}
	}
	count(a.Unit.Tokens)
	// Another device also reads skipped text and other definitions of macros. Those
	// may call a function by way of further macros.
	var reached []lex.Token
	for _, event := range a.Unit.BranchEvents {
		reached = append(reached, event.Text...)
	}
	for name, history := range a.Unit.Histories {
		if history.Conditional && len(history.Defs) > 1 {
			reached = append(reached, lex.Token{Sym: name})
		}
	}
	seen := map[lex.Sym]bool{}
	for i := 0; i < len(reached); i++ {
		sym := reached[i].Sym
		if seen[sym] {
			continue
		}
		seen[sym] = true
		a.mentions[sym]++
		if history := a.Unit.Histories[sym]; history != nil {
			for _, m := range history.Defs {
				reached = append(reached, m.Body...)
			}
		}
	}
	return a.mentions[name]
}

// isBeforeArguments reports whether a name that rest follows is followed by a list
// in parentheses, as in "k(" and "(k)(".
func isBeforeArguments(rest []lex.Token) bool {
	i := slices.IndexFunc(rest, func(t lex.Token) bool { return t.Sym != ')' })
	return i >= 0 && rest[i].Sym == '('
}
