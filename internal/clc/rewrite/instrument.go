package rewrite

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Instrumenter adds checks to a program that has no macros or conditionals left.
type Instrumenter struct {
	*clc.Parser
	// HasGenericPointers is cpp.Unit.HasGenericPointers, for the device.
	HasGenericPointers bool
	// Place returns where a line of the program came from.
	Place func(line int) reading.Place
}

// Kernel returns a program of one kernel, which checks some objects. An error is a [*reading.Gap].
func (p *Instrumenter) Kernel(f *clc.Function, checked bounds.ObjectSet) (k *instrument.Result, err error) {
	target := instrument.Target{Function: p.Body(f), Unneeded: p.unneededBodies(f)}
	for _, h := range f.Headers {
		target.ParamsEnds = append(target.ParamsEnds, p.paramsEnd(h))
	}
	program := &instrument.Program{
		Unit: p.Unit, HasGenericPointers: p.HasGenericPointers, Header: p.headerOf, Place: p.Place,
		IsDeclared: func(name string) bool { return len(p.headersNamed(name)) > 0 },
		IsDefined:  func(name string) bool { return slices.ContainsFunc(p.headersNamed(name), isDefinition) },
	}
	if failure := lex.Try(func() { k, err = instrument.Kernel(program, target, checked) }); failure != nil {
		_, line, _ := p.Set.Position(failure.Pos)
		return nil, &reading.Gap{Place: p.Place(line), Reason: failure.Msg}
	}
	return k, err
}

func isDefinition(h *clc.Header) bool { return h.Defines }

func (p *Instrumenter) paramsEnd(h *clc.Header) int { return int(p.Match[h.Type.ParamList]) }

func (p *Instrumenter) headersNamed(name string) []*clc.Header {
	if f := p.Functions[p.Set.Intern(name)]; f != nil {
		return f.Headers
	}
	return nil
}

func (p *Instrumenter) headerOf(tree *syntax.Function) instrument.Header {
	headers := p.headersNamed(tree.Name)
	h := headers[slices.IndexFunc(headers, func(h *clc.Header) bool { return h.Tree == tree })]
	return instrument.Header{Start: h.Start, Name: h.NameIndex, ParamsStart: h.Type.ParamList, ParamsEnd: p.paramsEnd(h)}
}

// unneededBodies lists the bodies of the functions that a kernel does not name, itself or
// through others. It goes by tokens, so as to keep what code that is not understood may call.
func (p *Instrumenter) unneededBodies(kernel *clc.Function) (bodies []syntax.Span) {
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
func (p *Instrumenter) bodiesOf(f *clc.Function) (bodies []syntax.Span) {
	for _, h := range f.Headers {
		if h.Defines {
			bodies = append(bodies, syntax.Span{From: h.End, To: p.SkipToken(h.End)})
		}
	}
	return bodies
}
