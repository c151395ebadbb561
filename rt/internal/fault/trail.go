package fault

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// Trail says what may have spoilt each range of bytes in one allocation. The zero value says
// that nothing has.
type Trail struct {
	isMarked atomic.Bool // marked is not 0
	isUsed   atomic.Bool // it has ever had a segment

	mu       sync.Mutex
	segments []segment // in order, and apart
	recent   int       // the index of the segment that was visited last, or any number
	marked   int       // counts the segments that have marks
	spare    []marks   // empty, but with room
	visits   int       // to segments, since the last sweep
	// sources holds the memory that asynchronous reads have copied marks from.
	sources []Range
}

// segment is a range of bytes with the same marks.
type segment struct {
	from, to int
	marks    marks
}

// Range is the bytes of an allocation in [From, To).
type Range struct {
	Trail    *Trail
	From, To int
}

// IsMarked reports false if nothing can have spoilt the allocation. It takes no lock, so queues
// that read the same clean memory do not take turns. t may be nil.
func (t *Trail) IsMarked() bool { return t != nil && t.isMarked.Load() }

// IsUnused reports whether t is as good as new: it has never had a mark, so no delivery that is
// still to come refers to it.
func (t *Trail) IsUnused() bool { return !t.isUsed.Load() }

// lockRecent is a short cut for visit and change. If r is the segment that was visited last, and
// its marks need no refresh and hold no fault, it returns them with the trail locked. The caller
// may add to them. Otherwise it returns nil.
func (r Range) lockRecent() *marks {
	t := r.Trail
	t.mu.Lock()
	if t.recent < len(t.segments) {
		if s := &t.segments[t.recent]; s.from == r.From && s.to == r.To && s.marks.isAllUnread() {
			return &s.marks
		}
	}
	t.mu.Unlock()
	return nil
}

// visit calls f with the marks of each segment that overlaps r.
func (r Range) visit(f func(*marks)) {
	t := r.Trail
	t.mu.Lock()
	defer t.mu.Unlock()
	t.visitFrom(t.find(r.From), r.To, f)
}

// change calls f with marks that are for exactly the bytes of r, in one or more parts.
func (r Range) change(f func(*marks)) {
	t := r.Trail
	t.mu.Lock()
	defer t.mu.Unlock()
	t.visitFrom(t.cover(r.From, r.To), r.To, f)
}

// find returns the index of the first segment that ends after a byte.
func (t *Trail) find(at int) int {
	return sort.Search(len(t.segments), func(i int) bool { return t.segments[i].to > at })
}

// cover adds and splits segments until some cover exactly [from, to), and returns the index of
// the first.
func (t *Trail) cover(from, to int) int {
	first := t.find(from)
	if first < len(t.segments) && t.segments[first].from < from {
		t.split(first, from)
		first++
	}
	for i, at := first, from; at < to; i++ {
		switch {
		case i == len(t.segments):
			t.insert(i, at, to)
		case t.segments[i].from > at:
			t.insert(i, at, min(to, t.segments[i].from))
		case t.segments[i].to > to:
			t.split(i, to)
		}
		at = t.segments[i].to
	}
	return first
}

func (t *Trail) insert(i, from, to int) {
	t.isUsed.Store(true)
	s := segment{from: from, to: to}
	if n := len(t.spare); n > 0 {
		s.marks, t.spare = t.spare[n-1], t.spare[:n-1]
	}
	t.segments = slices.Insert(t.segments, i, s)
}

func (t *Trail) split(i, at int) {
	t.insert(i+1, at, t.segments[i].to)
	left, right := &t.segments[i], &t.segments[i+1]
	left.to = at
	right.marks.add(&left.marks)
	if !right.marks.isEmpty() {
		t.marked++
	}
}

// visitFrom refreshes the segments from an index up to a byte, and calls f for each.
func (t *Trail) visitFrom(i, to int, f func(*marks)) {
	for ; i < len(t.segments) && t.segments[i].from < to; i++ {
		m := &t.segments[i].marks
		if !m.isEmpty() {
			t.marked--
			m.refresh()
		}
		if f(m); !m.isEmpty() {
			t.marked++
		}
		t.recent = i
		t.visits++
	}
	if t.visits++; t.visits > 4*len(t.segments)+64 {
		t.sweep()
	}
	if isMarked := t.marked > 0; isMarked != t.isMarked.Load() {
		t.isMarked.Store(isMarked)
	}
}

// sweep drops the segments without marks, and joins neighbours that have the same.
func (t *Trail) sweep() {
	kept := t.segments[:0]
	for _, s := range t.segments {
		s.marks.refresh()
		if n := len(kept); n > 0 && kept[n-1].to == s.from && kept[n-1].marks.equals(&s.marks) {
			kept[n-1].to = s.to
			s.marks.clear()
		}
		if s.marks.isEmpty() {
			t.spare = append(t.spare, s.marks)
		} else {
			kept = append(kept, s)
		}
	}
	clear(t.segments[len(kept):])
	t.segments, t.marked, t.visits = kept, len(kept), 0
}

// maxSources limits a trail's sources. One that is forgotten reports its fault once more.
const maxSources = 64

func (t *Trail) addSource(source Range) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(t.sources, source) {
		return
	}
	if len(t.sources) == maxSources {
		t.sources = slices.Delete(t.sources, 0, 1)
	}
	t.sources = append(t.sources, source)
}

func (t *Trail) takeSources() []Range {
	t.mu.Lock()
	defer t.mu.Unlock()
	sources := t.sources
	t.sources = nil
	return sources
}
