package safety_test

import (
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/rttest"
	"github.com/clbindgen/clbindgen/rt/source"
)

// keep returns a value that was made without error, and closes it with the test.
func keep[C io.Closer](c C, err error) func(*testing.T) C {
	return func(t *testing.T) C {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, c.Close()) })
		return c
	}
}

func open(t *testing.T, options ...rt.QueueOption) *rt.Queue {
	t.Helper()
	return keep(rt.Open(options...))(t)
}

// openStrict returns a queue on which anything unchecked fails the test.
func openStrict(t *testing.T, options ...rt.QueueOption) *rt.Queue {
	t.Helper()
	return rttest.Open(t, options...)
}

func onPlatform(q *rt.Queue, prefix string) bool {
	return strings.HasPrefix(q.Device().Info().Platform.Name, prefix)
}

func upload[T any](t *testing.T, q *rt.Queue, src []T) *rt.Buffer[T] {
	t.Helper()
	return keep(rt.Upload(q, src))(t)
}

func download[T any](t *testing.T, q rt.Target, b *rt.Buffer[T]) []T {
	t.Helper()
	got, err := rt.Download(q, b)
	require.NoError(t, err)
	return got
}

// load returns the program in the file test.cl.
func load(t *testing.T, text string, options ...string) *rt.Program {
	t.Helper()
	return keep(source.Load(fstest.MapFS{"test.cl": {Data: []byte(text)}}, source.Config{Options: options}, "test.cl"))(t)
}
