package command

import (
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Fence stands for the commands that a queue had when the fence was made. Making one
// calls no driver: its marker is queued only when somebody needs it, and is shared by
// the fences made until then. It stays valid after its queue is closed.
//
// The marker may so come after later commands too, but never after one that a user
// event may hold up. Otherwise, waiting for the fence could take for ever.
type Fence struct {
	queue  *Queue
	number uint64
	marker *marker
}

// marker is guarded by the lock of its queue's fences.
type marker struct {
	users int
	// One of these is set once it has been submitted.
	event *event.Event
	err   error
}

// fences is a queue's share of its fences.
type fences struct {
	made   atomic.Uint64 // the number of the last fence
	passed atomic.Uint64 // and of the last that a Finish has covered

	mu   sync.Mutex
	next *marker // not submitted yet, or nil
	// held is set by a command that may wait for a user event. failures is how many of the
	// context's had failed before it.
	held     bool
	failures uint64
}

// NewFence returns a fence for the commands so far, which the caller releases.
func (q *Queue) NewFence() Fence {
	f := &q.fences
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.next == nil {
		f.next = new(marker)
	}
	f.next.users++
	return Fence{q, f.made.Add(1), f.next}
}

// Advance makes f stand for its queue's commands so far, which costs less than a new fence. It
// reports false, having done nothing, if f's marker has been queued or the queue is closed.
func (f *Fence) Advance() bool {
	fences := &f.queue.fences
	fences.mu.Lock()
	ok := f.marker == fences.next && !f.queue.Closed()
	if ok {
		f.number = fences.made.Add(1)
	}
	fences.mu.Unlock()
	return ok
}

// MayBeHeld reports whether q may have a command that waits for a user event which is
// pending or has failed.
func (q *Queue) MayBeHeld() bool {
	if !q.events.HasUserEvents() {
		return false
	}
	f := &q.fences
	f.mu.Lock()
	defer f.mu.Unlock()
	if !q.events.HasPendingUserEvents() && q.events.FailedUserEvents() == f.failures {
		f.held = false
	}
	return f.held
}

// hold is called before a command that may wait for a user event.
func (q *Queue) hold() error {
	f := &q.fences
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.held {
		f.held, f.failures = true, q.events.FailedUserEvents()
	}
	return q.submitMarker()
}

// closeFences is called while the driver's queue still takes commands.
func (q *Queue) closeFences() error {
	q.fences.mu.Lock()
	defer q.fences.mu.Unlock()
	return q.submitMarker()
}

// submitMarker queues the next marker, if a fence needs it. The caller holds the lock.
func (q *Queue) submitMarker() error {
	f := &q.fences
	m := f.next
	if m == nil || m.users == 0 || f.passed.Load() == f.made.Load() {
		return nil
	}
	f.next = nil
	m.event, m.err = q.SubmitOwn(&Command{Kind: Marker, WantsEvent: true})
	return m.err
}

// pass notes that the commands of the fences up to that number have ended.
func (f *fences) pass(number uint64) {
	for old := f.passed.Load(); old < number && !f.passed.CompareAndSwap(old, number); {
		old = f.passed.Load()
	}
}

// Queue returns the queue of f's commands.
func (f Fence) Queue() *Queue { return f.queue }

// Finished reports whether a Finish has waited for f's commands.
func (f Fence) Finished() bool { return f.number <= f.queue.fences.passed.Load() }

// Event returns an event that follows f's commands and is under way, or nil if they have
// ended. It is valid until f is released.
func (f Fence) Event() (*event.Event, error) {
	done, err := f.markerEvent()
	if done == nil {
		return nil, err
	}
	return done, done.Flush()
}

func (f Fence) markerEvent() (*event.Event, error) {
	fences := &f.queue.fences
	fences.mu.Lock()
	defer fences.mu.Unlock()
	if f.Finished() {
		return nil, nil
	}
	if f.marker == fences.next {
		_ = f.queue.submitMarker() // The marker keeps the error.
	}
	return f.marker.event, f.marker.err
}

// Release frees f.
func (f Fence) Release() error {
	fences := &f.queue.fences
	fences.mu.Lock()
	f.marker.users--
	unused, done := f.marker.users == 0, f.marker.event
	fences.mu.Unlock()
	if !unused || done == nil {
		return nil
	}
	return done.ReleaseChecked()
}

// Follow makes the commands that q is given from now on wait for those of f.
func (q *Queue) Follow(f Fence) error {
	if f.queue == q && q.InOrder() {
		return nil
	}
	done, err := f.Event()
	if done == nil || err != nil {
		return err
	}
	_, err = q.SubmitOwn(&Command{Kind: Barrier, Waits: []*event.Event{done}})
	return err
}
