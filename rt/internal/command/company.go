package command

import (
	"time"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// This file keeps the queues of many jobs fast on a driver with the quirk SpinsWhileWaiting.

// ExpectCompany is for a new queue that is one of many, each with a goroutine of its own. None of
// its commands may block, nor have host memory that is not pinned.
func (q *Queue) ExpectCompany() {
	if q.events.Quirks.SpinsWhileWaiting {
		q.isSpecial, q.isOneOfMany = true, true
	}
}

// maxGated is the most bytes of a transfer whose calls take turns. For a larger one, they are no
// longer what takes the time.
const maxGated = 64 << 10

// enter is called before the driver is given c, or is asked about it. Unless it reports false, the
// caller then unlocks the context's gate.
func (q *Queue) enter(c *Command) bool {
	if !q.isOneOfMany || len(c.Src.Host)+len(c.Dst.Host) > maxGated {
		return false
	}
	q.events.Gate.Lock()
	return true
}

// briefly is a few times as long as it takes to hand a wait to another goroutine.
const briefly = 100 * time.Microsecond

// pollBriefly gives c a moment to end, before a wait for it that may be cancelled.
func (q *Queue) pollBriefly(c *Command, done *event.Event) {
	if !q.isOneOfMany {
		return
	}
	var start time.Time // The first poll may have to wait for its turn.
	for start.IsZero() || time.Since(start) < briefly {
		isGated := q.enter(c)
		ended, err := done.Done()
		if isGated {
			q.events.Gate.Unlock()
		}
		if ended || err != nil { // The wait reports that.
			return
		}
		if start.IsZero() {
			start = time.Now()
		}
	}
}
