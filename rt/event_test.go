package rt_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func userEvent(t testing.TB, q *rt.Queue) *rt.UserEvent {
	t.Helper()
	u, err := rt.NewUserEvent(q)
	require.NoError(t, err)
	closeLater(t, u)
	return u
}

// soon is a context for a wait that can never end by itself.
func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestEventsOrderCommands(t *testing.T) {
	loose := open(t, rt.OutOfOrder())
	for name, queues := range map[string][]*rt.Queue{"two queues": {open(t), open(t)}, "out of order": {loose, loose}} {
		a, b := upload(t, queues[0], []int32{1}), upload(t, queues[0], []int32{1})
		var last rt.Event
		for i := range 20 { // Any other order gives another number.
			require.NoError(t, add(queues[i%2].After(&last).Record(&last), a, b, 1))
			a, b = b, a
		}
		require.Equal(t, []int32{17711}, download(t, queues[0].After(&last), b), name)
		require.NoError(t, last.Close())
	}
}

func TestLongWaitList(t *testing.T) {
	q := open(t, rt.OutOfOrder())
	b := zeroed[int32](t, q, 9)
	events := make([]*rt.Event, b.Len())
	for i := range events {
		events[i] = new(rt.Event)
		require.NoError(t, b.FillAt(q.Record(events[i]), int32(i), i, 1))
	}
	require.Equal(t, count(0, 9), download(t, q.After(events[:6]...).After(events[6:]...), b))
}

func TestBarrier(t *testing.T) {
	q := open(t, rt.OutOfOrder())
	a, one := zeroed[int32](t, q, 1), upload(t, q, []int32{1})
	for range 20 {
		require.NoError(t, add(q, a, one, 1))
		require.NoError(t, rt.Barrier(q))
	}
	require.Equal(t, []int32{20}, download(t, q, a))
}

func TestContextCancelsTheWaitOnly(t *testing.T) {
	q := open(t)
	b, user := zeroed[int32](t, q, 1), userEvent(t, q)
	var done, empty rt.Event
	require.NoError(t, put(q.Over(1).After(&user.Event).Record(&done), b, 5))
	require.NoError(t, put(q.Over(0).After(&done).Record(&empty), b, 6))

	require.ErrorIs(t, empty.Wait(soon(t)), context.DeadlineExceeded, "a launch of size zero honours events")
	if !onPlatform(q, "Oclgrind") { // There the wait above holds up every other call.
		require.ErrorIs(t, q.Finish(soon(t)), context.DeadlineExceeded)
		ended, err := done.Done()
		require.NoError(t, err)
		require.False(t, ended)
	}
	require.NoError(t, user.Complete())
	require.NoError(t, empty.Wait(t.Context()))
	require.NoError(t, q.Finish(t.Context()))
	ended, err := done.Done()
	require.NoError(t, err)
	require.True(t, ended)
	require.Equal(t, []int32{5}, download(t, q, b))
	refused(t, user.Complete(), rt.ErrArgument, "already ended")
}

func TestFailedCommandIsReported(t *testing.T) {
	cause := errors.New("no input")
	for name, end := range map[string]func(*rt.UserEvent) error{
		"failed": func(u *rt.UserEvent) error { return u.Fail(cause) }, "abandoned": (*rt.UserEvent).Close,
	} {
		t.Run(name, func(t *testing.T) {
			q := openApart(t)
			b, user := zeroed[int32](t, q, 1), userEvent(t, q)
			var done rt.Event
			require.NoError(t, put(q.Over(1).After(&user.Event).Record(&done), b, 5))
			require.NoError(t, end(user))
			require.ErrorContains(t, done.Wait(t.Context()), "command failed")
			require.ErrorContains(t, q.Finish(t.Context()), "command failed")
			require.ErrorContains(t, put(q.Over(1).After(&done), b, 6), "an event that it waits for")
			require.ErrorContains(t, b.Read(q.After(&done), make([]int32, 1)), "an event that it waits for")
			if name == "failed" {
				require.ErrorIs(t, user.Wait(t.Context()), cause)
			}
			fresh, err := q.Context().Open(q.Device())
			require.NoError(t, err)
			closeLater(t, fresh)
			require.Equal(t, []int32{0}, download(t, fresh, b))
		})
	}
}

func TestFailureWithoutEventIsReported(t *testing.T) {
	q := openApart(t)
	b, user := zeroed[int32](t, q, 1), userEvent(t, q)
	require.NoError(t, put(q.Over(1).After(&user.Event), b, 5))
	require.NoError(t, put(q.Over(1), b, 6))
	require.NoError(t, user.Fail(errors.New("no input")))
	_, err := rt.Download(q, b)
	require.Error(t, err)
}

func TestProfile(t *testing.T) {
	q := open(t, rt.Profiling())
	b := zeroed[int32](t, q, 1<<14)
	var e rt.Event
	_, err := e.Profile()
	refused(t, err, rt.ErrArgument, "no command")
	require.NoError(t, put(q.Over(b.Len()).Record(&e), b, 1))
	p, err := e.Profile()
	require.NoError(t, err)
	require.Positive(t, p.Run)
	require.GreaterOrEqual(t, min(p.Queued, p.Submitted), time.Duration(0))

	require.NoError(t, put(open(t).Over(b.Len()).Record(&e), b, 1))
	_, err = e.Profile()
	refused(t, err, rt.ErrArgument, "rt.Profiling()")
}

func TestRefusedEvents(t *testing.T) {
	q := open(t)
	var unused, closed, other rt.Event
	require.NoError(t, unused.Wait(t.Context()))
	require.NoError(t, rt.Marker(q.After(&unused).Record(&closed)))
	require.NoError(t, closed.Close())
	require.NoError(t, closed.Close())
	require.NoError(t, rt.Marker(openApart(t).Record(&other)))
	closeLater(t, &other)

	refused(t, closed.Wait(t.Context()), rt.ErrClosed)
	refused(t, rt.Marker(q.After(&closed)), rt.ErrClosed)
	refused(t, rt.Marker(q.Record(&closed)), rt.ErrClosed)
	refused(t, rt.Marker(q.After(nil)), rt.ErrArgument, "event is nil")
	refused(t, rt.Marker(q.After(&other)), rt.ErrArgument, "another context")
	refused(t, rt.Marker(q.Record(&userEvent(t, q).Event)), rt.ErrArgument, "user event")
	refused(t, new(rt.UserEvent).Complete(), rt.ErrArgument, "nil")
	var none context.Context
	refused(t, q.Finish(none), rt.ErrArgument, "nil")
}

func TestEventOutlivesItsQueue(t *testing.T) {
	first, second := open(t), open(t)
	b := zeroed[int32](t, first, 1)
	var done rt.Event
	require.NoError(t, put(first.Over(1).Record(&done), b, 3))
	require.NoError(t, first.Close())
	require.Equal(t, []int32{3}, download(t, second.After(&done), b))
}
