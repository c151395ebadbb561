package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

const goesOn = "clbindgen_goes_on(" + state + ")"

// loop visits a loop. One that ends only when memory says so, such as a search or the walk
// along a list, may never end on the zeros of bad reads. It is left some rounds after a fault, unless
// other work-items would then wait for this one. Loops that end anyway stay as they are,
// since proofs of what follows need their counts.
func (r *rewriter) loop(s *syntax.Loop) {
	r.visit(s.Init)
	outer := r.hoister
	r.hoister = nil
	r.visit(s.Cond)
	r.visit(s.Post)
	h := r.newHoister(s)
	r.hoister = h
	r.visit(s.Body)
	r.hoister = outer
	if h != nil && len(h.tests) > 0 {
		r.copyLoop(h)
	}
	if !r.MayLeave[s] {
		return
	}
	switch {
	case s.Cond != nil:
		r.replace(s.Cond, goesOn+" && ("+r.changed(s.Cond)+")")
	case s.Post != nil:
		r.insert(s.Post.Tokens().From-1, goesOn) // before the semicolon
	default:
		r.insert(s.Body.Tokens().From-2, goesOn) // before ";)"
	}
}

// jump visits a goto. One that closes a loop is passed by some rounds after a fault.
func (r *rewriter) jump(s *syntax.Goto) {
	if r.function.mayPassBy[s] {
		r.replace(s, "{ if ("+goesOn+") "+r.changed(s)+" }")
	}
}

func (s *Survey) synchronizes(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return mayWaitForOthers(n) || ok && call.Func != nil && s.callees[call.Func].synchronizes
}

// findLoopsToLeave finds the loops of some functions that a bad read could keep going.
func (s *Survey) findLoopsToLeave(functions []*function) {
	o := findOrigins(functions)
	for _, f := range functions {
		s.findJumpsBack(f)
		for _, loop := range f.loops {
			if o.mayDecideEnd(loop) && !s.endsAnyway(f, loop, o) && !syntax.Holds(loop, s.synchronizes) {
				s.MayLeave[loop], f.mayLeaveLoop = true, true
			}
		}
		f.loopsOnArguments = f.mayLeaveLoop && slices.ContainsFunc(f.Params, func(v *syntax.Var) bool { return o.fromMemory[v] })
	}
}

// findJumpsBack sets f.mayPassBy to the gotos that lead back, over no wait for other work-items.
func (s *Survey) findJumpsBack(f *function) {
	if !f.hasJumps {
		return
	}
	f.mayPassBy = map[*syntax.Goto]bool{}
	labels := map[string]bool{} // those since the latest wait
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		if label, ok := n.(*syntax.Labeled); ok {
			labels[label.Label] = true
		} else if jump, ok := n.(*syntax.Goto); ok && labels[jump.Label] {
			f.mayPassBy[jump], f.mayLeaveLoop = true, true
		} else if s.synchronizes(n) {
			labels = map[string]bool{}
		}
		return true
	})
}

// mayDecideEnd reports whether a value from memory may have a say in when a loop ends.
func (o *origins) mayDecideEnd(s *syntax.Loop) bool {
	if s.Cond == nil {
		return true
	}
	if constant, ok := syntax.Unparen(s.Cond).(*syntax.Const); ok {
		return constant.Int != 0
	}
	return o.usesMemory(s.Cond) || syntax.Holds(s.Body, isJump) && o.usesMemory(s.Body)
}

func isJump(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.Break, *syntax.Return:
		return true
	}
	return skipsRest(n)
}

// skipsRest reports a jump after which a loop may go on without the rest of its body.
func skipsRest(n syntax.Node) bool {
	switch n.(type) {
	case *syntax.Continue, *syntax.Goto:
		return true
	}
	return false
}
