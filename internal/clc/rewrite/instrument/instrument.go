// Package instrument rewrites a kernel so that the device checks its accesses. Package
// reading describes the result, and prelude.cl holds the functions that the checks call.
//
// An access such as "a[i] = v" becomes a statement expression:
//
//	({ long t = i; ... if (clbindgen_check(state, site, span_of_a, address of a[t], size)) a[t] = v; })
//
// A span is the address and size of the object that a pointer came from: a buffer, or a
// variable. Each pointer variable gets a second variable for its span. Each function that the
// kernel calls gets a copy that also takes the spans of its pointers. The original stays, for
// the code that could not be read.
//
// An object is proved if the bounds check shows, before a launch, that no access leaves it.
// The device then skips its checks. To visit a node is to rewrite the accesses within it.
package instrument

import (
	"fmt"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Program is what the front end knows about a unit that has no macros left.
type Program struct {
	Unit *cpp.Unit
	// HasGenericPointers is cpp.Unit.HasGenericPointers, for the device.
	HasGenericPointers bool
	// Header returns where a function is defined.
	Header func(*syntax.Function) Header
	// IsDeclared and IsDefined say whether the program has a function of some name.
	IsDeclared, IsDefined func(name string) bool
	// Place returns where a line of the unit came from.
	Place func(line int) reading.Place
}

// Header holds indices of tokens in the definition of a function.
type Header struct {
	Start, Name int
	// ParamsStart and ParamsEnd are the parentheses around the parameters.
	ParamsStart, ParamsEnd int
}

// Target is the kernel to instrument.
type Target struct {
	*syntax.Function
	// ParamsEnds is Header.ParamsEnd for each of its declarations.
	ParamsEnds []int
	// Unneeded lists the bodies of the functions that it does not reach. They would slow
	// the build, and may call it without its new arguments.
	Unneeded []syntax.Span
}

// Result is one kernel with checks.
type Result struct {
	Text    string
	Objects []reading.Object
	// Variables holds those of Objects that are no parameters.
	Variables []*syntax.Var
	Sites     []reading.Site
	Gaps      []reading.Gap
	// MayLeave holds the loops that a work-item gives up after many faults.
	MayLeave map[*syntax.Loop]bool
	// AlwaysChecks reports checks that are needed even if every object is proved.
	AlwaysChecks bool
}

// rewriter instruments one kernel.
type rewriter struct {
	*text
	program *Program
	out     *Result
	kernel  *syntax.Function

	// variables lists the objects that are no parameters, and objectIndex finds them.
	variables   []*syntax.Var
	objectIndex map[*syntax.Var]int
	// callees holds each function that the kernel reaches.
	callees map[*syntax.Function]*function
	// function is the one that is being rewritten.
	function *function
	// mayLeave holds the loops that a work-item gives up after many faults; see rewriter.loop.
	mayLeave map[*syntax.Loop]bool
	// findsPointers is set if some pointer's origin has to be found on the device.
	findsPointers bool
	names         int
	// checked holds the objects whose accesses get checks.
	checked bounds.ObjectSet
}

// Kernel instruments a kernel. Past a limit it calls lex.Fail.
func Kernel(p *Program, target Target, checked bounds.ObjectSet) (*Result, error) {
	r := &rewriter{
		program: p, kernel: target.Function, objectIndex: map[*syntax.Var]int{}, callees: map[*syntax.Function]*function{},
		mayLeave: map[*syntax.Loop]bool{}, checked: checked,
	}
	functions, err := r.survey()
	if err != nil {
		return nil, err
	}
	r.rewrite(functions, target)
	if r.findsPointers { // The checks before the first such pointer need to know too.
		r.rewrite(functions, target)
	}
	r.out.Text, r.out.Variables, r.out.MayLeave = r.prelude()+r.String(), r.variables, r.mayLeave
	return r.out, nil
}

// rewrite makes all the changes, starting from none. The kernel is the last of the functions.
func (r *rewriter) rewrite(functions []*function, target Target) {
	r.text, r.out, r.variables = newText(r.program.Unit), &Result{}, nil
	clear(r.objectIndex)
	for _, param := range r.kernel.Params {
		object := reading.Object{Name: param.Name}
		if isPointer(param.Type) {
			object.ElementSize = param.Type.Elem.Size
		}
		r.out.Objects = append(r.out.Objects, object)
	}
	for _, body := range target.Unneeded {
		r.replace(body, ";")
	}
	for _, f := range functions {
		r.function, f.spanVariables = f, nil
		r.visit(f.Body)
		if f.Function == r.kernel {
			r.finishKernel(target.ParamsEnds)
		} else {
			r.finishHelper()
		}
	}
	r.out.AlwaysChecks = r.out.AlwaysChecks || r.findsPointers
}

func (r *rewriter) placeOf(n syntax.Node) reading.Place {
	return r.program.Place(r.line(n.Tokens().From))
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
	if site.Kind != reading.Memory {
		r.out.AlwaysChecks = true
	}
	return len(r.out.Sites) - 1
}

func (r *rewriter) addGap(at syntax.Node, format string, args ...any) {
	r.out.Gaps = append(r.out.Gaps, reading.Gap{Place: r.placeOf(at), Reason: fmt.Sprintf(format, args...)})
}

// visit rewrites a statement, or an expression whose value is used. n may be nil.
func (r *rewriter) visit(n syntax.Node) { syntax.Walk(n, r.rewriteNode) }

// rewriteNode reports whether the children of n are still to be visited.
func (r *rewriter) rewriteNode(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Decl:
		r.declaration(n)
	case *syntax.Return:
		if !isPointer(r.function.Result) || n.Value == nil {
			return true
		}
		r.captureSpan(n.Value, "*"+resultSpan)
	case *syntax.Loop:
		r.loop(n)
	case *syntax.Deref, *syntax.Index, *syntax.Member, *syntax.Swizzle:
		r.read(n.(syntax.Expr))
	case *syntax.Assign:
		r.assign(n)
	case *syntax.IncDec:
		r.incDec(n)
	case *syntax.AddressOf:
		r.visitOperands(n.X)
	case *syntax.Cast:
		if n.X.Type().Kind != syntax.Array {
			return true
		}
		r.visitOperands(n.X)
	case *syntax.Call:
		r.call(n)
	case *syntax.BadStmt:
		r.addGap(n, "the statement is not understood")
	case *syntax.BadExpr:
		if n.To-n.From > 1 { // One token is a name that only the driver knows.
			r.addGap(n, "the expression is not understood")
		}
	default:
		return true
	}
	return false
}

func isPointer(t *syntax.Type) bool { return t.Kind == syntax.Pointer }
