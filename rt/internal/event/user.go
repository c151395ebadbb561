package event

import (
	"errors"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// UserEvent is the right to end a user event. Closing it fails the event, so
// that a forgotten one does not block its queues for ever.
type UserEvent struct {
	lifetime.Resource
	Event *Event

	mu    sync.Mutex
	ended bool
}

var errAbandoned = errors.New("it was closed before it was completed")

// NewUserEvent returns a pending user event. context is the driver's handle for c.
func (c *Context) NewUserEvent(context cl.Context) (*UserEvent, error) {
	handle, err := context.CreateUserEvent()
	if err != nil {
		return nil, err
	}
	u := &UserEvent{Event: c.WrapForeign(handle)}
	u.Init("user event", c.Scope, u.destroy)
	if c.Guard != nil {
		c.Guard.addUserEvent()
	}
	return u, nil
}

func (u *UserEvent) destroy() (err error) {
	if !u.ended {
		err = u.End(errAbandoned)
	}
	return errors.Join(err, u.Event.ReleaseChecked())
}

// End completes the event if cause is nil, and otherwise fails it.
func (u *UserEvent) End(cause error) (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.ended {
		return errs.BadArgument("it has already ended")
	}
	status := cl.Complete
	if cause != nil {
		status = cl.Status(cl.ExecStatusErrorForEventsInWaitList)
		u.Event.cause.Store(&cause)
	}
	if guard := u.Event.context.Guard; guard != nil {
		err = guard.endUserEvent(u.Event.handle, status)
	} else {
		err = u.Event.handle.SetStatus(status)
	}
	if err != nil {
		return err
	}
	u.ended = true
	u.Event.completed.Store(cause == nil)
	if cause != nil {
		u.Event.context.failedUserEvents.Add(1)
	}
	u.Event.context.pendingUserEvents.Add(-1)
	return nil
}
