package rt_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// orderRig is a context of its own, with kernels that have been built.
type orderRig struct {
	orderKernels
	t    *testing.T
	q    *rt.Queue
	ones *rt.Buffer[uint32]
}

func newOrderRig(t *testing.T) *orderRig {
	q := openApart(t)
	r := &orderRig{newOrderKernels(t), t, q, upload(t, q, []uint32{1})}
	require.NoError(t, errors.Join(r.quick(q.After(), r.buffer()), q.Finish(t.Context())))
	return r
}

func (r *orderRig) buffer(options ...rt.MemOption) *rt.Buffer[uint32] {
	return zeroed[uint32](r.t, r.q, 1, options...)
}

// quick turns the first element of b from x into 3x+1. So zero becomes 1, 4, 13 and 40.
func (r *orderRig) quick(c rt.Command, b *rt.Buffer[uint32]) error {
	return r.stir(c.Over(1), b, r.ones, 0, 0)
}

// slow is quick, but takes long enough for a command that does not wait to overtake it.
func (r *orderRig) slow(c rt.Command, b *rt.Buffer[uint32]) error {
	return r.stir(c.Over(1), b, r.ones, 0, r.longSpin())
}

func (r *orderRig) longSpin() int32 {
	switch {
	case onPlatform(r.q, "Oclgrind"): // It runs nothing until it is waited for.
		return 1
	case r.q.Device().Info().Type == rt.CPU:
		return 10_000_000
	}
	return 1_000_000
}

// pairs calls f with each sort of first queue, and each sort of second.
func (r *orderRig) pairs(f func(name string, first, second *rt.Queue)) {
	f("two queues", r.q, sibling(r.t, r.q))
	if r.q.Device().Info().Queues.OutOfOrder {
		loose := sibling(r.t, r.q, rt.OutOfOrder())
		f("to out of order", r.q, loose)
		f("from out of order", loose, r.q)
		f("one out of order", loose, loose)
	}
}

// needsRealWaits skips a test in which one queue runs while a user event holds up another.
func (r *orderRig) needsRealWaits() {
	if onPlatform(r.q, "Oclgrind") {
		r.t.Skip("Oclgrind runs one call at a time, and a whole queue for each transfer")
	}
}

// gate returns a user event that ends in any case, so that a wait which should not be fails the test
// and does not hang it.
func (r *orderRig) gate() *rt.UserEvent {
	user := userEvent(r.t, r.q)
	watchdog := time.AfterFunc(20*time.Second, func() { _ = user.Complete() }) // The test's own call then fails.
	r.t.Cleanup(func() { watchdog.Stop() })
	return user
}

func (r *orderRig) requireValue(q *rt.Queue, b *rt.Buffer[uint32], want uint32, message ...any) {
	r.t.Helper()
	require.Equal(r.t, want, download(r.t, q, b)[0], message...)
}

func TestEachConflictIsOrdered(t *testing.T) {
	r := newOrderRig(t)
	r.pairs(func(name string, first, second *rt.Queue) {
		b := r.buffer()
		require.NoError(t, r.slow(first.After(), b))
		r.requireValue(second, b, 1, "%s: a read after a write", name)

		require.NoError(t, errors.Join(r.slow(first.After(), b), b.Fill(second, 7)))
		require.NoError(t, first.Finish(t.Context()))
		r.requireValue(second, b, 7, "%s: a write after a write", name)

		src, copied := upload(t, r.q, []uint32{5}), r.buffer()
		require.NoError(t, errors.Join(r.slow(first.After(), copied), rt.Copy(first, copied, src), src.Write(second, []uint32{6})))
		r.requireValue(second, copied, 5, "%s: a write after a read", name)
	})
}

func TestOrderOutlivesAQueue(t *testing.T) {
	r := newOrderRig(t)
	b, brief := r.buffer(), sibling(t, r.q)
	require.NoError(t, errors.Join(r.slow(brief.After(), b), brief.Close()))
	r.requireValue(r.q, b, 1)
}

func TestImportsOfOneBufferAreOrdered(t *testing.T) {
	r := newOrderRig(t)
	b, other := r.buffer(), sibling(t, r.q)
	handle, err := b.Export()
	require.NoError(t, err)
	var imports [2]*rt.Buffer[uint32]
	for i := range imports {
		imports[i], err = rt.ImportBuffer[uint32](r.q, handle)
		require.NoError(t, err)
		closeLater(t, imports[i])
	}
	require.NoError(t, errors.Join(handle.Release(), r.slow(r.q.After(), b), b.Close()))
	require.NoError(t, r.slow(other.After(), imports[0]))
	r.requireValue(r.q, imports[1], 4)
}

// Whatever is ordered after the held launches would wait for the gate.
func TestOnlyConflictsAreOrdered(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	r.pairs(func(name string, first, second *rt.Queue) {
		if first == second && (r.q.Device().Info().Type != rt.CPU || onPlatform(r.q, "rusticl")) {
			return // A driver may run an out-of-order queue in order.
		}
		step := r.q.Device().Info().Memory.Alignment / 4
		whole, earlier := zeroed[uint32](t, r.q, 3*step), r.buffer()
		left, middle, right := subBuffer(t, whole, 0, step), subBuffer(t, whole, step, step), subBuffer(t, whole, 2*step, step)
		host, user := pinned[uint32](t, r.q, 2), r.gate()
		held := first.After(&user.Event)
		require.NoError(t, errors.Join(r.quick(first.After(), earlier), r.quick(held, left), r.quick(held, right), left.ReadAsync(held, 0, host, 0, 1)))
		ends(t, func() {
			var copied rt.Event
			assert.NoError(t, errors.Join(r.quick(second.After(), middle), r.quick(second.After(), earlier)), name)
			assert.NoError(t, errors.Join(earlier.ReadAsync(second.Record(&copied), 0, host, 1, 1), copied.Wait(t.Context()), copied.Close()), name)
			assert.Equal(t, uint32(1), download(t, second, middle)[0], name)
		})
		require.NoError(t, user.Complete())
		got := download(t, second, whole)
		require.Equal(t, []uint32{1, 1, 1}, []uint32{got[0], got[step], got[2*step]}, name)
		require.NoError(t, host.Access(t.Context(), func(got []uint32) error { return sameNumbers(got, []uint32{1, 4}) }), name)
	})
}

// A transfer that waited for a marker would wait for the later commands too, and so not overlap them.
func TestMovingMemoryWaitsOnlyForItsOwnCommands(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	moving, recorded, transfers := r.buffer(), r.buffer(), sibling(t, r.q)
	require.NoError(t, r.slow(r.q.After(), moving))
	r.requireValue(transfers, moving, 1)

	var gate cl.Event // The runtime does not know that this holds the queue up.
	var e rt.Event
	closeLater(t, &e)
	require.NoError(t, errors.Join(r.quick(r.q.After(), recorded), rt.Marker(r.q.Record(&e)), r.quick(r.q.After(), moving)))
	require.NoError(t, rt.WithQueue(r.q, func(q cl.Queue) error {
		context, err := cl.Value[cl.Context](q, cl.QueueContext)
		if err == nil {
			gate, err = context.CreateUserEvent()
		}
		return errors.Join(err, q.Marker(cl.Sync{Waits: []cl.Event{gate}}))
	}))
	watchdog := time.AfterFunc(20*time.Second, func() { _ = gate.SetStatus(cl.Complete) })
	assert.Equal(t, []uint32{4}, download(t, transfers, moving))
	assert.Equal(t, []uint32{1}, download(t, transfers, recorded))
	require.True(t, watchdog.Stop(), "a transfer waited for the gate")
	require.NoError(t, errors.Join(gate.SetStatus(cl.Complete), gate.Release()))
}

// The goroutine that could end the user event must not be made to wait for the blocked download.
func TestBlockedTransferKeepsItsPlace(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	b, user, second, third := r.buffer(), r.gate(), sibling(t, r.q), sibling(t, r.q)
	require.NoError(t, r.quick(r.q.After(&user.Event), b))
	ends(t,
		func() { assert.Contains(t, []uint32{1, 4}, download(t, second, b)[0]) },
		later(3, func() { assert.NoError(t, errors.Join(r.quick(third.After(), b), user.Complete())) }))
	r.requireValue(r.q, b, 4)
}

func TestFailedWriteIsReportedOnAnotherQueue(t *testing.T) {
	r := newOrderRig(t)
	b, user, other := r.buffer(), userEvent(t, r.q), sibling(t, r.q)
	var failed rt.Event
	closeLater(t, &failed)
	require.NoError(t, errors.Join(r.quick(r.q.After(&user.Event).Record(&failed), b), user.Fail(errNoInput)))
	require.Error(t, failed.Wait(t.Context()))
	require.ErrorContains(t, errorOf(rt.Download(other, b)), "an earlier write to the memory: command failed")
	require.NoError(t, r.quick(other.After(), b))
	r.requireValue(other, b, 1)
}

// Drivers differ in whether they run the rest of a queue in which a command has failed.
func TestDroppedCommandGivesNoOldData(t *testing.T) {
	r := newOrderRig(t)
	b, copied, user, other := r.buffer(), r.buffer(), userEvent(t, r.q), sibling(t, r.q)
	require.NoError(t, errors.Join(rt.Marker(r.q.After(&user.Event)), r.quick(r.q.After(), b), rt.Copy(other, copied, b), user.Fail(errNoInput)))
	if got, err := rt.Download(other, copied); err == nil {
		require.Equal(t, []uint32{1}, got)
	}
	require.Error(t, r.q.Finish(t.Context()))
}

// A driver may fail a command at once, although one that it waits for is still running.
func TestOrderReachesPastAFailedCommand(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	b, user, second, third := r.buffer(), userEvent(t, r.q), sibling(t, r.q), sibling(t, r.q)
	var e rt.Event
	closeLater(t, &e)
	require.NoError(t, errors.Join(r.slow(r.q.Record(&e), b), r.quick(second.After(&user.Event).Record(&e), b), user.Fail(errNoInput)))
	require.Error(t, e.Wait(t.Context()))
	require.NoError(t, r.quick(third.After(), b))
	r.requireValue(third, b, 4)
}

func TestFaultFollowsDataToAnotherQueue(t *testing.T) {
	r := newOrderRig(t)
	r.pairs(func(name string, first, second *rt.Queue) {
		g, copied := newGatherer(t, r.q), zeroed[int32](t, r.q, 2)
		for range 3 { // Only the first round is on memory that has not moved.
			require.NoError(t, errors.Join(g.launch(first.Over(2), g.bad), rt.Copy(second, copied, g.out)), name)
			requireFault(t, errorOf(rt.Download(r.q, copied)))
			require.NoError(t, errors.Join(first.Finish(t.Context()), second.Finish(t.Context())), name)
		}
	})
}

func TestMappedMemoryIsRefused(t *testing.T) {
	r := newOrderRig(t)
	step := r.q.Device().Info().Memory.Alignment / 4
	whole, out := zeroed[uint32](t, r.q, 2*step), r.buffer()
	b, beside := subBuffer(t, whole, 0, step), subBuffer(t, whole, step, step)
	nothing := func([]uint32) error { return nil }
	for _, q := range []*rt.Queue{r.q, sibling(t, r.q)} {
		reads := []func() error{
			func() error { return r.stir(q.Over(1), out, b, 0, 0) },
			func() error { return b.Read(q, make([]uint32, 1)) },
			func() error { return rt.CopyAt(q, out, 0, b, 0, 1) },
			func() error { return b.Map(q, rt.MapRead, nothing) },
		}
		writes := []func() error{
			func() error { return whole.Fill(q, 1) },
			func() error { return b.Write(q, []uint32{1}) },
			func() error { return b.Map(q, rt.MapOverwrite, nothing) },
			func() error { return rt.WithBuffers(q, func(cl.Queue, []cl.Mem) error { return nil }, b) },
			func() error { return r.quick(q.After(), b) },
		}
		for i, command := range slices.Concat(reads, writes) {
			for _, mode := range []rt.MapMode{rt.MapRead, rt.MapReadWrite, rt.MapOverwrite} {
				require.NoError(t, errors.Join(command(), command()), "command %d", i)
				require.NoError(t, b.Map(r.q, mode, func([]uint32) error {
					if mode == rt.MapRead && i < len(reads) {
						return command()
					}
					refused(t, command(), rt.ErrArgument, "in use by Map")
					return nil
				}), "command %d", i)
			}
		}
		require.NoError(t, b.Map(r.q, rt.MapReadWrite, func([]uint32) error { return beside.Map(q, rt.MapReadWrite, nothing) }))
	}
}

func TestLentBufferIsOneCommand(t *testing.T) {
	r := newOrderRig(t)
	b, other := r.buffer(), sibling(t, r.q)
	isLent := make(chan struct{})
	ends(t, func() {
		assert.NoError(t, rt.WithBuffers(r.q, func(q cl.Queue, raw []cl.Mem) error {
			close(isLent)
			time.Sleep(20 * time.Millisecond) // The other launch arrives meanwhile.
			// Neither may wait for this function, nor for that launch.
			assert.ErrorContains(t, b.Fill(other, 0), "in use by WithBuffers")
			assert.NoError(t, errors.Join(r.quick(other.After(), r.buffer()), b.Fill(r.q, 9)))
			return q.FillBuffer(raw[0], []byte{4, 0, 0, 0}, 0, 4, cl.Sync{})
		}, b))
	}, func() {
		<-isLent
		assert.NoError(t, r.quick(other.After(), b))
	})
	r.requireValue(r.q, b, 13)
}

// The views of two queues alternate, and are more than a queue keeps apart.
func TestManyViewsAreOrderedWithTheirBuffer(t *testing.T) {
	r := newOrderRig(t)
	const views = 150
	step := r.q.Device().Info().Memory.Alignment / 4
	r.pairs(func(name string, first, second *rt.Queue) {
		for _, queues := range [][]*rt.Queue{{first}, {first, second}} {
			whole := zeroed[uint32](t, r.q, views*step)
			require.NoError(t, errors.Join(r.slow(first.After(), r.buffer()), rt.Barrier(first)))
			for i := range 2 * views {
				view, err := whole.Sub(i%views*step, step)
				require.NoError(t, errors.Join(err, r.quick(queues[(i+i/views)%len(queues)].After(), view), view.Close()))
			}
			got := download(t, sibling(t, r.q), whole)
			for i := range views {
				require.Equal(t, uint32(4), got[i*step], "%s, view %d", name, i)
			}
		}
	})
}

func TestSecondBarrierKeepsTheFirst(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	loose, user := sibling(t, r.q, rt.OutOfOrder()), userEvent(t, r.q)
	var other, behind rt.Event
	closeLater(t, &other)
	closeLater(t, &behind)
	require.NoError(t, errors.Join(
		r.slow(r.q.Record(&other), r.buffer()), rt.Barrier(loose.After(&user.Event)), rt.Barrier(loose.After(&other)),
		r.quick(loose.Record(&behind), r.buffer()), other.Wait(t.Context())))
	require.ErrorIs(t, behind.Wait(soon(t)), context.DeadlineExceeded)
	require.NoError(t, errors.Join(user.Complete(), behind.Wait(t.Context())))
}

func TestBusyBlockKeepsABarrier(t *testing.T) {
	r := newOrderRig(t)
	r.needsRealWaits()
	loose, from := sibling(t, r.q, rt.OutOfOrder()), rt.Pooled(pool(t, r.q, 1<<10))
	old := r.buffer(from)
	require.NoError(t, errors.Join(r.slow(r.q.After(), old), old.Close()))
	scratch, user := r.buffer(from), userEvent(t, r.q)
	var behind rt.Event
	closeLater(t, &behind)
	require.NoError(t, errors.Join(rt.Barrier(loose.After(&user.Event)), r.quick(loose.Record(&behind), scratch), r.q.Finish(t.Context())))
	require.ErrorIs(t, behind.Wait(soon(t)), context.DeadlineExceeded)
	require.NoError(t, user.Complete())
	r.requireValue(r.q, scratch, 1)
}

func TestGoroutinesShareAnOutOfOrderQueue(t *testing.T) {
	q := openApart(t)
	loose, p := sibling(t, q, rt.OutOfOrder()), pool(t, q, 1<<16)
	rounds := int32(3000)
	if onPlatform(q, "Oclgrind") {
		rounds = 30
	}
	work := func() {
		own := sibling(t, q)
		var filled, marked rt.Event
		closeLater(t, &filled)
		closeLater(t, &marked)
		for i := range rounds {
			b, err := rt.NewBuffer[int32](own, 3, rt.Pooled(p), rt.Uninitialized())
			err = errors.Join(err, b.Fill(own, -1), b.FillAt(loose.Record(&filled), i, 0, 1), rt.Marker(loose.Record(&marked)))
			err = errors.Join(err, rt.WithBuffers(loose, func(q cl.Queue, raw []cl.Mem) error {
				return errors.Join(q.CopyBuffer(raw[0], raw[0], 0, 4, 4, cl.Sync{}), q.CopyBuffer(raw[0], raw[0], 0, 8, 4, cl.Sync{}))
			}, b))
			switch i % 8 { // The time that PoCL takes for markers grows with the cube of a backlog.
			case 0:
				err = errors.Join(err, filled.Wait(t.Context()))
			case 2:
				err = errors.Join(err, loose.Finish(t.Context()))
			case 4:
				assert.Equal(t, []int32{i, i, i}, download(t, loose, b))
			}
			if !assert.NoError(t, errors.Join(err, b.Close())) {
				return
			}
		}
	}
	ends(t, work, work, work)
}

func TestOutOfOrderQueuesCloseWithWorkToDo(t *testing.T) {
	r := newOrderRig(t)
	b := r.buffer()
	ends(t, func() {
		for i := range uint32(50) {
			loose, err := r.q.Context().Open(r.q.Device(), rt.OutOfOrder())
			var filled rt.Event
			assert.NoError(t, errors.Join(err, b.Fill(loose.Record(&filled), i), filled.Wait(t.Context()), filled.Close()))
			assert.NoError(t, errors.Join(r.quick(loose.After(), r.buffer()), loose.Close()))
		}
	})
	r.requireValue(r.q, b, 49)
}

func TestMarkersBesideOtherCommands(t *testing.T) {
	q := openApart(t)
	loose := sibling(t, q, rt.OutOfOrder())
	rounds := 60_000
	if !onPlatform(q, "Intel") {
		rounds = 200
	}
	work := func() {
		b := zeroed[int32](t, q, 64)
		var filled, marked rt.Event
		closeLater(t, &filled)
		closeLater(t, &marked)
		for range rounds {
			if !assert.NoError(t, errors.Join(b.Fill(loose.Record(&filled), 2), rt.Marker(loose.Record(&marked)))) {
				return
			}
		}
		assert.NoError(t, marked.Wait(t.Context()))
		assert.Equal(t, int32(2), download(t, q, b)[63])
	}
	ends(t, work, work, work)
}

func TestOutOfOrderQueueAfterAFailure(t *testing.T) {
	r := newOrderRig(t)
	loose, user := sibling(t, r.q, rt.OutOfOrder()), userEvent(t, r.q)
	var failed rt.Event
	closeLater(t, &failed)
	require.NoError(t, errors.Join(r.buffer().Fill(loose.After(&user.Event).Record(&failed), 1), user.Fail(errNoInput)))
	require.Error(t, failed.Wait(t.Context()))
	if onPlatform(r.q, "Intel") {
		require.ErrorContains(t, r.quick(loose.After(), r.buffer()), "open a new queue")
		require.ErrorContains(t, rt.WithQueue(loose, func(cl.Queue) error { return nil }), "open a new queue")
	}
	require.ErrorContains(t, loose.Finish(t.Context()), "command failed")
	require.NoError(t, loose.Close())
}

func TestNoLaunchComesBetweenThePiecesOfARead(t *testing.T) {
	const n = 256
	rt.StageAlways(t, 64)
	q := openApart(t)
	b, ones := zeroed[int32](t, q, n), upload(t, q, slices.Repeat([]int32{1}, n))
	require.NoError(t, errors.Join(add(q, b, ones, n), q.Finish(t.Context()))) // It builds the kernel.
	var isDone atomic.Bool
	ends(t, func() {
		for !isDone.Load() && assert.NoError(t, errors.Join(add(q, b, ones, n), q.Finish(t.Context()))) {
			runtime.Gosched()
		}
	}, func() {
		defer isDone.Store(true)
		for range 100 {
			got, err := rt.Download(q, b)
			if !assert.NoError(t, err) || !assert.Equal(t, slices.Min(got), slices.Max(got)) {
				return
			}
		}
	})
}
