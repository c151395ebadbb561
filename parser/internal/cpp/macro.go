package cpp

import (
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// Macro is the definition of a macro.
type Macro struct {
	Name lex.Token
	// Function reports a function-like macro.
	Function bool
	Body     []lex.Token

	params     int
	variadic   bool
	refs       []int32 // for each token of Body, its parameter counted from 1, or 0
	pastes     bool
	builtin    bool
	busy       bool
	invocation int
}

// IsParam reports whether Body[i] names a parameter.
func (m *Macro) IsParam(i int) bool { return m.refs != nil && m.refs[i] != 0 }

// frame is a run of tokens that is read before the rest of the file.
type frame struct {
	toks  []lex.Token
	macro *Macro    // busy until the frame is used up; nil for a frame that ends in EOF
	pos   lex.Pos   // if not 0, the position that every token takes
	space lex.Flags // the spacing of the next token, if first is set
	first bool
}

func (p *preprocessor) macro(name lex.Sym) *Macro {
	if int(name) < len(p.macros) {
		return p.macros[name]
	}
	return nil
}

func (p *preprocessor) setMacro(name lex.Sym, m *Macro) {
	if n := int(name) + 1 - len(p.macros); n > 0 {
		p.macros = append(p.macros, make([]*Macro, n)...)
	}
	p.macros[name] = m
}

// parseMacro reads what follows #define.
func (p *preprocessor) parseMacro(pos lex.Pos, toks []lex.Token) *Macro {
	if len(toks) == 0 || toks[0].Kind != lex.Ident || p.Set.Name(toks[0].Sym) == "defined" {
		lex.Fail(pos, "#define needs the name of a macro")
	}
	m := &Macro{Name: toks[0], Body: toks[1:]}
	if len(m.Body) > 0 && m.Body[0].Sym == '(' && m.Body[0].Flags&lex.Space == 0 {
		m.Function = true
		params := p.parseParams(m)
		m.refs = make([]int32, len(m.Body))
		for i, t := range m.Body {
			if t.Kind == lex.Ident {
				m.refs[i] = params[t.Sym]
			}
		}
	}
	for i, t := range m.Body {
		if t.Sym == lex.Paste {
			if m.pastes = true; i == 0 || i == len(m.Body)-1 {
				lex.Fail(t.Pos, "## cannot start or end a macro")
			}
		}
	}
	return m
}

// parseParams takes the parameter list off the front of m.Body.
func (p *preprocessor) parseParams(m *Macro) map[lex.Sym]int32 {
	params := map[lex.Sym]int32{}
	rest := m.Body[1:]
	take := func(sym lex.Sym) bool {
		ok := len(rest) > 0 && rest[0].Sym == sym
		if ok {
			rest = rest[1:]
		}
		return ok
	}
	for !take(')') {
		var name lex.Sym
		switch {
		case m.variadic, m.params > 0 && !take(','):
		case take(lex.Ellipsis):
			name, m.variadic = p.Set.Intern("__VA_ARGS__"), true
		case len(rest) > 0 && rest[0].Kind == lex.Ident:
			name, rest = rest[0].Sym, rest[1:]
			m.variadic = take(lex.Ellipsis)
		}
		if name == 0 || params[name] != 0 {
			lex.Fail(m.Name.Pos, "macro %s has a malformed parameter list", p.Set.Quote(m.Name))
		}
		m.params++
		params[name] = int32(m.params)
	}
	m.Body = rest
	return params
}

// pending drops the frames that are used up, and reports whether one is left.
func (p *preprocessor) pending() bool {
	for n := len(p.frames); n > 0; n-- {
		f := &p.frames[n-1]
		if len(f.toks) > 0 || f.macro == nil {
			return true
		}
		f.macro.busy = false
		p.frames = p.frames[:n-1]
	}
	return false
}

// unwind drops what a failed expansion left behind.
func (p *preprocessor) unwind() {
	for _, f := range p.frames {
		if f.macro != nil {
			f.macro.busy = false
		}
	}
	p.frames, p.nesting = p.frames[:0], 0
}

// next returns the next token, unexpanded.
func (p *preprocessor) next() lex.Token {
	if !p.pending() {
		return p.read()
	}
	f := &p.frames[len(p.frames)-1]
	if len(f.toks) == 0 {
		return lex.Token{}
	}
	t := f.toks[0]
	f.toks = f.toks[1:]
	if f.pos != 0 {
		t.Pos = f.pos
	}
	if f.first {
		t.Flags, f.first = t.Flags&^lex.Space|f.space, false
	}
	if m := p.macro(t.Sym); m != nil && m.busy {
		t.Flags |= lex.NoExpand
	}
	return t
}

func (p *preprocessor) parenNext() bool {
	if !p.pending() {
		return p.in.src.Tokens[p.in.at].Sym == '('
	}
	toks := p.frames[len(p.frames)-1].toks
	return len(toks) > 0 && toks[0].Sym == '('
}

// expand starts to expand t, and reports whether t invokes a macro.
func (p *preprocessor) expand(t lex.Token) bool {
	m := p.macro(t.Sym)
	if m == nil || t.Flags&lex.NoExpand != 0 || m.Function && !p.parenNext() {
		return false
	}
	f := frame{toks: m.Body, macro: m, pos: t.Pos, space: t.Flags & lex.Space, first: true}
	p.charge(t.Pos, 1+len(m.Body))
	switch {
	case m.builtin:
		var ok bool
		if f.toks, ok = p.builtin(t); !ok {
			return false
		}
	case m.Function || m.pastes:
		c := call{p: p, macro: m, pos: t.Pos}
		if m.Function {
			c.args = p.arguments(t, m)
		}
		f.toks, f.pos = c.substitute(0, len(m.Body)), 0
	}
	if m.invocation != p.invocation {
		m.invocation = p.invocation
		p.used = append(p.used, t.Sym)
	}
	m.busy = true
	p.frames = append(p.frames, f)
	return true
}

// expandAll expands tokens apart from what follows them. In a condition it also
// evaluates "defined" and its relatives.
func (p *preprocessor) expandAll(toks []lex.Token, condition bool) []lex.Token {
	if len(toks) == 0 {
		return nil
	}
	if p.nesting++; p.nesting > maxNesting {
		lex.Fail(toks[0].Pos, "macro calls nest deeper than the limit of %d", maxNesting)
	}
	p.charge(toks[0].Pos, len(toks))
	p.frames = append(p.frames, frame{toks: toks})
	out := make([]lex.Token, 0, len(toks))
	for t := p.next(); t.Kind != lex.EOF; t = p.next() {
		if condition && t.Kind == lex.Ident {
			t = p.query(t)
		}
		if !p.expand(t) {
			p.charge(t.Pos, 1)
			out = append(out, t)
		}
	}
	p.frames = p.frames[:len(p.frames)-1]
	p.nesting--
	return out
}

type argument struct {
	raw, expanded []lex.Token
	done          bool
}

func (p *preprocessor) arguments(name lex.Token, m *Macro) []argument {
	p.next()
	args := make([]argument, 0, max(m.params, 1))
	toks := make([]lex.Token, 0, 8)
	for depth, start := 1, 0; depth > 0; {
		t := p.next()
		p.charge(name.Pos, 1)
		switch t.Sym {
		case 0:
			lex.Fail(name.Pos, "the arguments of macro %s are never closed", p.Set.Quote(name))
		case '(':
			depth++
		case ')':
			depth--
		}
		last := m.variadic && len(args) == m.params-1
		if depth > 1 || depth == 1 && (t.Sym != ',' || last) {
			toks = append(toks, t)
			continue
		}
		if len(args) >= m.params && (len(args) > 0 || len(toks) > 0) {
			lex.Fail(name.Pos, "too many arguments for macro %s, which takes %d", p.Set.Quote(name), m.params)
		}
		args = append(args, argument{raw: toks[start:]})
		start = len(toks)
	}
	if m.variadic && len(args) == m.params-1 {
		args = append(args, argument{})
	}
	if len(args) < m.params {
		lex.Fail(name.Pos, "too few arguments for macro %s, which takes %d", p.Set.Quote(name), m.params)
	}
	return args
}

// call is one invocation of a macro.
type call struct {
	p     *preprocessor
	macro *Macro
	pos   lex.Pos
	args  []argument
	inOpt bool
}

// substitute returns Body[from:to] with arguments put in and # and ## applied.
func (c *call) substitute(from, to int) []lex.Token {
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
		if !paste && !m.IsParam(i) && t.Sym != '#' && !c.isOpt(i) {
			t.Pos = c.pos
			out, leftEmpty = append(out, t), false
			i++
			continue
		}
		// In ", ## __VA_ARGS__" the comma goes if there are no such arguments.
		comma := paste && i-2 >= from && m.Body[i-2].Sym == ',' && m.variadic && int(m.refs[i]) == m.params
		var item []lex.Token
		item, i = c.operand(i, to, paste)
		c.p.charge(c.pos, len(item))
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
			first.Flags = first.Flags&^lex.Space | t.Flags&lex.Space
		}
		paste, leftEmpty = false, len(item) == 0 && !joins
	}
	return out
}

func (c *call) isOpt(i int) bool {
	m := c.macro
	return m.variadic && !c.inOpt && i+1 < len(m.Body) && m.Body[i+1].Sym == '(' &&
		c.p.Set.Name(m.Body[i].Sym) == "__VA_OPT__"
}

// operand returns what stands for Body[i], and the index after it.
func (c *call) operand(i, to int, raw bool) ([]lex.Token, int) {
	m := c.macro
	t := m.Body[i]
	switch {
	case t.Sym == '#' && i+1 < to && (m.IsParam(i+1) || c.isOpt(i+1)):
		toks, next := c.operand(i+1, to, true)
		return []lex.Token{c.p.stringify(toks, c.pos)}, next
	case c.isOpt(i):
		end := lex.Close(m.Body[:to], i+1)
		if len(c.expanded(m.params-1)) == 0 {
			return nil, end + 1
		}
		c.inOpt = true
		defer func() { c.inOpt = false }()
		return c.substitute(i+2, end), end + 1
	case !m.IsParam(i):
		t.Pos = c.pos
		return []lex.Token{t}, i + 1
	case raw || i+1 < to && m.Body[i+1].Sym == lex.Paste:
		return c.args[m.refs[i]-1].raw, i + 1
	}
	return c.expanded(int(m.refs[i]) - 1), i + 1
}

func (c *call) expanded(param int) []lex.Token {
	a := &c.args[param]
	if !a.done {
		a.done, a.expanded = true, a.raw
		for _, t := range a.raw {
			if c.p.macro(t.Sym) != nil {
				a.expanded = c.p.expandAll(a.raw, false)
				break
			}
		}
	}
	return a.expanded
}

// paste joins right onto left. Tokens that do not join are left apart, for the
// device's compiler to judge.
func (p *preprocessor) paste(left *lex.Token, right lex.Token, pos lex.Pos) bool {
	a, b := p.Set.Name(left.Sym), p.Set.Name(right.Sym)
	p.chargeText(pos, len(a)+len(b))
	t, ok := p.Set.Single(a + b)
	if ok {
		t.Pos, t.Flags = pos, left.Flags&lex.Space|(left.Flags|right.Flags)&lex.FromLine
		p.Set.CheckLength(t)
		*left = t
	}
	return ok
}

func (p *preprocessor) chargeText(pos lex.Pos, bytes int) {
	if p.madeText += bytes; p.madeText > maxMadeText {
		lex.Fail(pos, "macros make more than the limit of %d MiB of new text", maxMadeText>>20)
	}
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// spell joins the spellings of tokens.
func (p *preprocessor) spell(toks []lex.Token, escape bool) string {
	var b strings.Builder
	for i, t := range toks {
		text := p.Set.Name(t.Sym)
		p.chargeText(t.Pos, len(text)+1)
		if i > 0 && t.Flags&lex.Space != 0 {
			b.WriteByte(' ')
		}
		if escape && (t.Kind == lex.String || t.Kind == lex.Char) {
			text = escaper.Replace(text)
		}
		b.WriteString(text)
	}
	return b.String()
}

func (p *preprocessor) stringify(toks []lex.Token, pos lex.Pos) lex.Token {
	return lex.Token{Sym: p.Set.Intern(`"` + p.spell(toks, true) + `"`), Pos: pos, Kind: lex.String}
}

func (p *preprocessor) number(n int, pos lex.Pos) lex.Token {
	text := strconv.Itoa(n)
	p.chargeText(pos, len(text))
	return lex.Token{Sym: p.Set.Intern(text), Pos: pos, Kind: lex.Number}
}

// builtin expands a macro that has no fixed body.
func (p *preprocessor) builtin(t lex.Token) ([]lex.Token, bool) {
	switch p.Set.Name(t.Sym) {
	case "__LINE__":
		_, line, _ := p.Set.Position(t.Pos)
		n := p.number(line, t.Pos)
		n.Flags = lex.FromLine
		return []lex.Token{n}, true
	case "__COUNTER__":
		p.counter++
		return []lex.Token{p.number(p.counter-1, t.Pos)}, true
	case "__FILE__":
		name := escaper.Replace(p.files.relative(p.Set.File(t.Pos).Name))
		return []lex.Token{{Sym: p.Set.Intern(`"` + name + `"`), Kind: lex.String}}, true
	case "_Pragma":
		// In an argument it waits until the result is read, which keeps it in order.
		if p.nesting == 0 && p.parenNext() {
			p.pragmaOperator(t)
			return nil, true
		}
	}
	return nil, false
}
