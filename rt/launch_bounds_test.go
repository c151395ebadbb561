package rt_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

const boundsSource = `#ifndef STRIDE
#define STRIDE 2
#endif
kernel void vec_add(global float *a, global const float *b, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] += b[i];
}
kernel void strided(global int *a) { a[get_global_id(0) * STRIDE] = 1; }
kernel void reverse(global int *a, local int *tile) {
    tile[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
typedef struct { long first; short pitch; } view;
kernel void rows(global int *a, view v) { a[v.first + get_global_id(1) * v.pitch + get_global_id(0)] = 1; }
kernel void pixels(global float4 *a, read_only image2d_t in) {
    int x = get_global_id(0);
    if (x < get_image_width(in) * get_image_height(in)) a[x] = 1;
}
kernel void discard(global int *a, global const int *b, int n) {
    int i = get_global_id(0), v = b[i];
    if (i < n) a[i] = v;
}
//clbindgen:unchecked it writes to the rest of the parent buffer
kernel void beyond(global int *a) { a[1] = 7; }
`

const overreadHint = "; if the value is harmless, add //clbindgen:overread b"

func loadBoundsProgram(t *testing.T) *rt.Program {
	p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(boundsSource)}}, source.Config{}, "k.cl")
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

func requireOutOfBounds(t *testing.T, err error, message string) {
	t.Helper()
	require.EqualError(t, err, message)
	require.ErrorIs(t, err, rt.ErrOutOfBounds)
	require.ErrorIs(t, err, rt.ErrArgument)
}

func TestLaunchThatLeavesItsBufferIsRefused(t *testing.T) {
	q, k := open(t), loadBoundsProgram(t).Kernel("vec_add")
	a, b := upload(t, q, []float32{1, 2, 3, 4}), upload(t, q, []float32{10, 20, 30, 40})
	add := func(l rt.Launch, a, b *rt.Buffer[float32], n int32) error {
		return k.Launch(l, rt.BufferArg(a), rt.BufferArg(b), rt.ValueArg(&n))
	}
	require.NoError(t, add(q.Over(1024), a, b, 4))

	var done rt.Event
	err := add(q.Over(1024).Record(&done), a, b, 1000)
	requireOutOfBounds(t, err, "kernel vec_add: k.cl:6: work-item 999 would write a[999], but a has 4 elements")
	var e *rt.AccessError
	require.ErrorAs(t, err, &e)
	require.EqualExportedValues(t, &rt.AccessError{
		Kernel: "vec_add", Param: "a", File: "k.cl", Line: 6, WorkItem: [3]int{999}, Index: 999, Length: 4, Write: true,
	}, e)

	short := subBuffer(t, b, 0, 1)
	requireOutOfBounds(t, add(q.Over(4), a, short, 4), "kernel vec_add: k.cl:6: work-item 3 would read b[3], but b has 1 element"+overreadHint)
	requireOutOfBounds(t, add(q.Over(4), a, rt.Null[float32](), 1), "kernel vec_add: k.cl:6: work-item 0 would read b[0], but b has 0 elements"+overreadHint)

	// A refused launch runs nothing, and leaves no argument behind.
	require.NoError(t, add(q.Over(0), a, b, 1000))
	require.NoError(t, add(q.Over(2).Offset(0), a, b, 1000))
	require.Equal(t, []float32{21, 42, 33, 44}, download(t, q, a))
}

func TestBufferShorterThanOneElement(t *testing.T) {
	q := open(t)
	k := loadText(t, "kernel void k(global float4 *a) { a[0] = 1; }").Kernel("k")
	requireOutOfBounds(t, k.Launch(q.Over(1), rt.BufferArg(zeroed[float32](t, q, 3))),
		"kernel k: k.cl:1: work-item 0 would write a[0], but a has only 12 of the 16 bytes of one element")
}

func TestBoundsOfLocalMemory(t *testing.T) {
	q, k := open(t), loadBoundsProgram(t).Kernel("reverse")
	a := upload(t, q, []int32{1, 2, 3, 4})
	err := k.Launch(q.Over(4).Group(4), rt.BufferArg(a), rt.LocalArg(rt.Local[int32](2)))
	requireOutOfBounds(t, err, "kernel reverse: k.cl:10: work-item 3 would write tile[3], but tile has 2 elements")
	require.NoError(t, k.Launch(q.Over(4).Group(2), rt.BufferArg(a), rt.LocalArg(rt.Local[int32](2))))
	require.Equal(t, []int32{2, 1, 4, 3}, download(t, q, a))
}

func TestBoundsFromFieldsAndOffsets(t *testing.T) {
	type view struct {
		First int64
		Pitch int16
		_     [6]byte
	}
	q, k := open(t), loadBoundsProgram(t).Kernel("rows")
	a := zeroed[int32](t, q, 6)
	rows := func(l rt.Launch, v view) error { return k.Launch(l, rt.BufferArg(a), rt.ValueArg(&v)) }
	require.NoError(t, rows(q.Over2D(2, 2), view{First: 1, Pitch: 3}))
	requireOutOfBounds(t, rows(q.Over2D(2, 2).Offset(1, 0), view{First: 1, Pitch: 3}),
		"kernel rows: k.cl:15: work-item (2, 1) would write a[6], but a has 6 elements")
	requireOutOfBounds(t, rows(q.Over2D(1, 2), view{First: 1, Pitch: -3}),
		"kernel rows: k.cl:15: work-item (0, 1) would write a[-2], but a has 6 elements")
	require.Equal(t, []int32{0, 1, 1, 0, 1, 1}, download(t, q, a))
}

func TestBoundsFromAnImage(t *testing.T) {
	q, k := open(t), loadBoundsProgram(t).Kernel("pixels")
	image, err := rt.NewImage2D(q, rt.RGBA8, 3, 2)
	require.NoError(t, err)
	closeLater(t, image)
	require.NoError(t, k.Launch(q.Over(8), rt.BufferArg(zeroed[[4]float32](t, q, 6)), rt.ImageArg(image)))
	err = k.Launch(q.Over(8), rt.BufferArg(zeroed[[4]float32](t, q, 5)), rt.ImageArg(image))
	requireOutOfBounds(t, err, "kernel pixels: k.cl:18: work-item 5 would write a[5], but a has 5 elements")
}

// These overrun a sub-buffer, which is harmless while they stay in its parent.
func TestOverrunsThatAreAllowed(t *testing.T) {
	q, p := open(t), loadBoundsProgram(t)
	if onPlatform(q, "Oclgrind") {
		t.Skip("this driver drops an access outside a sub-buffer")
	}
	parent, out, n := upload(t, q, []int32{5, 6, 0, 0}), zeroed[int32](t, q, 1), int32(1)
	first := subBuffer(t, parent, 0, 1)
	require.NoError(t, p.Kernel("discard").Launch(q.Over(4), rt.BufferArg(out), rt.BufferArg(first), rt.ValueArg(&n)))
	require.Equal(t, []int32{5}, download(t, q, out))
	require.NoError(t, p.Kernel("beyond").Launch(q.Over(1), rt.BufferArg(first)))
}

// The checks go by the value that a macro has at run time.
func TestBoundsWithAddedMacro(t *testing.T) {
	q, p := open(t), loadBoundsProgram(t)
	a, f, n := zeroed[int32](t, q, 4), zeroed[float32](t, q, 4), int32(5)
	strided := func() error { return p.Kernel("strided").Launch(q.Over(4), rt.BufferArg(a)) }
	require.ErrorIs(t, strided(), rt.ErrOutOfBounds)
	p = with(t, p, "-DSTRIDE=1")
	require.NoError(t, strided())
	require.Equal(t, []int32{1, 1, 1, 1}, download(t, q, a))
	require.ErrorIs(t, with(t, loadBoundsProgram(t), "-DSTRIDE=3").Kernel("strided").Launch(q.Over(4), rt.BufferArg(a)), rt.ErrOutOfBounds)
	require.ErrorIs(t, p.Kernel("vec_add").Launch(q.Over(8), rt.BufferArg(f), rt.BufferArg(f), rt.ValueArg(&n)), rt.ErrOutOfBounds)
}

func TestBoundsWithMacrosFromTheEnvironment(t *testing.T) {
	if !inChild(t, "POCL_EXTRA_BUILD_FLAGS=-DSTRIDE=1", "OCLGRIND_BUILD_OPTIONS=-D STRIDE=1") {
		return
	}
	q := open(t)
	a := zeroed[int32](t, q, 4)
	err := loadBoundsProgram(t).Kernel("strided").Launch(q.Over(4), rt.BufferArg(a))
	if !onPlatform(q, "Portable") && !onPlatform(q, "Oclgrind") {
		require.ErrorIs(t, err, rt.ErrOutOfBounds)
		return
	}
	require.NoError(t, err)
	require.Equal(t, []int32{1, 1, 1, 1}, download(t, q, a))
}

// The host's arithmetic is that of 64 bits, so it leaves every access to such a device.
func TestDeviceOf32BitsChecksEveryAccess(t *testing.T) {
	q := open(t)
	rt.PretendAddressBits(t, q.Device(), 32)
	parent := zeroed[int32](t, q, 4)
	require.NoError(t, loadBoundsProgram(t).Kernel("strided").Launch(q.Over(2), rt.BufferArg(subBuffer(t, parent, 0, 2))))
	got, err := rt.Download(q, parent)
	require.ErrorIs(t, err, rt.ErrOutOfBounds)
	require.NotErrorIs(t, err, rt.ErrArgument)
	require.Equal(t, []int32{1, 0, 0, 0}, got)
}

func TestShortSizeIsRefusedByName(t *testing.T) {
	q, k := open(t), loadBoundsProgram(t).Kernel("vec_add")
	a, b, n := zeroed[float32](t, q, 64), upload(t, q, slices.Repeat([]float32{1}, 64)), int32(64)
	args := []rt.Arg{rt.BufferArg(a), rt.BufferArg(b), rt.ValueArg(&n)}
	refused(t, k.Launch(q.Over(8), args...), rt.ErrArgument, "work size 8 covers only part of the kernel's own, 64", "Offset(0)")
	require.NoError(t, k.Launch(q.Over(8).Offset(0), args...))
	require.NoError(t, k.Launch(q.Over(64), args...))
	require.Equal(t, slices.Concat(slices.Repeat([]float32{2}, 8), slices.Repeat([]float32{1}, 56)), download(t, q, a))
}
