package cpp

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// KeptDirective is a directive that a device's compiler still needs to see, once macros
// and conditionals are gone.
type KeptDirective struct {
	// Index is that of the token that follows it.
	Index int
	Pos   lex.Pos
	// Pragma is the text after "#pragma". If it is empty, the directive defines or
	// undefines Macro, and so removes any macro of that name that the driver has.
	Pragma string
	Macro  lex.Sym
}

// keepUndef notes a #define or #undef.
func (p *preprocessor) keepUndef(name lex.Token) {
	if p.device != nil {
		p.setByUser[name.Sym] = true
		p.Kept = append(p.Kept, KeptDirective{Index: len(p.Tokens), Pos: name.Pos, Macro: name.Sym})
	}
}

func (p *preprocessor) keepPragma(pos lex.Pos, args []lex.Token) {
	if p.device == nil {
		return
	}
	// Compilers expand the macros in a pragma's operands, except in the pragmas listed here.
	switch word := p.Set.Spelling(args[0].Sym); word {
	case "once":
		return
	case "OPENCL":
		p.device.obey("#pragma "+p.joined(args)+"\n", pos)
	case "STDC", "push_macro", "pop_macro":
	default:
		name := 1
		if (word == "clang" || word == "GCC") && len(args) > 1 {
			name = 2
		}
		args = slices.Concat(args[:name], p.expandAll(args[name:], false))
	}
	p.Kept = append(p.Kept, KeptDirective{Index: len(p.Tokens), Pos: pos, Pragma: p.joined(args)})
}

// joined spells tokens with a blank between each two, so that none run together.
func (p *preprocessor) joined(toks []lex.Token) string {
	words := make([]string, len(toks))
	for i, t := range toks {
		words[i] = p.Set.Spelling(t.Sym)
		p.countMadeText(t.Pos, len(words[i])+1)
	}
	return strings.Join(words, " ")
}
