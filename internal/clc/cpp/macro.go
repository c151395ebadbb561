package cpp

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// Macro is the definition of a macro.
type Macro struct {
	Name lex.Token
	// FunctionLike reports a function-like macro.
	FunctionLike bool
	Body         []lex.Token

	definition   []lex.Token // all that follows #define
	params       int
	variadic     bool
	paramNumbers []int32 // for each token of Body, its parameter counted from 1, or 0
	pastes       bool
	builtin      bool
	ofDevice     bool // the device defines it, and has to be asked what it expands to
	expanding    bool // its replacement is being rescanned, so it must not expand again
	wasExpanded  bool
	invocation   int // the last invocation that listed it in Expansion.Macros
}

// IsParam reports whether Body[i] names a parameter.
func (m *Macro) IsParam(i int) bool { return m.paramNumbers != nil && m.paramNumbers[i] != 0 }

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
	if len(toks) == 0 || toks[0].Kind != lex.Ident || p.Set.Spelling(toks[0].Sym) == "defined" {
		lex.Fail(pos, "#define needs the name of a macro")
	}
	m := &Macro{Name: toks[0], Body: toks[1:], definition: toks}
	if len(m.Body) > 0 && m.Body[0].Sym == '(' && m.Body[0].Flags&lex.SpaceBefore == 0 {
		m.FunctionLike = true
		params := p.parseParams(m)
		m.paramNumbers = make([]int32, len(m.Body))
		for i, t := range m.Body {
			if t.Kind == lex.Ident {
				m.paramNumbers[i] = params[t.Sym]
			}
		}
	}
	for i, t := range m.Body {
		if t.Sym == lex.Paste {
			m.pastes = true
			if i == 0 || i == len(m.Body)-1 {
				lex.Fail(t.Pos, "## cannot start or end a macro")
			}
		}
		// A device's compiler would refuse this, but never sees a macro that is expanded here.
		if t.Sym == '#' && m.FunctionLike && p.device != nil && !p.canQuote(m, i+1) {
			lex.Fail(t.Pos, "# needs a parameter of the macro")
		}
	}
	return m
}

// canQuote reports whether # can come before m.Body[i].
func (p *preprocessor) canQuote(m *Macro, i int) bool {
	return i < len(m.Body) && (m.IsParam(i) || m.variadic && p.Set.Spelling(m.Body[i].Sym) == "__VA_OPT__")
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
		case m.variadic: // Nothing may follow "...".
		case m.params > 0 && !take(','): // The comma is missing.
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

// history returns the history of a macro name, creating it if need be.
func (p *preprocessor) history(sym lex.Sym) *MacroHistory {
	n := p.Histories[sym]
	if n == nil {
		n = &MacroHistory{}
		p.Histories[sym] = n
	}
	return n
}

// recordDefinition adds a #define to the history of its name. conditional says that
// another device could decide otherwise whether to obey it.
func (p *preprocessor) recordDefinition(m *Macro, conditional bool) {
	n := p.recordChange(m.Name.Sym, conditional)
	// A header that is included many times repeats its definitions. List each once.
	if last := len(n.Defs) - 1; last < 0 || n.Defs[last].Name.Pos != m.Name.Pos {
		n.Defs = append(n.Defs, m)
	}
}

// recordChange records that the user defines or undefines a name.
func (p *preprocessor) recordChange(name lex.Sym, conditional bool) *MacroHistory {
	n := p.history(name)
	n.SetByUser, n.Conditional = true, n.Conditional || conditional
	return n
}
