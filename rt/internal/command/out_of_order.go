package command

import (
	"errors"
	"time"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// This file works around the faults of drivers' out-of-order queues.

// enqueueAlone makes the driver's call for c, for the quirk MarkerRacesEnqueues. A marker for all
// the commands so far also waits until no other library is queuing any.
func (q *Queue) enqueueAlone(c *Command, events cl.Sync) error {
	if (c.Kind == Marker || c.Kind == Barrier) && len(events.Waits) == 0 {
		if q.lentMu.TryLock() {
			defer q.lentMu.Unlock()
		} else if !IsInsideLend() {
			q.lentMu.Lock()
			defer q.lentMu.Unlock()
		}
	}
	q.enqueueMu.Lock()
	defer q.enqueueMu.Unlock()
	return c.enqueue(q.handle, events)
}

// submitBarrier queues a barrier, for the quirk BarrierForgetsBarrier. A marker does wait for the
// barrier before it, so one takes over the waits.
func (q *Queue) submitBarrier(c *Command) (*event.Event, error) {
	q.barrierMu.Lock()
	defer q.barrierMu.Unlock()
	if len(c.Waits) == 0 {
		return q.submitGuarded(c)
	}
	marker, err := q.submitGuarded(&Command{Kind: Marker, Waits: c.Waits, WantsEvent: true})
	if err != nil {
		return nil, err
	}
	defer marker.Release()
	barrier := *c
	barrier.Waits = []*event.Event{marker}
	return q.submitGuarded(&barrier)
}

// FinishInDriver is clFinish, or what stands for it with the quirk WaitsHangOutOfOrder.
func (q *Queue) FinishInDriver() error {
	if !q.events.MustPoll(q) {
		return q.handle.Finish()
	}
	marker, err := q.Mark(nil)
	if err != nil {
		return err
	}
	err = marker.Block()
	if ended, _ := marker.Poll(); ended {
		err = nil // Like clFinish, it reports no failure of a command.
	}
	return errors.Join(err, marker.ReleaseChecked())
}

// releaseWhenIdle releases the driver's queue in the background, for the quirk FreesQueueOnItsWorker.
func (q *Queue) releaseWhenIdle() error {
	last, err := q.Mark(nil)
	if err != nil {
		return errors.Join(err, q.handle.Release())
	}
	go func() {
		defer last.Release() // Until then, it keeps the context alive.
		_ = last.Block()     // Nobody is left to hear of a command's failure.
		time.Sleep(time.Second)
		q.events.Scope.Postpone(q.handle.Release())
	}()
	return nil
}
