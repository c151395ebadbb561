package cpp

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// unfolder replaces a macro invocation by the macro's body, one level at a time.
type unfolder struct {
	// scratch is a preprocessor of its own, since the unit's has the macros as they
	// stand at the end of the program.
	scratch *preprocessor
}

func newUnfolder(u *Unit) unfolder {
	return unfolder{&preprocessor{Unit: u, files: u.p.files}}
}

// unfold returns the pieces that an invocation becomes when only its outermost
// macro is replaced. definitions holds the macros in force. It returns nil unless
// the pieces mean the same as the invocation.
func (f unfolder) unfold(invocation *piece, definitions []*Macro) []*piece {
	p := f.scratch
	for _, m := range definitions {
		p.setMacro(m.Name.Sym, m)
	}
	defer func() {
		p.resetExpansion()
		for _, m := range definitions {
			p.setMacro(m.Name.Sym, nil)
		}
	}()
	m := p.macro(invocation.source[0].Sym)
	if m == nil || !f.isSameEverywhere(m) {
		return nil
	}
	var pieces []*piece
	var before, after []lex.Token
	err := lex.Try(func() {
		p.countWork(m.Name.Pos, len(definitions))
		_, before = f.split(invocation.source, invocation.from)
		pieces, after = f.split(f.substitute(m, invocation.source), invocation.from)
	})
	// The two differ if the macro names itself, or if it hands an argument to
	// another macro that needs it expanded first.
	sameSpelling := func(a, b lex.Token) bool { return a.Sym == b.Sym }
	if err != nil || len(after) != invocation.to-invocation.from || !slices.EqualFunc(before, after, sameSpelling) {
		return nil
	}
	return pieces
}

// isSameEverywhere reports whether a device that has the macro must have this
// definition of it.
func (f unfolder) isSameEverywhere(m *Macro) bool {
	u := f.scratch.Unit
	history := u.Histories[m.Name.Sym]
	if m.builtin || history == nil || history.Predefined || history.SetByOption {
		return false
	}
	return !history.Conditional || len(history.Defs) == 1 && !u.TestedForDefinition(m.Name.Sym)
}

// substitute returns source, which starts with an invocation of m, with m's body in
// place of that invocation. The arguments are put in as they were written.
func (f unfolder) substitute(m *Macro, source []lex.Token) []lex.Token {
	p, name := f.scratch, source[0]
	p.frames = append(p.frames[:0], frame{toks: source[1:]})
	s := substitution{p: p, macro: m, pos: name.Pos}
	if m.FunctionLike {
		s.args = p.arguments(name, m)
	}
	for i := range s.args {
		s.args[i].expanded, s.args[i].isExpanded = s.args[i].raw, true
	}
	out := append(s.substitute(0, len(m.Body)), p.frames[0].toks...)
	if len(out) > 0 {
		out[0].Flags = out[0].Flags&^lex.SpaceBefore | name.Flags&lex.SpaceBefore
	}
	return out
}

// split divides text into pieces, and also returns the tokens that they make. The
// first of those has the index from.
func (f unfolder) split(text []lex.Token, from int) (pieces []*piece, made []lex.Token) {
	p := f.scratch
	p.countWork(0, len(text))
	// With nesting above 0, _Pragma is not obeyed a second time.
	p.frames, p.nesting, p.counter = append(p.frames[:0], frame{toks: text}), 1, 0
	for len(text) > 0 {
		part := &piece{from: from + len(made)}
		for pending := true; pending; pending = p.hasPendingTokens() && len(p.frames) > 1 {
			switch t := p.next(); {
			case p.Set.Spelling(t.Sym) == "_Pragma" && p.parenNext():
				p.arguments(t, &Macro{params: 1})
				part.isInvocation = true
			case p.expand(t):
				part.isInvocation = true
			default:
				made = append(made, t)
			}
		}
		rest := p.frames[0].toks
		part.source, part.to = text[:len(text)-len(rest)], from+len(made)
		pieces, text = append(pieces, part), rest
	}
	return pieces, made
}
