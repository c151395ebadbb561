package rt_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func pinned[T any](t testing.TB, q *rt.Queue, n int) *rt.Pinned[T] {
	t.Helper()
	p, err := rt.NewPinned[T](q, n)
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

func TestPinnedTransfersAcrossQueues(t *testing.T) {
	copying, computing := open(t), open(t)
	host, a, b := pinned[int32](t, copying, 8), zeroed[int32](t, copying, 4), upload(t, copying, count(10, 4))
	require.Equal(t, 8, host.Len())
	require.NoError(t, host.Access(t.Context(), func(s []int32) error { copy(s, count(1, 3)); return nil }))

	var sent, computed rt.Event
	require.NoError(t, a.WriteAsync(copying.Record(&sent), 1, host, 0, 3))
	require.NoError(t, add(computing.After(&sent).Record(&computed), a, b, 4))
	require.NoError(t, a.ReadAsync(copying.After(&computed), 0, host, 4, 4))
	require.NoError(t, host.Access(t.Context(), func(s []int32) error {
		require.Equal(t, []int32{1, 2, 3, 0, 10, 12, 14, 16}, s)
		refused(t, a.ReadAsync(copying, 0, host, 0, 1), rt.ErrArgument, "in use")
		return nil
	}))
}

func TestPinnedOutlivesCloseWhileInUse(t *testing.T) {
	q := open(t)
	host, b, user := pinned[int32](t, q, 1000), zeroed[int32](t, q, 1000), userEvent(t, q)
	require.NoError(t, host.Access(t.Context(), func(s []int32) error { copy(s, count(0, 1000)); return nil }))
	require.NoError(t, b.WriteAsync(q.After(&user.Event), 0, host, 0, 1000))

	if !onPlatform(q, "Oclgrind") { // There a wait holds up every other call.
		require.ErrorIs(t, host.Access(soon(t), func([]int32) error { return nil }), context.DeadlineExceeded)
	}
	require.NoError(t, host.Close())
	refused(t, b.WriteAsync(q, 0, host, 0, 1), rt.ErrClosed, "pinned memory")
	require.NoError(t, user.Complete())
	require.Equal(t, count(0, 1000), download(t, q, b))
}
