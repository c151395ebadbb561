package bounds

import "slices"

// This file finds a work-item that reads, through one parameter, what another writes through a
// second one. It is for launches whose buffers overlap.

const (
	// maxRaceWork limits the searches for one launch.
	maxRaceWork = 10 * maxSearchWork
	// creditPerOverlap is creditPerDoubt for these searches.
	creditPerOverlap = 100
	// maxClearedLaunches limits the launches without a race that are remembered.
	maxClearedLaunches = 1 << 12
)

// Overlap says that the memory of two parameters has bytes in common.
type Overlap struct {
	// Written is a parameter that the kernel may write through.
	Written, Other int
	// Distance is from the start of Written to the start of Other, in bytes.
	Distance int64
}

// Race is a write, and another work-item's read of some of the same bytes.
type Race struct{ Write, Read Witness }

// target makes a searcher look for an access at some offsets.
type target struct {
	offsets interval
	// accepts is called at each such access, and reports whether the search has succeeded.
	accepts func() bool
}

// raceSearch is the state of a Checker's searches for races.
type raceSearch struct {
	// cleared holds a hash of each launch that has been searched in vain.
	cleared map[uint64]bool
	// spent is the work of those searches, less the credit that has been gained since.
	spent int

	// These describe the search under way.
	writer, reader          *searcher
	writeTarget, readTarget target
	distance                int64
	race                    Race
}

// FindRace returns a race in the launch, or nil. The result is valid until the next call. Only a
// read whose value matters counts, and only bytes that are surely written.
//
// A launch with the numbers and overlaps of an earlier one costs only a hash.
func (c *Checker) FindRace(overlaps []Overlap) *Race {
	r, key := &c.races, c.hash(overlaps)
	if r.cleared[key] {
		return nil
	}
	if r.spent = max(r.spent-creditPerOverlap, 0); r.spent > firstCredit {
		return nil
	}
	if r.cleared == nil {
		r.cleared = map[uint64]bool{}
		r.writeTarget.accepts, r.readTarget.accepts = r.isOtherWorkItem, r.findWrite
	}
	before := r.spent
	if c.searchOverlaps(overlaps) {
		r.spent = before
		return &r.race
	}
	if len(r.cleared) == maxClearedLaunches {
		clear(r.cleared)
	}
	r.cleared[key] = true
	return nil
}

// hash combines the overlaps, the work and all that decides where the accesses lie.
func (c *Checker) hash(overlaps []Overlap) (h uint64) {
	add := func(n int64) {
		h = (h + uint64(n) + 1) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	for _, o := range overlaps {
		add(int64(o.Written))
		add(int64(o.Other))
		add(o.Distance)
	}
	for dim := range 3 {
		add(int64(c.launch.number(globalAt + wordSize*dim)))
	}
	for i := range c.ranges.fields {
		add(c.input(i).lo)
	}
	return h
}

func (c *Checker) searchOverlaps(overlaps []Overlap) bool {
	c.startCandidate(c.input)
	end := c.races.spent + maxRaceWork
	for _, o := range overlaps {
		for i := range c.accesses {
			write := &c.accesses[i]
			if write.Param != o.Written || !write.Write || write.Partial || !c.mayRace(write) {
				continue
			}
			for j := range c.accesses {
				if c.races.spent++; c.races.spent > end {
					return false
				}
				read := &c.accesses[j]
				if read.Param == o.Other && read.reads() && c.mayRace(read) && c.searchPair(write, read, o.Distance) {
					return true
				}
			}
		}
	}
	return false
}

func (c *Checker) mayRace(a *checkedAccess) bool {
	return a.Kind == Memory && a.Matters != False && c.ranges.values[a.inRange.reached] != never
}

// searchPair reports whether two accesses race. distance is that of their Overlap.
func (c *Checker) searchPair(write, read *checkedAccess, distance int64) bool {
	written, readable := c.offsetsInside(write), c.offsetsInside(read)
	if distance == 0 && write.Offset == read.Offset && write.Size == read.Size && !written.isPoint() {
		return false // It works in place, element by element.
	}
	r := &c.races
	r.distance = distance
	least, greatest := touchingOffsets(write.Access, read.Access)
	sought := interval{max(readable.lo, written.lo-distance+least), min(readable.hi, written.hi-distance+greatest)}
	if written.lo > written.hi || least > greatest || sought.lo > sought.hi {
		return false
	}
	r.writer, r.reader = c.searcherOf(write), c.searcherOf(read)
	if c.launch.number(localAt) == 0 && len(r.writer.groupSizes)+len(r.reader.groupSizes) > 0 {
		return false // Who reads and writes what depends on the driver's choice of a group.
	}
	r.readTarget.offsets = sought
	found := r.reader.find(&r.readTarget)
	r.spent += r.reader.work
	return found
}

// offsetsInside returns the offsets that an access may have within its buffer. Unlike other
// intervals, it may be empty.
func (c *Checker) offsetsInside(a *checkedAccess) interval {
	offsets := c.ranges.values[a.inRange.offset]
	return interval{max(offsets.lo, 0), min(offsets.hi, c.limitOf(a)-int64(a.Size))}
}

// touchingOffsets returns how far from the start of a write a read may start, so that it surely
// takes a written byte. If only some of its bytes matter, all must be written.
func touchingOffsets(write, read *Access) (least, greatest int64) {
	if read.Partial {
		return 0, int64(write.Size - read.Size)
	}
	return int64(1 - read.Size), int64(write.Size - 1)
}

// findWrite reports whether another work-item writes what the reader has just found.
func (r *raceSearch) findWrite() bool {
	r.reader.describe(&r.race.Read)
	least, greatest := touchingOffsets(&r.writer.access, &r.reader.access)
	at := r.race.Read.At + r.distance
	r.writeTarget.offsets = interval{at - greatest, at - least}
	found := r.writer.find(&r.writeTarget)
	r.reader.work += r.writer.work
	return found
}

// isOtherWorkItem reports whether the write that has just been found can be that of another
// work-item than the read's. In a dimension whose id one of them ignores, any work-item makes it.
func (r *raceSearch) isOtherWorkItem() bool {
	write, read := &r.race.Write, &r.race.Read
	r.writer.describe(write)
	launch := r.writer.launch
	for dim := 0; dim < 3 && write.WorkItem == read.WorkItem; dim++ {
		first := launch.number(offsetAt + wordSize*dim)
		another := first + (write.WorkItem[dim]-first+1)%launch.number(globalAt+wordSize*dim)
		if !r.reader.usesID(dim) {
			read.WorkItem[dim] = another
		} else if !r.writer.usesID(dim) {
			write.WorkItem[dim] = another
		}
	}
	return write.WorkItem != read.WorkItem
}

func (s *searcher) usesID(dim int) bool {
	return slices.ContainsFunc(s.variables, func(v variable) bool { return s.nodes[v.node].N == int64(dim) })
}

// find reports whether a work-item surely makes the access at a target.
func (s *searcher) find(t *target) bool {
	s.target, s.lastIDsFirst = t, false
	s.start()
	found := s.bisect()
	s.target = nil
	return found
}
