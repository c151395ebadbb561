package bounds

import "encoding/binary"

// region is a set of launches with the same doubts: those in which each of a checker's
// fields is in some interval. Most launches are like earlier ones, and cost only the
// test for lying in a region.
type region struct {
	// tests says the same as intervals, in the form that is quickest to test.
	tests []fieldTest
	// doubts holds the objects that such a launch may leave.
	doubts ObjectSet
	// hasMisfit is set if an access is not proved. That says nothing of other numbers, so such
	// a region never grows.
	hasMisfit bool
	intervals []interval
}

// fieldTest passes if the word at a place in Launch.block, shifted left so that only one
// field is left of it, is at most width above least.
type fieldTest struct {
	at, shift    uint32
	least, width uint64
}

func newRegion(fields int, l *Launch) region {
	objects := len(l.valueSizes)
	return region{tests: make([]fieldTest, fields), intervals: make([]interval, fields), doubts: make(ObjectSet, 0, objects/64+1)}
}

// prepareTests makes r.tests agree with r.intervals.
func (r *region) prepareTests(fields []field) {
	for i, f := range fields {
		x, shift := r.intervals[i].clip(f.limits()), uint32(64-f.width())
		r.tests[i] = fieldTest{uint32(f.at), shift, uint64(x.lo) << shift, uint64(x.hi-x.lo) << shift}
	}
}

// holds reports whether a launch is in r. The driver's work makes the processor forget
// this code's branches between launches, so the loop has none that depends on the data.
func (r *region) holds(block []byte) bool {
	var excess uint64
	for _, t := range r.tests {
		distance := binary.LittleEndian.Uint64(block[t.at:])<<(t.shift&63) - t.least
		excess |= distance - min(distance, t.width)
	}
	return excess == 0
}
