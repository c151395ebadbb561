package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrumented"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Instrument reads a program as one device does, for the runtime's checked mode. The
// result adds checks to each kernel when it is asked for it.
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
	p, failure := clc.ReadDeclarations(u)
	if failure != nil {
		return nil, gapAt(u.Set, failure)
	}
	return &instrumenter{Parser: p, hasGenericPointers: forDevice.HasGenericPointers()}, nil
}

func preprocessText(options []string, text string, ask cpp.AskDevice) (u *cpp.Unit, err error) {
	set := lex.NewSet()
	if failure := lex.Try(func() { u, err = cpp.PreprocessForDevice(set, options, text, ask) }); failure != nil {
		return nil, gapAt(set, failure)
	}
	return u, err
}

func gapAt(set *lex.Set, failure *lex.Error) error {
	_, line, _ := set.Position(failure.Pos)
	return &instrumented.Gap{Line: line, Reason: failure.Msg}
}

type instrumenter struct {
	*clc.Parser
	hasGenericPointers bool
}

// Kernel implements [instrumented.Program].
func (p *instrumenter) Kernel(name string) (k *instrumented.Kernel, err error) {
	f := p.Functions[p.Set.Intern(name)]
	if f == nil || f.BodyIndex == 0 {
		return nil, fmt.Errorf("the source has no kernel %s", name)
	}
	target := instrument.Target{Function: p.Body(f), Unneeded: p.unneededBodies(f)}
	for _, h := range f.Headers {
		target.ParamsEnds = append(target.ParamsEnds, p.paramsEnd(h))
	}
	program := &instrument.Program{
		Unit: p.Unit, HasGenericPointers: p.hasGenericPointers, Header: p.headerOf,
		IsDeclared: func(name string) bool { return len(p.headersNamed(name)) > 0 },
		IsDefined:  func(name string) bool { return slices.ContainsFunc(p.headersNamed(name), isDefinition) },
	}
	if failure := lex.Try(func() { k, err = instrument.Kernel(program, target) }); failure != nil {
		return nil, gapAt(p.Set, failure)
	}
	return k, err
}

func isDefinition(h *clc.Header) bool { return h.Defines }

func (p *instrumenter) paramsEnd(h *clc.Header) int { return int(p.Match[h.Type.ParamList]) }

func (p *instrumenter) headersNamed(name string) []*clc.Header {
	if f := p.Functions[p.Set.Intern(name)]; f != nil {
		return f.Headers
	}
	return nil
}

func (p *instrumenter) headerOf(tree *syntax.Function) instrument.Header {
	headers := p.headersNamed(tree.Name)
	h := headers[slices.IndexFunc(headers, func(h *clc.Header) bool { return h.Tree == tree })]
	return instrument.Header{Start: h.Start, Name: h.NameIndex, ParamsStart: h.Type.ParamList, ParamsEnd: p.paramsEnd(h)}
}

// unneededBodies lists the bodies of the functions that a kernel does not name, itself or
// through others. It goes by tokens, so as to keep what code that is not understood may call.
func (p *instrumenter) unneededBodies(kernel *clc.Function) (bodies []syntax.Span) {
	isNeeded := map[*clc.Function]bool{kernel: true}
	for pending := []*clc.Function{kernel}; len(pending) > 0; pending = pending[1:] {
		for _, body := range p.bodiesOf(pending[0]) {
			for _, t := range p.Tokens[body.From:body.To] {
				if f := p.Functions[t.Sym]; f != nil && !isNeeded[f] {
					isNeeded[f], pending = true, append(pending, f)
				}
			}
		}
	}
	for _, f := range p.Functions {
		if f != nil && !isNeeded[f] {
			bodies = append(bodies, p.bodiesOf(f)...)
		}
	}
	return bodies
}

// bodiesOf lists the body of a function, or those of its overloads.
func (p *instrumenter) bodiesOf(f *clc.Function) (bodies []syntax.Span) {
	for _, h := range f.Headers {
		if h.Defines {
			bodies = append(bodies, syntax.Span{From: h.End, To: p.SkipToken(h.End)})
		}
	}
	return bodies
}
