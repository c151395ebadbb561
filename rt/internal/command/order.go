package command

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// This file has what package order needs of queues and kernels.

// MayBeHeld reports whether q may have a command that waits for a user event which is pending or
// has failed.
func (q *Queue) MayBeHeld() bool { return q.Line.MayBeHeld() }

// HasFailure implements [order.Queue].
func (q *Queue) HasFailure() bool { return q.mayFail.Active() }

// Seal implements [order.Queue].
func (q *Queue) Seal() { q.records.Seal() }

// Mark implements [order.Queue].
func (q *Queue) Mark(waits []*event.Event) (*event.Event, error) {
	done, err := q.SubmitOwn(&Command{Kind: Marker, Waits: waits, WantsEvent: true})
	if err != nil || q.events.Quirks.RunsOnlyWhenWaited {
		return done, err
	}
	if err := q.handle.Flush(); err != nil {
		return nil, errors.Join(err, done.ReleaseChecked())
	}
	return done, nil
}

// OrderBy makes launches of k take their order from the memory of a parameter. It returns the
// index for [order.Launch.Set], or -1 if k does not touch that memory.
func (k *Kernel) OrderBy(param int) int {
	reads, writes := k.uses(param)
	if !reads && !writes {
		return -1
	}
	return k.Order.Add(writes)
}
