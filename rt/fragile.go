package rt

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// fragileEvents keeps PoCL from crashing when a user event fails. It frees the
// event of each command that fails with it, unless somebody holds a reference,
// and then goes on using it: at once, and again as the command's other
// predecessors end. So while a user event is pending, every command's event is kept.
type fragileEvents struct {
	on    bool         // the driver is PoCL; if not, the rest is unused
	gates atomic.Int32 // user events that are pending

	// changing is held for reading to enqueue, and for writing to open or end a
	// gate: PoCL crashes if a command fails while it is being queued, and never
	// ends one that waits for an event which has failed already. Other drivers may
	// block in an enqueue until the user event ends, so there it would deadlock.
	changing sync.RWMutex
	failed   bool // a gate has, since none was pending

	mu    sync.Mutex
	kept  []*mark
	limit int // sweep when there are this many

	reaping sync.Mutex // so that it takes one thread
}

// atRisk reports whether a command queued now needs its event kept.
func (f *fragileEvents) atRisk() bool { return f.gates.Load() > 0 }

// beginEnqueue and endEnqueue bracket an enqueue that does not block.
func (f *fragileEvents) beginEnqueue() {
	if f.on {
		f.changing.RLock()
	}
}

func (f *fragileEvents) endEnqueue() {
	if f.on {
		f.changing.RUnlock()
	}
}

// keep is given a command's event, and those that it waits for, before endEnqueue.
func (f *fragileEvents) keep(marks ...*mark) {
	if !f.atRisk() {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.kept) > f.limit+32 {
		f.kept = slices.DeleteFunc(f.kept, func(m *mark) bool {
			ended, err := m.poll()
			if ended && err == nil {
				m.release()
			}
			return ended && err == nil
		})
		f.limit = 2 * len(f.kept)
	}
	for _, m := range marks {
		f.kept = append(f.kept, m.hold())
	}
}

// openGate is called before a command can wait for a new user event.
func (c *contextState) openGate() {
	c.gated.Store(true)
	if !c.fragile.on {
		return
	}
	c.fragile.changing.Lock()
	c.fragile.gates.Add(1)
	c.fragile.changing.Unlock()
	for _, q := range c.liveQueues() {
		q.launching.lock()
		q.launching.unlock()
	}
}

// endGate sets the status of a user event.
func (f *fragileEvents) endGate(gate cl.Event, status cl.Status) error {
	if !f.on {
		return gate.SetStatus(status)
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	if err := gate.SetStatus(status); err != nil {
		return err
	}
	if f.failed = f.failed || status != cl.Complete; f.gates.Add(-1) > 0 {
		return nil
	}
	kept, failed := f.kept, f.failed
	f.kept, f.limit, f.failed = nil, 0, false
	if failed {
		go f.reap(kept)
	} else {
		releaseMarks(kept)
	}
	return nil
}

// reap releases events once all that came before their commands has ended.
func (f *fragileEvents) reap(kept []*mark) {
	f.reaping.Lock()
	defer f.reaping.Unlock()
	finished := map[*queueState]bool{nil: true}
	for _, m := range kept {
		if !finished[m.queue] {
			finished[m.queue] = true
			m.owner.postpone(m.queue.handle.Finish()) // On PoCL an event keeps even a closed queue.
		}
	}
	releaseMarks(kept)
}

func releaseMarks(marks []*mark) {
	for _, m := range marks {
		m.release()
	}
}
