package bounds

import "slices"

// In a scan or an FFT, one variable doubles while another halves, and their product stays the
// same. Intervals over the whole loop cannot see that, but such a loop is short enough to be
// evaluated for each iteration.

const (
	maxShiftingLoops = 16
	// maxShifts is the iteration from which further shifts change nothing.
	maxShifts = 64
)

// shiftingLoop is a loop whose iteration goes into the count of a shift.
type shiftingLoop struct {
	// iteration is its Index node in Checker.ranges, and dependent lists what uses that.
	iteration Ref
	dependent []Ref
	// accesses lists those whose offsets use it, and needs has an entry for each.
	accesses []*checkedAccess
	needs    []int64
}

func (c *Checker) findShiftingLoops() {
	nodes := c.ranges.nodes
	isCount := make([]bool, len(nodes))
	for i, n := range slices.Backward(nodes) {
		switch {
		case n.Op == Index:
			if isCount[i] && n.N >= FirstLoop && len(c.shiftingLoops) < maxShiftingLoops {
				c.shiftingLoops = append(c.shiftingLoops, c.newShiftingLoop(Ref(i)))
			}
		case isCount[i]:
			for _, operand := range n.Operands() {
				isCount[operand] = true
			}
		case n.Op == Shl, n.Op == Shr:
			isCount[n.Y] = true
		}
	}
}

func (c *Checker) newShiftingLoop(iteration Ref) shiftingLoop {
	loop := shiftingLoop{iteration: iteration}
	depends := dependents(c.ranges.nodes, func(ref Ref) bool { return ref == iteration })
	for _, ref := range c.ranges.computed {
		if depends[ref] && ref != iteration {
			loop.dependent = append(loop.dependent, ref)
		}
	}
	for i := range c.accesses {
		if a := &c.accesses[i]; depends[a.inRange.offset] {
			loop.accesses = append(loop.accesses, a)
		}
	}
	loop.needs = make([]int64, len(loop.accesses))
	return loop
}

// measureByIteration lowers the needs of a loop's accesses, if that makes one of them fit.
func (c *Checker) measureByIteration(loop *shiftingLoop) {
	clear(loop.needs)
	if !c.mayStillFit(loop) {
		return
	}
	whole := c.ranges.values[loop.iteration]
	defer c.setIterations(loop, whole)
	last := min(whole.hi, maxShifts)
	for first := range last + 1 {
		iterations := point(first)
		if first == last {
			iterations.hi = whole.hi
		}
		c.setIterations(loop, iterations)
		for i, a := range loop.accesses {
			loop.needs[i] = max(loop.needs[i], c.currentNeed(a))
		}
		if !c.mayStillFit(loop) {
			return
		}
	}
	for i, a := range loop.accesses {
		a.need = min(a.need, loop.needs[i])
	}
}

// mayStillFit reports whether an access that does not fit as a whole does in the iterations so far.
func (c *Checker) mayStillFit(loop *shiftingLoop) bool {
	for i, a := range loop.accesses {
		if !c.fits(a) && loop.needs[i] <= c.limitOf(a) {
			return true
		}
	}
	return false
}

func (c *Checker) setIterations(loop *shiftingLoop, iterations interval) {
	c.ranges.values[loop.iteration] = iterations
	c.ranges.run(loop.dependent)
}
