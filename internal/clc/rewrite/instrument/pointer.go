package instrument

import (
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// pointer is a node in the graph that says where the pointers and images of a program can come
// from. It stands for a variable, a result or an expression, at all times and in all calls. After
// "q = c ? a : b + 1", both a and b lead to q. A nil *pointer needs no check in any build.
type pointer struct {
	number   int
	from, to []*pointer
	// room is the number of bytes, from where it points, that surely lie inside its object.
	room int
	// skew is that of all its values together.
	skew skew
	// needed is the strictest alignment that any use of its values needs.
	needed int
	// isAccessed reports that it leads to an access which may need a check, and escapes that it
	// leads to where the graph ends: into memory, a number, or a function that is not followed.
	isAccessed, escapes bool
}

// flow is the part of the graph that belongs to one function.
type flow struct {
	// pointers holds the parameters and variables that are followed.
	pointers map[*syntax.Var]*pointer
	result   *pointer
	// choices holds each conditional and statement expression that gives a pointer.
	choices map[syntax.Expr]*pointer
	// accesses holds what each read or write goes through, unless that is safe in any launch.
	// arguments holds the same for the calls of built-in functions, and for other calls it holds
	// each argument.
	accesses  map[syntax.Expr]*pointer
	arguments map[*syntax.Call][]*pointer

	// addresses lists the variables that it takes the address of, or subscripts. addressOf finds them.
	addresses []address
	addressOf map[*syntax.Var]*pointer
	// stray stands for all that no launch can prove: null pointers, those that were never set,
	// the subscripts of vectors, and values that lie in no variable.
	stray *pointer
	// literals holds, by address space, the strings and compound literals.
	literals [spaceCount]*pointer
	// unknowns lists the pointers whose objects are not known. unknownAt finds them.
	unknowns  []unknown
	unknownAt map[syntax.Expr]*pointer
	// hasUnreadCode reports code that could hand any pointer on.
	hasUnreadCode bool
	// getsForeignPointers reports that it, or a function that it calls, may get a pointer which the
	// work-item has not stored itself. It is set only in a program that searches for some pointer.
	getsForeignPointers bool

	// realigns and mayBeRounded are those of reading.Kernel, for its own code.
	realigns, mayBeRounded bool

	gaps []reading.Gap
	// hasFindings reports that it, or a function that it calls, adds to a [Kernel].
	hasFindings bool
}

type address struct {
	*pointer
	variable *syntax.Var
}

type unknown struct {
	*pointer
	expression syntax.Expr
}

func (s *Survey) newPointer() *pointer {
	p := &pointer{number: len(s.pointers)}
	s.pointers = append(s.pointers, p)
	return p
}

// leadTo records that the value of p, which may be nil, can become that of another.
func (p *pointer) leadTo(other *pointer) {
	if p != nil && other != nil {
		p.to, other.from = append(p.to, other), append(other.from, p)
	}
}

// spread sets a mark on p, which may be nil, and on all that next leads to from there.
func (p *pointer) spread(mark func(*pointer) *bool, next func(*pointer) []*pointer) {
	for pending := []*pointer{p}; len(pending) > 0; {
		p, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if p != nil && !*mark(p) {
			*mark(p), pending = true, append(pending, next(p)...)
		}
	}
}

func sources(p *pointer) []*pointer { return p.from }

func destinations(p *pointer) []*pointer { return p.to }

// followPointers makes the graph, for the functions that a kernel with checks can reach.
func (s *Survey) followPointers() {
	var kernels []*function
	for _, k := range s.Kernels {
		if !s.program.Directives[k.Tree.Name].Unchecked {
			kernels = append(kernels, k.function)
		}
	}
	for _, f := range s.reach(kernels, anyFunction) {
		s.startFlow(f)
	}
	followed := slices.DeleteFunc(slices.Clone(s.functions), func(f *function) bool { return f.pointers == nil })

	// Callers come first, since the room of a parameter is the least of its arguments'.
	w := &follower{Survey: s}
	for _, f := range slices.Backward(followed) {
		w.followFunction(f)
	}
	s.findLoopsToLeave(followed)
	w.findMisaligned(followed)
	for _, p := range w.accessed {
		p.spread(func(p *pointer) *bool { return &p.isAccessed }, sources)
	}
	for _, p := range w.escaped {
		p.spread(func(p *pointer) *bool { return &p.escapes }, sources)
	}
	s.prepareSearch(followed)
	for _, f := range followed {
		f.hasFindings = f.isRecursive || len(f.gaps) > 0 || len(f.unknowns) > 0 || f.stray.isAccessed || f.realigns || f.mayBeRounded ||
			slices.ContainsFunc(f.addresses, func(a address) bool { return a.isAccessed }) ||
			slices.ContainsFunc(f.calls, func(call *syntax.Call) bool { return s.callees[call.Func].hasFindings })
	}
}

// startFlow makes the nodes that the callers of f need.
func (s *Survey) startFlow(f *function) {
	f.pointers, f.choices, f.accesses = map[*syntax.Var]*pointer{}, map[syntax.Expr]*pointer{}, map[syntax.Expr]*pointer{}
	f.arguments, f.addressOf, f.unknownAt = map[*syntax.Call][]*pointer{}, map[*syntax.Var]*pointer{}, map[syntax.Expr]*pointer{}
	f.stray = s.newPointer()
	if isPointer(f.Result) {
		f.result = s.newPointer()
	}
	for _, param := range f.Params {
		if param.Type.Kind == syntax.Image || isPointer(param.Type) && s.isFollowed(f, param) {
			f.pointers[param] = s.newPointer()
			if f.isKernel && isPointer(param.Type) {
				f.pointers[param].skew = skew(argumentAlignment(param))
			}
			if !f.isKernel && !f.isRecursive && f.assignments[param] == 0 {
				f.pointers[param].room = math.MaxInt32
			}
		}
	}
}

// cannotBeCopied reports a kernel that would need a copy for its callers, although that would
// not share its static variables.
func (f *function) cannotBeCopied() bool { return f.isKernel && f.isCalled && f.declaresStatic }
