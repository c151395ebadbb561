package clc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrumented"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Instrument is how the runtime's checked mode reads a program. Its types are internal,
// so other modules have no use for it.
func Instrument(in instrumented.Input) (instrumented.Program, error) {
	options := slices.DeleteFunc(slices.Clone(in.Flags), func(flag string) bool { return !strings.HasPrefix(flag, "-cl-") })
	forDevice, err := preprocessText(options, in.Text, in.AskDevice)
	if err != nil {
		return nil, err
	}
	// Read again without macros and conditionals, it leaves the analyses no doubt about
	// what another device would see.
	u, err := preprocessText(options, instrument.Expanded(forDevice), nil)
	if err != nil {
		return nil, err
	}
	p := &instrumenter{parser: newParser(u), hasGenericPointers: forDevice.HasGenericPointers()}
	if failure := lex.Try(p.translationUnit); failure != nil {
		return nil, gapAt(u.Set, failure)
	}
	return p, nil
}

func preprocessText(options []string, text string, ask cpp.AskDevice) (u *cpp.Unit, err error) {
	set := lex.NewSet()
	if failure := lex.Try(func() { u, err = cpp.PreprocessForDevice(set, options, text, ask) }); failure != nil {
		return nil, gapAt(set, failure)
	}
	return u, err
}

func gapAt(set *lex.Set, failure *lex.Error) error {
	return &instrumented.Gap{Line: position(set, failure.Pos).Line, Reason: failure.Msg}
}

type instrumenter struct {
	*parser
	hasGenericPointers bool
}

// Kernel implements [instrumented.Program].
func (p *instrumenter) Kernel(name string) (k *instrumented.Kernel, err error) {
	f := p.functions[p.Set.Intern(name)]
	if f == nil || f.body == 0 {
		return nil, fmt.Errorf("the source has no kernel %s", name)
	}
	target := instrument.Target{Function: p.body(f), Unneeded: p.unneededBodies(f)}
	for _, h := range f.headers {
		target.ParamsEnds = append(target.ParamsEnds, p.paramsEnd(h))
	}
	program := &instrument.Program{
		Unit: p.unit, HasGenericPointers: p.hasGenericPointers, Header: p.headerOf,
		IsDeclared: func(name string) bool { return len(p.headersNamed(name)) > 0 },
		IsDefined:  func(name string) bool { return slices.ContainsFunc(p.headersNamed(name), isDefinition) },
	}
	if failure := lex.Try(func() { k, err = instrument.Kernel(program, target) }); failure != nil {
		return nil, gapAt(p.Set, failure)
	}
	return k, err
}

func isDefinition(h *header) bool { return h.defines }

func (p *instrumenter) paramsEnd(h *header) int { return int(p.match[h.typ.paramList]) }

func (p *instrumenter) headersNamed(name string) []*header {
	if f := p.functions[p.Set.Intern(name)]; f != nil {
		return f.headers
	}
	return nil
}

func (p *instrumenter) headerOf(tree *syntax.Function) instrument.Header {
	headers := p.headersNamed(tree.Name)
	h := headers[slices.IndexFunc(headers, func(h *header) bool { return h.tree == tree })]
	return instrument.Header{Start: h.start, Name: h.name, ParamsStart: h.typ.paramList, ParamsEnd: p.paramsEnd(h)}
}

// unneededBodies lists the bodies of the functions that a kernel does not name, itself or
// through others. It goes by tokens, so as to keep what code that is not understood may call.
func (p *instrumenter) unneededBodies(kernel *function) (bodies []syntax.Span) {
	isNeeded := map[*function]bool{kernel: true}
	for pending := []*function{kernel}; len(pending) > 0; pending = pending[1:] {
		for _, body := range p.bodiesOf(pending[0]) {
			for _, t := range p.Tokens[body.From:body.To] {
				if f := p.functions[t.Sym]; f != nil && !isNeeded[f] {
					isNeeded[f], pending = true, append(pending, f)
				}
			}
		}
	}
	for _, f := range p.functions {
		if f != nil && !isNeeded[f] {
			bodies = append(bodies, p.bodiesOf(f)...)
		}
	}
	return bodies
}

// bodiesOf lists the body of a function, or those of its overloads.
func (p *instrumenter) bodiesOf(f *function) (bodies []syntax.Span) {
	for _, h := range f.headers {
		if h.defines {
			bodies = append(bodies, syntax.Span{From: h.end, To: p.skipToken(h.end)})
		}
	}
	return bodies
}
