package device

import (
	"os"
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

// The other tests prove nothing about a driver unless they really run on it.
func TestOpen(t *testing.T) {
	q := open(t)
	t.Log("running on", q.Device())
	platform := q.Device().Info().Platform
	require.Contains(t, platform.Name+" "+platform.Version, os.Getenv("RT_TEST_PLATFORM"))
	require.Equal(t, []int32{1, 2, 3}, download(t, q, upload[int32](t, q, 1, 2, 3)))
}
