package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// An innermost counted loop is written twice. If the first and last index of each access such as
// a[row * n + k] are inside, the copy without their checks runs. Otherwise the loop with all its
// checks does, so a failed test is never a fault by itself.

// maxHoistedTokens limits the loops that are copied, and so what they add to the time of a build.
const maxHoistedTokens = 400

// fewRounds is the largest constant bound for which a loop is not copied. A compiler unrolls such a
// loop, and the branch between two copies would change what it fuses; see spare.go.
const fewRounds = 4

// hoister collects the tests that go before one loop.
type hoister struct {
	*countedLoop
	// travel names the variable for how far the counter moves. isTested names the constant
	// that is 1 in the copy.
	travel, isTested string
	tests            []string
}

// newHoister returns nil unless a loop is small and innermost, has a count that is known at its
// start, and means the same when it is written twice.
func (r *rewriter) newHoister(s *syntax.Loop) *hoister {
	if s.To-s.From > maxHoistedTokens || !r.canCopy(s.Body) {
		return nil
	}
	c := r.asCounted(r.function.function, s)
	if c == nil || !c.isInvariant(c.bound) && syntax.Holds(s.Body, c.mayChangeMemory) {
		return nil
	}
	if bound, ok := syntax.Unparen(withoutConversions(c.bound)).(*syntax.Const); ok && bound.Int <= fewRounds {
		return nil
	}
	return &hoister{countedLoop: c, travel: r.newName(), isTested: r.newName()}
}

// mayChangeMemory reports whether n could change a bound that is read from memory.
func (c *countedLoop) mayChangeMemory(n syntax.Node) bool {
	if object, isWrite := syntax.ExposedObject(n); isWrite {
		v := syntax.RootVariable(object)
		return v == nil || !c.survey.isPlain(c.function, v) || v.Type.Kind == syntax.Array || v.Type.IsRecord()
	}
	call, ok := n.(*syntax.Call)
	isLoad := ok && builtin.Called(call).Is(builtin.VectorAccess) && call.T.Kind != syntax.Void
	return ok && !isLoad && (!call.IsBuiltin || hasPointerArgument(call) || builtin.Called(call).Is(builtin.ImageWrite))
}

func (r *rewriter) canCopy(body syntax.Stmt) bool {
	return !syntax.Holds(body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Loop, *syntax.Labeled, *syntax.Case:
			return true
		case *syntax.Decl: // A test could not name a type that the loop declares.
			return len(n.Vars) == 0 || n.Vars[0].Var.Shared
		}
		return r.synchronizes(n) || r.function.isTooDeep(n)
	})
}

// hoist tries to test before the loop an access of size bytes at pointer + index * stride bytes.
// It returns what goes before the access's own check.
func (r *rewriter) hoist(pointer, index syntax.Expr, stride, size int) string {
	h := r.hoister
	if h == nil || stride <= 0 || pointer.Type().Space == syntax.Private || !h.isInvariant(pointer) {
		return ""
	}
	base := r.trackedVariable(baseOf(pointer))
	line, ok := h.lineOf(index)
	if base == nil || !ok {
		return ""
	}
	test := fmt.Sprintf(" & clbindgen_stays_inside(%s, %s, %d, %d, %s, %s, %s)",
		companion(base, 0), r.address(r.original(pointer), pointer.Type().Space), stride, size, line.first, line.slope, h.travel)
	if !slices.Contains(h.tests, test) {
		h.tests = append(h.tests, test)
	}
	return h.isTested + " || "
}

// baseOf returns a pointer without its casts, and what has been added to it.
func baseOf(pointer syntax.Expr) syntax.Expr {
	switch x := syntax.Unparen(pointer).(type) {
	case *syntax.Cast:
		return baseOf(x.X)
	case *syntax.Binary:
		if isPointer(x.X.Type()) && x.Op != ',' {
			return baseOf(x.X)
		}
	}
	return pointer
}

// copyLoop puts the tests and the copy before a loop that has been visited.
func (r *rewriter) copyLoop(h *hoister) {
	s := h.Loop
	var b strings.Builder
	b.WriteString("{ ")
	if s.Init != nil {
		b.WriteString(r.changed(s.Init))
		r.replace(s.Init, ";")
	}
	// The copy keeps to the bound that was tested, even if another work-item changes that in memory.
	bound, comparison := r.newName(), r.Set.Spelling(h.comparison)
	fmt.Fprintf(&b, "%s %s = (%s); ", typeOf(r.original(h.bound)), bound, r.changed(h.bound))
	last := "(ulong)" + bound
	if h.comparison == '<' {
		last += " - 1"
	}
	fmt.Fprintf(&b, "int %s = clbindgen_travel(%s, %s, %s); ", h.travel, h.counter.Name, last, h.step)
	fmt.Fprintf(&b, "if ((%s >= 0)%s) { enum { %s = 1 }; ", h.travel, strings.Join(h.tests, ""), h.isTested)
	b.WriteString(r.pragmasOfCopy(s))
	fmt.Fprintf(&b, "for (; %s %s %s; %s) %s} ", h.counter.Name, comparison, bound, r.changed(s.Post), r.changed(s.Body))
	fmt.Fprintf(&b, "else { enum { %s = 0 };", h.isTested)
	r.insert(s.From, b.String())
	r.insert(s.To, "} }")
}

// pragmasOfCopy returns those of the loop, and its attributes. If the loop adds up floats, it also
// forbids to vectorize the copy, as some compilers then reorder the sum.
func (r *rewriter) pragmasOfCopy(s *syntax.Loop) (pragmas string) {
	for _, d := range r.kept[s.From] {
		if d.Pragma != "" && !isStandard(d) {
			pragmas += "_Pragma(" + strconv.Quote(d.Pragma) + ") "
		}
	}
	setsFloat := func(n syntax.Node) bool {
		assign, ok := n.(*syntax.Assign)
		return ok && assign.T.Lane().Kind == syntax.Float && syntax.RootVariable(assign.X) != nil
	}
	if syntax.Holds(s.Body, setsFloat) && !strings.Contains(pragmas, "vectorize") {
		pragmas += `_Pragma("clang loop vectorize(disable)") `
	}
	for i := s.From; r.spelling(i) != "for"; i++ { // such as __attribute__((opencl_unroll_hint))
		pragmas += r.spelling(i) + " "
	}
	return pragmas
}

// line is an integer that changes evenly with a loop's counter. Its fields are expressions of
// type ulong, which hold before the loop. They are exact but for multiples of 2³².
type line struct{ first, slope string }

const (
	level = "0" // the slope of what does not change
	// maxLineLength stops variables that are defined by one another from making a huge text.
	maxLineLength = 1000
)

// lineOf reports false if an integer is not known to change evenly.
func (c *countedLoop) lineOf(x syntax.Expr) (line, bool) {
	x = syntax.Unparen(x)
	if !x.Type().IsInteger() {
		return line{}, false
	}
	if c.isInvariant(x) {
		return line{c.valueOf(x), level}, true
	}
	if x.Type().Size < 4 {
		return line{}, false
	}
	switch x := x.(type) {
	case *syntax.Name:
		if x.Var == c.counter {
			return line{"(ulong)" + x.Var.Name, "1"}, true
		}
		l, ok := c.lines[x.Var]
		return l, ok
	case *syntax.Cast:
		// Widening would show a multiple of 2³², which the counter itself does not have.
		if x.T.Size <= x.X.Type().Size || variableOf(x.X) == c.counter {
			return c.lineOf(x.X)
		}
	case *syntax.Binary:
		a, okA := c.lineOf(x.X)
		b, okB := c.lineOf(x.Y)
		if okA && okB && len(a.first)+len(b.first)+len(a.slope)+len(b.slope) < maxLineLength {
			return combine(a, x.Op, b)
		}
	}
	return line{}, false
}

// valueOf spells an invariant integer as a ulong. An implicit conversion has no tokens of its own.
func (c *countedLoop) valueOf(x syntax.Expr) string {
	if cast, ok := x.(*syntax.Cast); ok && cast.Implicit {
		return "(ulong)(" + syntax.IntegerOf(x.Type().Size, x.Type().Signed).String() + ")" + c.valueOf(cast.X)
	}
	return "(ulong)(" + c.survey.plain.original(x) + ")"
}

func combine(a line, op lex.Sym, b line) (line, bool) {
	join := func(x, y string) string { return "(" + x + " " + string(rune(op)) + " " + y + ")" }
	switch {
	case op != '+' && op != '-' && op != '*':
	case a.slope == level && b.slope == level:
		return line{join(a.first, b.first), level}, true
	case op != '*':
		return line{join(a.first, b.first), join("(ulong)"+a.slope, b.slope)}, true
	case a.slope == level:
		return line{join(a.first, b.first), join(a.first, b.slope)}, true
	case b.slope == level:
		return line{join(a.first, b.first), join(a.slope, b.first)}, true
	}
	return line{}, false
}
