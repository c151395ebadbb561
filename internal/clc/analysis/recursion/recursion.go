// Package recursion finds the recursive calls that a kernel reaches. OpenCL C forbids
// them, and some drivers crash on them, but others run those that their optimiser removes.
//
// What it reports makes the runtime refuse a program, so it leaves out any call that
// might be dead code, or that another device might not see.
package recursion

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Finding is a recursive call.
type Finding struct {
	Call *syntax.Call
	// Survives reports that an optimiser can neither make a loop of it, nor end it
	// by folding constants.
	Survives bool
}

// maxInstances bounds the work for one program.
const maxInstances = 1 << 16

// instance is a function together with which of its first 64 parameters have values
// that the compiler may know.
type instance struct {
	function *syntax.Function
	known    uint64
}

// Finder examines the kernels of one program, and each function once for all of them.
type Finder struct {
	asWritten, optimised callGraph
}

// Find returns a recursive call that kernel reaches, if there is one.
func (f *Finder) Find(kernel *syntax.Function) (found Finding, ok bool) {
	f.optimised.followsConstants = true
	if call := f.optimised.find(kernel); call != nil {
		return Finding{call, true}, true
	}
	call := f.asWritten.find(kernel)
	return Finding{call, false}, call != nil
}

// callGraph is the calls that a compiler keeps.
type callGraph struct {
	// followsConstants is set for a compiler that passes constants into functions, and
	// turns tail calls into loops.
	followsConstants bool

	steps  map[instance][]step
	cycles Cycles[instance]
	// reaches holds a recursive call that each instance leads to, or nil.
	reaches map[instance]*syntax.Call
}

func (g *callGraph) find(kernel *syntax.Function) *syntax.Call {
	if g.steps == nil {
		g.steps, g.reaches = map[instance][]step{}, map[instance]*syntax.Call{}
		g.cycles = Cycles[instance]{Callees: g.callees, Done: g.examine}
	}
	root := instance{function: kernel}
	g.cycles.Visit(root)
	return g.reaches[root]
}

func (g *callGraph) callees(in instance) (callees []instance) {
	if len(g.steps) >= maxInstances {
		return nil
	}
	g.steps[in] = liveSteps(in)
	for _, s := range g.steps[in] {
		if s.call != nil {
			callees = append(callees, g.callee(s))
		}
	}
	return callees
}

func (g *callGraph) callee(s step) instance {
	if g.followsConstants {
		return instance{s.call.Func, s.knownArgs}
	}
	return instance{function: s.call.Func}
}

// examine fills in g.reaches for instances that all lead to each other.
func (g *callGraph) examine(component []instance) {
	inside := map[instance]bool{}
	for _, in := range component {
		inside[in] = true
	}
	recursive := func(s step) bool { return s.call != nil && inside[g.callee(s)] }
	var found *syntax.Call
	for _, in := range component {
		steps := g.steps[in]
		for i, s := range steps {
			switch {
			case found != nil || s.call == nil:
			case !recursive(s):
				found = g.reaches[g.callee(s)]
			case !g.followsConstants || hasWorkAfter(steps[i:], recursive):
				found = s.call
			}
		}
	}
	for _, in := range component {
		g.reaches[in] = found
	}
}

// maxLookAhead keeps the search for work after a call from growing with the function.
const maxLookAhead = 64

// hasWorkAfter reports whether the first step is surely no tail call: its block goes on
// to write to memory, or to make another recursive call that is not the same again.
func hasWorkAfter(steps []step, recursive func(step) bool) bool {
	first := steps[0]
	for _, s := range steps[1:min(len(steps), maxLookAhead)] {
		if s.at >= first.blockEnd {
			break
		}
		if s.call == nil || recursive(s) && !sameShape(s.call, first.call) {
			return true
		}
	}
	return false
}

// sameShape reports whether two expressions have the same variables and numbers in order.
func sameShape(a, b syntax.Expr) bool {
	type leaf struct {
		variable *syntax.Var
		number   int64
	}
	leaves := func(x syntax.Expr) (list []leaf) {
		syntax.Walk(x, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Name:
				list = append(list, leaf{variable: n.Var})
			case *syntax.Const:
				list = append(list, leaf{number: n.Int})
			}
			return true
		})
		return list
	}
	return slices.Equal(leaves(a), leaves(b))
}
