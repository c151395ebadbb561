package rt

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/stdio"
)

// Event stands for the last command recorded into it with [Queue.Record]. The
// zero value is ready to use, and counts as complete. Recording again reuses
// it, without allocating. An Event must not be copied after first use.
type Event struct {
	mu     sync.Mutex
	closed bool
	user   bool
	ref    *eventRef
	job    *job // whose queue the command is on, or nil
}

// eventRef is what the garbage collector watches in place of the Event, which may
// be a global variable or part of something larger. Once it is unreachable, its
// slot is emptied.
type eventRef struct{ slot *eventSlot }

// eventSlot holds the driver's event for the command last recorded.
type eventSlot struct {
	mu    sync.Mutex
	event *event.Event
}

func (s *eventSlot) swap(held *event.Event) error {
	s.mu.Lock()
	old := s.event
	s.event = held
	s.mu.Unlock()
	if old == nil {
		return nil
	}
	return old.ReleaseChecked()
}

// current returns the driver's event that e holds, which the caller releases. It
// returns nil if nothing was recorded.
func (e *Event) current() (*event.Event, error) {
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
	if slot.event == nil { // e is a copy of an Event that was closed
		return nil, errs.Closed("event")
	}
	return slot.event.Retain(), nil
}

func (e *Event) checkRecordable() error {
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

// set makes e another user of a driver's event. j may be nil.
func (e *Event) set(held *event.Event, j *job) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	e.job = j
	if e.ref == nil {
		e.ref = &eventRef{new(eventSlot)}
		runtime.AddCleanup(e.ref, func(s *eventSlot) { lifetime.Warn(s.swap(nil)) }, e.ref.slot)
	}
	held.Context().Scope.Postpone(e.ref.slot.swap(held.Retain())) // The new command is queued either way.
}

// Wait waits for the command, and returns an error if it failed. For a launch with a
// fault, or an asynchronous read of its results, it returns the [AccessError] each time.
func (e *Event) Wait(ctx context.Context) (err error) {
	defer errs.Annotate(&err, "wait")
	if err := checkContext(ctx); err != nil {
		return err
	}
	held, err := e.current()
	if held == nil {
		return err
	}
	defer held.Release()
	defer stdio.Flush()
	ctx, stop := e.within(ctx)
	defer stop()
	if err := command.Await(ctx, held); err != nil {
		return err
	}
	return held.ReportFaults(ctx)
}

// within is [job.within] for the job of e's command.
func (e *Event) within(ctx context.Context) (_ context.Context, stop func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.job.within(ctx)
}

// Done reports, without waiting, whether the command has ended. If so, it returns
// the error that [Event.Wait] would.
func (e *Event) Done() (bool, error) {
	held, err := e.current()
	if held == nil {
		return err == nil, err
	}
	defer held.Release()
	ended, err := held.Done()
	if q := command.MonitoredQueue(held); q != nil && ended {
		failure := err
		err = q.Wait(held, func() error { return failure })
	}
	if ended && err == nil {
		err = held.ReportFaults(context.Background())
	}
	return ended, err
}

// Profile says how long a command spent in each state, by the device's clock.
type Profile struct {
	Queued    time.Duration // on the host, before it was sent to the device
	Submitted time.Duration // on the device, before it started
	Run       time.Duration // running
}

// Profile waits for the command and returns its times, and any [AccessError] that
// [Event.Wait] would. Its queue must have been opened with [Profiling].
func (e *Event) Profile() (_ Profile, err error) {
	defer errs.Annotate(&err, "profile")
	held, err := e.current()
	if err != nil {
		return Profile{}, err
	}
	if held != nil {
		defer held.Release()
	}
	if held == nil || e.user {
		return Profile{}, errs.BadArgument("no command was recorded into the event")
	}
	if q := held.Queue(); q != nil && q.Flags()&cl.QueueProfiling == 0 {
		return Profile{}, errs.BadArgument("the queue was not opened with rt.Profiling()")
	}
	ctx, stop := e.within(context.Background())
	defer stop()
	if err := command.Await(ctx, held); err != nil {
		return Profile{}, err
	}
	var at [4]time.Duration
	for i, p := range []cl.Param{cl.ProfilingCommandQueued, cl.ProfilingCommandSubmit, cl.ProfilingCommandStart, cl.ProfilingCommandEnd} {
		if at[i], err = cl.Value[time.Duration](held.Handle().Profiling(), p); err != nil {
			return Profile{}, err
		}
	}
	between := func(from, to int) time.Duration {
		return held.Context().Quirks.ProfilingTime(int64(at[to] - at[from]))
	}
	return Profile{Queued: between(0, 1), Submitted: between(1, 2), Run: between(2, 3)}, held.ReportFaults(ctx)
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
