package access

import (
	"math/bits"
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

// counter is an integer that a loop changes. If it is not irregular, it is an induction
// variable: its value follows from the number of the iteration.
type counter struct {
	t bounds.Type
	// start is its value before the loop, and current and next those at the start and
	// end of an iteration.
	start, current, next bounds.Ref
	kind                 counterKind
	// step is what each iteration adds, or the number of bits that it shifts by.
	step bounds.Ref
}

type counterKind uint8

const (
	irregular counterKind = iota
	adding
	halving
	doubling
)

// recognize reports whether c, which an iteration turns into next, is an induction
// variable, and fills in how it changes.
func (m *machine) recognize(c *counter, next bounds.Ref) bool {
	c.next = next
	if step, ok := m.stepTo(c, next, 0); ok && c.t != bounds.Bool {
		// The sum wraps around, so 0xffffffff is a step of -1.
		c.kind, c.step = adding, m.Unary(bounds.Convert, bounds.IntegerType(c.t.Size(), true), step)
		return true
	}
	n := m.Nodes[next]
	by, isConstant := m.Value(n.Y)
	if n.X != c.current || n.Type != c.t || !isConstant || by <= 0 {
		return false
	}
	isPowerOfTwo := by > 1 && by&(by-1) == 0
	switch {
	case n.Op == bounds.Shr:
		c.kind, c.step = halving, n.Y
	case n.Op == bounds.Shl:
		c.kind, c.step = doubling, n.Y
	case n.Op == bounds.Div && isPowerOfTwo:
		c.kind, c.step = halving, m.Const(int64(bits.TrailingZeros64(uint64(by))))
	case n.Op == bounds.Mul && isPowerOfTwo:
		c.kind, c.step = doubling, m.Const(int64(bits.TrailingZeros64(uint64(by))))
	}
	return c.kind != irregular
}

// stepTo returns the step if a node is c.current plus a step that is the same in every
// iteration, as far as the bits of c's type go.
func (m *machine) stepTo(c *counter, ref bounds.Ref, depth int) (step bounds.Ref, ok bool) {
	const maxDepth = 64
	n := m.Nodes[ref]
	if ref == c.current || depth > maxDepth || n.Type.Size() < c.t.Size() {
		return bounds.Zero, ref == c.current
	}
	if n.Op == bounds.Add && m.isInvariant(n.X) {
		n.X, n.Y = n.Y, n.X
	}
	switch {
	case n.Op == bounds.Convert:
		return m.stepTo(c, n.X, depth+1)
	case (n.Op == bounds.Add || n.Op == bounds.Sub) && m.isInvariant(n.Y):
		step, ok = m.stepTo(c, n.X, depth+1)
		return m.Binary(n.Op, bounds.Uint64, step, n.Y), ok
	}
	return bounds.Zero, false
}

// valueAt returns the value of an induction variable at the start of an iteration.
func (m *machine) valueAt(c *counter, iteration bounds.Ref) bounds.Ref {
	if c.kind == adding {
		return m.sum(c.t, c.start, m.Binary(bounds.Mul, bounds.Int64, iteration, c.step))
	}
	shift := m.Binary(bounds.Mul, bounds.Int64, m.Binary(bounds.Min, bounds.Int64, iteration, m.Const(64)), c.step)
	if c.kind == doubling {
		return m.Binary(bounds.Shl, c.t, c.start, shift)
	}
	halved := m.Binary(bounds.Shr, c.t, c.start, shift)
	if !c.t.Signed() {
		return halved
	}
	// Division rounds a negative number the other way.
	return m.Binary(bounds.Provided, c.t, m.notBelow(c.start, bounds.Zero), halved)
}

// sum adds in a type. The narrow types are promoted in C, so they wrap around even if
// they are signed.
func (m *machine) sum(t bounds.Type, x, y bounds.Ref) bounds.Ref {
	if t.Size() < 4 {
		return m.Unary(bounds.Convert, t, m.Binary(bounds.Add, bounds.Int64, x, y))
	}
	return m.Binary(bounds.Add, t, x, y)
}

// countIterations defines a loop's limit, from each condition for going on that compares
// an induction variable with an end. It returns the number of the iteration in which the
// loop is left, which is not known unless that is the only condition.
func (m *machine) countIterations(l *loop) (last bounds.Ref) {
	conds, tests := m.conjuncts(l.repeats), m.conjuncts(l.test)
	m.loopDepth--
	last = m.Binary(bounds.Max, bounds.Int64, m.unknownNode(bounds.Int64, fromLoop), bounds.Zero)
	m.loopDepth++
	var limits []bounds.Ref
	for _, cond := range conds {
		count, isExact, ok := m.iterationsWhile(l, cond)
		if !ok {
			continue
		}
		last = m.Binary(bounds.Min, bounds.Int64, last, count)
		if isExact && len(conds) == 1 {
			last = count
		}
		if !slices.Contains(tests, cond) { // The next iteration runs up to the condition.
			count = m.Binary(bounds.Add, bounds.Int64, count, bounds.One)
		}
		limits = append(limits, count)
	}
	if l.repeats == bounds.False {
		limits = append(limits, bounds.One)
	}
	for i, limit := range limits {
		if i > 0 {
			limit = m.Binary(bounds.Min, bounds.Int64, m.definitions[l.limit], limit)
		}
		m.definitions[l.limit] = limit
	}
	return last
}

// iterationsWhile returns the most iterations in a row, from the first, in which a
// condition can hold, and whether it does hold in all of those.
func (m *machine) iterationsWhile(l *loop, cond bounds.Ref) (count bounds.Ref, isExact, ok bool) {
	n, negated := m.Nodes[cond], m.Nodes[cond].Op == bounds.Not
	if negated {
		n = m.Nodes[n.X]
	}
	if n.Op != bounds.Less && (n.Op != bounds.Equal || !negated) {
		return 0, false, false
	}
	// "x < y" and "!(y < x)" both keep x below an end, the second up to and including it.
	moving, end, upward := n.X, n.Y, !negated
	if m.isInvariant(moving) {
		moving, end, upward = end, moving, !upward
	}
	if !m.isInvariant(end) {
		return 0, false, false
	}
	if c := counterOf(l, moving); c != nil && c.kind == doubling && n.Op == bounds.Less && upward {
		return m.doublings(c, end), false, true
	}
	if c := counterOf(l, moving); c != nil && c.kind == halving && isAboveZero(n.Op, end, upward, negated) {
		return m.halvings(c), true, true
	}
	p, ok := m.progressionOf(l, moving)
	if !ok {
		return 0, false, false
	}
	if n.Op == bounds.Equal {
		count, ok = m.stepsToReach(p, end)
		return count, true, ok
	}
	return m.stepsToPass(p.within(n.Type), end, upward, negated), true, true
}

func counterOf(l *loop, ref bounds.Ref) *counter {
	for _, c := range l.counters {
		if c.current == ref {
			return c
		}
	}
	return nil
}

// isAboveZero reports whether a loop's condition is "x != 0", "x > 0" or "x >= 1".
func isAboveZero(op bounds.Op, end bounds.Ref, upward, negated bool) bool {
	if op == bounds.Equal {
		return end == bounds.Zero
	}
	return !upward && end == boolConst(negated)
}

// halvings returns the number of iterations in which c is above zero.
func (m *machine) halvings(c *counter) bounds.Ref {
	count := m.divideUp(m.Unary(bounds.BitLen, bounds.Int64, c.start), c.step)
	return m.Binary(bounds.Provided, bounds.Int64, m.notBelow(c.start, bounds.Zero), count)
}

// doublings returns the most iterations in which c is at most end.
func (m *machine) doublings(c *counter, end bounds.Ref) bounds.Ref {
	_, greatest := c.t.Limits()
	by, _ := m.Value(c.step)
	valid := m.And(m.notBelow(c.start, bounds.One), m.inRange(end, 0, greatest>>by))
	return m.Binary(bounds.Provided, bounds.Int64, valid, m.divideUp(m.Unary(bounds.BitLen, bounds.Int64, end), c.step))
}

// progression is a number that is start + step × iteration, until it leaves the range
// from least to greatest.
type progression struct {
	start, step     bounds.Ref
	least, greatest int64
}

// within returns p after a conversion to t.
func (p progression) within(t bounds.Type) progression {
	least, greatest := t.Limits()
	p.least, p.greatest = max(p.least, least), min(p.greatest, greatest)
	return p
}

// progressionOf describes a node that is an induction variable, which may have been
// converted, or had an invariant added.
func (m *machine) progressionOf(l *loop, ref bounds.Ref) (progression, bool) {
	n := m.Nodes[ref]
	if n.Op == bounds.Convert {
		p, ok := m.progressionOf(l, n.X)
		return p.within(n.Type), ok
	}
	if n.Op == bounds.Add && m.isInvariant(n.X) {
		n.X, n.Y = n.Y, n.X
	}
	isShifted := (n.Op == bounds.Add || n.Op == bounds.Sub) && m.isInvariant(n.Y)
	if isShifted {
		ref = n.X
	}
	c := counterOf(l, ref)
	if c == nil || c.kind != adding || n.Type.Size() != c.t.Size() {
		return progression{}, false
	}
	p := progression{start: c.start, step: c.step}
	p.least, p.greatest = n.Type.Limits()
	if n.Type == bounds.Uint64 { // An offset may be negative; a comparison narrows this.
		p.least, p.greatest = bounds.Int64.Limits()
	}
	if isShifted {
		p.start = m.Binary(n.Op, n.Type, p.start, n.Y)
	}
	return p, true
}

// stepsToPass returns the number of iterations in which p is before end, or at it if
// inclusive is set. It is unknown if p moves the other way, or could wrap around.
func (m *machine) stepsToPass(p progression, end bounds.Ref, upward, inclusive bool) bounds.Ref {
	from, to, stride := p.start, end, p.step
	room := func() bounds.Ref { return m.subtract(m.Const(p.greatest), m.subtract(stride, bounds.One)) }
	valid := m.And(m.inRange(p.start, p.least, p.greatest), m.inRange(end, p.least, p.greatest))
	if upward {
		to = m.Binary(bounds.Add, bounds.Int64, to, boolConst(inclusive))
		valid = m.And(valid, m.notBelow(room(), to))
	} else {
		from, to, stride = m.subtract(end, boolConst(inclusive)), p.start, m.subtract(bounds.Zero, stride)
		lowest := m.Binary(bounds.Add, bounds.Int64, m.Const(p.least), m.subtract(stride, bounds.One))
		valid = m.And(valid, m.notBelow(from, lowest))
	}
	valid = m.And(valid, m.notBelow(stride, bounds.One))
	distance := m.Binary(bounds.Max, bounds.Int64, m.subtract(to, from), bounds.Zero)
	return m.Binary(bounds.Provided, bounds.Int64, valid, m.divideUp(distance, stride))
}

// stepsToReach returns the number of iterations before p, whose step must be constant,
// equals end. It is unknown if p would miss it.
func (m *machine) stepsToReach(p progression, end bounds.Ref) (bounds.Ref, bool) {
	step, isConstant := m.Value(p.step)
	if !isConstant || step == 0 {
		return 0, false
	}
	distance := m.subtract(end, p.start)
	count := m.Binary(bounds.Div, bounds.Int64, distance, p.step)
	valid := m.And(m.inRange(p.start, p.least, p.greatest), m.inRange(end, p.least, p.greatest))
	valid = m.And(valid, m.notBelow(count, bounds.Zero))
	valid = m.And(valid, m.Not(m.NonZero(m.Binary(bounds.Rem, bounds.Int64, distance, p.step))))
	return m.Binary(bounds.Provided, bounds.Int64, valid, count), true
}

func boolConst(b bool) bounds.Ref {
	if b {
		return bounds.One
	}
	return bounds.Zero
}

func (m *machine) subtract(x, y bounds.Ref) bounds.Ref {
	return m.Binary(bounds.Sub, bounds.Int64, x, y)
}

func (m *machine) divideUp(x, by bounds.Ref) bounds.Ref {
	return m.Binary(bounds.Div, bounds.Int64, m.Binary(bounds.Add, bounds.Int64, x, m.subtract(by, bounds.One)), by)
}

// inRange returns the condition that x is from least to greatest.
func (m *machine) inRange(x bounds.Ref, least, greatest int64) bounds.Ref {
	return m.And(m.notBelow(x, m.Const(least)), m.notBelow(m.Const(greatest), x))
}
