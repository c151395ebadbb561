package rttest_test

import (
	"context"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/rttest"
	"github.com/clbindgen/clbindgen/rt/source"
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

func TestBadAccessFailsTheTestUnlessItIsCollected(t *testing.T) {
	scatter := load(t, "faulty.cl").Kernel("scatter")
	overrun := func(t testing.TB, l rt.Launch, q *rt.Queue) {
		at := buffer[int32](t, q, 2)
		require.NoError(t, at.Write(q, []int32{0, 1 << 20}))
		launch(t, l, scatter, buffer[int32](t, q, 4), at)
	}
	for _, c := range []struct {
		name   string
		test   func(testing.TB, *rt.Queue)
		passes bool
	}{
		{"collected", func(t testing.TB, q *rt.Queue) {
			overrun(t, q.Over(2), q)
			require.ErrorIs(t, q.Finish(context.Background()), rt.ErrOutOfBounds)
		}, true},
		{"no wait", func(t testing.TB, q *rt.Queue) { overrun(t, q.Over(2), q) }, false},
		{"behind a user event", func(t testing.TB, q *rt.Queue) {
			start, err := rt.NewUserEvent(q)
			require.NoError(t, err)
			overrun(t, q.Over(2).After(&start.Event), q)
			require.NoError(t, start.Complete())
		}, false},
		{"returned by Do", func(t testing.TB, q *rt.Queue) {
			require.ErrorIs(t, q.Do(context.Background(), func(q *rt.Queue) error {
				overrun(t, q.Over(2), q)
				return nil
			}), rt.ErrOutOfBounds)
		}, true},
		{"in an abandoned job", func(t testing.TB, q *rt.Queue) {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			require.ErrorIs(t, q.Do(ctx, func(q *rt.Queue) error {
				overrun(t, q.Over(2), q)
				cancel()
				return nil
			}), context.Canceled)
		}, false},
		{"closed by the test", func(t testing.TB, q *rt.Queue) {
			overrun(t, q.Over(2), q)
			require.NoError(t, q.Close())
		}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			o := outcomeOf(t, func(t testing.TB) { c.test(t, rttest.Open(t)) })
			if c.passes {
				require.Empty(t, o.failures)
				return
			}
			require.Len(t, o.failures, 1)
			require.Regexp(t, `^kernel scatter: faulty.cl:5: work-item 1 .* out\[1048576\], but out has 4 elements \(no call`, o.failures[0])
		})
	}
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

func TestKernelThatCannotBeCheckedFailsTheTest(t *testing.T) {
	const kernel = `kernel void k(global int *a) { if (a[0]) printf("%s", "text" + a[0]); }`
	run := func(text string) []string {
		p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{}, "k.cl")
		require.NoError(t, err)
		closeLater(t, p)
		return outcomeOf(t, func(t testing.TB) {
			q := rttest.Open(t)
			launch(t, q.Over(1), p.Kernel("k"), buffer[int32](t, q, 1))
		}).failures
	}
	failures := run(kernel)
	require.Len(t, failures, 1)
	require.Contains(t, failures[0], "kernel k is not wholly checked: k.cl:1: ")
	require.Empty(t, run("//clbindgen:unchecked\n"+kernel))
}

func TestTooFewDimensionsAreRefused(t *testing.T) {
	const text = "kernel void k(global int *a) { a[get_global_id(1) * 2 + get_global_id(0)] = 1; }"
	p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{}, "k.cl")
	require.NoError(t, err)
	closeLater(t, p)
	q := rttest.Open(t)
	a := rt.BufferArg(buffer[int32](t, q, 4))
	require.ErrorContains(t, p.Kernel("k").Launch(q.Over(4), a), "kernel k: it is written for 2 dimensions, but the launch has 1; use Over2D")
	require.NoError(t, p.Kernel("k").Launch(q.Over2D(2, 1), a))
}
