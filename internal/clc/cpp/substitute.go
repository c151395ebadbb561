package cpp

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// substitution puts the arguments of one invocation into the body of its macro.
type substitution struct {
	p       *preprocessor
	macro   *Macro
	pos     lex.Pos
	args    []argument
	inVAOpt bool
}

// substitute returns Body[from:to] with arguments put in and # and ## applied.
func (c *substitution) substitute(from, to int) []lex.Token {
	m := c.macro
	out := make([]lex.Token, 0, to-from+8)
	paste, leftEmpty := false, false
	for i := from; i < to; {
		t := m.Body[i]
		if t.Sym == lex.Paste {
			paste = true
			i++
			continue
		}
		if !paste && !m.IsParam(i) && t.Sym != '#' && !c.isVAOpt(i) {
			t.Pos = c.pos
			out, leftEmpty = append(out, t), false
			i++
			continue
		}
		// In ", ## __VA_ARGS__" the comma goes if there are no such arguments.
		comma := paste && i-2 >= from && m.Body[i-2].Sym == ',' && m.variadic && int(m.paramNumbers[i]) == m.params
		var item []lex.Token
		item, i = c.operand(i, to, paste)
		c.p.countWork(c.pos, len(item))
		joins := paste && !leftEmpty && len(out) > 0
		switch {
		case comma && joins && len(item) == 0:
			out, joins = out[:len(out)-1], false
		case len(item) == 0:
		case joins && !comma && c.p.paste(&out[len(out)-1], item[0], c.pos):
			out = append(out, item[1:]...)
		default:
			out = append(out, item...)
			first := &out[len(out)-len(item)]
			first.Flags = first.Flags&^lex.SpaceBefore | t.Flags&lex.SpaceBefore
		}
		paste, leftEmpty = false, len(item) == 0 && !joins
	}
	return out
}

// isVAOpt reports whether Body[i] starts __VA_OPT__(...).
func (c *substitution) isVAOpt(i int) bool {
	m := c.macro
	return m.variadic && !c.inVAOpt && i+1 < len(m.Body) && m.Body[i+1].Sym == '(' &&
		c.p.Set.Spelling(m.Body[i].Sym) == "__VA_OPT__"
}

// operand returns the tokens that replace Body[i], and the index after what it
// used. If raw is set, an argument is not macro-expanded first.
func (c *substitution) operand(i, to int, raw bool) ([]lex.Token, int) {
	m := c.macro
	t := m.Body[i]
	switch {
	case t.Sym == '#' && i+1 < to && (m.IsParam(i+1) || c.isVAOpt(i+1)):
		toks, next := c.operand(i+1, to, true)
		return []lex.Token{c.p.stringify(toks, c.pos)}, next
	case c.isVAOpt(i):
		end := lex.ClosingBracket(m.Body[:to], i+1)
		if len(c.expanded(m.params-1)) == 0 {
			return nil, end + 1
		}
		c.inVAOpt = true
		defer func() { c.inVAOpt = false }()
		return c.substitute(i+2, end), end + 1
	case !m.IsParam(i):
		t.Pos = c.pos
		return []lex.Token{t}, i + 1
	case raw || i+1 < to && m.Body[i+1].Sym == lex.Paste:
		return c.args[m.paramNumbers[i]-1].raw, i + 1
	}
	return c.expanded(int(m.paramNumbers[i]) - 1), i + 1
}

// expanded returns an argument with its macros expanded, which is done only once.
func (c *substitution) expanded(param int) []lex.Token {
	a := &c.args[param]
	if !a.isExpanded {
		a.isExpanded, a.expanded = true, a.raw
		for _, t := range a.raw {
			if c.p.macro(t.Sym) != nil {
				a.expanded = c.p.expandAll(a.raw, false)
				break
			}
		}
	}
	return a.expanded
}

// paste applies ## to two tokens, leaving the result in left. If they do not form
// one token it reports false, and the device's compiler is left to judge them.
func (p *preprocessor) paste(left *lex.Token, right lex.Token, pos lex.Pos) bool {
	p.device.noteSpelled(*left, right)
	a, b := p.Set.Spelling(left.Sym), p.Set.Spelling(right.Sym)
	p.countMadeText(pos, len(a)+len(b))
	t, ok := p.Set.SingleToken(a + b)
	if ok {
		t.Pos, t.Flags = pos, left.Flags&lex.SpaceBefore|(left.Flags|right.Flags)&lex.FromLineMacro
		p.Set.CheckLength(t)
		*left = t
	}
	return ok
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// spell joins the spellings of tokens.
func (p *preprocessor) spell(toks []lex.Token, escape bool) string {
	var b strings.Builder
	for i, t := range toks {
		text := p.Set.Spelling(t.Sym)
		p.countMadeText(t.Pos, len(text)+1)
		if i > 0 && t.Flags&lex.SpaceBefore != 0 {
			b.WriteByte(' ')
		}
		if escape && t.IsQuoted() {
			text = escaper.Replace(text)
		}
		b.WriteString(text)
	}
	return b.String()
}

func (p *preprocessor) stringify(toks []lex.Token, pos lex.Pos) lex.Token {
	p.device.noteSpelled(toks...)
	return lex.Token{Sym: p.Set.Intern(`"` + p.spell(toks, true) + `"`), Pos: pos, Kind: lex.String}
}
