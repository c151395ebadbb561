package rt

import (
	"context"
	"errors"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// UserEvent is an event that the program itself completes, so that commands
// can be queued now and start later: q.After(&u.Event).
type UserEvent struct {
	Event
	gate *ref[*gate]
}

// gate is the right to end a user event. Closing it fails the event, so that a
// forgotten one does not block its queues for ever.
type gate struct {
	resource
	mark  *mark
	mu    sync.Mutex
	ended bool
}

var errAbandoned = errors.New("it was closed before it was completed")

// NewUserEvent returns an event that is pending until Complete, Fail or Close.
func NewUserEvent(q *Queue) (_ *UserEvent, err error) {
	defer errs.Annotate(&err, "create user event")
	state, err := q.acquire()
	if err != nil {
		return nil, err
	}
	defer state.release()
	handle, err := state.owner.handle.CreateUserEvent()
	if err != nil {
		return nil, err
	}
	state.owner.openGate()
	g := &gate{mark: newMark(handle, state.owner, nil)}
	g.init("user event", state.owner, g.free)
	u := &UserEvent{Event: Event{user: true}, gate: newRef(g)}
	u.set(g.mark)
	return u, nil
}

func (g *gate) free() (err error) {
	if !g.ended {
		err = g.end(errAbandoned)
	}
	return errors.Join(err, g.mark.close())
}

func (g *gate) end(cause error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended {
		return errs.BadArgument("it has already ended")
	}
	status := cl.Complete
	if cause != nil {
		status = cl.Status(cl.ExecStatusErrorForEventsInWaitList)
		g.mark.cause.Store(&cause)
	}
	err := g.owner.fragile.endGate(g.mark.handle, status)
	g.ended = err == nil
	return err
}

func (u *UserEvent) end(cause error) (err error) {
	defer errs.Annotate(&err, "end user event")
	if u == nil {
		u = new(UserEvent)
	}
	g, err := u.gate.acquire("user event")
	if err != nil {
		return err
	}
	defer g.release()
	return g.end(cause)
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
	return errors.Join(u.gate.close(), u.Event.Close())
}

// event is &u.Event. A promoted method would panic if u is nil.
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
