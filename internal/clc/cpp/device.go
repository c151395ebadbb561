package cpp

import (
	"embed"
	"maps"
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

// AskDevice returns the macros that a device defines, among some names. Each name in the
// result has its replacement text, if the question maps it to true.
type AskDevice func(wantsText map[string]bool) (map[string]string, error)

// PreprocessForDevice reads a text that includes no file, with the macros that one
// device has. It asks only about those that conditionals test, or that name versions, and
// only if there are any. ask may be nil. Problems in the text are reported with lex.Fail.
func PreprocessForDevice(set *lex.Set, options []string, text string, ask AskDevice) (*Unit, error) {
	p := newPreprocessor(set, Config{Options: options, FS: embed.FS{}})
	if err := p.predefine(); err != nil {
		return nil, err
	}
	src := &source{File: set.Add("<source>", text)}
	src.indexDirectives(set, p.files.tested)
	if question := p.question(src); len(question) > 0 && ask != nil {
		answer, err := ask(question)
		if err != nil {
			return nil, err
		}
		p.applyAnswer(question, answer)
	}
	p.keepsDirectives = true
	p.readRoot(src)
	return p.Unit, nil
}

// question returns the names whose meaning on the device decides how src is read. Those
// whose values matter, and not only whether they are defined, map to true.
func (p *preprocessor) question(src *source) map[string]bool {
	wanted := map[lex.Sym]bool{}
	bodies := map[lex.Sym][]lex.Token{}
	var pending []lex.Token // whose values are used
	for line := range src.Directives {
		switch word, _, args := src.directive(p.Set, line); {
		case word == "define" && len(args) > 0:
			bodies[args[0].Sym] = append(bodies[args[0].Sym], args[1:]...)
		case word == "if", word == "elif":
			pending = append(pending, p.withoutOperandsOfDefined(args)...)
		}
	}
	for name := range p.files.tested {
		wanted[name] = false
	}
	for _, t := range src.Tokens {
		if name := p.Set.Spelling(t.Sym); name == "__OPENCL_VERSION__" || name == "__OPENCL_C_VERSION__" {
			wanted[t.Sym] = true
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if t := pending[0]; t.Kind == lex.Ident && !wanted[t.Sym] {
			wanted[t.Sym], pending = true, append(pending, bodies[t.Sym]...)
		}
	}
	if p.Version >= 300 {
		wanted[p.Set.Intern(genericFeature)] = false
	}
	question := map[string]bool{}
	for sym, wantsText := range wanted {
		name := p.Set.Spelling(sym)
		if name != "defined" && !strings.HasPrefix(name, "clbindgen_") && !p.isBuiltinMacro(sym) {
			question[name] = wantsText
		}
	}
	return question
}

func (p *preprocessor) withoutOperandsOfDefined(condition []lex.Token) []lex.Token {
	var others []lex.Token
	isOperand := false
	for _, t := range condition {
		if t.Kind != lex.Ident {
			continue
		}
		if !isOperand {
			others = append(others, t)
		}
		isOperand = p.Set.Spelling(t.Sym) == "defined"
	}
	return others
}

// applyAnswer puts a device's macros in place of those that were assumed.
func (p *preprocessor) applyAnswer(question map[string]bool, answer map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(question)) {
		switch text, isDefined := answer[name]; {
		case !isDefined:
			p.setMacro(p.Set.Intern(name), nil)
		case question[name]:
			p.applyOption("-D" + name + "=" + text)
		case p.macro(p.Set.Intern(name)) == nil: // It stays in the text, for the device to expand.
			p.applyOption("-D" + name + "=" + name)
		}
	}
}

const genericFeature = "__opencl_c_generic_address_space"

// HasGenericPointers reports whether a pointer with no address space can point to local
// and global memory too.
func (u *Unit) HasGenericPointers() bool { return u.Macro(u.Set.Intern(genericFeature)) != nil }

func (p *preprocessor) keepUndef(name lex.Token) {
	if p.keepsDirectives {
		p.Kept = append(p.Kept, KeptDirective{Index: len(p.Tokens), Pos: name.Pos, Macro: name.Sym})
	}
}

func (p *preprocessor) keepPragma(pos lex.Pos, args []lex.Token) {
	if !p.keepsDirectives {
		return
	}
	switch p.Set.Spelling(args[0].Sym) {
	case "once", "push_macro", "pop_macro":
		return
	case "unroll", "clang", "pack": // Compilers expand the macros in these.
		args = append(args[:1:1], p.expandAll(args[1:], false)...)
	}
	words := make([]string, len(args))
	for i, t := range args {
		words[i] = p.Set.Spelling(t.Sym)
	}
	p.Kept = append(p.Kept, KeptDirective{Index: len(p.Tokens), Pos: pos, Pragma: strings.Join(words, " ")})
}
