package rt

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/stdio"
	"github.com/clbindgen/clbindgen/rt/internal/trace"
)

// Queue runs commands on one device. Goroutines may share a queue, but launch
// in parallel only with one each.
//
// Commands that share memory, where one of them writes, run in the order of their calls, on any
// queues of a context.
type Queue struct {
	// Queue is only a handle, so that a Command can refer to the same queue
	// without making its Target escape to the heap.
	ref *lifetime.Ref[*queueState]
}

type queueState struct {
	// launchLock is held for the length of a launch. It guards kernels, and the
	// arguments that are set on each.
	launchLock lifetime.BorrowLock
	kernels    kernelTable
	owner      *contextState
	// isLent is set if it is one of those that lender lends to jobs. Otherwise lender is its own.
	isLent bool

	command.Queue
	device  *Device
	context *Context
	lender  *lender
	job     atomic.Pointer[job] // that has it, or nil
}

// QueueOption changes how a queue works.
type QueueOption command.Option

// Profiling makes the queue time its commands, for [Event.Profile].
func Profiling() QueueOption { return QueueOption(command.NewOption(cl.QueueProfiling, nil)) }

// OutOfOrder lets the queue run commands in any order that their memory, events and
// barriers allow. That includes transfers: [Download] then waits only for its
// events, and for the earlier commands that write its buffer.
func OutOfOrder() QueueOption { return QueueOption(command.NewOption(cl.QueueOutOfOrder, nil)) }

// Open returns a new queue on one of the context's devices.
func (c *Context) Open(d *Device, options ...QueueOption) (_ *Queue, err error) {
	defer errs.Annotate(&err, "open queue")
	owner, err := c.acquire()
	if err != nil {
		return nil, err
	}
	defer owner.Release()
	if !slices.Contains(owner.devices, d) {
		return nil, errs.BadArgument("the context does not hold %s", d)
	}
	var flags cl.QueueFlag
	for _, o := range options {
		flags |= command.Option(o).Flags()
	}
	if flags&cl.QueueOutOfOrder != 0 && !d.info.Queues.OutOfOrder {
		return nil, errs.Unsupported(d, "out-of-order queues")
	}
	q, err := c.openState(d, flags, options)
	if err != nil {
		return nil, err
	}
	return q.newHandle(flags, options), nil
}

// openState makes a queue of the driver's, and its state. The caller is using c's state.
func (c *Context) openState(d *Device, flags cl.QueueFlag, options []QueueOption) (*queueState, error) {
	traceFile, err := trace.FileFromEnvironment()
	if err != nil {
		return nil, err
	}
	if traceFile != nil {
		flags |= queueTraced
	}
	handle, err := c.ref.State.handle.CreateQueue(d.id, driverFlags(flags))
	if err != nil {
		return nil, err
	}
	return c.wrapQueue(handle, d, flags, options), nil
}

// wrapQueue takes over one reference to handle. The caller is using c's state.
func (c *Context) wrapQueue(handle cl.Queue, d *Device, flags cl.QueueFlag, options []QueueOption) *queueState {
	owner := c.ref.State
	q := &queueState{owner: owner, device: d, context: c}
	q.Init("queue", &owner.Scope, q.free)
	q.Borrow(&q.launchLock)
	q.Attach(handle, flags&^queueTraced, owner.events)
	q.AllowChecks(recordMemory{owner, d})
	apply := func(observers bool) {
		for _, o := range options {
			if o := command.Option(o); (o.Flags() == queueTraced) == observers {
				o.Apply(&q.Queue)
			}
		}
	}
	// Tracing comes last, so that it sees what other monitors give to the driver.
	apply(false)
	q.traceIfAsked(flags)
	apply(true)
	owner.addQueue(q)
	return q
}

// newHandle makes q one of the user's queues. Its jobs get queues with the flags and options.
func (q *queueState) newHandle(flags cl.QueueFlag, options []QueueOption) *Queue {
	q.lender = &lender{context: q.context, device: q.device, flags: flags, options: slices.Clone(options)}
	return &Queue{lifetime.NewRef(q)}
}

func (q *queueState) free() (err error) {
	q.owner.removeQueue(q)
	if !q.isLent {
		err = q.lender.close()
	}
	return errors.Join(err, q.dropKernels(nil), q.Free(), q.owner.TakePostponed())
}

func (q *Queue) reference() *lifetime.Ref[*queueState] {
	if q == nil {
		return nil
	}
	return q.ref
}

func (q *Queue) acquire() (*queueState, error) {
	state, _, err := acquireQueue(q.reference())
	return state, err
}

// Device returns the device that the queue runs on.
func (q *Queue) Device() *Device {
	if q.reference() == nil {
		return nil
	}
	return q.ref.State.device
}

// Context returns the context that the queue belongs to.
func (q *Queue) Context() *Context {
	if q.reference() == nil {
		return nil
	}
	return q.ref.State.context
}

// Flush starts the commands queued so far, without waiting for them.
func (q *Queue) Flush() (err error) {
	defer errs.Annotate(&err, "flush")
	state, err := q.acquire()
	if err != nil {
		return err
	}
	defer state.Release()
	return state.Handle().Flush()
}

// Finish waits for the commands queued so far, and reports a failure among
// them that no earlier Finish or transfer has reported. It also reports a
// failure to free something of its context after the Close had returned, and
// each [AccessError] of the queue's launches that no other call has returned.
// What kernels have printed is on standard output when it returns.
func (q *Queue) Finish(ctx context.Context) (err error) {
	defer errs.Annotate(&err, "finish")
	state, j, err := acquireQueue(q.reference())
	if err != nil {
		return err
	}
	defer state.Release()
	if err := checkContext(ctx); err != nil {
		return err
	}
	ctx, stop := j.within(ctx)
	defer stop()
	if err = state.finish(ctx); err != nil && ctx.Err() != nil {
		return err
	}
	return errors.Join(err, state.owner.TakePostponed())
}

// finish waits for q's commands, and returns their failures and faults.
func (q *queueState) finish(ctx context.Context) error {
	err := q.Finish(ctx)
	stdio.Flush()
	if err != nil && ctx.Err() != nil {
		return err // The commands may still be running.
	}
	return errors.Join(q.TakeFailure(), err)
}

// Close frees the queue. Commands already queued still run, and their events
// still work. It waits for launches with checks on the device, and returns and logs
// each [AccessError] that no other call has returned. If a user event may hold
// them up, it does not wait, and they are only logged. On the queue of a job, it only
// makes later calls fail.
func (q *Queue) Close() error {
	ref := q.reference()
	if ref == nil || !ref.State.isLent {
		return ref.Close()
	}
	if j := q.job(); j != nil {
		j.revoke()
	}
	return nil
}

// Marker queues a command that does nothing. It completes after the events
// that t waits for or, with none, after every command queued before it.
func Marker(t Target) error { return synchronize(t, command.Marker) }

// Barrier is a [Marker] that commands queued later also wait for, even on an
// [OutOfOrder] queue.
func Barrier(t Target) error { return synchronize(t, command.Barrier) }

func synchronize(t Target, kind command.Kind) (err error) {
	defer errs.Annotate(&err, kind.String())
	s, err := begin(t)
	if err != nil {
		return err
	}
	defer s.end()
	return s.enqueue(command.Command{Kind: kind})
}
