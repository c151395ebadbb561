package cpp

import (
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// frame is a run of tokens that is read before the rest of the file.
type frame struct {
	toks  []lex.Token
	macro *Macro    // whose replacement this is; nil for the input of expandAll, which ends in EOF
	pos   lex.Pos   // if not 0, the position that every token takes
	space lex.Flags // the spacing of the macro's name, which the first token takes
	first bool      // no token has been read yet
}

// invoke expands a macro named in the file, and records the invocation.
func (p *preprocessor) invoke(t lex.Token) {
	from, source, used := len(p.Tokens), p.current.nextToken-1, len(p.usedMacros)
	p.invocation++
	p.invoking, p.sawDirective = true, false
	for {
		if !p.expand(t) {
			p.emit(t)
		}
		if !p.hasPendingTokens() {
			break
		}
		t = p.next()
	}
	p.invoking = false
	if p.device != nil { // One device's text cannot vary, so nothing needs the record.
		p.usedMacros, p.usedDefinitions = p.usedMacros[:0], p.usedDefinitions[:0]
	} else if len(p.usedMacros) > used {
		if len(p.Expansions) == maxDirectives {
			lex.Fail(t.Pos, "the program has more than the limit of %d macro invocations", maxDirectives)
		}
		p.Expansions = append(p.Expansions, Expansion{
			int32(from), int32(len(p.Tokens)), p.usedMacros[used:], p.current.src.Tokens[source:p.current.nextToken], p.sawDirective,
			p.usedDefinitions[used:],
		})
	}
}

// hasPendingTokens pops the frames that are used up, and reports whether any frame
// is left to read before the file.
func (p *preprocessor) hasPendingTokens() bool {
	for n := len(p.frames); n > 0; n-- {
		f := &p.frames[n-1]
		if len(f.toks) > 0 || f.macro == nil {
			return true
		}
		f.macro.expanding = false
		p.frames = p.frames[:n-1]
	}
	return false
}

// resetExpansion clears the state that a failed expansion leaves behind.
func (p *preprocessor) resetExpansion() {
	for _, f := range p.frames {
		if f.macro != nil {
			f.macro.expanding = false
		}
	}
	p.frames, p.nesting = p.frames[:0], 0
}

// next returns the next token, unexpanded.
func (p *preprocessor) next() lex.Token {
	if !p.hasPendingTokens() {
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
		t.Flags, f.first = t.Flags&^lex.SpaceBefore|f.space, false
	}
	if m := p.macro(t.Sym); m != nil && m.expanding {
		t.Flags |= lex.NoExpand
	}
	return t
}

// parenNext reports whether the next token is an opening parenthesis.
func (p *preprocessor) parenNext() bool {
	if !p.hasPendingTokens() {
		return p.current.src.Tokens[p.current.nextToken].Sym == '('
	}
	toks := p.frames[len(p.frames)-1].toks
	return len(toks) > 0 && toks[0].Sym == '('
}

// expand reports whether t invokes a macro. If so, it reads the arguments and
// pushes the replacement, to be read next.
func (p *preprocessor) expand(t lex.Token) bool {
	m := p.macro(t.Sym)
	if m == nil || t.Flags&lex.NoExpand != 0 {
		return false
	}
	if m.FunctionLike && !p.parenNext() {
		return false
	}
	f := frame{toks: m.Body, macro: m, pos: t.Pos, space: t.Flags & lex.SpaceBefore, first: true}
	p.countWork(t.Pos, 1+len(m.Body))
	switch {
	case m.builtin:
		toks, ok := p.expandBuiltin(t)
		if !ok {
			return false
		}
		f.toks = toks
	case m.ofDevice:
		f.toks = p.device.expansion(t)
	case m.FunctionLike || m.pastes:
		c := substitution{p: p, macro: m, pos: t.Pos}
		if m.FunctionLike {
			c.args = p.arguments(t, m)
		}
		f.toks, f.pos = c.substitute(0, len(m.Body)), 0
	}
	if m.invocation != p.invocation {
		m.invocation = p.invocation
		p.usedMacros = append(p.usedMacros, t.Sym)
		p.usedDefinitions = append(p.usedDefinitions, m)
	}
	m.expanding, m.wasExpanded = true, true
	p.frames = append(p.frames, f)
	return true
}

// expandAll returns the full expansion of toks, as if nothing followed them. If
// condition is set, it also evaluates "defined" and operators such as
// __has_include.
func (p *preprocessor) expandAll(toks []lex.Token, condition bool) []lex.Token {
	if len(toks) == 0 {
		return nil
	}
	p.nesting++
	if p.nesting > maxNesting {
		lex.Fail(toks[0].Pos, "macro calls nest deeper than the limit of %d", maxNesting)
	}
	p.countWork(toks[0].Pos, len(toks))
	p.frames = append(p.frames, frame{toks: toks})
	out := make([]lex.Token, 0, len(toks))
	for t := p.next(); t.Kind != lex.EOF; t = p.next() {
		if condition && t.Kind == lex.Ident {
			t = p.conditionOperator(t)
		}
		if !p.expand(t) {
			p.countWork(t.Pos, 1)
			out = append(out, t)
		}
	}
	p.frames = p.frames[:len(p.frames)-1]
	p.nesting--
	return out
}

type argument struct {
	raw, expanded []lex.Token
	isExpanded    bool
}

// arguments reads the parenthesized arguments of an invocation of m.
func (p *preprocessor) arguments(name lex.Token, m *Macro) []argument {
	p.next()
	args := make([]argument, 0, max(m.params, 1))
	toks := make([]lex.Token, 0, 8)
	for depth, start := 1, 0; depth > 0; {
		t := p.next()
		p.countWork(name.Pos, 1)
		switch t.Sym {
		case 0:
			lex.Fail(name.Pos, "the arguments of macro %s are never closed", p.Set.Quote(name))
		case '(':
			depth++
		case ')':
			depth--
		}
		last := m.variadic && len(args) == m.params-1
		separates := depth == 1 && t.Sym == ',' && !last
		if depth > 0 && !separates {
			toks = append(toks, t)
			continue
		}
		emptyList := len(args) == 0 && len(toks) == 0
		if len(args) >= m.params && !emptyList {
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

func (p *preprocessor) numberToken(n int, pos lex.Pos) lex.Token {
	text := strconv.Itoa(n)
	p.countMadeText(pos, len(text))
	return lex.Token{Sym: p.Set.Intern(text), Pos: pos, Kind: lex.Number}
}

// expandBuiltin expands a macro that has no fixed body.
func (p *preprocessor) expandBuiltin(t lex.Token) ([]lex.Token, bool) {
	switch p.Set.Spelling(t.Sym) {
	case "__LINE__":
		if p.device != nil {
			return []lex.Token{p.numberToken(p.device.line(t), t.Pos)}, true
		}
		_, line, _ := p.Set.Position(t.Pos)
		n := p.numberToken(line, t.Pos)
		n.Flags = lex.FromLineMacro
		return []lex.Token{n}, true
	case "__COUNTER__":
		p.counter++
		return []lex.Token{p.numberToken(p.counter-1, t.Pos)}, true
	case "__FILE__":
		name := escaper.Replace(p.files.relative(p.Set.File(t.Pos).Name))
		return []lex.Token{{Sym: p.Set.Intern(`"` + name + `"`), Kind: lex.String}}, true
	case "_Pragma":
		// Within a macro's argument, _Pragma is left alone until the result is
		// rescanned, so that pragmas take effect in the order of the output.
		if p.nesting == 0 && p.parenNext() {
			p.pragmaOperator(t)
			return nil, true
		}
	}
	return nil, false
}

// isBuiltinMacro reports whether a name is still one of builtinMacros.
func (p *preprocessor) isBuiltinMacro(name lex.Sym) bool {
	m := p.macro(name)
	return m != nil && m.builtin
}
