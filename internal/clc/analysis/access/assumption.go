package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// After __builtin_assume(i < n), a compiler may drop the test in "if (i < n) a[i] = 0". So a proof
// holds for the user's own text only if each assumption is true. Any other launch must run a build
// with checks, which has no assumptions.

// assumption is a place where the kernel tells its compiler that something holds.
type assumption struct {
	isFalse bounds.Ref // the condition that a work-item gets there, and it does not hold
	index   int        // of a token
}

// assume evaluates a call of a function with the trait builtin.Assumes.
func (m *machine) assume(x *syntax.Call) {
	if len(x.Args) != 1 {
		m.noteAssumption(bounds.False, x.From)
		return
	}
	// A compiler need not evaluate the argument, and does not if it has an effect, as i++ has.
	isEvaluated := m.unknownNode(bounds.Bool, fromOther)
	m.branch(isEvaluated, func() { m.noteAssumption(m.condition(x.Args[0]), x.From) }, func() {})
}

func (m *machine) noteAssumption(cond bounds.Ref, index int) {
	m.assumptions = append(m.assumptions, assumption{m.And(m.path.all, m.Not(cond)), index})
}

// addAssumptions makes each assumption an access, once the kernel has run. To doubt any one object
// is enough. That of the last write is usually the result, which is outside the loops and so cheap to check.
func (m *machine) addAssumptions() {
	var chosen access
	for _, a := range m.accesses {
		if a.write || !chosen.write {
			chosen = a
		}
	}
	if len(m.accesses) == 0 {
		return
	}
	for _, a := range m.assumptions {
		key := accessKey{param: chosen.param, reached: a.isFalse, extent: extent{size: 1}, specialUse: specialUse{kind: bounds.Assumption}}
		m.addAccess(key, a.index)
	}
}

// assumes reports whether a function, or one that it calls, has an assumption.
func (a *Analyzer) assumes(f *syntax.Function) bool {
	found, isKnown := a.assuming[f]
	if isKnown {
		return found
	}
	if a.assuming == nil {
		a.assuming = map[*syntax.Function]bool{}
	}
	a.assuming[f] = false // for a call of itself
	found = syntax.Holds(f.Body, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		return ok && (builtin.Called(call).Is(builtin.Assumes) || call.Func != nil && a.assumes(call.Func))
	})
	a.assuming[f] = found
	return found
}
