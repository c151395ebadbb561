package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// pragmaOperator obeys _Pragma("..."), if it is a pragma that affects declarations
// or macros.
func (p *preprocessor) pragmaOperator(t lex.Token) {
	args := p.expandAll(p.arguments(t, &Macro{params: 1})[0].raw, false)
	if len(args) != 1 || args[0].Kind != lex.String {
		lex.Fail(t.Pos, "_Pragma needs a string")
	}
	text := p.Set.Spelling(args[0].Sym)
	p.countMadeText(t.Pos, len(text))
	text = strings.TrimSpace(unescaper.Replace(text[1 : len(text)-1]))
	starts := func(word string) bool { return strings.HasPrefix(text, word) }
	if p.device == nil && !slices.ContainsFunc([]string{"pack", "options", "align", "once", "push_macro", "pop_macro", "weak"}, starts) {
		return
	}
	p.countDirective(t.Pos)
	var toks []lex.Token
	if err := lex.Try(func() { toks = p.Set.Add("_Pragma", text).Tokens }); err != nil {
		lex.Fail(t.Pos, "%s", err.Msg)
	}
	for i := range toks {
		toks[i].Pos = t.Pos
	}
	p.pragma(t.Pos, toks[:len(toks)-1])
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

func (p *preprocessor) pragma(pos lex.Pos, args []lex.Token) {
	if len(args) == 0 {
		return
	}
	p.keepPragma(pos, args)
	switch word := p.Set.Spelling(args[0].Sym); word {
	case "once":
		p.current.src.obeyedOnce = true
	case "weak":
		if operands := p.expandAll(args[1:], false); len(operands) > 0 {
			p.Weak[operands[0].Sym] = true
		}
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
		p.recordChange(name, true)
		if stack := p.pushed[name]; word == "push_macro" {
			p.pushed[name] = append(stack, savedMacro{p.macro(name), p.setByUser[name]})
		} else if len(stack) > 0 {
			saved := stack[len(stack)-1]
			p.setMacro(name, saved.macro)
			p.setByUser[name], p.pushed[name] = saved.setByUser, stack[:len(stack)-1]
		}
	}
}

// savedMacro is what push_macro saves of a name.
type savedMacro struct {
	macro     *Macro
	setByUser bool
}

// pushedName returns the name in push_macro("name") or pop_macro("name"), or 0.
func (p *preprocessor) pushedName(args []lex.Token) lex.Sym {
	if len(args) != 4 || args[2].Kind != lex.String || !strings.HasSuffix(p.Set.Spelling(args[0].Sym), "_macro") {
		return 0
	}
	if name := strings.Trim(p.Set.Spelling(args[2].Sym), `"`); name != "" {
		if t, ok := p.Set.SingleToken(name); ok && t.Kind == lex.Ident {
			return t.Sym
		}
	}
	return 0
}

// savedPack is an entry that "#pragma pack(push)" puts on the stack.
type savedPack struct {
	label lex.Sym
	pack  int
}

// pragmaAlign obeys "#pragma align=MODE", Apple's way to push or pop the packing.
func (p *preprocessor) pragmaAlign(pos lex.Pos, args []lex.Token) {
	if len(args) != 3 || p.Set.Spelling(args[0].Sym) != "align" || args[1].Sym != '=' {
		return
	}
	switch p.Set.Spelling(args[2].Sym) {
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

// pragmaPack obeys #pragma pack. It ignores a malformed one, as compilers do.
func (p *preprocessor) pragmaPack(pos lex.Pos, args []lex.Token) {
	if len(args) < 2 || args[0].Sym != '(' || args[len(args)-1].Sym != ')' {
		return
	}
	action, label, size := "", lex.Sym(0), -1
	for i, t := range args[1 : len(args)-1] {
		text := p.Set.Spelling(t.Sym)
		switch {
		case i%2 == 1 && t.Sym == ',':
		case i%2 == 0 && t.Kind == lex.Number && size < 0:
			n, err := strconv.ParseUint(strings.TrimRight(text, "uUlL"), 0, 8)
			if err != nil || n > 16 || n&(n-1) != 0 {
				return
			}
			size = int(n)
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

// changePack applies an action, which is "push", "pop" or "", to the stack of
// packings. It then sets the packing to size, unless size is -1.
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
