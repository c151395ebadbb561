package event

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// maxBlocked limits the goroutines that wait inside the driver. Each of them
// takes a thread, and Go ends a process that has 10,000.
const maxBlocked = 256

var blocked atomic.Int32

// StartBlocking reports whether the caller may wait inside the driver, in which
// case it must call StopBlocking afterwards. If not, it has to poll.
func (c *Context) StartBlocking() bool {
	if blocked.Add(1) <= maxBlocked {
		return true
	}
	if c.Quirks.RunsOnlyWhenWaited {
		return true // Polling would never end.
	}
	blocked.Add(-1)
	return false
}

// StopBlocking ends what StartBlocking allowed.
func (c *Context) StopBlocking() { blocked.Add(-1) }

// MustPoll reports whether no thread may wait inside the driver for the commands of q.
func (c *Context) MustPoll(q Queue) bool {
	return c.Quirks.WaitsHangOutOfOrder && q.Flags()&cl.QueueOutOfOrder != 0
}

// Block waits for the command, and returns an error if it failed.
func (e *Event) Block() error {
	if e.queue != nil && e.context.MustPoll(e.queue) || !e.context.StartBlocking() {
		return e.pollUntilDone()
	}
	waitErr := e.handle.Wait()
	e.context.StopBlocking()
	// Only the status says whether the command succeeded, and why it did not.
	ended, err := e.Poll()
	commandFailed := ended && err != nil
	if waitErr != nil && !commandFailed {
		return waitErr
	}
	return err
}

// pollUntilDone is Block without taking a thread.
func (e *Event) pollUntilDone() error {
	if err := e.Flush(); err != nil {
		return err
	}
	for pause := 50 * time.Microsecond; ; pause = min(pause+pause/8, 250*time.Millisecond) {
		if ended, err := e.Poll(); ended || err != nil {
			return err
		}
		time.Sleep(pause)
	}
}

// Wait is Block, but gives up when ctx ends. All who wait like that share one
// goroutine, which stays in the driver until the command ends.
func (e *Event) Wait(ctx context.Context) error {
	if e.Completed() {
		return nil
	}
	if ctx.Done() == nil {
		return e.Block()
	}
	if ended, err := e.Poll(); ended || err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if result := NewFuture(); e.waiter.CompareAndSwap(nil, result) {
		e.Retain()
		go func() {
			defer e.Release()
			result.Set(e.Block())
		}()
	}
	return e.waiter.Load().Wait(ctx)
}
