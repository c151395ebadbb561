package parser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/instrumented"
	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/instrument"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/syntax"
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
func (p *instrumenter) Kernel(name string) (*instrumented.Kernel, error) {
	f := p.functions[p.Set.Intern(name)]
	if f == nil || f.body == 0 {
		return nil, fmt.Errorf("the source has no kernel %s", name)
	}
	target := instrument.Target{Function: p.body(f), Unneeded: p.bodiesOfUncalledKernels(f)}
	for _, h := range f.headers {
		target.ParamsEnds = append(target.ParamsEnds, p.paramsEnd(h))
	}
	return instrument.Kernel(&instrument.Program{
		Unit: p.unit, HasGenericPointers: p.hasGenericPointers, Header: p.headerOf,
		IsDeclared: func(name string) bool { return len(p.headersNamed(name)) > 0 },
		IsDefined:  func(name string) bool { return slices.ContainsFunc(p.headersNamed(name), isDefinition) },
	}, target)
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
	return instrument.Header{Start: h.start, Name: h.name, ParamsEnd: p.paramsEnd(h)}
}

// bodiesOfUncalledKernels lists the bodies of all kernels but one, less those that may be called.
func (p *instrumenter) bodiesOfUncalledKernels(except *function) (bodies []syntax.Span) {
	beforeParenthesis := map[lex.Sym]int{}
	for i, t := range p.Tokens[:max(len(p.Tokens)-1, 0)] {
		if p.Tokens[i+1].Sym == '(' {
			beforeParenthesis[t.Sym]++
		}
	}
	for _, f := range p.kernels {
		if f != except && beforeParenthesis[p.Tokens[f.name].Sym] <= len(f.declarations) {
			bodies = append(bodies, syntax.Span{From: f.body, To: p.skipToken(f.body)})
		}
	}
	return bodies
}
