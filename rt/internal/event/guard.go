package event

import (
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// FailureGuard is the whole work-around for the quirk FreesFailedEvents. It keeps
// such a driver from crashing when a user event fails, in two ways.
//
// The driver frees the event of each command that fails, unless somebody holds a
// reference, and uses it again as the command's other predecessors end. So while
// a user event is pending, the guard keeps the event of every command.
//
// The driver also cannot cope with a user event that fails during an enqueue, so
// the guard makes the two take turns. That would deadlock on other drivers, whose
// enqueue may block until a user event ends.
type FailureGuard struct {
	// userEventsMu is held for reading to enqueue, and for writing to add or end a
	// user event, or by BetweenEnqueues.
	userEventsMu sync.RWMutex
	pending      int  // user events that have not ended
	anyFailed    bool // whether a user event has failed since none was pending

	keptMu  sync.Mutex
	kept    []*Event
	pruneAt int // the length of kept at which to look for completed commands

	releasing sync.Mutex // makes releaseAfterQueues take one thread at most
}

// Enqueue calls enqueue, which queues one command that waits for waits, without
// blocking. If needEvent is true, it must return the command's event.
func (g *FailureGuard) Enqueue(waits []*Event, enqueue func(needEvent bool) (*Event, error)) (*Event, error) {
	g.userEventsMu.RLock()
	defer g.userEventsMu.RUnlock()
	if g.pending == 0 {
		return enqueue(false)
	}
	done, err := enqueue(true)
	if err != nil {
		return nil, err
	}
	g.keep(done, waits)
	return done, nil
}

// BetweenEnqueues calls f while no command is being enqueued. If one is, it does nothing.
func (g *FailureGuard) BetweenEnqueues(f func() error) error {
	if !g.userEventsMu.TryLock() {
		return nil
	}
	defer g.userEventsMu.Unlock()
	return f()
}

func (g *FailureGuard) keep(done *Event, waits []*Event) {
	g.keptMu.Lock()
	defer g.keptMu.Unlock()
	if len(g.kept) >= g.pruneAt {
		g.kept = slices.DeleteFunc(g.kept, releaseIfCompleted)
		g.pruneAt = nextPrune(len(g.kept))
	}
	g.kept = append(g.kept, done.Retain())
	for _, e := range waits {
		g.kept = append(g.kept, e.Retain())
	}
}

func releaseIfCompleted(e *Event) bool {
	if ended, err := e.Poll(); !ended || err != nil {
		return false
	}
	e.Release()
	return true
}

// addUserEvent is called before any command can wait for a new user event.
func (g *FailureGuard) addUserEvent() {
	g.userEventsMu.Lock()
	defer g.userEventsMu.Unlock()
	g.pending++
}

// endUserEvent sets the status of a user event. If it was the last one pending,
// the kept events are released.
func (g *FailureGuard) endUserEvent(handle cl.Event, status cl.Status) error {
	g.userEventsMu.Lock()
	defer g.userEventsMu.Unlock()
	if err := handle.SetStatus(status); err != nil {
		return err
	}
	if status != cl.Complete {
		g.anyFailed = true
	}
	g.pending--
	if g.pending > 0 {
		return nil
	}
	if g.anyFailed {
		go g.releaseAfterQueues(g.kept)
	} else {
		ReleaseAll(g.kept)
	}
	g.kept, g.pruneAt, g.anyFailed = nil, 0, false
	return nil
}

// releaseAfterQueues releases events once everything on their queues has ended.
func (g *FailureGuard) releaseAfterQueues(events []*Event) {
	g.releasing.Lock()
	defer g.releasing.Unlock()
	finished := map[Queue]bool{}
	for _, e := range events {
		if e.queue == nil || finished[e.queue] {
			continue
		}
		finished[e.queue] = true
		// The queue may be closed, but this driver's events keep it alive.
		e.context.Scope.Postpone(e.queue.Handle().Finish())
	}
	ReleaseAll(events)
}
