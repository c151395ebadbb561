package instrument

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Changes says how a build differs from the user's text.
type Changes struct {
	// Targets lists the kernels that get checks. The others keep their signatures.
	Targets []Target
	// Restricted lists, for some kernels, the pointers to global memory that get restrict.
	Restricted map[*Kernel][]int
	// DropsRestrict takes the user's own restrict out.
	DropsRestrict bool
	// Unrestricted lists, for some kernels, the parameters that the user's restrict is taken from.
	Unrestricted map[*Kernel][]int
	// Alone, unless it is nil, is the only kernel that the build needs. Values then lists
	// those of its parameters that become constants, and Aligned those that are declared to be aligned.
	Alone   *Kernel
	Values  []reading.Value
	Aligned []int
	// Unrolled lists loops of that kernel to unroll. There are no Targets then.
	Unrolled []LongLoop
}

// Build returns the program with some changes.
func (s *Survey) Build(c Changes) reading.Text {
	targets, alone := c.Targets, c.Alone
	r := &rewriter{text: s.plain.fresh(), variableNumbers: map[*syntax.Var]int{}, bodyOf: map[*function]*body{}}
	r.plan = s.newPlan(targets)
	if c.DropsRestrict {
		r.dropRestrict()
	} else if len(c.Unrestricted) > 0 {
		r.dropRestrictFrom(c.Unrestricted)
	}
	for k, params := range c.Restricted {
		r.addRestrict(k, params)
	}
	unneeded := map[*clc.Function]bool{}
	if alone != nil {
		unneeded = s.unneededBy(alone)
		c.Values = r.keepSensitiveUses(alone, c.Values)
	}
	if len(targets) == 0 {
		r.removeBodies(unneeded)
		for _, loop := range c.Unrolled {
			r.unroll(loop)
		}
		r.specialize(alone, c.Values, c.Aligned)
		return reading.Text{Source: r.String()}
	}

	r.out.Kernels = map[string]bounds.ObjectSet{}
	r.carriers = r.findCarriers(targets)
	entries := map[*function]Target{}
	for _, t := range targets {
		t.Checked = r.checkedBy(t)
		r.out.Kernels[t.Tree.Name], entries[t.function] = t.Checked, t
		r.firstVariable = max(r.firstVariable, len(t.Tree.Params))
		r.overreads = r.overreads || len(s.program.Directives[t.Tree.Name].Overread) > 0
		r.rewriteLater(t.function)
	}
	hasPlainCopy := r.redirectCallsOfKernels(entries, unneeded)
	r.removeBodies(unneeded)
	for i := 0; i < len(r.bodies); i++ {
		r.function, r.findsPointers = r.bodies[i], r.mayHaveToSearch(r.bodies[i].function)
		r.visitBody()
	}
	runsUnchanged := r.functionsThatRunUnchanged(entries, alone)
	r.hideIdleFunctions(runsUnchanged)
	isScalar := r.kernelsNotToVectorize(targets)
	for _, r.function = range r.bodies {
		f := r.function.function
		if t, isEntry := entries[f]; isEntry {
			r.finishKernel(t, hasPlainCopy[f])
			if isScalar[f] {
				r.insert(f.name, notVectorized)
			}
		} else {
			r.finishHelper(runsUnchanged[f])
		}
	}
	r.specialize(alone, c.Values, c.Aligned)
	declaration, definition := r.defineListing()
	return reading.Text{Source: r.noteLayout() + prelude() + declaration + reading.PreludeEnd + r.String() + definition, Checks: r.out}
}

// functionsThatRunUnchanged returns those that a kernel of this build reaches without a copy.
func (r *rewriter) functionsThatRunUnchanged(entries map[*function]Target, alone *Kernel) map[*function]bool {
	var first []*function
	for _, k := range r.Kernels {
		if _, isEntry := entries[k.function]; !isEntry && alone == nil {
			first = append(first, k.function)
		}
	}
	for _, b := range r.bodies {
		for _, call := range b.calls {
			if !b.callsToCopies[call] {
				first = append(first, r.callees[call.Func])
			}
		}
	}
	found := map[*function]bool{}
	for _, f := range r.reach(first, anyFunction) {
		found[f] = true
	}
	return found
}

// hideIdleFunctions gives internal linkage to those that no kernel runs in their original form. The
// compiler still reports their errors, but spends no time on their code.
func (r *rewriter) hideIdleFunctions(runsUnchanged map[*function]bool) {
	if r.program.IsLinked {
		return
	}
	runs := map[lex.Sym]bool{}
	for f := range runsUnchanged {
		runs[r.Tokens[f.name].Sym] = true
	}
	mayBeDeclaredInBlock := r.namesAfterTypes()
	for name, f := range r.program.Parser.Functions {
		isDefined := slices.ContainsFunc(f.Headers, func(h *clc.Header) bool { return h.Defines })
		if f.IsKernel || runs[name] || mayBeDeclaredInBlock[name] || !isDefined || slices.ContainsFunc(f.Headers, r.hasFixedLinkage) {
			continue
		}
		for _, h := range f.Headers {
			r.insert(h.Start, internalLinkage)
		}
	}
}

// namesAfterTypes returns the names in bodies that may be those of prototypes, as in "int *f(".
// Such a function cannot get another linkage later.
func (s *Survey) namesAfterTypes() map[lex.Sym]bool {
	found, tokens := map[lex.Sym]bool{}, s.plain.Tokens
	for _, f := range s.program.Parser.Functions {
		for _, h := range f.Headers {
			for i, end := h.End+1, s.bodyAfter(h).To; i < end; i++ {
				if tokens[i].Sym != '(' || tokens[i-1].Kind != lex.Ident {
					continue
				}
				before := tokens[i-2]
				if before.Sym == '*' || before.Kind == lex.Ident && !slices.Contains([]string{"return", "else", "do"}, s.plain.spelling(i-2)) {
					found[tokens[i-1].Sym] = true
				}
			}
		}
	}
	return found
}

// hasFixedLinkage reports a header that shares its declaration with another, or that has a word
// which internal linkage would contradict or repeat.
func (r *rewriter) hasFixedLinkage(h *clc.Header) bool {
	for i := h.Start; i <= min(h.End, len(r.Tokens)-1); i++ {
		switch strings.Trim(r.spelling(i), "_") {
		case "static", "weak", "selectany", "extension":
			return true
		case ",":
			if i < h.NameIndex || i == h.End {
				return true
			}
		}
	}
	return false
}

// redirectCallsOfKernels sends each call of a kernel that gets more parameters to a copy with no
// checks, and returns the kernels that need one. It goes by tokens, so as to reach the calls in code
// that is not understood. A call that needs checks is sent on later.
func (r *rewriter) redirectCallsOfKernels(entries map[*function]Target, unneeded map[*clc.Function]bool) map[*function]bool {
	parser := r.program.Parser
	byName := make([]*function, len(r.Set.Spellings()))
	for f := range entries {
		byName[r.Tokens[f.name].Sym] = f
	}
	hasPlainCopy := map[*function]bool{}
	for _, caller := range parser.Functions {
		if unneeded[caller] {
			continue
		}
		for _, h := range caller.Headers {
			isDeclared := map[*function]bool{}
			for i, end := h.End, r.bodyAfter(h).To; i < end; i++ {
				callee := byName[r.Tokens[i].Sym]
				if callee == nil || r.Tokens[i+1].Sym != '(' {
					continue
				}
				r.rename(i, callee.plainName())
				hasPlainCopy[callee] = true
				if callee.start >= h.Start && !isDeclared[callee] {
					isDeclared[callee] = true
					r.insert(h.Start, r.plainHeader(callee)+";")
				}
			}
		}
	}
	return hasPlainCopy
}

// bodyAfter returns the body that follows a header, which is empty unless that defines a function.
func (s *Survey) bodyAfter(h *clc.Header) syntax.Span {
	if !h.Defines {
		return syntax.Span{From: h.End, To: h.End}
	}
	return syntax.Span{From: h.End, To: s.program.Parser.SkipToken(h.End)}
}

// unneededBy returns the functions that a kernel does not name, itself or through others. They
// would slow its build. It goes by tokens, so as to keep what code that is not understood may call.
func (s *Survey) unneededBy(k *Kernel) map[*clc.Function]bool {
	parser := s.program.Parser
	unneeded := map[*clc.Function]bool{}
	for _, f := range parser.Functions {
		unneeded[f] = true
	}
	pending := []*clc.Function{parser.Functions[parser.Tokens[k.function.name].Sym]}
	for delete(unneeded, pending[0]); len(pending) > 0; pending = pending[1:] {
		for _, h := range pending[0].Headers {
			for _, t := range parser.Tokens[h.End:s.bodyAfter(h).To] {
				if f := parser.Functions[t.Sym]; unneeded[f] {
					delete(unneeded, f)
					pending = append(pending, f)
				}
			}
		}
	}
	return unneeded
}

// removeBodies leaves only the declarations of some functions.
func (r *rewriter) removeBodies(functions map[*clc.Function]bool) {
	for f := range functions {
		for _, h := range f.Headers {
			if h.Defines {
				r.replace(r.bodyAfter(h), ";")
			}
		}
	}
}
