package rt_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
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

func sibling(t testing.TB, q *rt.Queue, options ...rt.QueueOption) *rt.Queue {
	t.Helper()
	other, err := q.Context().Open(q.Device(), options...)
	require.NoError(t, err)
	closeLater(t, other)
	return other
}

// keepBusy queues enough work that the commands after it are still to run for a while.
func keepBusy(t testing.TB, q *rt.Queue) {
	t.Helper()
	size := 16 << 20
	if onPlatform(q, "Oclgrind") { // It runs nothing until it is waited for.
		size = 1
	}
	b := zeroed[byte](t, q, size, rt.Uninitialized())
	for range 4 {
		require.NoError(t, errors.Join(b.Fill(q, 1), rt.Barrier(q)))
	}
	require.NoError(t, b.Close())
}

func TestPoolReusesAtOnceOnOneQueue(t *testing.T) {
	const size = 4 << 20
	for _, clearing := range []rt.MemOption{rt.Uninitialized(), {}} {
		q := openApart(t)
		sibling(t, q) // It plays no part.
		p, total := pool(t, q, 1<<30), zeroed[int32](t, q, 1)
		keepBusy(t, q)
		for i := range int32(100) {
			b := zeroed[int32](t, q, size/4, rt.Pooled(p), clearing)
			require.NoError(t, put(q.Over(1), b, i))
			require.NoError(t, add(q, total, b, 1))
			require.NoError(t, b.Close())
			require.Equal(t, size, p.Unused(), "one block is enough")
		}
		require.Equal(t, []int32{4950}, download(t, q, total))
	}
}

// busyBlock returns a buffer on q whose memory is yet to be filled with -1 for an earlier one.
func busyBlock(t *testing.T, q *rt.Queue, p *rt.Pool, options ...rt.MemOption) *rt.Buffer[int32] {
	t.Helper()
	old := zeroed[int32](t, q, 4, rt.Pooled(p), rt.Uninitialized())
	keepBusy(t, q)
	require.NoError(t, old.Fill(q, -1))
	require.NoError(t, old.Close())
	b := zeroed[int32](t, q, 4, append(options, rt.Pooled(p))...)
	require.Zero(t, p.Unused())
	return b
}

// waysToWrite each set the four elements of a buffer to 7, on a queue.
func waysToWrite(t *testing.T) map[string]func(*rt.Queue, *rt.Buffer[int32]) error {
	sevens := []int32{7, 7, 7, 7}
	fillRaw := func(q cl.Queue, m cl.Mem) error { return q.FillBuffer(m, []byte{7, 0, 0, 0}, 0, 16, cl.Sync{}) }
	return map[string]func(*rt.Queue, *rt.Buffer[int32]) error{
		"launch": func(q *rt.Queue, b *rt.Buffer[int32]) error { return put(q.Over(4), b, 7) },
		"write":  func(q *rt.Queue, b *rt.Buffer[int32]) error { return b.Write(q, sevens) },
		"copy":   func(q *rt.Queue, b *rt.Buffer[int32]) error { return rt.Copy(q, b, upload(t, q, sevens)) },
		"map": func(q *rt.Queue, b *rt.Buffer[int32]) error {
			return b.Map(q, rt.MapOverwrite, func(s []int32) error { copy(s, sevens); return nil })
		},
		"view": func(q *rt.Queue, b *rt.Buffer[int32]) error {
			view, err := rt.View[int32](b, 0, 4)
			require.NoError(t, err)
			return errors.Join(put(q.Over(4), view, 7), view.Close())
		},
		"image": func(q *rt.Queue, b *rt.Buffer[int32]) error {
			image, err := rt.NewImage1DBuffer(q, rInt, b)
			require.NoError(t, err)
			return errors.Join(image.Fill(q, rt.Color{R: 7}), image.Close())
		},
		"WithBuffers": func(q *rt.Queue, b *rt.Buffer[int32]) error {
			return rt.WithBuffers(q, func(q cl.Queue, m []cl.Mem) error { return fillRaw(q, m[0]) }, b)
		},
		"Export": func(q *rt.Queue, b *rt.Buffer[int32]) error {
			m, err := b.Export()
			require.NoError(t, err)
			return errors.Join(rt.WithQueue(q, func(q cl.Queue) error { return fillRaw(q, m) }), m.Release())
		},
	}
}

func TestBusyBlockOnAnotherQueue(t *testing.T) {
	q := openApart(t)
	other := sibling(t, q)
	require.NoError(t, put(other.Over(4), zeroed[int32](t, q, 4), 0)) // Later launches need no build.
	for name, write := range waysToWrite(t) {
		b := busyBlock(t, q, pool(t, q, 1<<10), rt.Uninitialized())
		require.NoError(t, write(other, b), name)
		require.NoError(t, other.Finish(t.Context()))
		require.Equal(t, []int32{7, 7, 7, 7}, download(t, q, b), name)
	}
	require.Equal(t, make([]int32, 4), download(t, other, busyBlock(t, q, pool(t, q, 1<<10))), "it is cleared last")
}

func TestPoolKnowsEveryUse(t *testing.T) {
	q := openApart(t)
	other := sibling(t, q)
	for name, write := range waysToWrite(t) {
		p := pool(t, q, 1<<10)
		old := zeroed[int32](t, q, 4, rt.Pooled(p))
		keepBusy(t, other)
		require.NoError(t, write(other, old), name)
		require.NoError(t, old.Close())
		b := upload(t, q, count(0, 4), rt.Pooled(p))
		require.NoError(t, other.Finish(t.Context()))
		require.Equal(t, count(0, 4), download(t, q, b), name)
	}
}

func TestBusyBlockOutlivesItsQueue(t *testing.T) {
	q := openApart(t)
	first := sibling(t, q)
	b := busyBlock(t, first, pool(t, q, 1<<10))
	require.NoError(t, first.Close())
	require.Equal(t, make([]int32, 4), download(t, q, b))
}

func TestPooledBufferNeverWaitsForAUserEvent(t *testing.T) {
	q := openApart(t)
	other, p := sibling(t, q), pool(t, q, 1<<10)
	earlier := busyBlock(t, q, p)
	user := userEvent(t, q)
	old := zeroed[int32](t, q, 4, rt.Pooled(p))
	require.NoError(t, old.Fill(q.After(&user.Event), -1))
	require.NoError(t, old.Close())
	later := zeroed[int32](t, q, 4, rt.Pooled(p))
	require.Equal(t, 16, p.Unused())
	ends(t, func() {
		assert.NoError(t, earlier.Write(other, count(0, 4)))
		assert.NoError(t, later.Write(other, count(4, 4)))
	})

	require.NoError(t, user.Complete())
	zeroed[int32](t, q, 4, rt.Pooled(p))
	require.Zero(t, p.Unused(), "the queue is no longer held up")
	require.Equal(t, count(0, 8), append(download(t, q, earlier), download(t, q, later)...))
}

func TestPoolReusesOnAnotherQueueAfterFinish(t *testing.T) {
	q := openApart(t)
	p := pool(t, q, 1<<10)
	require.NoError(t, busyBlock(t, q, p).Close())
	require.NoError(t, q.Finish(t.Context()))
	zeroed[int32](t, sibling(t, q), 4, rt.Pooled(p))
	require.Zero(t, p.Unused())
}

// Each round takes a block on one queue and uses it on any. Its sum shows whether a
// command of another round got in between.
func TestPoolOnRandomQueues(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, q := rand.New(rand.NewPCG(seed, 0)), openApart(t)
			queues, p := []*rt.Queue{q, q, q, sibling(t, q)}, pool(t, q, 1<<10)
			if q.Device().Info().Queues.OutOfOrder {
				queues = append(queues, sibling(t, q, rt.OutOfOrder()))
			}
			pick := func() *rt.Queue { return queues[random.IntN(len(queues))] }
			var sums []*rt.Buffer[int32]
			for i := range int32(100) {
				on, sum := pick(), zeroed[int32](t, q, 4)
				if i%20 == 0 {
					keepBusy(t, on)
				}
				b := zeroed[int32](t, pick(), 4, rt.Pooled(p))
				var last rt.Event
				require.NoError(t, add(on.Record(&last), sum, b, 4))
				require.NoError(t, b.Fill(on.After(&last).Record(&last), i))
				require.NoError(t, add(on.After(&last), sum, b, 4))
				require.NoError(t, errors.Join(b.Close(), last.Close()))
				sums = append(sums, sum)
			}
			for _, q := range queues {
				require.NoError(t, q.Finish(t.Context()))
			}
			for i, sum := range sums {
				require.Equal(t, slices.Repeat([]int32{int32(i)}, 4), download(t, q, sum))
			}
		})
	}
}

func TestForgottenBufferReturnsToItsPool(t *testing.T) {
	q := openApart(t)
	p := pool(t, q, 1<<10)
	closed := zeroed[int32](t, q, 4, rt.Pooled(p))
	require.NoError(t, closed.Close())
	for range 2 {
		forgotten, err := rt.NewBuffer[int32](q, 4, rt.Pooled(p))
		require.NoError(t, err)
		require.NoError(t, closed.Close())
		runtime.GC()
		require.NoError(t, forgotten.Fill(q, 1), "closing the earlier buffer again leaves this one open")
		require.Eventually(t, func() bool { runtime.GC(); return p.Unused() == 16 }, 20*time.Second, time.Millisecond)
	}
}

// A launch checks least about a busy block on the queue that took it.
func TestLaunchOnABusyBlockIsChecked(t *testing.T) {
	q := openApart(t)
	p, other := pool(t, q, 1<<10), zeroed[int32](t, q, 4)
	blur := overlapping(t, q, "dst[i] = src[max(i - 1, 0)] + src[i];")
	b := busyBlock(t, q, p)
	require.NoError(t, blur(b, other, 4, 0))
	refused(t, blur(b, b, 4, 0), rt.ErrArgument, "does not overlap")
	view := subBuffer(t, b, 0, 4)
	refused(t, blur(b, view, 4, 0), rt.ErrArgument, "does not overlap")
	require.NoError(t, errors.Join(view.Close(), b.Close()))

	next := zeroed[int32](t, q, 4, rt.Pooled(p), rt.Uninitialized())
	require.NoError(t, put(q.Over(4), next, 1))
	refused(t, put(q.Over(4), b, 1), rt.ErrClosed)

	p = pool(t, q, 1<<10)
	old := zeroed[int32](t, q, 4, rt.Pooled(p), rt.ReadOnly())
	require.NoError(t, errors.Join(add(q, other, old, 4), old.Close()))
	refused(t, put(q.Over(4), zeroed[int32](t, q, 4, rt.Pooled(p), rt.ReadOnly()), 1), rt.ErrArgument, "read-only")
}

func TestPoolClosesWhileInUse(t *testing.T) {
	q := openApart(t)
	for range 50 {
		p := pool(t, q, 1<<10)
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				for range 20 {
					b, err := rt.NewBuffer[int32](q, 4, rt.Pooled(p), rt.Uninitialized())
					if errors.Is(err, rt.ErrClosed) {
						return
					}
					assert.NoError(t, errors.Join(err, put(q.Over(4), b, 1), b.Close()))
				}
			})
		}
		require.NoError(t, errors.Join(q.Finish(t.Context()), p.Close()))
		group.Wait()
		require.Zero(t, p.Unused())
	}
}

func TestFaultDoesNotOutlastItsPooledBuffer(t *testing.T) {
	q := openApart(t)
	g, p := newGatherer(t, q), pool(t, q, 1<<10)
	g.out = zeroed[int32](t, q, 2, rt.Pooled(p))
	require.NoError(t, errors.Join(g.launch(q.Over(2), g.bad), g.out.Close()))

	next := zeroed[int32](t, q, 2, rt.Pooled(p), rt.Uninitialized())
	require.Zero(t, p.Unused())
	download(t, q, next)
	requireFault(t, q.Finish(t.Context()))
}

func TestWithBuffers(t *testing.T) {
	q := openApart(t)
	p := pool(t, q, 1<<10)
	src, dst := upload(t, q, count(0, 4), rt.Pooled(p)), zeroed[int32](t, q, 4)
	var copied rt.Event
	require.NoError(t, rt.WithBuffers(q.Record(&copied), func(q cl.Queue, m []cl.Mem) error {
		require.Zero(t, m[2])
		return q.CopyBuffer(m[0], m[1], 0, 0, 16, cl.Sync{})
	}, src, dst, rt.Null[byte]()))
	require.NoError(t, src.Close())
	require.Equal(t, 16, p.Unused())
	require.Equal(t, count(0, 4), download(t, sibling(t, q).After(&copied), dst))

	fail := func(cl.Queue, []cl.Mem) error { return errNoInput }
	refused(t, rt.WithBuffers(q, fail, dst), errNoInput)
	refused(t, rt.WithBuffers(q, fail, dst, src), rt.ErrClosed, "buffer 2")
	refused(t, rt.WithBuffers(q, fail, nil), rt.ErrArgument, "buffer is nil")
	refused(t, rt.WithBuffers(open(t), fail, dst), rt.ErrArgument, "another context")
	refused(t, rt.WithBuffers(q, nil), rt.ErrArgument, "the function is nil")
}

// BenchmarkPooledBuffer times taking a block and giving it back, with no command.
func BenchmarkPooledBuffer(b *testing.B) {
	q := openApart(b)
	p := pool(b, q, 1<<30)
	busy := zeroed[int32](b, q, 1<<20, rt.Pooled(p))
	require.NoError(b, errors.Join(busy.Fill(q, 1), busy.Close()))
	for b.Loop() {
		scratch, err := rt.NewBuffer[int32](q, 1<<20, rt.Pooled(p), rt.Uninitialized())
		if err = errors.Join(err, scratch.Close()); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkPooledArgument times taking a block, a launch on it and giving it back, beside a launch
// on buffers that are kept. The launches have no work, which leaves the driver's time out.
func BenchmarkPooledArgument(b *testing.B) {
	q := openApart(b)
	from := rt.Pooled(pool(b, q, 1<<30))
	kept := [2]*rt.Buffer[int32]{zeroed[int32](b, q, 1), zeroed[int32](b, q, 1)}
	require.NoError(b, add(q, kept[0], kept[1], 0))
	b.Run("kept", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			if err := add(q, kept[i&1], kept[1-i&1], 0); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("pooled", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			scratch, err := rt.NewBuffer[int32](q, 1<<20, from, rt.Uninitialized())
			if err == nil {
				err = add(q, scratch, kept[i&1], 0)
			}
			if closeErr := scratch.Close(); err != nil || closeErr != nil {
				b.Fatal(err, closeErr)
			}
		}
	})
}

// The oldest block stays busy, and must not keep the others from being reused.
func TestPoolReusesPastAHeldBlock(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	p, user, other := pool(t, r.q, 1<<10), r.gate(), sibling(t, r.q)
	queues := []*rt.Queue{r.q, sibling(t, r.q, rt.OutOfOrder())}
	held := r.buffer(rt.Pooled(p))
	require.NoError(t, errors.Join(r.quick(other.After(&user.Event), held), held.Close()))
	for i := range 10 {
		q := queues[i%2]
		b := zeroed[uint32](t, q, 1, rt.Pooled(p))
		require.NoError(t, errors.Join(r.quick(q.After(), b), b.Close(), q.Finish(t.Context())))
		require.Equal(t, 8, p.Unused())
	}
	require.NoError(t, user.Complete())
}
