package command

import (
	"context"
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Monitor watches the commands of one queue, and the waits for them. Tracing and package
// rttest have monitors. Several goroutines may call its methods at once.
type Monitor interface {
	// Submit is called in place of next. It may refuse c, or pass on a changed copy.
	// It follows the rules of [Queue.Submit]: if it asks next for an event that c does
	// not want, it keeps or releases that event itself.
	Submit(c *Command, next SubmitFunc) (*event.Event, error)
	// Wait is called in place of wait, which waits for the command of done or, if that
	// is nil, for all that are queued. Its error goes to the user's program. An event
	// can be waited for after its queue is closed.
	Wait(done *event.Event, wait func() error) error
	// Close is called when the queue is destroyed. Its commands may still be running.
	Close() error
}

// SubmitFunc hands a command to the next monitor, or to the driver.
type SubmitFunc func(*Command) (*event.Event, error)

// Option is what rt.QueueOption is defined as, so that packages beside rt can make one.
type Option struct {
	flags  cl.QueueFlag
	attach *func(*Queue) // a pointer, so that options can be compared
}

// NewOption returns an option that adds flags to a queue's own, and calls attach, unless
// that is nil, before the queue is first used.
func NewOption(flags cl.QueueFlag, attach func(*Queue)) Option {
	if attach == nil {
		return Option{flags: flags}
	}
	return Option{flags, &attach}
}

// Flags returns the properties that o asks for.
func (o Option) Flags() cl.QueueFlag { return o.flags }

// Apply attaches the monitors of o to a new queue.
func (o Option) Apply(q *Queue) {
	if o.attach != nil {
		(*o.attach)(q)
	}
}

// AddMonitor is for a queue that is not yet in use. A command passes through the
// monitors in the order in which they were added.
func (q *Queue) AddMonitor(m Monitor) {
	q.monitors, q.isSpecial = append(q.monitors, m), true
}

// Monitors returns what AddMonitor has added.
func (q *Queue) Monitors() []Monitor { return q.monitors }

// submitMonitored gives the monitors a copy of c. Otherwise every Command, on any
// queue, would have to be on the heap.
func (q *Queue) submitMonitored(c *Command) (*event.Event, error) {
	copied := *c
	done, err := q.submitFrom(0, &copied)
	c.Dst.Host = copied.Dst.Host
	return done, err
}

func (q *Queue) submitFrom(monitor int, c *Command) (*event.Event, error) {
	if monitor == len(q.monitors) {
		return q.submitToDriver(c)
	}
	return q.monitors[monitor].Submit(c, func(c *Command) (*event.Event, error) { return q.submitFrom(monitor+1, c) })
}

// Wait calls wait through the monitors. It is for every wait of the user's program:
// for the command of done or, if that is nil, for all that are queued.
func (q *Queue) Wait(done *event.Event, wait func() error) error {
	for _, m := range q.monitors {
		next := wait
		wait = func() error { return m.Wait(done, next) }
	}
	return wait()
}

// MonitoredQueue returns the queue of e's command if it has monitors, and otherwise nil.
func MonitoredQueue(e *event.Event) *Queue {
	if q, ok := e.Queue().(*Queue); ok && q.monitors != nil {
		return q
	}
	return nil
}

// Await is for every wait of the user's program for one command. It gives up when ctx ends. It
// reports the command's failure, but not the faults of kernels.
func Await(ctx context.Context, done *event.Event) error {
	if q := MonitoredQueue(done); q != nil {
		return q.Wait(done, func() error { return done.Wait(ctx) })
	}
	return done.Wait(ctx)
}

func (q *Queue) closeMonitors() (err error) {
	for _, m := range q.monitors {
		err = errors.Join(err, m.Close())
	}
	return err
}
