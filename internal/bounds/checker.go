package bounds

import (
	"errors"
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
	// regions holds launches that are known to pass, the newest first.
	regions []region
	launch  *Launch
	// doubts is that of the region of the last launch.
	doubts ObjectSet

	// fields lists all that a verdict depends on: the inputs of ranges, in order, and then
	// the kernel's other inputs and the sizes of its buffers.
	fields []field
	// candidate is the region that is being proved.
	candidate region
	witness   Witness

	kernel *Kernel
	// refined holds the kernel's nodes, and after them the refined ones.
	refined  []Node
	accesses []checkedAccess
	// ranges computes the interval of each access.
	ranges program
}

// maxRegions is enough for a program that cycles through a few problem sizes.
const maxRegions = 4

type checkedAccess struct {
	*Access
	refined refinedAccess // in Checker.refined
	inRange refinedAccess // in Checker.ranges
	size    int           // the index of its buffer's size in Checker.fields
	// searcher is made when the access is first in doubt.
	searcher *searcher
}

// NewChecker returns a checker for the launches of k, whose numbers it reads from l.
func NewChecker(k *Kernel, l *Launch) (*Checker, error) {
	if !l.suits(k) {
		return nil, errors.New("the data is for other parameters")
	}
	b, refined := refine(k)
	c := &Checker{launch: l, kernel: k, refined: b.Nodes}
	var inRange []refinedAccess
	c.ranges, inRange = newRangeProgram(b, refined, l)
	for i, r := range refined {
		c.accesses = append(c.accesses, checkedAccess{Access: &k.Accesses[i], refined: r, inRange: inRange[i]})
	}
	c.fields = slices.Clone(c.ranges.fields)
	for i := range k.Nodes {
		if k.Nodes[i].Op.isInput() {
			c.addField(&k.Nodes[i])
		}
	}
	for i := range c.accesses {
		c.accesses[i].size = c.addField(&Node{Op: BufferSize, Param: int32(c.accesses[i].Param)})
	}
	c.regions = make([]region, maxRegions)
	for i := range c.regions {
		c.regions[i] = newRegion(len(c.fields))
	}
	c.regions, c.candidate = c.regions[:0], newRegion(len(c.fields))
	return c, nil
}

// addField returns the index of an input in c.fields, and adds it if it is new.
func (c *Checker) addField(input *Node) int {
	f := c.launch.fieldOf(input)
	if !slices.Contains(c.fields, f) {
		c.fields = append(c.fields, f)
	}
	return slices.Index(c.fields, f)
}

// Check judges the launch. The witness is nil unless the verdict is Breaks, and is valid
// until the next call.
func (c *Checker) Check() (Verdict, *Witness) {
	for i := range c.regions {
		if r := &c.regions[i]; r.holds(c.launch.block) {
			c.doubts = r.doubts
			return r.verdict, nil
		}
	}
	return c.checkAnew()
}

// Doubts returns the objects that the launch which Check has just passed may leave, by one of
// the accesses that the kernel lists. It is valid until the next call of Check.
func (c *Checker) Doubts() ObjectSet { return c.doubts }

// checkAnew judges a launch that is in no region.
func (c *Checker) checkAnew() (Verdict, *Witness) {
	hasGrown := c.mayGrow() && (c.growRegion(interval.overshoot) || c.growRegion(interval.hull))
	if !hasGrown && !c.addRegion() {
		return Breaks, &c.witness
	}
	c.regions[0].prepareTests(c.fields)
	c.doubts = c.regions[0].doubts
	return c.regions[0].verdict, nil
}

// mayGrow reports whether the launch's buffers are large enough for the newest region. A
// larger region would need no less.
func (c *Checker) mayGrow() bool {
	return len(c.regions) > 0 && !slices.ContainsFunc(c.accesses, func(a checkedAccess) bool {
		return int64(c.launch.Size(a.Param)) < c.regions[0].intervals[a.size].lo
	})
}

// growRegion tries to stretch the newest region over the launch, so that later launches
// with numbers nearby cost no evaluation. It reports whether that still passes.
func (c *Checker) growRegion(stretch func(interval, interval) interval) bool {
	newest := &c.regions[0]
	c.startCandidate(func(i int) interval { return stretch(newest.intervals[i], c.launch.read(c.fields[i])) })
	for i := range c.accesses {
		if a := &c.accesses[i]; !c.fits(a) && (a.Matters != False || !newest.doubts.Has(a.Param)) {
			return false
		}
	}
	*newest, c.candidate = c.candidate, *newest
	return true
}

// addRegion judges the launch by its own numbers. It adds a region for them, or else
// reports false and sets c.witness.
func (c *Checker) addRegion() bool {
	c.startCandidate(func(i int) interval { return c.launch.read(c.fields[i]) })
	hasSearched := false
	for i := range c.accesses {
		a := &c.accesses[i]
		if c.fits(a) || a.Matters == False {
			continue
		}
		if a.searcher == nil {
			a.searcher = newSearcher(c, a)
		}
		if a.searcher.search(&c.witness) {
			return false
		}
		hasSearched = true
	}
	if hasSearched { // A search says nothing of other numbers.
		for i, f := range c.fields {
			c.candidate.intervals[i] = c.launch.read(f)
		}
	}
	c.regions = c.regions[:min(len(c.regions)+1, maxRegions)]
	oldest := c.regions[len(c.regions)-1]
	copy(c.regions[1:], c.regions)
	c.regions[0], c.candidate = c.candidate, oldest
	return true
}

// startCandidate makes c.candidate the launches in which the inputs of c.ranges have the
// given intervals, and computes the range of each access in those.
func (c *Checker) startCandidate(input func(i int) interval) {
	r := &c.candidate
	for i := range r.intervals {
		r.intervals[i] = everything
		if i < len(c.ranges.inputs) {
			r.intervals[i] = input(i)
		}
	}
	c.ranges.setInputs(r.intervals)
	c.ranges.run(c.ranges.computed)
	clear(r.doubts)
	r.verdict = Fits
	if c.kernel.Incomplete {
		r.verdict = Undecided
	}
}

// fits reports whether the range of an access is inside its buffer. If so, it leaves only
// the buffers in c.candidate that are large enough.
func (c *Checker) fits(a *checkedAccess) bool {
	if c.ranges.values[a.inRange.reached] == never {
		return true
	}
	need, r := bytesNeeded(c.ranges.values[a.inRange.offset], a.Size), &c.candidate
	if need > c.launch.Size(a.Param) {
		r.verdict = Undecided
		r.doubts.Add(a.Param)
		return false
	}
	r.intervals[a.size].lo = max(r.intervals[a.size].lo, int64(need))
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
