package instrument

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Some CPU compilers run several work-items in the lanes of a vector. A checked access to private
// memory, at a place that differs between work-items, then becomes a gather or scatter under a mask
// of its own. A kernel that is full of those takes several times as long to compile, and runs no
// faster, so it asks not to be vectorized.

const (
	// notVectorized says that a kernel already works on vectors. Other compilers ignore it.
	notVectorized = "__attribute__((vec_type_hint(uint4)))"
	// manyPrivateChecks is the least for which a kernel gets that attribute.
	manyPrivateChecks = 48
)

// kernelsNotToVectorize returns those that get the attribute notVectorized.
func (p *plan) kernelsNotToVectorize(targets []Target) map[*function]bool {
	counts, found := p.countPrivateChecks(), map[*function]bool{}
	hasMany := func(t Target) bool { return counts[t.function] >= manyPrivateChecks }
	if !slices.ContainsFunc(targets, hasMany) || p.namesVectorWidth() {
		return found
	}
	// The vector forms of floating-point functions may round otherwise.
	usesFloats := map[*function]bool{}
	for _, f := range p.functions { // Callees come first.
		usesFloats[f] = syntax.Holds(f.Body, func(n syntax.Node) bool {
			call, isCall := n.(*syntax.Call)
			x, isExpression := n.(syntax.Expr)
			return isExpression && x.Type().Lane().Kind == syntax.Float || isCall && usesFloats[p.callees[call.Func]]
		})
	}
	for _, t := range targets {
		found[t.function] = hasMany(t) && !usesFloats[t.function] && !t.function.synchronizes
	}
	return found
}

// countPrivateChecks returns how many such accesses each function has once its calls are inlined.
// It stops counting at manyPrivateChecks.
func (p *plan) countPrivateChecks() map[*function]int {
	counts := map[*function]int{}
	for _, f := range p.functions { // Callees come first.
		count, mayDiffer := 0, f.mayDifferBetweenWorkItems()
		for x, through := range f.accesses {
			if p.hasSpan(through) && syntax.SpaceOf(x) == syntax.Private && syntax.Holds(x, mayDiffer) {
				count++
			}
		}
		for _, call := range f.calls {
			if p.goesToCopy(f, call) {
				count += counts[p.callees[call.Func]]
			}
		}
		counts[f] = min(count, manyPrivateChecks)
	}
	return counts
}

// mayDifferBetweenWorkItems returns a guess at whether a node is such a variable. It takes any
// integer or pointer that f changes for one, unless a loop compares it with a constant. So the
// rounds of a hash function, which gain much from vectors, have none.
func (f *function) mayDifferBetweenWorkItems() func(syntax.Node) bool {
	isCounter := map[*syntax.Var]bool{}
	for _, loop := range f.loops {
		if test, ok := syntax.Unparen(loop.Cond).(*syntax.Binary); ok && !syntax.Holds(test.Y, isVariable) {
			isCounter[variableOf(withoutConversions(test.X))] = true
		}
	}
	return func(n syntax.Node) bool {
		name, ok := n.(*syntax.Name)
		return ok && (name.T.IsInteger() || isPointer(name.T)) && f.assignments[name.Var] > 0 && !isCounter[name.Var]
	}
}

func isVariable(n syntax.Node) bool {
	_, ok := n.(*syntax.Name)
	return ok
}

// namesVectorWidth reports whether the program has a hint of its own, or uses sub-groups, which
// are the lanes of those vectors.
func (s *Survey) namesVectorWidth() bool {
	for i := range s.plain.Tokens {
		word := s.plain.spelling(i)
		if strings.Contains(word, "sub_group") || strings.Contains(word, "vec_type_hint") || strings.Contains(word, "vec_len_hint") {
			return true
		}
	}
	return false
}
