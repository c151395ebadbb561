package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func open(t *testing.T) *rt.Queue {
	t.Helper()
	q, err := rt.Open()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, q.Close()) })
	return q
}

func upload[T any](t *testing.T, q *rt.Queue, src ...T) *rt.Buffer[T] {
	t.Helper()
	b, err := rt.Upload(q, src)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

func download[T any](t *testing.T, q *rt.Queue, b *rt.Buffer[T]) []T {
	t.Helper()
	got, err := rt.Download(q, b)
	require.NoError(t, err)
	return got
}

// same compares as Go does, which passes over padding.
func same[T comparable](t *testing.T, want, got []T) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		require.True(t, want[i] == got[i], "element %d is %+v, want %+v", i, got[i], want[i])
	}
}

func TestOpen(t *testing.T) { t.Log("running on", open(t).Device()) }
