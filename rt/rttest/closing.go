package rttest

import (
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// patience is how long a closed queue may stay in use by a goroutine of its test.
const patience = 10 * time.Second

// closing follows the destruction of a queue and of those of its jobs, which is when their last findings
// come. That can be after Close has returned, and on another goroutine, if a parallel test is in a launch.
type closing struct{ unbegun, unended sync.WaitGroup }

// first is the option to put before all others. It lets the queue's commands end, unless a
// user event holds them up. Close alone may not wait for them while another test has a user
// event pending in the shared context.
func (c *closing) first() rt.QueueOption {
	return onClose(func(q *command.Queue) {
		c.unbegun.Done()
		if !q.WaitsForUser() {
			_ = q.FinishInDriver() // A test may have made a command fail on purpose.
		}
	})
}

// last is the option that notices when the queue has nothing more to report.
func (c *closing) last() rt.QueueOption {
	return rt.QueueOption(command.NewOption(0, func(q *command.Queue) {
		c.unbegun.Add(1)
		c.unended.Add(1)
		q.AfterFree(c.unended.Done)
	}))
}

// wait is for a queue that has been closed. It reports false if that or a job's is still in use.
func (c *closing) wait() bool {
	begun := make(chan struct{})
	go func() {
		c.unbegun.Wait()
		close(begun)
	}()
	select {
	case <-begun:
		c.unended.Wait()
		return true
	case <-time.After(patience):
		return false
	}
}

func onClose(f func(*command.Queue)) rt.QueueOption {
	return rt.QueueOption(command.NewOption(0, func(q *command.Queue) { q.AddMonitor(closeMonitor(func() { f(q) })) }))
}

// closeMonitor is a [command.Monitor] that is called when its queue is destroyed.
type closeMonitor func()

func (closeMonitor) Submit(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	return next(c)
}

func (closeMonitor) Wait(_ *event.Event, wait func() error) error { return wait() }

func (f closeMonitor) Close() error {
	f()
	return nil
}
