package instrument

import (
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// NVIDIA's compiler fuses a product with a sum in another statement only if no branch lies between
// them, so a check that branches can change how a correct kernel rounds. Where there is spare memory,
// a check does not branch: a bad access goes there instead.
//
// Spare global memory is at the start of the buffer of records; see reading.SpareSize. A bad read of
// a variable has its subscripts set to 0, where the compiler can take that. Other accesses branch,
// since adding local or constant memory could take a correct kernel over its device's limit.

// These point to the spare global memory. Only the first holds zeros, so the value of a bad access
// that goes anywhere else is replaced.
const (
	spareZeros = state + "->zeros"
	spareSink  = state + "->sink"
)

// globalSpare returns a pointer to spare memory, or "" if a space has none. A function with static
// variables can be entered from a kernel that has no buffer of records; see [rewriter.forwardingBody].
func (r *rewriter) globalSpare(space syntax.Space, write bool) string {
	switch {
	case space != syntax.Global || r.HasState:
		return ""
	case write:
		return spareSink
	}
	return spareZeros
}

// element is the part of a place that the last of its checked steps leads to, such as p[i] in p[i].x.
type element struct {
	// text starts that of the place. spare points to where it can be instead, or is empty.
	text, spare string
	// subscripts names the variables that hold its checked subscripts, if it is read, and lies
	// inside a variable when they are all 0.
	subscripts []string
}

// spareFor returns spare memory for the element that some steps lead to, or "".
func (g *guard) spareFor(steps []syntax.Expr, write bool) string {
	last := steps[len(steps)-1]
	t := last.Type()
	if followsPointer(last) {
		t = operandOf(last).Type().Elem
	}
	// The address of a member does not tell that its struct is packed.
	isMember := func(step syntax.Expr) bool { _, ok := step.(*syntax.Member); return ok }
	if t.Size == 0 || t.Size > reading.SpareSize || slices.ContainsFunc(steps[:len(steps)-1], isMember) {
		return ""
	}
	if syntax.TypedefAlignment(last) > t.Alignment() { // Its address would claim more alignment than it has.
		return ""
	}
	return g.globalSpare(syntax.SpaceOf(last), write)
}

// startsInside reports whether a step is a subscript, not a constant one, of an array that has an element 0.
func startsInside(step syntax.Expr) bool {
	index, ok := step.(*syntax.Index)
	if !ok || index.X.Type().Kind != syntax.Array || index.X.Type().Size == 0 {
		return false
	}
	_, isConstant := syntax.Unparen(index.I).(*syntax.Const)
	return !isConstant
}

// withoutBranch returns place, which [guard.place] has returned, so changed that it is harmless to
// access whatever its check says. If that cannot be done, the check stays for [guard.finish].
func (g *guard) withoutBranch(place string, result *syntax.Type) string {
	switch e := g.element; {
	case !result.Lane().IsNumber():
	case len(e.subscripts) > 0 && g.hasOneCheck() && g.program.CanChooseSubscripts:
		g.zeroUnless = g.checkFirst()
		for _, subscript := range e.subscripts {
			fmt.Fprintf(&g.setUp, "%s = %s ? %[1]s : 0; ", subscript, g.zeroUnless)
		}
	case g.canRedirect(e.spare):
		pointer, _ := g.redirect("&"+e.text, e.spare)
		return "(*" + pointer + ")" + place[len(e.text):]
	}
	return place
}

func (g *guard) hasOneCheck() bool { return len(g.checks) == 1 && g.partial == "" }

func (g *guard) canRedirect(spare string) bool { return spare != "" && g.hasOneCheck() }

// checkFirst makes the check part of the set-up, and names the variable that holds its result.
func (g *guard) checkFirst() (passed string) {
	passed = g.newName()
	fmt.Fprintf(&g.setUp, "bool %s = %s; ", passed, g.condition())
	g.checks = nil
	return passed
}

// redirect is checkFirst. It also returns an expression that gives a pointer if the check has passed,
// and otherwise spare memory.
func (g *guard) redirect(pointer, spare string) (chosen, passed string) {
	passed = g.checkFirst()
	if spare != spareZeros {
		g.zeroUnless = passed
	}
	return fmt.Sprintf("(%s ? %s : (__typeof__(%[2]s))%s)", passed, pointer, spare), passed
}
