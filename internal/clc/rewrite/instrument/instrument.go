// Package instrument rewrites a program so that the device checks its accesses. Package
// reading describes the result, and prelude.cl holds the functions that the checks call.
//
// It works in two steps. A [Survey] reads each function once, and writes no text. It finds the
// accesses that are safe in any launch, and which objects the others can reach. [Survey.Build]
// then writes a program that checks some of those objects, and changes nothing else.
//
// An access such as "a[i] = v" becomes a statement expression:
//
//	({ long t = i; ... if (clbindgen_check(note, site, span_of_a, address of a[t], size)) a[t] = v; })
//
// A span is the address and size of the object that a pointer came from: a buffer, or a
// variable. Each pointer variable that may lead into a checked object gets a second variable for
// its span. A function with checks gets a copy, which also takes the spans of its pointers. The
// original stays, for the calls that need no checks.
//
// An object is proved if it is known, before a launch, that no access leaves it. To visit a node
// is to rewrite the accesses within it.
package instrument

import (
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// rewriter writes one build.
type rewriter struct {
	*text
	*plan
	out reading.Checks
	// variableNumbers holds the index of each variable in out.Variables.
	variableNumbers map[*syntax.Var]int
	// bodies holds the functions that get checks, in the order in which that was found.
	bodies []*body
	bodyOf map[*function]*body
	// function is the one that is being rewritten.
	function *body
	// findsPointers is set if that has a pointer whose object the device must search for.
	findsPointers bool
	names         int
	// firstVariable is the number in a span for the first of out.Variables. Those below are parameters.
	firstVariable int
	// overreads reports that some kernel has //clbindgen:overread.
	overreads bool
	carriers  *carriers
	// hoister is that of the innermost loop, or nil if no check can move out of that.
	hoister *hoister
}

// body is a function in one build.
type body struct {
	*function
	// isCopied reports that some call goes to its copy.
	isCopied bool
	// callsToCopies holds the calls in it that do.
	callsToCopies map[*syntax.Call]bool
	// spanVariables names the variables for spans that its rewritten body must declare.
	spanVariables []string
	notes         notes
	// leavesKernel reports that it is a kernel with a return statement.
	leavesKernel bool
}

// rewriteLater returns f in this build, and sees to it that f gets its checks.
func (r *rewriter) rewriteLater(f *function) *body {
	if r.bodyOf[f] == nil {
		r.bodyOf[f] = &body{function: f, callsToCopies: map[*syntax.Call]bool{}}
		r.bodies = append(r.bodies, r.bodyOf[f])
	}
	return r.bodyOf[f]
}

// newName returns a name that nothing else has.
func (r *rewriter) newName() string {
	r.names++
	return "clbindgen_" + strconv.Itoa(r.names)
}

// addSite returns the number of a new check.
func (r *rewriter) addSite(at syntax.Node, site reading.Site) int {
	site.Place = r.placeOf(at)
	r.out.Sites = append(r.out.Sites, site)
	return len(r.out.Sites) - 1
}

// visit rewrites a statement, or an expression whose value is used. n may be nil.
func (r *rewriter) visit(n syntax.Node) { syntax.Walk(n, r.rewriteNode) }

// rewriteNode reports whether the children of n are still to be visited.
func (r *rewriter) rewriteNode(n syntax.Node) bool {
	if r.function.isTooDeep(n) {
		return false
	}
	switch n := n.(type) {
	case *syntax.Decl:
		r.declaration(n)
	case *syntax.Name:
		r.passNote(n, n.Var)
	case *syntax.Return:
		if r.function.isKernel {
			r.leaveKernel(n)
			break
		}
		if n.Value == nil || !r.hasSpan(r.function.result) {
			return true
		}
		r.captureSpan(n.Value, "*"+resultSpan)
	case *syntax.Loop:
		r.loop(n)
	case *syntax.Goto:
		r.jump(n)
	case *syntax.If:
		if !r.isNoted(n.Cond) {
			return true
		}
		r.adjustment(n)
	case *syntax.Binary:
		if !r.isNoted(n.X) {
			return true
		}
		r.logical(n)
	case *syntax.Deref, *syntax.Index, *syntax.Member, *syntax.Swizzle:
		if !r.isRewritten(n.(syntax.Expr)) {
			return true
		}
		r.read(n.(syntax.Expr))
	case *syntax.Assign:
		if !r.isRewritten(n.X) && r.trackedVariable(n.X) == nil {
			return true
		}
		r.assign(n)
	case *syntax.IncDec:
		if !r.isRewritten(n.X) {
			return true
		}
		r.incDec(n)
	case *syntax.AddressOf, *syntax.Cast:
		if !r.listsWhenAddressed(n.(syntax.Expr)) && !r.hiddenCasts[n] {
			return true
		}
		r.spanOf(n.(syntax.Expr))
	case *syntax.Call:
		switch {
		case builtin.Called(n).Is(builtin.Assumes): // If it were false, the compiler could drop a check.
			r.replace(n, "((void)0)")
		case r.goesToCopy(r.function.function, n), r.passesNote(n):
			r.callHelper(n)
		case n.IsBuiltin && r.checksArgument(n):
			r.call(n)
		case slices.ContainsFunc(n.Args, r.isNoted):
			r.selection(n)
		default:
			return true
		}
	default:
		return true
	}
	return false
}

// isChecked reports whether this build checks the reading or writing of x.
func (r *rewriter) isChecked(x syntax.Expr) bool {
	return r.hasSpan(r.function.accesses[syntax.Unparen(x)])
}

// isRewritten reports whether the reading or writing of x needs a check, or concerns a note.
func (r *rewriter) isRewritten(x syntax.Expr) bool {
	return r.isChecked(x) || r.carriers.noted[syntax.RootVariable(x)]
}

// checksArgument reports whether this build checks a pointer or image that a built-in function takes.
func (r *rewriter) checksArgument(x *syntax.Call) bool {
	for _, p := range r.function.arguments[x] {
		if r.hasSpan(p) {
			return true
		}
	}
	return false
}

func isPointer(t *syntax.Type) bool { return t.Kind == syntax.Pointer }

// isMemory reports a pointer or an image.
func isMemory(t *syntax.Type) bool { return isPointer(t) || t.Kind == syntax.Image }
