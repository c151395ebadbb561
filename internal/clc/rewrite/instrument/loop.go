package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// loop visits a loop. One that ends only when memory says so, such as a search or the walk
// along a list, may never end on the zeros of bad reads. It is left some rounds after a fault, unless
// other work-items would then wait for this one. Counted loops stay as they are, since
// proofs of what follows need their counts.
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
	const goesOn = "clbindgen_goes_on(" + state + ")"
	switch {
	case s.Cond != nil:
		r.replace(s.Cond, goesOn+" && ("+r.changed(s.Cond)+")")
	case s.Post != nil:
		r.insert(s.Post.Tokens().From-1, goesOn) // before the semicolon
	default:
		r.insert(s.Body.Tokens().From-2, goesOn) // before ";)"
	}
}

func (s *Survey) synchronizes(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return mayWaitForOthers(n) || ok && call.Func != nil && s.callees[call.Func].synchronizes
}

// endsByMemory reports whether the zero that a bad read gives could keep a loop going for ever.
// That is so if its condition is missing, is always true, or depends on what the loop reads.
// A condition with no "<" or the like, such as i != end, can also be missed because of a read
// before the loop.
func (f *function) endsByMemory(s *syntax.Loop) bool {
	if s.Cond == nil {
		return true
	}
	if constant, ok := syntax.Unparen(s.Cond).(*syntax.Const); ok {
		return constant.Int != 0
	}
	if !holds(s.Cond, isOrdering) {
		return holds(s.Cond, f.fromMemory.hasValue)
	}
	return holds(s.Cond, variablesFromMemory(s.Body, s.Post).hasValue)
}

func isOrdering(n syntax.Node) bool {
	x, ok := n.(*syntax.Binary)
	return ok && slices.Contains([]lex.Sym{'<', '>', lex.LessEq, lex.GreaterEq}, x.Op)
}

// fromMemory holds the variables whose values come from checked reads.
type fromMemory map[*syntax.Var]bool

// hasValue reports whether n is such a read, or such a variable.
func (variables fromMemory) hasValue(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Name:
		return variables[n.Var]
	case *syntax.Call:
		return hasPointerArgument(n)
	case syntax.Expr:
		return operandOf(n) != nil && mayStray(n)
	}
	return false
}

// variablesFromMemory returns the variables to which some code assigns a value from memory.
func variablesFromMemory(code ...syntax.Node) fromMemory {
	variables := fromMemory{}
	note := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			if v := syntax.RootVariable(n.X); v != nil && holds(n.Y, variables.hasValue) {
				variables[v] = true
			}
		case *syntax.Decl:
			for _, v := range n.Vars {
				variables[v.Var] = variables[v.Var] || holds(v.Init, variables.hasValue)
			}
		}
		return true
	}
	for range 2 { // A value can come round from the iteration before.
		for _, n := range code {
			syntax.Walk(n, note)
		}
	}
	return variables
}
