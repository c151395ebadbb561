package rt_test

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// These tests take sizes and offsets past 2³¹ and 2³². They take a CPU minutes, so
// there they run only if CLBINDGEN_TEST_FULL is set.

func openForHugeTest(t *testing.T) *rt.Queue {
	q := open(t)
	if q.Device().Info().Type != rt.GPU && os.Getenv("CLBINDGEN_TEST_FULL") == "" {
		t.Skip("it needs a GPU, or CLBINDGEN_TEST_FULL=1")
	}
	return q
}

// forHugeSizes runs f for each size of which the device can hold so many buffers.
func forHugeSizes(t *testing.T, buffers int, f func(t *testing.T, q *rt.Queue, size int)) {
	q := openForHugeTest(t)
	for _, size := range []int{1 << 31, 1<<31 + 4099, 1 << 32, 5_000_000_001} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			if memory := q.Device().Info().Memory; size > memory.MaxBuffer || (buffers+1)*size > memory.Global {
				t.Skip("the device has no room")
			}
			if onPlatform(q, "rusticl") {
				size-- // It allows a buffer of 2³¹ bytes, but fails a copy of so many with an error.
			}
			f(t, q, size)
			runtime.GC()
		})
	}
}

var hugeProgram = source.Embed(spec.Program{Name: "huge", Source: `
// Byte i of a ramp is i % 251, so that no power of two is its period.
kernel void ramp(global uchar *a, ulong size) {
	for (ulong i = get_global_id(0) * 4096, end = min(i + 4096, size); i < end; i++) a[i] = i % 251;
}
// It counts the pieces of a that differ from a ramp plus first, which starts again
// after period bytes.
kernel void differs(global int *out, global const uchar *a, ulong size, uint first, uint period) {
	int wrong = 0;
	for (ulong i = get_global_id(0) * 4096, end = min(i + 4096, size); i < end; i++) wrong |= a[i] != first + i % period;
	if (wrong) atomic_inc(out);
}
// Each of five work-items counts itself. The last counter is for one whose id does
// not agree with its group's.
kernel void visit(global int *out, ulong last) {
	ulong i = 0;
	for (int d = 2; d >= 0; d--) i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
	ulong watched[] = {0, last / 4, last / 2, last - 1, last};
	for (int k = 0; k < 5; k++) {
		if (i != watched[k]) continue;
		atomic_inc(out + k);
		for (int d = 0; d < 3; d++) {
			if (get_global_id(d) != get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d)) atomic_inc(out + 5);
		}
	}
}
kernel void first_id(global ulong *out, int d) { out[0] = get_global_id(d); }`, Kernels: []spec.Kernel{
	{Name: "ramp", Params: []spec.Param{{Kind: spec.Global, Size: 1}, {Size: 8}}},
	{Name: "differs", Params: []spec.Param{intBuffer("out", spec.ReadWrite), {Kind: spec.Global, Size: 1}, {Size: 8}, {Size: 4}, {Size: 4}}},
	{Name: "first_id", Params: []spec.Param{{Kind: spec.Global, Size: 8}, {Size: 4}}},
	{Name: "visit", Params: []spec.Param{intBuffer("out", spec.ReadWrite), {Size: 8}}},
}})

const rampPeriod = 251

func overPieces(q *rt.Queue, size int) rt.Launch { return q.Over(size/4096 + 1).RoundUp() }

func ramp(t *testing.T, q *rt.Queue, size int) *rt.Buffer[byte] {
	b, n := zeroed[byte](t, q, size, rt.Uninitialized()), uint64(size)
	require.NoError(t, hugeProgram.Kernel("ramp").Launch(overPieces(q, size), rt.BufferArg(b), rt.ValueArg(&n)))
	return b
}

// requirePattern requires byte i of b to be first + i%period, for the first size bytes.
func requirePattern(t *testing.T, q *rt.Queue, b rt.Mem, size int, first, period uint32) {
	t.Helper()
	out, n := zeroed[int32](t, q, 1), uint64(size)
	require.NoError(t, hugeProgram.Kernel("differs").Launch(overPieces(q, size),
		rt.BufferArg(out), rt.BufferArg(b), rt.ValueArg(&n), rt.ValueArg(&first), rt.ValueArg(&period)))
	require.Zero(t, download(t, q, out)[0], "wrong pieces of 4 KiB")
}

func requireRamp(t *testing.T, host []byte) {
	t.Helper()
	for i := range rampPeriod {
		require.EqualValues(t, i, host[i])
	}
	require.True(t, bytes.Equal(host[rampPeriod:], host[:len(host)-rampPeriod]))
}

func TestHugeFills(t *testing.T) {
	forHugeSizes(t, 1, func(t *testing.T, q *rt.Queue, size int) {
		require.NoError(t, ramp(t, q, size).Close()) // The next buffer probably gets its memory.
		require.NoError(t, q.Finish(t.Context()))
		b := zeroed[byte](t, q, size)
		requirePattern(t, q, b, size, 0, 1)
		require.NoError(t, b.Fill(q, 7))
		requirePattern(t, q, b, size, 7, 1)
		require.NoError(t, b.Close())

		odd := zeroed[[3]byte](t, q, size/3, rt.Uninitialized())
		require.NoError(t, odd.Fill(q, [3]byte{1, 2, 3}))
		requirePattern(t, q, odd, odd.Size(), 1, 3)
	})
}

func TestHugeCopies(t *testing.T) {
	forHugeSizes(t, 2, func(t *testing.T, q *rt.Queue, size int) {
		src, dst := ramp(t, q, size), zeroed[byte](t, q, size)
		require.NoError(t, rt.Copy(q, dst, src))
		requirePattern(t, q, dst, size, 0, rampPeriod)

		// One long row, two rows, many short rows, and planes.
		for _, box := range [][3]int{{size, 1, 1}, {size / 2, 2, 1}, {16, size / 16, 1}, {1 << 10, 1 << 10, size >> 20}, {1 << 16, size >> 17, 2}} {
			require.NoError(t, dst.Fill(q, 0))
			grid := rt.Grid{Width: box[0], Height: box[1]}
			require.NoError(t, rt.CopyRect(q, dst, grid, src, grid, box), box)
			t.Log("box", box)
			requirePattern(t, q, dst, box[0]*box[1]*box[2], 0, rampPeriod)
		}

		// Small commands at the far end.
		far := (size - 100) &^ (1<<12 - 1)
		got := make([]byte, 4)
		require.NoError(t, subBuffer(t, dst, far, 4).Write(q, []byte{9, 9, 9, 9}))
		require.NoError(t, dst.FillAt(q, 8, far+1, 1))
		require.NoError(t, rt.CopyAt(q, dst, far+2, src, size-1, 1))
		corner := rt.Grid{Width: 1 << 12, Origin: [3]int{3, far >> 12}}
		require.NoError(t, rt.CopyRect(q, dst, corner, src, corner, [3]int{1, 1, 1}))
		require.NoError(t, dst.ReadAt(q, got, far))
		require.Equal(t, []byte{9, 8, byte((size - 1) % rampPeriod), byte((far + 3) % rampPeriod)}, got)
	})
}

// Small boxes in grids whose pitches or origins are huge.
func TestHugeGrids(t *testing.T) {
	const size = 9_000_000_000
	q := openForHugeTest(t)
	if memory := q.Device().Info().Memory; size > memory.MaxBuffer || 2*size > memory.Global {
		t.Skip("the device has no room")
	}
	big, got := ramp(t, q, size), make([]byte, 1)
	for _, c := range []struct {
		grid rt.Grid
		box  [3]int
	}{
		{rt.Grid{Width: 1<<32 + 7, Origin: [3]int{1<<32 + 1}}, [3]int{2, 2, 1}},
		{rt.Grid{Width: 1<<31 + 7, Origin: [3]int{1<<31 + 1, 1}}, [3]int{2, 2, 1}},
		{rt.Grid{Width: 4099, Height: 1<<20 + 1, Origin: [3]int{5, 1<<20 - 2}}, [3]int{2, 2, 2}},
		{rt.Grid{Width: 4099, Height: 1<<19 + 1, Origin: [3]int{5, 7, 2}}, [3]int{2, 2, 2}},
		{rt.Grid{Width: 4099, Origin: [3]int{5, 1 << 21}}, [3]int{2, 2, 1}},
		{rt.Grid{Width: 3, Origin: [3]int{1, 1<<31 + 5}}, [3]int{2, 2, 1}},
		{rt.Grid{Width: 3, Height: 1, Origin: [3]int{1, 0, 1<<31 + 50}}, [3]int{2, 1, 2}},
	} {
		indexes, packed := cells(c.grid, c.box, size), rt.Grid{Width: c.box[0], Height: c.box[1]}
		small := zeroed[byte](t, q, len(indexes))
		require.NoError(t, rt.CopyRect(q, small, packed, big, c.grid, c.box), c.grid)
		for i, b := range download(t, q, small) {
			assert.EqualValues(t, indexes[i]%rampPeriod, b, "from %v", c.grid)
		}
		require.NoError(t, small.Fill(q, 255))
		require.NoError(t, rt.CopyRect(q, big, c.grid, small, packed, c.box), c.grid)
		for _, index := range indexes {
			require.NoError(t, big.ReadAt(q, got, index))
			assert.EqualValues(t, 255, got[0], "to %v", c.grid)
			require.NoError(t, big.WriteAt(q, []byte{byte(index % rampPeriod)}, index))
		}
	}

	// Pixels at offsets past 2³¹ and 2³².
	i := image2D(t, q, rt.R8, 2, 1)
	for _, offset := range []int{1<<31 + 4096, 1<<32 + 4096} {
		require.NoError(t, rt.CopyBufferToImage(q, i, i.Bounds(), big, offset))
		want := []byte{byte(offset % rampPeriod), byte((offset + 1) % rampPeriod)}
		require.Equal(t, want, pixelsOf[byte](t, q, i))
		require.NoError(t, rt.CopyImageToBuffer(q, big, offset+100, i, i.Bounds()))
		require.NoError(t, big.ReadAt(q, got, offset+101))
		require.Equal(t, want[1], got[0])
	}
}

func TestHugeTransfers(t *testing.T) {
	forHugeSizes(t, 3, func(t *testing.T, q *rt.Queue, size int) {
		b := ramp(t, q, size)
		// A profiled transfer is one command of the driver's, where others are staged.
		profiled := open(t, rt.Profiling())
		host := make([]byte, size)
		for _, target := range []rt.Target{q, profiled.Record(new(rt.Event))} {
			require.NoError(t, q.Finish(t.Context()))
			clear(host)
			require.NoError(t, b.Read(target, host))
			requireRamp(t, host)
			require.NoError(t, errors.Join(b.Fill(q, 0), q.Finish(t.Context())))
			require.NoError(t, b.Write(target, host))
			requirePattern(t, q, b, size, 0, rampPeriod)
		}

		require.NoError(t, b.Fill(q, 0))
		require.NoError(t, b.Map(q, rt.MapOverwrite, func(s []byte) error { copy(s, host); return nil }))
		requirePattern(t, q, b, size, 0, rampPeriod)
		require.NoError(t, b.Map(q, rt.MapRead, func(s []byte) error { requireRamp(t, s); return nil }))

		locked := pinned[byte](t, q, size)
		require.NoError(t, b.ReadAsync(q, 0, locked, 0, size))
		require.NoError(t, locked.Access(t.Context(), func(s []byte) error { requireRamp(t, s); return nil }))
		require.NoError(t, b.Fill(q, 0))
		require.NoError(t, b.WriteAsync(q, 0, locked, 0, size))
		requirePattern(t, q, b, size, 0, rampPeriod)
	})
}

func TestHugeImages(t *testing.T) {
	forHugeSizes(t, 4, func(t *testing.T, q *rt.Queue, size int) {
		const width, pixel = 1 << 14, 16
		height := size / (width * pixel)
		if limits := q.Device().Info().Images; width > limits.Max2D[0] || height > limits.Max2D[1] {
			t.Skip("the device has no images so large")
		}
		size = width * height * pixel
		format := rt.FormatOf(rt.OrderRGBA, rt.ChannelUint32)
		b, first, second := ramp(t, q, size), image2D(t, q, format, width, height), image2D(t, q, format, width, height)
		requireImage := func(i rt.Image, start, period uint32) {
			t.Helper()
			require.NoError(t, b.Fill(q, 255))
			require.NoError(t, rt.CopyImageToBuffer(q, b, 0, i, i.Bounds()))
			requirePattern(t, q, b, size, start, period)
		}
		require.NoError(t, rt.CopyBufferToImage(q, first, first.Bounds(), b, 0))
		requireImage(second, 0, 1)
		require.NoError(t, rt.CopyImage(q, second, first))
		requireImage(second, 0, rampPeriod)

		host := pixelsOf[byte](t, q, second)
		requireRamp(t, host)
		const sevens = 0x07070707
		require.NoError(t, first.Fill(q, rt.Color{R: sevens, G: sevens, B: sevens, A: sevens}))
		requireImage(first, 7, 1)
		require.NoError(t, rt.WriteImage(q, first, host))
		requireImage(first, 0, rampPeriod)
	})
}

// checkVisits launches so many work-items. Unless that is refused, it checks that
// five of them ran once each.
func checkVisits(t *testing.T, q *rt.Queue, over rt.Launch, items uint64) error {
	t.Helper()
	out, last := zeroed[int32](t, q, 6), items-1
	if err := hugeProgram.Kernel("visit").Launch(over, rt.BufferArg(out), rt.ValueArg(&last)); err != nil {
		return err
	}
	assert.Equal(t, []int32{1, 1, 1, 1, 1, 0}, download(t, q, out))
	return nil
}

// requireRunOrRefused accepts a refusal only from a driver that is known to need it.
func requireRunOrRefused(t *testing.T, q *rt.Queue, err error, refusers ...string) {
	t.Helper()
	if slices.ContainsFunc(refusers, func(name string) bool { return onPlatform(q, name) }) {
		refused(t, err, rt.ErrArgument, "use ", q.Device().String())
	} else {
		require.NoError(t, err)
	}
}

func TestHugeLaunches(t *testing.T) {
	q := openForHugeTest(t)
	const long = 1<<32 + 256
	for name, c := range map[string]struct {
		over     rt.Launch
		items    uint64
		refusers []string
	}{
		"2³¹ items":       {over: q.Over(1<<31 + 256).Group(256), items: 1<<31 + 256},
		"2³² items":       {over: q.Over(long).Group(256), items: long},
		"no group":        {over: q.Over(long), items: long},
		"many in a plane": {over: q.Over2D(1<<16, 1<<16+1).Group(256), items: 1 << 16 * (1<<16 + 1)},
		"2³¹ rows":        {over: q.Over2D(1, 1<<31).Group(1, 256), items: 1 << 31},
		"2³² rows":        {q.Over2D(1, long).Group(1, 256), long, []string{"NVIDIA"}},
		"2³² groups":      {q.Over(long).Group(1), long, []string{"NVIDIA", "Portable"}},
	} {
		t.Run(name, func(t *testing.T) { requireRunOrRefused(t, q, checkVisits(t, q, c.over, c.items), c.refusers...) })
	}
}

func TestTooManyGroupsAreRefused(t *testing.T) {
	const items = 1<<32 + 3
	q := open(t)
	if !onPlatform(q, "Portable") && !onPlatform(q, "NVIDIA") {
		t.Skip("this driver runs them, in TestHugeLaunches")
	}
	refused(t, checkVisits(t, q, q.Over(items).Group(1), items), rt.ErrArgument, "work size 4294967299", "larger group")
}

func TestLargeOffsets(t *testing.T) {
	q := open(t)
	out, dimension := zeroed[uint64](t, q, 1), int32(1)
	for offset, refusers := range map[int][]string{1<<31 - 1: nil, 1<<31 + 5: {"NVIDIA"}, 1<<32 + 5: {"NVIDIA"}} {
		err := hugeProgram.Kernel("first_id").Launch(q.Over2D(1, 1).Offset(0, offset), rt.BufferArg(out), rt.ValueArg(&dimension))
		requireRunOrRefused(t, q, err, refusers...)
		if err == nil {
			require.Equal(t, []uint64{uint64(offset)}, download(t, q, out))
		}
	}
}
