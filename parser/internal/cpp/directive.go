package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// reader is the state of one reading of a file.
type reader struct {
	*visit
	at    int // next token
	line  int // next directive
	depth int // of includes
	conds []conditional
}

// directive obeys the directive that comes next.
func (p *preprocessor) directive() {
	in := p.in
	line := in.line
	word, pos, args := p.takeLine()
	used := len(p.used)
	switch word {
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif":
		p.conditional(line, word, pos, args)
	case "define":
		m := p.parseMacro(pos, args)
		p.setMacro(m.Name.Sym, m)
		p.noteDefine(m, p.branch != nil)
	case "undef":
		if len(args) == 0 || args[0].Kind != lex.Ident {
			lex.Fail(pos, "#undef needs the name of a macro")
		}
		p.setMacro(args[0].Sym, nil)
		p.noteChange(args[0].Sym, p.branch != nil)
	case "include", "include_next":
		p.include(line, pos, args, word == "include_next")
		return
	case "pragma":
		p.pragma(pos, args)
	case "error":
		lex.Fail(pos, "#error %.500s", strings.ToValidUTF8(p.spell(args, false), "\ufffd"))
	case "", "line", "warning", "ident", "sccs":
	default:
		lex.Fail(pos, "unknown directive #%.60s", strings.ToValidUTF8(word, "\ufffd"))
	}
	// Macros that the directive used are no part of an invocation around it.
	p.used = p.used[:used]
	p.invocation++
}

// takeLine moves past the next directive, and returns its parts.
func (p *preprocessor) takeLine() (word string, pos lex.Pos, args []lex.Token) {
	in := p.in
	word, pos, args = in.src.directive(p.Set, in.line)
	in.at = int(in.src.Lines[in.line].To)
	in.line++
	p.record(pos)
	return word, pos, args
}

func (p *preprocessor) noteDefine(m *Macro, varies bool) {
	n := p.noteChange(m.Name.Sym, varies)
	n.Pastes = n.Pastes || m.pastes
	// A header that is read many times need not be listed each time.
	if last := len(n.Defs) - 1; last < 0 || n.Defs[last].Name.Pos != m.Name.Pos {
		n.Defs = append(n.Defs, m)
	}
}

func (p *preprocessor) noteChange(name lex.Sym, varies bool) *Name {
	n := p.name(name)
	n.User, n.Varies = true, n.Varies || varies
	return n
}

func (p *preprocessor) pragmaOperator(t lex.Token) {
	args := p.expandAll(p.arguments(t, &Macro{params: 1})[0].raw, false)
	if len(args) != 1 || args[0].Kind != lex.String {
		lex.Fail(t.Pos, "_Pragma needs a string")
	}
	text := p.Set.Name(args[0].Sym)
	p.chargeText(t.Pos, len(text))
	text = strings.TrimSpace(unescaper.Replace(text[1 : len(text)-1]))
	for _, word := range []string{"pack", "options", "align", "once", "push_macro", "pop_macro"} {
		if strings.HasPrefix(text, word) {
			p.record(t.Pos)
			var toks []lex.Token
			if err := lex.Try(func() { toks = p.Set.Add("_Pragma", text).Tokens }); err != nil {
				lex.Fail(t.Pos, "%s", err.Msg)
			}
			for i := range toks {
				toks[i].Pos = t.Pos
			}
			p.pragma(t.Pos, toks[:len(toks)-1])
		}
	}
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

func (p *preprocessor) pragma(pos lex.Pos, args []lex.Token) {
	if len(args) == 0 {
		return
	}
	switch word := p.Set.Name(args[0].Sym); word {
	case "once":
		p.in.src.once = true
	case "pack":
		p.pragmaPack(pos, p.expandAll(args[1:], false))
	case "options":
		p.pragmaAlign(pos, args[1:])
	case "align":
		p.pragmaAlign(pos, args)
	case "push_macro", "pop_macro":
		name := p.pushedName(args)
		if name == 0 {
			return
		}
		p.noteChange(name, true)
		if stack := p.pushed[name]; word == "push_macro" {
			p.pushed[name] = append(stack, p.macro(name))
		} else if len(stack) > 0 {
			p.setMacro(name, stack[len(stack)-1])
			p.pushed[name] = stack[:len(stack)-1]
		}
	}
}

// pushedName returns the name in push_macro("name") or pop_macro("name"), or 0.
func (p *preprocessor) pushedName(args []lex.Token) lex.Sym {
	if len(args) != 4 || args[2].Kind != lex.String || !strings.HasSuffix(p.Set.Name(args[0].Sym), "_macro") {
		return 0
	}
	if name := strings.Trim(p.Set.Name(args[2].Sym), `"`); name != "" {
		if t, ok := p.Set.Single(name); ok && t.Kind == lex.Ident {
			return t.Sym
		}
	}
	return 0
}

type savedPack struct {
	label lex.Sym
	pack  int
}

// pragmaAlign reads align=MODE, which is Apple's spelling of a push or pop.
func (p *preprocessor) pragmaAlign(pos lex.Pos, args []lex.Token) {
	if len(args) != 3 || p.Set.Name(args[0].Sym) != "align" || args[1].Sym != '=' {
		return
	}
	switch p.Set.Name(args[2].Sym) {
	case "packed":
		p.changePack(pos, "push", 0, 1)
	case "natural", "native", "power":
		p.changePack(pos, "push", 0, 0)
	case "reset":
		if len(p.packStack) == 0 {
			p.changePack(pos, "", 0, 0)
		} else {
			p.changePack(pos, "pop", 0, -1)
		}
	}
}

// pragmaPack ignores a malformed pragma, as compilers do.
func (p *preprocessor) pragmaPack(pos lex.Pos, args []lex.Token) {
	if len(args) < 2 || args[0].Sym != '(' || args[len(args)-1].Sym != ')' {
		return
	}
	action, label, size := "", lex.Sym(0), -1
	for i, t := range args[1 : len(args)-1] {
		text := p.Set.Name(t.Sym)
		switch {
		case i%2 == 1 && t.Sym == ',':
		case i%2 == 0 && t.Kind == lex.Number && size < 0:
			n, err := strconv.ParseUint(strings.TrimRight(text, "uUlL"), 0, 8)
			if size = int(n); err != nil || n > 16 || n&(n-1) != 0 {
				return
			}
		case i == 0 && (text == "push" || text == "pop"):
			action = text
		case i == 2 && t.Kind == lex.Ident && action != "":
			label = t.Sym
		default:
			return
		}
	}
	p.changePack(pos, action, label, size)
}

// changePack pushes, pops or does neither, and then sets a size unless it is -1.
func (p *preprocessor) changePack(pos lex.Pos, action string, label lex.Sym, size int) {
	switch action {
	case "push":
		if len(p.packStack) == maxNesting {
			lex.Fail(pos, "#pragma pack nests deeper than the limit of %d", maxNesting)
		}
		p.packStack = append(p.packStack, savedPack{label, p.pack})
	case "pop":
		for i, saved := range slices.Backward(p.packStack) {
			if label == 0 || saved.label == label {
				p.pack, p.packStack = saved.pack, p.packStack[:i]
				break
			}
		}
	default:
		size = max(size, 0)
	}
	if size >= 0 {
		p.pack = size
	}
	p.packs = append(p.packs, change[int]{len(p.Tokens), p.pack})
}
