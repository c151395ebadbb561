package analysis

import (
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// An UnknownCall is the first call of a function that neither OpenCL C, a known extension
// nor the program has. A device may still have it.
type UnknownCall struct {
	Name string
	Pos  clc.Pos
}

// UnknownCalls lists those in some kernels and in the functions that they call, in source order. A
// name that is a macro in any branch, or that a skipped branch declares, is not unknown.
func (p *Program) UnknownCalls(kernels []*clc.Kernel) []UnknownCall {
	parser := p.Parser
	var functions []*syntax.Function
	isListed := map[*syntax.Function]bool{nil: true}
	add := func(f *syntax.Function) {
		if !isListed[f] {
			functions, isListed[f] = append(functions, f), true
		}
	}
	for _, k := range kernels {
		add(parser.Body(p.Function(k)))
	}
	first := map[string]int{} // by name, the index of a token
	for i := 0; i < len(functions); i++ {
		syntax.Walk(functions[i].Body, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok {
				add(call.Func)
				if at, isSeen := first[call.Name]; call.IsForeign && (!isSeen || call.From < at) {
					first[call.Name] = call.From
				}
			}
			return true
		})
	}
	var calls []UnknownCall
	for _, name := range slices.SortedFunc(maps.Keys(first), func(a, b string) int { return first[a] - first[b] }) {
		if sym := parser.Set.Intern(name); !builtin.IsExtension(name) && parser.Unit.Histories[sym] == nil && !parser.Variation.IsDeclaredInSkippedText(sym) {
			calls = append(calls, UnknownCall{name, parser.Position(parser.Tokens[first[name]].Pos)})
		}
	}
	return calls
}

// CallableNames lists the program's functions and its macros with parameters, and then the built-in functions.
func (p *Program) CallableNames() []string {
	var names []string
	for name := range p.Parser.Functions {
		names = append(names, p.Parser.Set.Spelling(name))
	}
	for name, history := range p.Parser.Unit.Histories {
		if len(history.Defs) > 0 && history.Defs[0].FunctionLike {
			names = append(names, p.Parser.Set.Spelling(name))
		}
	}
	slices.Sort(names)
	return append(names, builtin.Names()...)
}
