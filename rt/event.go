package rt

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Event stands for the last command recorded into it with [Queue.Record]. The
// zero value is ready to use, and counts as complete. Recording again reuses
// it, without allocating. An Event must not be copied after first use.
type Event struct {
	mu     sync.Mutex
	closed bool
	user   bool
	ref    *eventRef
}

// eventRef lets the collector free the mark of a forgotten Event, which may
// itself be a global variable or part of something larger.
type eventRef struct{ slot *eventSlot }

type eventSlot struct {
	mu   sync.Mutex
	mark *mark
}

func (s *eventSlot) swap(m *mark) error {
	s.mu.Lock()
	old := s.mark
	s.mark = m
	s.mu.Unlock()
	if old == nil {
		return nil
	}
	return old.close()
}

// current returns the event's mark, which the caller releases, or nil.
func (e *Event) current() (*mark, error) {
	if e == nil {
		return nil, errs.BadArgument("event is nil")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errs.Closed("event")
	}
	if e.ref == nil {
		return nil, nil
	}
	slot := e.ref.slot
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.mark == nil { // e is a copy of an Event that was closed
		return nil, errs.Closed("event")
	}
	return slot.mark.hold(), nil
}

func (e *Event) recordable() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closed:
		return errs.Closed("event")
	case e.user:
		return errs.BadArgument("cannot record into a user event")
	}
	return nil
}

// set makes e another user of m.
func (e *Event) set(m *mark) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	if e.ref == nil {
		e.ref = &eventRef{new(eventSlot)}
		runtime.AddCleanup(e.ref, func(s *eventSlot) { warn(s.swap(nil)) }, e.ref.slot)
	}
	m.owner.postpone(e.ref.slot.swap(m.hold())) // The new command is queued either way.
}

// Wait waits for the command, and returns an error if it failed.
func (e *Event) Wait(ctx context.Context) (err error) {
	defer errs.Annotate(&err, "wait")
	if err := checkContext(ctx); err != nil {
		return err
	}
	m, err := e.current()
	if m == nil {
		return err
	}
	defer m.release()
	return m.wait(ctx)
}

// Done reports, without waiting, whether the command has ended, and returns an
// error if it failed.
func (e *Event) Done() (bool, error) {
	m, err := e.current()
	if m == nil {
		return err == nil, err
	}
	defer m.release()
	if m.queue != nil && m.queue.device.quirks.RunsOnlyWhenWaited {
		return true, m.block() // It runs nothing unless somebody waits.
	}
	if err := m.flush(); err != nil {
		return false, err
	}
	return m.poll()
}

// Profile says how long a command spent in each state, by the device's clock.
type Profile struct {
	Queued    time.Duration // on the host, before it was sent to the device
	Submitted time.Duration // on the device, before it started
	Run       time.Duration // running
}

// Profile waits for the command and returns its times. Its queue must have
// been opened with [Profiling].
func (e *Event) Profile() (_ Profile, err error) {
	defer errs.Annotate(&err, "profile")
	m, err := e.current()
	if err != nil {
		return Profile{}, err
	}
	if m != nil {
		defer m.release()
	}
	if m == nil || e.user {
		return Profile{}, errs.BadArgument("no command was recorded into the event")
	}
	if m.queue != nil && m.queue.flags&cl.QueueProfiling == 0 {
		return Profile{}, errs.BadArgument("the queue was not opened with rt.Profiling()")
	}
	if err := m.block(); err != nil {
		return Profile{}, err
	}
	var at [4]time.Duration
	for i, p := range []cl.Param{cl.ProfilingCommandQueued, cl.ProfilingCommandSubmit, cl.ProfilingCommandStart, cl.ProfilingCommandEnd} {
		if at[i], err = cl.Value[time.Duration](m.handle.Profiling(), p); err != nil {
			return Profile{}, err
		}
	}
	return Profile{Queued: at[1] - at[0], Submitted: at[2] - at[1], Run: at[3] - at[2]}, nil
}

// Close frees the event. Its command still runs.
func (e *Event) Close() (err error) {
	if e == nil {
		return nil
	}
	defer errs.Annotate(&err, "close event")
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.ref == nil {
		return nil
	}
	return e.ref.slot.swap(nil)
}
