package instrument

import (
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// findRestrictable sets CanBeRestricted for each kernel.
func (s *Survey) findRestrictable() {
	unreadNames := map[lex.Sym]bool{}
	for _, f := range s.functions {
		maps.Copy(unreadNames, f.unreadNames)
	}
	for _, k := range s.Kernels {
		// A caller could pass one pointer twice.
		mayBeCalled := k.function.isCalled || unreadNames[s.plain.Tokens[k.function.name].Sym]
		k.CanBeRestricted = !mayBeCalled && !k.searches.has(syntax.Global) && !k.searches.has(syntax.Constant)
	}
}

// addRestrict qualifies some of a kernel's parameters, which are pointers. It passes over
// the rare declarations with no place for that: a typedef of an array, and a name in parentheses.
func (r *rewriter) addRestrict(k *Kernel, params []int) {
	const restrict = "__restrict" // C++ for OpenCL has only this spelling.
	declared := r.program.Parser.Functions[r.Tokens[k.function.name].Sym].Params
	for _, i := range params {
		switch name := k.Tree.Params[i].Index; {
		case name < 0:
		case r.Tokens[name+1].Sym == '[':
			r.insert(name+2, restrict)
		case !declared[i].IsArray && r.Tokens[name-1].Sym != '(':
			r.insert(name, restrict)
		}
	}
}

// dropRestrict takes the user's restrict out of all but the kernels that are to run as they were written.
func (r *rewriter) dropRestrict() {
	var kept []syntax.Span
	for _, k := range r.Kernels {
		if f := k.function; r.program.Directives[f.Name].Unchecked && !f.isCalled {
			kept = append(kept, syntax.Span{From: f.start, To: f.Body.To})
		}
	}
	r.dropRestrictOutside(kept)
}

// dropRestrictFrom takes the user's restrict from some parameters of some kernels, and from the
// typedefs that those may use.
func (r *rewriter) dropRestrictFrom(params map[*Kernel][]int) {
	var functions []syntax.Span
	for _, f := range r.program.Parser.Functions {
		for _, h := range f.Headers {
			functions = append(functions, syntax.Span{From: h.Start, To: r.bodyAfter(h).To})
		}
	}
	r.dropRestrictOutside(functions)
	for k := range params {
		for i, span := range r.parameterSpans(k.function) {
			if slices.Contains(params[k], i) {
				r.dropRestrictIn(span)
			}
		}
	}
}

// dropRestrictOutside takes it from all but some spans, which do not overlap.
func (r *rewriter) dropRestrictOutside(kept []syntax.Span) {
	slices.SortFunc(kept, func(a, b syntax.Span) int { return a.From - b.From })
	from := 0
	for _, span := range kept {
		r.dropRestrictIn(syntax.Span{From: from, To: span.From})
		from = span.To
	}
	r.dropRestrictIn(syntax.Span{From: from, To: len(r.Tokens)})
}

func (r *rewriter) dropRestrictIn(span syntax.Span) {
	for i := span.From; i < span.To; i++ {
		if r.Tokens[i].Kind == lex.Ident && lex.CanonicalKeyword(r.spelling(i)) == "restrict" {
			r.rename(i, " ")
		}
	}
}

// parameterSpans returns the tokens that declare each parameter of f.
func (r *rewriter) parameterSpans(f *function) (spans []syntax.Span) {
	parser, opening := r.program.Parser, f.name+1
	for r.Tokens[opening].Sym == ')' { // The name is in parentheses.
		opening++
	}
	from, end := opening+1, parser.SkipToken(opening)-1
	for i := from; i < end; i = parser.SkipToken(i) {
		if r.Tokens[i].Sym == ',' {
			spans, from = append(spans, syntax.Span{From: from, To: i}), i+1
		}
	}
	return append(spans, syntax.Span{From: from, To: end})
}
