package fault

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// groupSize is how many launches share a group, and so at most one read of their records.
const groupSize = 256

// slotSet is a set of the launches in a group.
type slotSet [groupSize / 64]uint64

func onlySlot(slot int) (s slotSet) {
	s[slot/64] = 1 << (slot % 64)
	return s
}

// all yields the slots in rising order.
func (s slotSet) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// sharedSet is a slotSet that one goroutine changes while others read it.
type sharedSet [groupSize / 64]atomic.Uint64

func (s *sharedSet) among(slots slotSet) slotSet {
	for i := range slots {
		slots[i] &= s[i].Load()
	}
	return slots
}

// group is some consecutive launches of one queue, each in a slot. It lets a few words of bits
// stand for all the launches that went into some memory.
//
// A group without a fault is used again under a new generation. One with a fault never is, so
// that trails and events can look the fault up for as long as they need to.
type group struct {
	records    *Records
	generation atomic.Uint64
	// changes grows by one before each change to unread, and by one after it.
	changes atomic.Uint64
	// unread holds the launches whose records have not been read. A launch with a fault enters
	// faults and faulty before it leaves unread.
	unread, faulty sharedSet
	faults         *[groupSize]*fault // nil if there are none

	page  *page
	used  int // slots so far; the records' submitMu guards it
	ended int // slots that have been read; the records' mu guards it
}

// reset starts a new generation.
func (g *group) reset() {
	g.changes.Add(1)
	defer g.changes.Add(1)
	g.generation.Add(1)
	for i := range g.unread {
		g.unread[i].Store(math.MaxUint64)
	}
	g.used, g.ended = 0, 0
}

// version returns a number that stays the same for as long as unread does, or 0 during a change.
func (g *group) version() uint64 {
	if changes := g.changes.Load(); changes%2 == 0 {
		return changes
	}
	return 0
}

func (g *group) setFault(slot int, f *fault) {
	if g.faults == nil {
		g.faults = new([groupSize]*fault)
	}
	g.faults[slot] = f
	g.faulty[slot/64].Or(1 << (slot % 64))
}

// setRead takes count slots from first on out of unread.
func (g *group) setRead(first, count int) {
	g.changes.Add(1)
	defer g.changes.Add(1)
	var read slotSet
	for slot := first; slot < first+count; slot++ {
		read[slot/64] |= 1 << (slot % 64)
	}
	for i, word := range read {
		if word != 0 {
			g.unread[i].And(^word)
		}
	}
	g.ended += count
}

// suspects is some launches of one generation of a group.
type suspects struct {
	group      *group
	generation uint64
	slots      slotSet
	// asOf is a version of the group at which all of them were unread, or 0.
	asOf uint64
}

// status returns those of the launches that are still unread, and those with a fault. It takes
// no lock, so the order of its loads matters.
func (s *suspects) status() (unread, faulty slotSet) {
	unread = s.group.unread.among(s.slots)
	faulty = s.group.faulty.among(s.slots)
	if s.group.generation.Load() != s.generation {
		return slotSet{}, slotSet{}
	}
	return unread, faulty
}

// Ticket stands for one launch with checks. The zero value stands for none.
type Ticket struct {
	group  *group
	number uint64 // the generation times groupSize, plus the slot
	asOf   uint64 // see suspects
}

func (t Ticket) suspects() suspects {
	return suspects{t.group, t.number / groupSize, onlySlot(int(t.number % groupSize)), t.asOf}
}

// ReportTo makes the launch's event report its fault.
func (t Ticket) ReportTo(done *event.Event) { done.SetFaults(t.group, t.number) }

// Report implements [event.Faults] for the event of a launch. number is that of its ticket.
func (g *group) Report(ctx context.Context, number uint64) error {
	launch := Ticket{group: g, number: number}.suspects()
	if err := g.records.settle(ctx, &launch); err != nil {
		return err
	}
	if _, faulty := launch.status(); faulty == (slotSet{}) {
		return nil
	}
	return tell([]*fault{g.faults[number%groupSize]})
}
