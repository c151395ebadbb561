package rttest_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/rttest"
)

func TestQueueIsClosedWithTheTest(t *testing.T) {
	var q *rt.Queue
	require.Empty(t, outcomeOf(t, func(t testing.TB) {
		q = rttest.Open(t)
		require.NoError(t, q.Finish(context.Background()))
	}).failures)
	require.ErrorIs(t, q.Finish(context.Background()), rt.ErrClosed)

	require.Empty(t, outcomeOf(t, func(t testing.TB) { require.NoError(t, rttest.Open(t).Close()) }).failures)
}

func TestOptionsReachTheQueue(t *testing.T) {
	q := rttest.Open(t, rt.Profiling())
	var done rt.Event
	closeLater(t, &done)
	a := buffer[float32](t, q, 4)
	require.NoError(t, kernels.VecAdd(q.Record(&done), a, buffer[float32](t, q, 4), 4))
	require.NoError(t, done.Wait(t.Context()))
	_, err := done.Profile()
	require.NoError(t, err)
}

func TestNoDeviceIsAFailure(t *testing.T) {
	t.Setenv("CLBINDGEN_DEVICE", "no such device")
	o := outcomeOf(t, func(t testing.TB) {
		rttest.Open(t)
		t.Error("the test went on")
	})
	require.Len(t, o.failures, 1)
	require.Contains(t, o.failures[0], `CLBINDGEN_DEVICE="no such device"`)
}

func TestEachDevice(t *testing.T) {
	var visited []*rt.Device
	rttest.EachDevice(t, func(_ *testing.T, q *rt.Queue) { visited = append(visited, q.Device()) })
	all, err := rt.Devices()
	require.NoError(t, err)
	require.Equal(t, all, visited)
}

func BenchmarkCheckedLaunch(b *testing.B) {
	rttest.EachDevice(b, func(b *testing.B, q *rt.Queue) {
		x, y := buffer[float32](b, q, 64), buffer[float32](b, q, 64)
		for b.Loop() {
			require.NoError(b, kernels.VecAdd(q, x, y, 64))
		}
		require.NoError(b, q.Finish(b.Context()))
	})
}
