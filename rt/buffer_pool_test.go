package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func pool(t testing.TB, q *rt.Queue, limit int) *rt.Pool {
	t.Helper()
	p, err := rt.NewPool(q, limit)
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

func TestPoolReuses(t *testing.T) {
	q := openApart(t)
	p := pool(t, q, 4096)
	old := upload(t, q, count(0, 256), rt.Pooled(p))
	require.NoError(t, old.Close())
	require.Equal(t, 1024, p.Unused())
	require.NoError(t, q.Finish(t.Context()))

	b := zeroed[int32](t, q, 250, rt.Pooled(p), rt.Uninitialized())
	require.Zero(t, p.Unused())
	require.Equal(t, count(0, 250), download(t, q, b), "it is the same memory")
	refused(t, old.Fill(q, 1), rt.ErrClosed)
}

func TestPoolWaitsForCommandsOnOtherQueues(t *testing.T) {
	for _, closeQueue := range []bool{false, true} {
		q := openApart(t)
		if onPlatform(q, "Oclgrind") && closeQueue {
			continue // Its clReleaseCommandQueue waits for the commands.
		}
		slow, err := q.Context().Open(q.Device())
		require.NoError(t, err)
		closeLater(t, slow)
		p, user := pool(t, q, 1<<20), userEvent(t, q)
		old := zeroed[int32](t, q, 4, rt.Pooled(p))
		var done rt.Event
		require.NoError(t, put(slow.Over(4).After(&user.Event).Record(&done), old, -1))
		if closeQueue {
			require.NoError(t, slow.Close())
		}
		require.NoError(t, old.Close())

		b := zeroed[int32](t, q, 4, rt.Pooled(p))
		require.NoError(t, user.Complete())
		require.NoError(t, done.Wait(t.Context()))
		require.Equal(t, make([]int32, 4), download(t, q, b))
	}
}

func TestPoolLimit(t *testing.T) {
	q := openApart(t)
	p := pool(t, q, 3000)
	for _, c := range []struct{ size, unused int }{{1024, 1024}, {512, 1536}, {2048, 2560}, {4096, 2560}} {
		require.NoError(t, createFault[byte](q, c.size, rt.Pooled(p)))
		require.Equal(t, c.unused, p.Unused())
	}
	b := upload(t, q, count(0, 4), rt.Pooled(p))
	require.NoError(t, p.Close())
	require.Equal(t, count(0, 4), download(t, q, b))
	require.NoError(t, b.Close())
	require.Zero(t, p.Unused())

	refused(t, createFault[byte](q, 1, rt.Pooled(p)), rt.ErrClosed, "pool")
	refused(t, createFault[byte](q, 1, rt.Pooled(nil)), rt.ErrArgument, "pool is nil")
	refused(t, createFault[byte](q, 1, rt.Pooled(pool(t, open(t), 1))), rt.ErrArgument, "another context")
	refused(t, createFault[byte](q, 1, rt.Pooled(p), rt.ZeroCopy()), rt.ErrArgument, "ZeroCopy")
}
