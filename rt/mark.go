package rt

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// mark is one of the driver's events, with a count of those who need it.
// Marks are reused, so that recording an event allocates nothing.
type mark struct {
	users   atomic.Int32
	handle  cl.Event
	owner   *contextState
	queue   *queueState // nil for a user event; it may be closed
	flushed atomic.Bool
	waiter  atomic.Pointer[outcome]
	cause   atomic.Pointer[error] // why a user event failed
}

var marks = sync.Pool{New: func() any { return new(mark) }}

// newMark takes over one reference to handle, and has one user.
func newMark(handle cl.Event, owner *contextState, queue *queueState) *mark {
	m := marks.Get().(*mark)
	m.handle, m.owner, m.queue = handle, owner, queue
	m.users.Store(1)
	owner.hold()
	return m
}

func (m *mark) hold() *mark {
	m.users.Add(1)
	return m
}

// release drops a user for whom a failure to free the event changes nothing.
func (m *mark) release() {
	owner := m.owner // Once closed, m is reused.
	owner.postpone(m.close())
}

func (m *mark) close() error {
	if m.users.Add(-1) > 0 {
		return nil
	}
	err := errors.Join(m.handle.Release(), m.owner.leave())
	*m = mark{}
	marks.Put(m)
	return err
}

// flush starts the mark's command, without which another queue could wait for
// it for ever. Closing a queue flushes it too.
func (m *mark) flush() error {
	if m.queue == nil || m.flushed.Load() || m.queue.device.quirks.RunsOnlyWhenWaited || m.queue.acquire() != nil {
		return nil
	}
	defer m.queue.release()
	err := m.queue.handle.Flush()
	m.flushed.Store(err == nil)
	return err
}

// poll reports whether the command has ended, and why it failed if it did.
func (m *mark) poll() (ended bool, err error) {
	status, err := m.handle.Status()
	if err != nil || status >= cl.Complete {
		return err == nil && status == cl.Complete, err
	}
	if cause := m.cause.Load(); cause != nil {
		return true, fmt.Errorf("user event failed: %w", *cause)
	}
	// Drivers use -1 for any failure, which as an error code would mislead.
	code := cl.Error(status)
	if code == cl.DeviceNotFound {
		code = cl.ExecStatusErrorForEventsInWaitList
	}
	return true, fmt.Errorf("command failed: %w", code)
}

// block waits for the command. Only its status says whether it succeeded.
func (m *mark) block() error {
	if !m.owner.enterDriver() {
		return m.doze()
	}
	waitErr := m.handle.Wait()
	leaveDriver()
	ended, err := m.poll()
	if ended && err != nil || waitErr == nil {
		return err
	}
	return waitErr
}

func (m *mark) wait(ctx context.Context) error {
	if ctx.Done() == nil {
		return m.block()
	}
	if ended, err := m.poll(); ended || err != nil {
		return err
	}
	if o := newOutcome(); m.waiter.CompareAndSwap(nil, o) {
		m.hold()
		go func() {
			defer m.release()
			o.settle(m.block())
		}()
	}
	return m.waiter.Load().wait(ctx)
}

// watchList follows commands until they end, so that one which fails is
// reported even if nobody recorded its event.
type watchList struct {
	count  atomic.Int32 // of marks, plus one for failed
	mu     sync.Mutex
	marks  []*mark
	limit  int // sweep when there are this many
	failed error
}

func (w *watchList) active() bool { return w.count.Load() > 0 }

func (w *watchList) add(m *mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.marks) >= w.limit {
		w.sweep()
		w.limit = 2*len(w.marks) + 32
	}
	w.marks = append(w.marks, m.hold())
	w.count.Store(int32(len(w.marks)) + 1)
}

func (w *watchList) sweep() {
	pending := w.marks[:0]
	for _, m := range w.marks {
		ended, err := m.poll()
		if w.failed == nil {
			w.failed = err
		}
		if ended {
			m.release()
		} else {
			pending = append(pending, m)
		}
	}
	clear(w.marks[len(pending):])
	w.marks = pending
}

// failure returns the first failure since it was last called.
func (w *watchList) failure() error {
	if !w.active() {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sweep()
	err := w.failed
	w.failed = nil
	w.count.Store(int32(len(w.marks)))
	return err
}

// pending returns the commands not known to have ended. The caller releases them.
func (w *watchList) pending() []*mark {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := make([]*mark, len(w.marks))
	for i, m := range w.marks {
		held[i] = m.hold()
	}
	return held
}

// freeAfter frees w and calls free once the commands have ended, without making
// its caller wait for them.
func (w *watchList) freeAfter(owner *contextState, free func() error) error {
	err := w.failure()
	if !w.active() {
		return errors.Join(err, free())
	}
	owner.hold()
	go func() {
		defer owner.release()
		for _, m := range w.pending() {
			_ = m.block() // The command's queue or event reports its failure.
			m.release()
		}
		owner.postpone(errors.Join(w.free(), free()))
	}()
	return err
}

func (w *watchList) free() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range w.marks {
		err = errors.Join(err, m.close())
	}
	w.marks = nil
	return err
}
