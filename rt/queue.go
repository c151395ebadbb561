package rt

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Queue runs commands on one device. Goroutines may share a queue, but launch
// in parallel only with one each.
type Queue struct {
	// Queue is only a handle, so that a Command can refer to the same queue
	// without making its Target escape to the heap.
	ref *ref[*queueState]
}

type queueState struct {
	resource
	handle  cl.Queue
	device  *Device
	context *Context
	flags   cl.QueueFlag
	watched watchList

	// launching guards instances and the arguments set on each.
	launching launchLock
	instances map[*kernelState]*instance

	finishing struct {
		sync.Mutex
		running bool
		next    *outcome // for those who came after the running clFinish began
	}
}

// QueueOption changes how a queue works.
type QueueOption struct{ flags cl.QueueFlag }

// Profiling makes the queue time its commands, for [Event.Profile].
func Profiling() QueueOption { return QueueOption{cl.QueueProfiling} }

// OutOfOrder lets the queue run commands in any order that their events and
// barriers allow. That includes transfers: [Download] then waits only for its
// events, and not for earlier commands.
func OutOfOrder() QueueOption { return QueueOption{cl.QueueOutOfOrder} }

// Open returns a new queue on one of the context's devices.
func (c *Context) Open(d *Device, options ...QueueOption) (_ *Queue, err error) {
	defer errs.Annotate(&err, "open queue")
	owner, err := c.acquire()
	if err != nil {
		return nil, err
	}
	defer owner.release()
	if !slices.Contains(owner.devices, d) {
		return nil, errs.BadArgument("the context does not hold %s", d)
	}
	var flags cl.QueueFlag
	for _, o := range options {
		flags |= o.flags
	}
	if flags&cl.QueueOutOfOrder != 0 && !d.info.Queues.OutOfOrder {
		return nil, errs.Unsupported(d, "out-of-order queues")
	}
	handle, err := owner.handle.CreateQueue(d.id, flags)
	if err != nil {
		return nil, err
	}
	return c.wrapQueue(handle, d, flags), nil
}

// wrapQueue takes over one reference to handle. The caller has acquired c.
func (c *Context) wrapQueue(handle cl.Queue, d *Device, flags cl.QueueFlag) *Queue {
	owner := c.ref.state
	q := &queueState{handle: handle, device: d, context: c, flags: flags, instances: map[*kernelState]*instance{}}
	q.init("queue", owner, q.free)
	q.borrowed = true
	owner.mu.Lock()
	defer owner.mu.Unlock()
	owner.queues[q] = struct{}{}
	return &Queue{newRef(q)}
}

func (q *queueState) free() error {
	q.owner.mu.Lock()
	delete(q.owner.queues, q)
	q.owner.departed++
	q.owner.mu.Unlock()
	return errors.Join(q.settleSimulated(), q.dropInstances(nil), q.watched.free(), q.handle.Release(), q.owner.takePostponed())
}

func (q *Queue) reference() *ref[*queueState] {
	if q == nil {
		return nil
	}
	return q.ref
}

func (q *Queue) acquire() (*queueState, error) { return q.reference().acquire("queue") }

// Device returns the device that the queue runs on.
func (q *Queue) Device() *Device {
	if q.reference() == nil {
		return nil
	}
	return q.ref.state.device
}

// Context returns the context that the queue belongs to.
func (q *Queue) Context() *Context {
	if q.reference() == nil {
		return nil
	}
	return q.ref.state.context
}

// Flush starts the commands queued so far, without waiting for them.
func (q *Queue) Flush() (err error) {
	defer errs.Annotate(&err, "flush")
	state, err := q.acquire()
	if err != nil {
		return err
	}
	defer state.release()
	return state.handle.Flush()
}

// Finish waits for the commands queued so far, and reports a failure among
// them that no earlier Finish or transfer has reported. It also reports a
// failure to free something of its context after the Close had returned.
func (q *Queue) Finish(ctx context.Context) (err error) {
	defer errs.Annotate(&err, "finish")
	state, err := q.acquire()
	if err != nil {
		return err
	}
	defer state.release()
	if err := checkContext(ctx); err != nil {
		return err
	}
	if ctx.Done() == nil && state.owner.enterDriver() {
		err = state.drain()
		leaveDriver()
	} else {
		err = state.finishLater().wait(ctx)
	}
	if err != nil {
		return err
	}
	return errors.Join(state.watched.failure(), state.owner.takePostponed())
}

func (q *queueState) drain() error { return errors.Join(q.settleSimulated(), q.handle.Finish()) }

// settleSimulated takes the commands that may fail out of Oclgrind's queue. Its
// clFinish stops at one that does, and leaves earlier commands unrun; a wait for
// one of those crashes once the queue is gone.
func (q *queueState) settleSimulated() (err error) {
	if !q.watched.active() || !q.device.quirks.FinishStopsAtFailure {
		return nil
	}
	for _, m := range q.watched.pending() {
		if fault := m.handle.Wait(); !errors.Is(fault, cl.ExecStatusErrorForEventsInWaitList) {
			err = errors.Join(err, fault)
		}
		m.release()
	}
	return err
}

// finishLater has a goroutine call clFinish. Callers share it, so that waits
// given up do not pile up threads behind a long kernel.
func (q *queueState) finishLater() *outcome {
	f := &q.finishing
	f.Lock()
	defer f.Unlock()
	if f.next == nil {
		f.next = newOutcome()
	}
	if !f.running {
		f.running = true
		q.hold()
		go q.finishAll()
	}
	return f.next
}

func (q *queueState) finishAll() {
	defer q.release()
	for f := &q.finishing; ; {
		f.Lock()
		o := f.next
		f.next, f.running = nil, o != nil
		f.Unlock()
		if o == nil {
			return
		}
		o.settle(q.drain())
	}
}

// Close frees the queue. Commands already queued still run, and their events
// still work.
func (q *Queue) Close() error { return q.reference().close() }
