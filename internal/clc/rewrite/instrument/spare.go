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
// an array variable goes to its first element. Other accesses branch, since adding local or constant
// memory could take a correct kernel over its device's limit. So do those of private memory: given a
// choice between two private pointers, Intel's CPU runtime 2026.2 reads another work-item's array.

// These point to the spare global memory. Only the first holds zeros, so the value of a bad access
// to any other spare memory is replaced.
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
}

// spareFor returns spare memory for the element that some steps lead to from root, or "".
func (g *guard) spareFor(root syntax.Expr, steps []syntax.Expr, write bool) string {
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
	if v := variableOf(root); v != nil && v.Type.Kind == syntax.Array && v.Type.Size > 0 && v.Space != syntax.Private && !write {
		return "&" + v.Name
	}
	return g.globalSpare(syntax.SpaceOf(last), write)
}

// withoutBranch returns place, which [guard.place] has returned, so changed that it is harmless to
// access whatever its check says. If that cannot be done, the check stays for [guard.finish].
func (g *guard) withoutBranch(place string, result *syntax.Type) string {
	e := g.element
	if !g.canRedirect(e.spare) || !result.Lane().IsNumber() {
		return place
	}
	pointer, _ := g.redirect("&"+e.text, e.spare)
	return "(*" + pointer + ")" + place[len(e.text):]
}

func (g *guard) canRedirect(spare string) bool {
	return spare != "" && len(g.checks) == 1 && g.partial == ""
}

// redirect makes the check part of the set-up, and names the variable that holds its result. It also
// returns an expression that gives a pointer if the check has passed, and otherwise spare memory.
func (g *guard) redirect(pointer, spare string) (chosen, passed string) {
	passed = g.newName()
	fmt.Fprintf(&g.setUp, "bool %s = %s; ", passed, g.condition())
	g.checks = nil
	if spare != spareZeros {
		g.zeroUnless = passed
	}
	return fmt.Sprintf("(%s ? %s : (__typeof__(%[2]s))%s)", passed, pointer, spare), passed
}
