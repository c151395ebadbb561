package bounds

import (
	"math"
	"slices"
)

// Verdict is what a [Checker] finds about a launch.
type Verdict uint8

// The verdicts. They are only about accesses through pointer parameters.
const (
	Undecided Verdict = iota // an access may be outside its buffer, but no work-item surely makes it
	Fits                     // every access is inside its buffer
	Breaks                   // a witness makes a bad access that matters
)

// Witness is a work-item and the bad access that it makes.
type Witness struct {
	Param int
	Write bool
	File  string
	Line  int
	// WorkItem is the global id, with the launch's offset.
	WorkItem [3]int
	// Offset and Size are the bytes that it accesses.
	Offset int64
	Size   int
}

// Checker judges the launches of one kernel, for one goroutine at a time. It allocates
// only when it first has to look for a witness of an access.
type Checker struct {
	// inputs lists what the kernel reads from a launch, and buffers the parameters
	// that it accesses. Both give the order of the lists in a region.
	inputs  []Node
	buffers []int
	// current holds the values of inputs in the launch that is being checked.
	current []interval
	// regions holds the launches that are known to pass, the newest first.
	regions []region
	witness Witness

	kernel *Kernel
	// refined holds the kernel's nodes, and after them the refined ones.
	refined  []Node
	accesses []checkedAccess
	// ranges computes the interval of each access. Its inputs are the first of inputs.
	ranges program
	// candidate is the region that is being proved.
	candidate region
}

// region is a set of launches with the same verdict: those whose inputs are in some
// intervals, and whose buffers have at least some sizes.
type region struct {
	inputs  []interval
	needs   []int
	verdict Verdict
	// searched reports that the verdict comes from a search, which says nothing of other
	// inputs: not even of one group, if the driver was free to pick any.
	searched bool
}

// maxRegions is enough for a program that cycles through a few problem sizes.
const maxRegions = 4

type checkedAccess struct {
	*Access
	refined refinedAccess // in Checker.refined
	inRange refinedAccess // in Checker.ranges
	buffer  int           // its index in Checker.buffers
	// searcher is made when the access is first in doubt.
	searcher *searcher
}

// NewChecker returns a checker for k.
func NewChecker(k *Kernel) *Checker {
	b, refined := refine(k)
	c := &Checker{kernel: k, refined: b.Nodes}
	copier := NewCopier(b.Nodes, nil)
	for i := range k.Accesses {
		a, r := &k.Accesses[i], refined[i]
		if !slices.Contains(c.buffers, a.Param) {
			c.buffers = append(c.buffers, a.Param)
		}
		c.accesses = append(c.accesses, checkedAccess{
			Access: a, refined: r, inRange: refinedAccess{copier.Copy(r.offset), copier.Copy(r.reached)},
			buffer: slices.Index(c.buffers, a.Param),
		})
	}
	c.ranges = newProgram(copier)
	for _, ref := range c.ranges.inputs {
		c.inputs = append(c.inputs, c.ranges.nodes[ref])
	}
	for _, n := range k.Nodes {
		if n.Op.isInput() && !slices.Contains(c.inputs, n) {
			c.inputs = append(c.inputs, n)
		}
	}
	c.current, c.regions = make([]interval, len(c.inputs)), make([]region, maxRegions)
	for i := range c.regions {
		c.regions[i] = c.newRegion()
	}
	c.regions, c.candidate = c.regions[:0], c.newRegion()
	return c
}

func (c *Checker) newRegion() region {
	return region{inputs: make([]interval, len(c.inputs)), needs: make([]int, len(c.buffers))}
}

// Check judges a launch. The witness is nil unless the verdict is Breaks, and is valid
// until the next call.
func (c *Checker) Check(l *Launch) (Verdict, *Witness) {
	for i := range c.inputs {
		c.current[i] = l.input(&c.inputs[i])
	}
	for i := range c.regions {
		if r := &c.regions[i]; r.holdsInputs(c.current) && c.meetsNeeds(r, l) {
			return r.verdict, nil
		}
	}
	return c.checkAnew(l)
}

func (r *region) holdsInputs(inputs []interval) bool {
	for i, input := range inputs {
		if !r.inputs[i].contains(input) || r.searched && input != r.inputs[i] {
			return false
		}
	}
	return true
}

func (c *Checker) meetsNeeds(r *region, l *Launch) bool {
	for i, param := range c.buffers {
		if l.Args[param].Size < r.needs[i] {
			return false
		}
	}
	return true
}

// checkAnew judges a launch that is in no region.
func (c *Checker) checkAnew(l *Launch) (Verdict, *Witness) {
	mayGrow := len(c.regions) > 0 && c.meetsNeeds(&c.regions[0], l)
	if mayGrow && (c.growRegion(l, interval.overshoot) || c.growRegion(l, interval.hull)) || c.addRegion(l) {
		return c.regions[0].verdict, nil
	}
	return Breaks, &c.witness
}

// growRegion tries to stretch the newest region over l, so that later launches with
// numbers nearby cost no evaluation. It reports whether that still passes.
func (c *Checker) growRegion(l *Launch, stretch func(interval, interval) interval) bool {
	newest := &c.regions[0]
	for i, ref := range c.ranges.inputs {
		c.ranges.values[ref] = stretch(newest.inputs[i], c.current[i])
	}
	c.startCandidate()
	for i := range c.accesses {
		if a := &c.accesses[i]; !c.fits(a, l) && (a.Matters != False || newest.verdict == Fits) {
			return false
		}
	}
	*newest, c.candidate = c.candidate, *newest
	return true
}

// addRegion judges l by its own numbers. It adds a region for them, or else reports
// false and sets c.witness.
func (c *Checker) addRegion(l *Launch) bool {
	c.ranges.setInputs(l)
	c.startCandidate()
	for i := range c.accesses {
		a := &c.accesses[i]
		if c.fits(a, l) || a.Matters == False {
			continue
		}
		if a.searcher == nil {
			a.searcher = newSearcher(c.refined, c.kernel.Loops, a.Access, a.refined)
		}
		if a.searcher.search(l, &c.witness) {
			return false
		}
		c.candidate.searched, c.candidate.needs[a.buffer] = true, l.Args[a.Param].Size
		copy(c.candidate.inputs, c.current)
	}
	c.regions = c.regions[:min(len(c.regions)+1, maxRegions)]
	oldest := c.regions[len(c.regions)-1]
	copy(c.regions[1:], c.regions)
	c.regions[0], c.candidate = c.candidate, oldest
	return true
}

// startCandidate computes the ranges of the accesses from the inputs that are set, and
// makes c.candidate the region of those inputs, with no needs yet.
func (c *Checker) startCandidate() {
	c.ranges.run(c.ranges.computed)
	r := &c.candidate
	for i := range r.inputs {
		r.inputs[i] = everything
	}
	for i, ref := range c.ranges.inputs {
		r.inputs[i] = c.ranges.values[ref]
	}
	clear(r.needs)
	r.verdict, r.searched = Fits, false
	if c.kernel.Incomplete {
		r.verdict = Undecided
	}
}

// fits reports whether the range of an access is inside its buffer, and records the
// answer in c.candidate.
func (c *Checker) fits(a *checkedAccess, l *Launch) bool {
	if c.ranges.values[a.inRange.reached] == never {
		return true
	}
	need, r := bytesNeeded(c.ranges.values[a.inRange.offset], a.Size), &c.candidate
	if need > l.Args[a.Param].Size {
		r.verdict = Undecided
		return false
	}
	r.needs[a.buffer] = max(r.needs[a.buffer], need)
	return true
}

// bytesNeeded returns the size of the smallest buffer that holds an access of so many
// bytes at any of the offsets, or math.MaxInt if none does.
func bytesNeeded(offsets interval, size int) int {
	if offsets.lo < 0 || offsets.hi > int64(math.MaxInt-size) {
		return math.MaxInt
	}
	return int(offsets.hi) + size
}
