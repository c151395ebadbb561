package rt

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// submission is one command on its way to the driver. It keeps the queue, the
// events and whatever else the command uses from being destroyed until end.
type submission struct {
	queue  *queueState
	record *Event
	held   []*resource
	follow bool // one of held follows its commands
	marks  []*mark
	waits  []cl.Event // of the marks
	done   cl.Event
}

var submissions = sync.Pool{New: func() any { return new(submission) }}

// begin starts a command on t. The caller must call end.
func begin(t Target) (*submission, error) {
	l := resolve(t)
	return l.command.begin()
}

func (c *Command) begin() (*submission, error) {
	q, err := c.queue.acquire("queue")
	if err != nil {
		return nil, err
	}
	s := q.submission()
	s.record = c.record
	if c.count > 0 {
		err = cmp.Or(s.waitFor(c.waits[:c.count]), s.waitFor(c.more))
	}
	if err == nil && c.record != nil {
		err = c.record.recordable()
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

// submission starts a command that takes over the caller's use of q.
func (q *queueState) submission() *submission {
	s := submissions.Get().(*submission)
	s.queue = q
	return s
}

func (s *submission) waitFor(events []*Event) error {
	for _, e := range events {
		m, err := e.current()
		if err != nil {
			return err
		}
		if m == nil {
			continue
		}
		s.marks, s.waits = append(s.marks, m), append(s.waits, m.handle)
		if m.owner != s.queue.owner {
			return errs.OtherContext("event")
		}
		if m.queue != s.queue {
			if err := m.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *submission) end() {
	for _, r := range s.held {
		r.release()
	}
	releaseMarks(s.marks)
	s.queue.release()
	clear(s.held)
	clear(s.marks)
	*s = submission{held: s.held[:0], marks: s.marks[:0], waits: s.waits[:0]}
	submissions.Put(s)
}

// use keeps a resource of the queue's context alive until s ends.
func use[S managed](s *submission, r *ref[S], kind string) (S, error) {
	state, err := r.acquire(kind)
	if err != nil {
		return state, err
	}
	base := state.base()
	s.held = append(s.held, base)
	s.follow = s.follow || base.commands != nil
	return state, base.usableIn(s.queue.owner)
}

// A step queues one of the driver's commands.
type step func(cl.Queue, cl.Sync) error

// enqueue has f queue the command, without blocking, and records its event.
func (s *submission) enqueue(f step) error {
	_, err := s.submit(f, s.record != nil)
	return err
}

// enqueueSteps is enqueue for one or more steps. Each waits for the last, as
// the queue may be out of order.
func (s *submission) enqueueSteps(steps ...step) error {
	return s.enqueue(func(q cl.Queue, events cl.Sync) error {
		for _, f := range steps[:len(steps)-1] {
			var done cl.Event
			if err := f(q, cl.Sync{Waits: events.Waits, Done: &done}); err != nil {
				return err
			}
			s.marks = append(s.marks, newMark(done, s.queue.owner, s.queue))
			events.Waits = []cl.Event{done}
		}
		return steps[len(steps)-1](q, events)
	})
}

// enqueueMarked is enqueue for a caller that needs the command's event, which
// it may use until s ends.
func (s *submission) enqueueMarked(f step) (*mark, error) {
	return s.submit(f, true)
}

func (s *submission) submit(f step, marked bool) (*mark, error) {
	events := cl.Sync{Waits: s.waits}
	watch := len(s.waits) > 0 && s.queue.owner.gated.Load()
	fragile := &s.queue.owner.fragile
	fragile.beginEnqueue()
	defer fragile.endEnqueue()
	if watch {
		for _, m := range s.marks {
			if _, err := m.poll(); err != nil {
				return nil, fmt.Errorf("an event that it waits for: %w", err)
			}
		}
	}
	if watch || marked || s.follow || fragile.atRisk() {
		events.Done = &s.done
	}
	if err := f(s.queue.handle, events); err != nil || events.Done == nil {
		fragile.keep(s.marks...) // Some of its steps may be queued.
		return nil, err
	}
	m := s.markDone()
	fragile.keep(s.marks...)
	if watch {
		s.queue.watched.add(m)
	}
	if s.follow {
		s.tellHeld(m)
	}
	return m, nil
}

// markDone takes over the event that the driver has just returned.
func (s *submission) markDone() *mark {
	m := newMark(s.done, s.queue.owner, s.queue)
	s.marks = append(s.marks, m) // so that end releases it
	if s.record != nil {
		s.record.set(m)
	}
	return m
}

// nothing stands in for a command with no work, so that its events still count.
func (s *submission) nothing() error {
	if len(s.waits) == 0 && s.record == nil {
		return nil
	}
	return s.enqueue(cl.Queue.Marker)
}

// awaitEvents waits, on the host, for what the command must follow.
func (s *submission) awaitEvents() error {
	for _, m := range s.marks {
		if err := m.block(); err != nil {
			return fmt.Errorf("an event that it waits for: %w", err)
		}
	}
	s.waits = s.waits[:0]
	return nil
}

// complete has f run the command with the driver's blocking call, and reports
// whether it really succeeded: drivers return success for a transfer that was
// dropped because a command before it failed.
func (s *submission) complete(f func(q cl.Queue, block bool, events cl.Sync) error) error {
	if err := s.awaitEvents(); err != nil {
		return err
	}
	if c := s.queue.owner; c.fragile.on && c.gated.Load() || !c.enterDriver() {
		return s.completeApart(f)
	}
	defer leaveDriver()
	doubtful := s.queue.watched.active()
	if !doubtful && s.record == nil {
		return f(s.queue.handle, true, cl.Sync{})
	}
	if err := f(s.queue.handle, true, cl.Sync{Done: &s.done}); err != nil {
		return err
	}
	_, err := s.markDone().poll()
	return cmp.Or(s.queue.watched.failure(), err)
}

// completeApart is complete with the enqueue and the wait as two calls. Package
// cl moves the Go memory that f hands over to the heap, and f keeps it alive.
func (s *submission) completeApart(f func(q cl.Queue, block bool, events cl.Sync) error) error {
	done, err := s.enqueueMarked(func(q cl.Queue, events cl.Sync) error { return f(q, false, events) })
	if err != nil {
		return err
	}
	if err = done.block(); err != nil {
		if ended, _ := done.poll(); !ended { // The wait failed, and not the command.
			err = errors.Join(err, s.queue.handle.Finish())
		}
	}
	runtime.KeepAlive(f)
	return cmp.Or(s.queue.watched.failure(), err)
}

// enqueueOwn queues a command that the runtime needs for itself. The caller is
// using q, and releases the mark.
func (q *queueState) enqueueOwn(f step) (*mark, error) {
	q.owner.fragile.beginEnqueue()
	defer q.owner.fragile.endEnqueue()
	var event cl.Event
	if err := f(q.handle, cl.Sync{Done: &event}); err != nil {
		return nil, err
	}
	m := newMark(event, q.owner, q)
	q.owner.fragile.keep(m)
	return m, nil
}

// completeNothing is complete for a transfer of no bytes, which drivers refuse.
func (s *submission) completeNothing() error {
	if err := s.awaitEvents(); err != nil {
		return err
	}
	return s.nothing()
}

// Marker queues a command that does nothing. It completes after the events
// that t waits for or, with none, after every command queued before it.
func Marker(t Target) error { return synchronize(t, "marker", cl.Queue.Marker) }

// Barrier is a [Marker] that commands queued later also wait for, even on an
// [OutOfOrder] queue.
func Barrier(t Target) error { return synchronize(t, "barrier", cl.Queue.Barrier) }

func synchronize(t Target, name string, f step) (err error) {
	defer errs.Annotate(&err, name)
	s, err := begin(t)
	if err != nil {
		return err
	}
	defer s.end()
	return s.enqueue(f)
}
