package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// Queue is a driver's queue. Its methods are for a caller that is using it.
type Queue struct {
	lifetime.Resource
	handle cl.Queue
	guard  *event.FailureGuard // nil unless its commands need one
	events *event.Context
	flags  cl.QueueFlag
	// mayFail holds the commands that wait for an event, in a context with user events.
	mayFail event.WatchList

	// finisher is the goroutine that calls clFinish for waits that can be given up.
	finisher struct {
		sync.Mutex
		running bool
		next    *event.Future // for those who came after the running clFinish began
	}
}

// Attach gives q one reference to handle, which Free releases. The caller
// initializes q.Resource.
func (q *Queue) Attach(handle cl.Queue, flags cl.QueueFlag, events *event.Context) {
	q.handle, q.flags, q.events, q.guard = handle, flags, events, events.Guard
}

// NewInternal returns a queue for the runtime's own commands, which never wait
// for a user event. It is never closed, and the caller frees it with the context.
func NewInternal(handle cl.Queue, events *event.Context) *Queue {
	return &Queue{handle: handle, events: events}
}

// Free releases the driver's queue. Commands already queued still run.
func (q *Queue) Free() error {
	return errors.Join(q.waitForFailures(), q.mayFail.Clear(), q.handle.Release())
}

// Handle returns the driver's handle.
func (q *Queue) Handle() cl.Queue { return q.handle }

// Flags returns the properties that the queue was made with.
func (q *Queue) Flags() cl.QueueFlag { return q.flags }

// Submit hands c to the driver. If c.WantsEvent is set and there is no error, it
// returns the command's event, which the caller releases.
func (q *Queue) Submit(c *Command) (*event.Event, error) {
	if q.guard != nil || c.WantsEvent || len(c.Waits) > 0 || len(c.Watchers) > 0 {
		return q.submitWithEvents(c)
	}
	return nil, c.enqueue(q.handle, cl.Sync{})
}

func (q *Queue) submitWithEvents(c *Command) (done *event.Event, err error) {
	if q.guard == nil {
		done, err = q.enqueue(c, false)
	} else {
		done, err = q.guard.Enqueue(c.Waits, func(needEvent bool) (*event.Event, error) { return q.enqueue(c, needEvent) })
	}
	if done != nil && !c.WantsEvent {
		done.Release()
		return nil, err
	}
	return done, err
}

// enqueue returns c's event if anybody needs it. Asking the driver for one adds a
// third to the time of a launch.
func (q *Queue) enqueue(c *Command, needEvent bool) (*event.Event, error) {
	mayFail := len(c.Waits) > 0 && q.events.HasUserEvents()
	var room [8]cl.Event
	events := cl.Sync{Waits: room[:0]}
	for _, e := range c.Waits {
		if mayFail {
			if _, err := e.Poll(); err != nil {
				return nil, WaitFailed(err)
			}
		}
		events.Waits = append(events.Waits, e.Handle())
	}
	var handle cl.Event
	if needEvent || mayFail || c.WantsEvent || len(c.Watchers) > 0 {
		events.Done = &handle
	}
	if err := c.enqueue(q.handle, events); err != nil || events.Done == nil {
		return nil, err
	}

	done := q.events.Wrap(handle, q)
	if mayFail {
		q.mayFail.Add(done)
	}
	for _, w := range c.Watchers {
		w.Add(done)
	}
	return done, nil
}

// WaitFailed returns the error for a command that waits for an event which
// failed with err.
func WaitFailed(err error) error { return fmt.Errorf("an event that it waits for: %w", err) }

// Run submits c, which has no Waits, and waits for it. It also reports the
// failure of an earlier command, because drivers return success for a transfer
// that was dropped for that reason. If it returns an event, which it may do along
// with an error, the caller releases it.
func (q *Queue) Run(c *Command) (*event.Event, error) {
	// A guard must not be held up by a call that blocks.
	if c.Kind.hasBlockingCall() && q.guard == nil && q.events.StartBlocking() {
		defer q.events.StopBlocking()
		return q.runInOneCall(c)
	}
	c.WantsEvent = true
	done, err := q.Submit(c)
	if err != nil {
		return nil, err
	}
	if err = done.Block(); err != nil {
		if ended, _ := done.Poll(); !ended {
			// The wait failed and not the command, which may still use host memory.
			err = errors.Join(err, q.handle.Finish())
		}
	}
	runtime.KeepAlive(c) // Package cl has moved its host memory to the heap.
	return done, cmp.Or(q.TakeFailure(), err)
}

func (q *Queue) runInOneCall(c *Command) (*event.Event, error) {
	c.blocking = true
	c.WantsEvent = c.WantsEvent || q.mayFail.Active()
	done, err := q.Submit(c)
	if done == nil {
		return nil, err
	}
	_, err = done.Poll()
	return done, cmp.Or(q.TakeFailure(), err)
}

// TakeFailure returns the first failure of a command since it was last called.
func (q *Queue) TakeFailure() error { return q.mayFail.TakeFailure() }

// Finish waits for the commands queued so far, or until ctx ends.
func (q *Queue) Finish(ctx context.Context) error {
	if ctx.Done() == nil && q.events.StartBlocking() {
		defer q.events.StopBlocking()
		return q.finishNow()
	}
	return q.finishLater().Wait(ctx)
}

func (q *Queue) finishNow() error { return errors.Join(q.waitForFailures(), q.handle.Finish()) }

// waitForFailures takes the commands that may fail out of the queue of a driver
// with the quirk FinishStopsAtFailure.
func (q *Queue) waitForFailures() (err error) {
	if !q.mayFail.Active() || !q.events.Quirks.FinishStopsAtFailure {
		return nil
	}
	for _, e := range q.mayFail.Pending() {
		if waitErr := e.Handle().Wait(); !errors.Is(waitErr, cl.ExecStatusErrorForEventsInWaitList) {
			err = errors.Join(err, waitErr)
		}
		e.Release()
	}
	return err
}

// finishLater has a goroutine call clFinish. Callers share it, so that waits
// given up do not pile up threads behind a long kernel.
func (q *Queue) finishLater() *event.Future {
	f := &q.finisher
	f.Lock()
	defer f.Unlock()
	if f.next == nil {
		f.next = event.NewFuture()
	}
	if !f.running {
		f.running = true
		q.Retain()
		go q.runFinisher()
	}
	return f.next
}

// runFinisher calls clFinish for as long as somebody is waiting for one.
func (q *Queue) runFinisher() {
	defer q.Release()
	f := &q.finisher
	for {
		f.Lock()
		result := f.next
		f.next, f.running = nil, result != nil
		f.Unlock()
		if result == nil {
			return
		}
		result.Set(q.finishNow())
	}
}
