package rt

import (
	"context"
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// UserEvent is an event that the program itself completes, so that commands
// can be queued now and start later: q.After(&u.Event).
type UserEvent struct {
	Event
	control *lifetime.Ref[*event.UserEvent]
}

// NewUserEvent returns an event that is pending until Complete, Fail or Close.
func NewUserEvent(q *Queue) (_ *UserEvent, err error) {
	defer errs.Annotate(&err, "create user event")
	state, err := q.acquire()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	control, err := state.owner.events.NewUserEvent(state.owner.handle)
	if err != nil {
		return nil, err
	}
	u := &UserEvent{Event: Event{user: true}, control: lifetime.NewRef(control)}
	u.set(control.Event, nil)
	return u, nil
}

func (u *UserEvent) end(cause error) (err error) {
	defer errs.Annotate(&err, "end user event")
	if u == nil {
		u = new(UserEvent)
	}
	control, err := u.control.Acquire("user event")
	if err != nil {
		return err
	}
	defer control.Release()
	return control.End(cause)
}

// Complete lets the commands that wait for u start.
func (u *UserEvent) Complete() error { return u.end(nil) }

// Fail makes the commands that wait for u fail without running, and u's own
// Wait return cause. Drivers may fail the rest of those commands' queues too.
func (u *UserEvent) Fail(cause error) error {
	if cause == nil {
		return errs.BadArgument("fail user event: the cause is nil")
	}
	return u.end(cause)
}

// Close frees the event, and fails it if it is still pending.
func (u *UserEvent) Close() error {
	if u == nil {
		return nil
	}
	return errors.Join(u.control.Close(), u.Event.Close())
}

// event returns &u.Event, or nil if u is nil. The methods below exist because a
// promoted method would panic on a nil u.
func (u *UserEvent) event() *Event {
	if u == nil {
		return nil
	}
	return &u.Event
}

// Wait is [Event.Wait].
func (u *UserEvent) Wait(ctx context.Context) error { return u.event().Wait(ctx) }

// Done is [Event.Done].
func (u *UserEvent) Done() (bool, error) { return u.event().Done() }

// Profile fails, as a user event has no times.
func (u *UserEvent) Profile() (Profile, error) { return u.event().Profile() }

// Export is [Event.Export].
func (u *UserEvent) Export() (cl.Event, error) { return u.event().Export() }
