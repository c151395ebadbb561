package bounds

import (
	"errors"
	"math"
	"slices"
)

// Witness is a work-item and the access that it makes.
type Witness struct {
	Access
	// WorkItem is the global id, with the launch's offset.
	WorkItem [3]int
	// At is the value of the access's Offset, and Limit that of its object's limit.
	At, Limit int64
}

// Checker judges the launches of one kernel, for one goroutine at a time. It allocates
// only when it first has to look for a witness of an access.
type Checker struct {
	// regions holds launches that are known to pass, the newest first.
	regions []region
	launch  *Launch

	// fields lists all that the answer depends on: the inputs of ranges, in order, and then
	// the kernel's other inputs and the limits of its objects.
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
	// shiftingLoops lists the loops in ranges that are also evaluated iteration by iteration.
	shiftingLoops []shiftingLoop

	races raceSearch
}

// maxRegions is enough for a program that cycles through a few problem sizes.
const maxRegions = 4

type checkedAccess struct {
	*Access
	refined refinedAccess // in Checker.refined
	inRange refinedAccess // in Checker.ranges
	limit   int           // the index of its object's limit in Checker.fields
	// need is the least limit that holds it in every launch of the candidate.
	need int64
	// searcher is made when the access is first in doubt.
	searcher *searcher
}

// NewChecker returns a checker for the launches of k, whose numbers it reads from l.
func NewChecker(k *Kernel, l *Launch) (*Checker, error) {
	if !l.suits(k) {
		return nil, errors.New("the data is for other parameters")
	}
	decisive := *k
	decisive.Accesses = slices.DeleteFunc(slices.Clone(k.Accesses), func(a Access) bool { return k.isMoot(&a) })
	k = &decisive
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
		c.accesses[i].limit = c.addField(c.accesses[i].Access.limit())
	}
	c.findShiftingLoops()
	c.regions = make([]region, maxRegions)
	for i := range c.regions {
		c.regions[i] = newRegion(len(c.fields), l)
	}
	c.regions, c.candidate = c.regions[:0], newRegion(len(c.fields), l)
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

// Check returns a witness of a bad access that matters. If it finds none, it returns the objects
// in doubt: the launch surely stays inside all others. Both are valid until the next call.
func (c *Checker) Check() (doubts ObjectSet, _ *Witness) {
	for i := range c.regions {
		if r := &c.regions[i]; r.holds(c.launch.block) {
			return r.doubts, nil
		}
	}
	return c.checkAnew()
}

// checkAnew judges a launch that is in no region.
func (c *Checker) checkAnew() (ObjectSet, *Witness) {
	hasGrown := c.mayGrow() && (c.growRegion(interval.overshoot) || c.growRegion(interval.hull))
	if !hasGrown && !c.addRegion() {
		return nil, &c.witness
	}
	c.regions[0].prepareTests(c.fields)
	return c.regions[0].doubts, nil
}

// mayGrow reports whether the newest region is proved, and the launch's objects are large enough
// for it. A larger region would need no less.
func (c *Checker) mayGrow() bool {
	if len(c.regions) == 0 || c.regions[0].hasMisfit {
		return false
	}
	for i := range c.accesses {
		if a := &c.accesses[i]; c.limitOf(a) < c.regions[0].intervals[a.limit].lo {
			return false
		}
	}
	return true
}

// growRegion tries to stretch the newest region over the launch, so that later launches
// with numbers nearby cost no evaluation. It reports whether that is still proved.
func (c *Checker) growRegion(stretch func(interval, interval) interval) bool {
	newest := &c.regions[0]
	c.startCandidate(func(i int) interval { return stretch(newest.intervals[i], c.input(i)) })
	for i := range c.accesses {
		if !c.admit(&c.accesses[i]) {
			return false
		}
	}
	*newest, c.candidate = c.candidate, *newest
	return true
}

// addRegion judges the launch by its own numbers. It adds a region for them, or else
// reports false and sets c.witness.
func (c *Checker) addRegion() bool {
	c.startCandidate(c.input)
	hasSearched := false
	for i := range c.accesses {
		a := &c.accesses[i]
		if c.admit(a) || a.Matters == False {
			continue
		}
		if c.searcherOf(a).search(&c.witness) {
			return false
		}
		hasSearched = true
	}
	if hasSearched { // A search says nothing of other numbers.
		for i := range c.fields {
			c.candidate.intervals[i] = c.input(i)
		}
	}
	c.regions = c.regions[:min(len(c.regions)+1, maxRegions)]
	oldest := c.regions[len(c.regions)-1]
	copy(c.regions[1:], c.regions)
	c.regions[0], c.candidate = c.candidate, oldest
	return true
}

// input returns the launch's value of one of c.fields.
func (c *Checker) input(field int) interval { return c.launch.read(c.fields[field]) }

func (c *Checker) limitOf(a *checkedAccess) int64 { return c.input(a.limit).lo }

func (c *Checker) searcherOf(a *checkedAccess) *searcher {
	if a.searcher == nil {
		a.searcher = newSearcher(c, a)
	}
	return a.searcher
}

// startCandidate makes c.candidate the launches in which the inputs of c.ranges have the
// given intervals, and computes the need of each access in those.
func (c *Checker) startCandidate(input func(i int) interval) {
	r := &c.candidate
	for i := range r.intervals {
		r.intervals[i] = everything
		if i < len(c.ranges.inputs) {
			r.intervals[i] = input(i)
		}
	}
	r.doubts, r.hasMisfit = append(r.doubts[:0], c.kernel.Unprovable...), false
	c.ranges.setInputs(r.intervals)
	c.ranges.run(c.ranges.computed)
	for i := range c.accesses {
		c.accesses[i].need = c.currentNeed(&c.accesses[i])
	}
	for i := range c.shiftingLoops {
		c.measureByIteration(&c.shiftingLoops[i])
	}
}

// currentNeed returns the least limit that holds an access, by the values in c.ranges. It is
// math.MaxInt64 if none does.
func (c *Checker) currentNeed(a *checkedAccess) int64 {
	offsets, size := c.ranges.values[a.inRange.offset], int64(a.Size)
	switch {
	case c.ranges.values[a.inRange.reached] == never:
		return 0
	case a.Kind == Alignment && offsets == point(0):
		return 0
	case !a.Kind.TouchesObject(), offsets.lo < 0 || offsets.hi > math.MaxInt64-size:
		return math.MaxInt64
	}
	return offsets.hi + size
}

func (c *Checker) fits(a *checkedAccess) bool { return a.need <= c.limitOf(a) }

// admit reports whether an access fits its object. It leaves only the limits in c.candidate
// for which the answer is surely the same.
func (c *Checker) admit(a *checkedAccess) bool {
	r := &c.candidate
	limits := &r.intervals[a.limit]
	if c.fits(a) {
		limits.lo = max(limits.lo, a.need)
		return true
	}
	*limits, r.hasMisfit = c.input(a.limit), true
	r.doubts.Add(a.Param)
	return false
}
