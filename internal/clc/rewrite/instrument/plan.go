package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Target is a kernel that gets checks in a build, and the objects that it is to check.
type Target struct {
	*Kernel
	Checked bounds.ObjectSet
	// Group, unless it is zero, is the size of group that it is to require.
	Group [3]int
}

// plan says which pointers have spans in one build.
type plan struct {
	*Survey
	// isInDoubt says, by a pointer's number, whether it may lead into a checked object, or into
	// none. mayBeUnknown says whether its object may have to be searched for.
	isInDoubt, mayBeUnknown []bool
	// checkedVariables holds the variables that some target checks. The others check them too,
	// since they share their functions.
	checkedVariables map[*syntax.Var]bool
	// hasOwnChecks holds the functions that need their copy whatever their arguments are.
	hasOwnChecks map[*function]bool

	// searches holds the spaces that some target searches, and listed the place of each variable
	// in the list of objects.
	searches spaces
	listed   map[*syntax.Var]int
}

func (s *Survey) newPlan(targets []Target) *plan {
	p := &plan{
		Survey: s, isInDoubt: make([]bool, len(s.pointers)), mayBeUnknown: make([]bool, len(s.pointers)),
		checkedVariables: map[*syntax.Var]bool{}, hasOwnChecks: map[*function]bool{}, listed: map[*syntax.Var]int{},
	}
	var kernels []*function
	for _, t := range targets {
		kernels, p.searches = append(kernels, t.function), p.searches|t.searches
		for i, param := range t.Tree.Params {
			if t.Checked.Has(i) {
				p.doubt(t.function.pointers[param])
			}
		}
		for i, v := range t.Variables {
			p.checkedVariables[v] = p.checkedVariables[v] || t.Checked.Has(len(t.Tree.Params)+i)
		}
	}
	reached := s.reach(kernels, anyFunction)
	if p.searches != 0 {
		p.planList(reached)
	}
	for _, f := range reached {
		p.hasOwnChecks[f] = p.doubtOwnPointers(f) || f.loopsOnArguments || f.assumes
	}
	for _, f := range s.functions { // Callees come first.
		p.hasOwnChecks[f] = p.hasOwnChecks[f] || f.isRecursive ||
			slices.ContainsFunc(f.calls, func(call *syntax.Call) bool { return p.hasOwnChecks[s.callees[call.Func]] })
	}
	return p
}

func (p *plan) doubt(start *pointer) {
	start.spread(func(next *pointer) *bool { return &p.isInDoubt[next.number] }, destinations)
}

// doubtOwnPointers puts in doubt those that arise in f. It reports whether f needs its copy for them.
func (p *plan) doubtOwnPointers(f *function) (needsCopy bool) {
	doubt := func(own *pointer) {
		if own.isAccessed {
			p.doubt(own)
			needsCopy = true
		}
	}
	doubt(f.stray)
	for _, a := range f.addresses {
		if v := a.variable; p.checkedVariables[v] || v.Type.Size == 0 && !p.isUnsized[v] {
			doubt(a.pointer)
		}
		if _, isListed := p.listed[a.variable]; isListed && f.declares(a.variable) {
			needsCopy = true
		}
	}
	for _, u := range f.unknowns {
		if u.isAccessed && p.spacesToSearch(u.expression) != 0 {
			doubt(u.pointer)
			u.spread(func(next *pointer) *bool { return &p.mayBeUnknown[next.number] }, destinations)
		}
	}
	return needsCopy || f.declaresStatic
}

// hasSpan reports whether a pointer, which may be nil, carries its span in this build. For an
// image, that is its shape.
func (p *plan) hasSpan(x *pointer) bool { return x != nil && x.isAccessed && p.isInDoubt[x.number] }

// mayHaveToSearch reports whether an access in f may go through a pointer of unknown origin.
func (p *plan) mayHaveToSearch(f *function) bool {
	if p.searches == 0 {
		return false
	}
	mayBeUnknown := func(x *pointer) bool { return x != nil && p.mayBeUnknown[x.number] }
	for _, x := range f.pointers {
		if mayBeUnknown(x) {
			return true
		}
	}
	return p.searchedBy(f) != 0 || slices.ContainsFunc(f.calls, func(call *syntax.Call) bool { return mayBeUnknown(p.callees[call.Func].result) })
}

// goesToCopy reports whether a call in the rewritten body of a function needs the callee's checks.
func (p *plan) goesToCopy(caller *function, call *syntax.Call) bool {
	callee := p.callees[call.Func]
	if callee == nil || callee.cannotBeCopied() {
		return false
	}
	for i, arg := range caller.arguments[call] {
		if p.hasSpan(arg) && p.hasSpan(callee.pointers[callee.Params[i]]) {
			return true
		}
	}
	return p.hasOwnChecks[callee]
}

// checkedBy returns the objects that a target checks.
func (p *plan) checkedBy(t Target) bounds.ObjectSet {
	checked := bounds.ObjectSet{}
	for i, param := range t.Tree.Params {
		if t.Checked.Has(i) && isMemory(param.Type) {
			checked.Add(i)
		}
	}
	for i, v := range t.Variables {
		if p.checkedVariables[v] {
			checked.Add(len(t.Tree.Params) + i)
		}
	}
	return checked
}
