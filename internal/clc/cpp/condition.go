package cpp

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Condition is what decides whether one branch of a conditional is read, for a
// branch that another device could decide otherwise. A skipped branch has one
// Condition for all that is nested in it.
type Condition struct {
	// Outer belongs to the branch around this one, and Previous to the branch before
	// it in the same conditional. Either may be nil.
	Outer, Previous *Condition
	// Tests lists the names that the condition looked up, in its macros too. It is
	// empty if an earlier branch was read.
	Tests []Test
	// HasWideChar reports L'x', which is unsigned on some devices.
	HasWideChar bool
	// Skipped reports a branch that was not read. [From, To) are the indices of the
	// tokens of one that was.
	Skipped  bool
	From, To int
	// Repeats lists the skipped branches that include a file again, whose text and
	// definitions were recorded only for this branch.
	Repeats []*Condition
}

// Test is a name in a condition.
type Test struct {
	Name lex.Sym
	// SetInSource reports that a #define or #undef of the name had been obeyed, so
	// that it does not matter what the device or the options made of it.
	SetInSource bool
}

// Encloses reports whether the tokens in [from, to) lie in the branch. A nil
// Condition stands for the whole program.
func (c *Condition) Encloses(from, to int) bool { return c == nil || c.From <= from && to <= c.To }

// ConditionAt returns the Condition of the branch that [Unit.BranchAt] returns.
func (u *Unit) ConditionAt(index int) *Condition { return valueAt(u.conditionChanges, index) }

// beginCondition starts to record a branch of c, whose directive has been read.
func (p *preprocessor) beginCondition(c *conditional) {
	p.condition = &Condition{Outer: c.outerCondition, Previous: c.condition, Skipped: true, From: len(p.Tokens), To: len(p.Tokens)}
	p.Conditions = append(p.Conditions, p.condition)
	c.condition = p.condition
}

// recordTest notes a token of the condition that is being evaluated.
func (p *preprocessor) recordTest(t lex.Token) {
	c := p.condition
	c.HasWideChar = c.HasWideChar || t.Kind == lex.WideChar
	if t.Kind != lex.Ident || p.Set.Spelling(t.Sym) == "defined" {
		return
	}
	history := p.Histories[t.Sym]
	c.Tests = append(c.Tests, Test{t.Sym, history != nil && history.setInSource})
}

// recordSetting notes the branch in which a directive changes a macro.
func (p *preprocessor) recordSetting(history *MacroHistory) {
	history.LastSet = len(p.Tokens)
	history.Conditions = p.appendCondition(history.Conditions)
}

// recordObeyed notes that a #define or #undef of a name has been obeyed.
func (p *preprocessor) recordObeyed(name lex.Sym) {
	history, guard := p.history(name), p.current.src.guard
	history.setInSource = true
	history.InsideGuard = history.InsideGuard || guard != 0
	history.IsGuard = history.IsGuard || guard == name
}

// appendCondition adds the Condition of the current branch to a list, if it has one.
func (p *preprocessor) appendCondition(list []*Condition) []*Condition {
	if p.condition == nil || len(list) > 0 && list[len(list)-1] == p.condition {
		return list
	}
	return append(list, p.condition)
}

// recordPackPragma notes the branch of a pragma, if it is one that sets the packing.
func (p *preprocessor) recordPackPragma(args []lex.Token) {
	if len(args) == 0 || !isPackPragma(p.Set.Spelling(args[0].Sym)) {
		return
	}
	p.Packing.Conditions = p.appendCondition(p.Packing.Conditions)
	for _, t := range args[1:] {
		if p.Histories[t.Sym] != nil {
			p.Packing.UsesMacros = true
		}
	}
}

func isPackPragma(word string) bool { return word == "pack" || word == "options" || word == "align" }

// Packing describes the pragmas that set the packing of structs.
type Packing struct {
	// Conditions lists the branches that have such a pragma.
	Conditions []*Condition
	// UsesMacros reports that such a pragma has a macro among its operands.
	UsesMacros bool
}

// MayPackByOperator reports whether some device could see a _Pragma that sets the
// packing. Its operand could be any string, or be made with #.
func (u *Unit) MayPackByOperator() bool {
	for _, text := range u.Set.Spellings() {
		if rest, ok := strings.CutPrefix(text, `"`); ok {
			rest = strings.TrimSpace(rest)
			if isPackPragma(rest[:max(strings.IndexAny(rest, " \t(="), 0)]) {
				return true
			}
		}
	}
	if !u.Set.HasSpelling("pack") {
		return false
	}
	for _, history := range u.Histories {
		if slices.ContainsFunc(history.Defs, u.makesPragma) {
			return true
		}
	}
	return false
}

// makesPragma reports whether a macro builds the text of a pragma, as in
// "#define PRAGMA(x) _Pragma(#x)", so that its definition does not show which.
func (u *Unit) makesPragma(m *Macro) bool {
	for i, t := range m.Body {
		if u.Set.Spelling(t.Sym) == "_Pragma" && (i+2 >= len(m.Body) || m.Body[i+2].Kind != lex.String) {
			return true
		}
	}
	return false
}
