package instrument

import (
	"maps"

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
	isKept := make([]bool, len(r.Tokens))
	for _, k := range r.Kernels {
		if f := k.function; r.program.Directives[f.Name].Unchecked && !f.isCalled {
			for i := f.start; i < f.Body.To; i++ {
				isKept[i] = true
			}
		}
	}
	for i, token := range r.Tokens {
		if token.Kind == lex.Ident && !isKept[i] && lex.CanonicalKeyword(r.spelling(i)) == "restrict" {
			r.rename(i, " ")
		}
	}
}
