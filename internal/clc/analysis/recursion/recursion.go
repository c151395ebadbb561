// Package recursion finds the cycles of calls that a kernel reaches. OpenCL C forbids them,
// and some drivers crash on them.
//
// A finding makes the runtime refuse a kernel, so only calls that every device sees count,
// and only those whose callee is known. Whether a call can ever run does not matter.
package recursion

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Finder examines the kernels of one program, and each function once for all of them.
type Finder struct {
	cycles Cycles[*syntax.Function]
	calls  map[*syntax.Function][]*syntax.Call
	// reaches holds, for each function, a recursive call that it leads to, or nil.
	reaches map[*syntax.Function]*syntax.Call
}

// NewFinder returns a Finder that has examined nothing.
func NewFinder() *Finder {
	f := &Finder{calls: map[*syntax.Function][]*syntax.Call{}, reaches: map[*syntax.Function]*syntax.Call{}}
	f.cycles = Cycles[*syntax.Function]{Callees: f.callees, Done: f.examine}
	return f
}

// Find returns a call that is part of a cycle that kernel reaches, or nil if there is none.
func (f *Finder) Find(kernel *syntax.Function) *syntax.Call {
	f.cycles.Visit(kernel)
	return f.reaches[kernel]
}

// callees records the calls in a function, and returns what they call.
func (f *Finder) callees(caller *syntax.Function) (callees []*syntax.Function) {
	if caller.Body == nil {
		return nil
	}
	syntax.Walk(caller.Body, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && call.Func != nil && call.To <= caller.Varies {
			f.calls[caller] = append(f.calls[caller], call)
			callees = append(callees, call.Func)
		}
		return true
	})
	return callees
}

// examine fills in f.reaches for functions that all lead to each other. Every other function
// that they call has been examined already.
func (f *Finder) examine(component []*syntax.Function) {
	var found *syntax.Call
	for _, caller := range component {
		for _, call := range f.calls[caller] {
			reached, isOutside := f.reaches[call.Func]
			if !isOutside {
				reached = call
			}
			found = cmp.Or(found, reached)
		}
	}
	for _, member := range component {
		f.reaches[member] = found
	}
}
