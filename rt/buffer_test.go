package rt_test

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// eachAllocation runs f for every way to allocate a buffer that q's device has,
// and requires a clear refusal of the others.
func eachAllocation(t *testing.T, f func(t *testing.T, q *rt.Queue, how rt.MemOption)) {
	q := open(t)
	for name, how := range map[string]rt.MemOption{"default": {}, "zero-copy": rt.ZeroCopy(), "SVM": rt.SVM(), "pooled": rt.Pooled(pool(t, q, 1<<20))} {
		t.Run(name, func(t *testing.T) {
			if name == "SVM" && !q.Device().Info().SVM.CoarseBuffer {
				_, err := rt.NewBuffer[int32](q, 1, how)
				refused(t, err, errors.ErrUnsupported, "shared virtual memory")
				return
			}
			f(t, q, how)
		})
	}
}

func TestBufferRoundTrip(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		a, b := zeroed[int32](t, q, 6, how), upload(t, q, count(10, 6), how)
		require.Equal(t, []int{6, 24}, []int{a.Len(), a.Size()})
		require.NoError(t, a.WriteAt(q, []int32{1, 2}, 3))
		runtime.GC()
		require.NoError(t, add(q, a, b, 6))
		require.Equal(t, []int32{10, 11, 12, 14, 16, 15}, download(t, q, a))
		part := make([]int32, 2)
		require.NoError(t, a.ReadAt(q, part, 4))
		require.Equal(t, []int32{16, 15}, part)
	})
}

func TestNewBufferIsZero(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		for _, n := range []int{1, 3, 4096, 4097} {
			require.NoError(t, upload(t, q, bytes.Repeat([]byte{0xff}, n), how).Close())
			require.NoError(t, q.Finish(t.Context()))
			require.Equal(t, make([]byte, n), download(t, q, zeroed[byte](t, q, n, how)))
		}
	})
}

// Memory is freed in the background, which NVIDIA cannot do during an allocation.
func TestAllocateWhileFreeing(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		for range 40 {
			require.NoError(t, createFault[byte](q, 100, how))
		}
	})
}

func TestCloseLetsQueuedCommandsFinish(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		a, b := zeroed[int32](t, q, 1000), upload(t, q, count(0, 1000), how)
		user := userEvent(t, q)
		require.NoError(t, add(q.After(&user.Event), a, b, 1000))
		require.NoError(t, b.Close())
		runtime.GC()
		require.NoError(t, user.Complete())
		require.Equal(t, count(0, 1000), download(t, q, a))
	})
}

func TestEmptyBuffer(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		b := upload[int32](t, q, nil, how)
		require.Empty(t, download(t, q, b))
		require.NoError(t, b.Fill(q, 1))
		require.NoError(t, rt.Copy(q, b, b))
		require.NoError(t, b.Map(q, rt.MapRead, func(s []int32) error { require.Empty(t, s); return nil }))
		refused(t, b.Write(q, []int32{1}), rt.ErrArgument, "out of range")
	})
}

func TestRangesAreChecked(t *testing.T) {
	q := open(t)
	b, other, host := zeroed[int32](t, q, 4), zeroed[int32](t, q, 100), pinned[int32](t, q, 100)
	ignore := func([]int32) error { return nil }
	for _, r := range [][2]int{{-1, 1}, {0, 5}, {4, 1}, {5, 0}, {math.MaxInt, 1}, {1, math.MaxInt}, {math.MinInt, 1}, {0, -1}, {1 << 62, 1}} {
		offset, n := r[0], r[1]
		_, err := b.Sub(offset, n)
		faults := []error{
			err, b.FillAt(q, 1, offset, n), b.MapAt(q, rt.MapRead, offset, n, ignore),
			rt.CopyAt(q, b, offset, other, 0, n), rt.CopyAt(q, other, 0, b, offset, n),
			b.ReadAsync(q, offset, host, 0, n), other.WriteAsync(q, 0, pinned[int32](t, q, 4), offset, n),
		}
		if n >= 0 && n < 10 {
			faults = append(faults, b.ReadAt(q, make([]int32, n), offset), b.WriteAt(q, make([]int32, n), offset))
		}
		for _, err := range faults {
			refused(t, err, rt.ErrArgument, "out of range")
		}
	}
}

func createFault[T any](q *rt.Queue, n int, options ...rt.MemOption) error {
	b, err := rt.NewBuffer[T](q, n, options...)
	return errors.Join(err, b.Close())
}

func TestRefusedAllocations(t *testing.T) {
	q := open(t)
	type node struct{ Links [2]struct{ Next *int32 } }
	refused(t, createFault[node](q, 1), rt.ErrArgument, "field Links: field Next", "pointer")
	refused(t, createFault[string](q, 1), rt.ErrArgument, "pointer")
	refused(t, createFault[[]byte](q, 1), rt.ErrArgument, "pointer")
	refused(t, createFault[int](q, 1), rt.ErrArgument, "depends on the platform")
	refused(t, createFault[struct{}](q, 1), rt.ErrArgument, "no size")
	refused(t, createFault[int32](q, -1), rt.ErrArgument, "negative")
	refused(t, createFault[int32](q, math.MaxInt), rt.ErrArgument, "largest buffer")
	refused(t, createFault[byte](q, q.Device().Info().Memory.MaxBuffer+1), rt.ErrArgument, "largest buffer")
	refused(t, createFault[int32](q, 1, rt.ReadOnly(), rt.WriteOnly()), rt.ErrArgument, "exclude")
	refused(t, createFault[int32](q, 1, rt.ZeroCopy(), rt.SVM()), rt.ErrArgument, "exclude")
	refused(t, createFault[int32](nil, 1), rt.ErrArgument, "queue is nil")
	_, err := rt.NewPinned[*byte](q, 1)
	refused(t, err, rt.ErrArgument, "pointer")
}

func TestUnusableBuffers(t *testing.T) {
	q := open(t)
	closed, good := zeroed[int32](t, q, 4), zeroed[int32](t, q, 4)
	require.NoError(t, closed.Close())
	require.NoError(t, closed.Close())
	for _, c := range []struct {
		b    *rt.Buffer[int32]
		kind error
		text string
	}{{closed, rt.ErrClosed, "closed"}, {nil, rt.ErrArgument, "nil"}, {zeroed[int32](t, openApart(t), 4), rt.ErrArgument, "another context"}} {
		_, err := rt.Download(q, c.b)
		for _, err := range []error{
			err, c.b.Write(q, nil), c.b.Fill(q, 1), rt.Copy(q, c.b, good), rt.Copy(q, good, c.b),
			c.b.Map(q, rt.MapRead, func([]int32) error { return nil }), c.b.ReadAsync(q, 0, pinned[int32](t, q, 4), 0, 1),
		} {
			refused(t, err, c.kind, c.text)
		}
	}
}

func TestSubBuffers(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		step := q.Device().Info().Memory.Alignment / 4
		whole := zeroed[int32](t, q, 4*step, how)
		outer, err := whole.Sub(step, 3*step)
		require.NoError(t, err)
		inner, err := outer.Sub(step, 2) // Drivers do not nest them.
		require.NoError(t, err)
		closeLater(t, inner)
		_, err = outer.Sub(1, 1)
		refused(t, err, rt.ErrArgument, "multiple of")
		require.NoError(t, outer.Close())

		require.NoError(t, put(q.Over(2), inner, 7))
		want := make([]int32, 4*step)
		want[2*step], want[2*step+1] = 7, 7
		require.Equal(t, want, download(t, q, whole))
		refused(t, rt.CopyAt(q, whole, 2*step+1, inner, 0, 2), rt.ErrArgument, "overlap")
		require.NoError(t, whole.Close())
		require.Equal(t, []int32{7, 7}, download(t, q, inner))
	})
}

func TestMap(t *testing.T) {
	eachAllocation(t, func(t *testing.T, q *rt.Queue, how rt.MemOption) {
		b := zeroed[int32](t, q, 4, how)
		require.NoError(t, b.Map(q, rt.MapOverwrite, func(s []int32) error { copy(s, count(1, 4)); return nil }))
		require.NoError(t, add(q, b, upload(t, q, count(1, 4)), 4))
		require.NoError(t, b.MapAt(q, rt.MapReadWrite, 1, 2, func(s []int32) error { slices.Reverse(s); return nil }))
		require.Equal(t, []int32{2, 6, 4, 8}, download(t, q, b))

		own := errors.New("own")
		require.ErrorIs(t, b.Map(q, rt.MapRead, func([]int32) error { return own }), own)
		require.Panics(t, func() { _ = b.Map(q, rt.MapReadWrite, func(s []int32) error { s[0] = 1; panic(own) }) })
		require.NoError(t, b.Map(q, rt.MapRead, func(s []int32) error {
			require.NoError(t, b.Close())
			require.Equal(t, []int32{1, 6, 4, 8}, s)
			return nil
		}))
	})
}

func TestStagedTransfers(t *testing.T) {
	const chunk = 4096
	rt.StageAlways(t, chunk)
	for _, q := range []*rt.Queue{openApart(t), openApart(t, rt.OutOfOrder())} {
		for _, n := range []int{1, chunk, 4*chunk - 1, 4 * chunk, 12 * chunk, 12*chunk + 1, 24 * chunk, 24*chunk + 1, 50*chunk + 13} {
			b, want := zeroed[byte](t, q, n+10), append(append(make([]byte, 3), noise(n)...), 9, 9, 9, 9, 9, 9, 9)
			var filled, written rt.Event
			require.NoError(t, b.FillAt(q.Record(&filled), 9, 3, n+7))
			require.NoError(t, b.WriteAt(q.After(&filled).Record(&written), want[3:3+n], 3))
			require.NoError(t, written.Wait(t.Context()))
			require.True(t, bytes.Equal(want, download(t, q, b)), n)
		}
	}
}

// On a discrete GPU these are staged without being asked to.
func TestLargeTransfers(t *testing.T) {
	q := open(t)
	for _, size := range []int{32 << 10, 1 << 20, 1<<20 + 1, 2<<20 + 7, 4<<20 + 1, 40<<20 + 5} {
		data := noise(size)
		require.True(t, bytes.Equal(data, download(t, q, upload(t, q, data))), size)
	}
}
