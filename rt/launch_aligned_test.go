package rt_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

const alignedKernels = `
kernel void scalars(global int *a, global const int *b) { int i = get_global_id(0); a[i] += b[i]; }
kernel void vectors(global int4 *a, global const int4 *b) { int i = get_global_id(0); a[i] += b[i]; }
kernel void casts(global int *a, global const int *b) { int i = get_global_id(0); ((global int8 *)a)[i] += ((global const int8 *)b)[i]; }
kernel void constants(global int *a, constant int4 *b) { int i = get_global_id(0); vstore4(vload4(i, a) + b[i], i, a); }
kernel void atomics(global int *a, global const int *b) { int i = get_global_id(0); atomic_add(a + i, b[i]); }
kernel void aliases(global int4 *a, global int *b) { a[0] += 100; b[0] += b[1]; }
kernel void scatter(global int4 *a, global const int *at) { a[0] += 1; a[at[0]] += 1; }
kernel void address(global ulong *out, global const int *a) { out[0] = (ulong)a; out[1] = a[0]; }`

// importAt returns a buffer with some values, over host memory that starts so many bytes into a page.
func importAt(t *testing.T, q *rt.Queue, offset int, values []int32) (*rt.Buffer[int32], unsafe.Pointer) {
	t.Helper()
	const page = 4096
	room := make([]byte, 4*len(values)+2*page)
	start := unsafe.Pointer(&room[int(-uintptr(unsafe.Pointer(&room[0]))%page)+offset])
	pin := new(runtime.Pinner)
	pin.Pin(start)
	handle := raw(raw(q.Context().Export())(t).CreateBuffer(cl.MemReadWrite|cl.MemUseHostPtr, 4*len(values), start))(t)
	require.NoError(t, handle.OnDestroy(pin.Unpin))
	b := owned(rt.ImportBuffer[int32](q, handle))(t)
	require.NoError(t, b.Write(q, values))
	return b, start
}

func TestImportedBuffersNeedNoAlignment(t *testing.T) {
	p, q := loadText(t, alignedKernels), open(t)
	const n = 256
	want := make([]int32, n)
	for i := range want {
		want[i] = int32(i + 2*(1000+i))
	}
	for kernel, lanes := range map[string]int{"scalars": 1, "vectors": 4, "casts": 8, "constants": 4, "atomics": 1} {
		for _, offset := range []int{0, 16, 4, 1} {
			t.Run(fmt.Sprintf("%s at %d", kernel, offset), func(t *testing.T) {
				a, _ := importAt(t, q, offset, count(0, n))
				b, _ := importAt(t, q, offset, count(1000, n))
				for range 2 {
					require.NoError(t, p.Kernel(kernel).Launch(q.Over(n/lanes), rt.BufferArg(a), rt.BufferArg(b)))
				}
				require.Equal(t, want, download(t, q, a))
			})
		}
	}
}

func TestMisalignedImportsStillShareTheirMemory(t *testing.T) {
	k, q := loadText(t, alignedKernels).Kernel("aliases"), open(t)
	step := q.Device().Info().Memory.Alignment / 4
	whole, _ := importAt(t, q, 4, count(0, 3*step))
	again := owned(rt.ImportBuffer[int32](q, raw(whole.Export())(t)))(t)
	part, rest := subBuffer(t, whole, step, 4), subBuffer(t, whole, step, 2*step)
	want := count(0, 3*step)
	for _, c := range []struct {
		a, b     *rt.Buffer[int32]
		atA, atB int
	}{{whole, whole, 0, 0}, {whole, again, 0, 0}, {part, rest, step, step}, {part, whole, step, 0}} {
		require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(c.a), rt.BufferArg(c.b)))
		for i := range 4 {
			want[c.atA+i] += 100
		}
		want[c.atB] += want[c.atB+1]
		require.Equal(t, want, download(t, q, whole))
	}
}

func TestMisalignedImportsKeepEventsAndFaults(t *testing.T) {
	k, q := loadText(t, alignedKernels).Kernel("scatter"), open(t)
	other := owned(q.Device().Open())(t)
	a, _ := importAt(t, q, 4, make([]int32, 8))
	at := zeroed[int32](t, q, 1)
	var filled, done rt.Event
	require.NoError(t, at.Fill(other.Record(&filled), 2))
	require.NoError(t, k.Launch(q.Over(1).After(&filled).Record(&done), rt.BufferArg(a), rt.BufferArg(at)))
	require.ErrorContains(t, done.Wait(t.Context()), "a[2]")
	got, err := rt.Download(other, a)
	require.ErrorIs(t, err, rt.ErrOutOfBounds)
	require.Equal(t, []int32{1, 1, 1, 1, 0, 0, 0, 0}, got)
}

func TestImportThatSuitsItsKernelIsNotCopied(t *testing.T) {
	k, q := loadText(t, alignedKernels).Kernel("address"), open(t)
	out := zeroed[uint64](t, q, 2)
	isInPlace := func(offset int) bool {
		a, start := importAt(t, q, offset, count(7, 4))
		require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(out), rt.BufferArg(a)))
		got := download(t, q, out)
		require.EqualValues(t, 7, got[1])
		return got[0] == uint64(uintptr(start))
	}
	require.False(t, isInPlace(2))
	if onPlatform(q, "Portable") { // Other drivers make copies of their own.
		require.True(t, isInPlace(4))
	}
}

func TestMisalignedImportBehindAFailedEvent(t *testing.T) {
	k, q := loadText(t, alignedKernels).Kernel("vectors"), openApart(t)
	a, _ := importAt(t, q, 4, count(0, 4))
	gate := owned(rt.NewUserEvent(q))(t)
	var done rt.Event
	require.NoError(t, k.Launch(q.Over(1).After(&gate.Event).Record(&done), rt.BufferArg(a), rt.BufferArg(a)))
	require.NoError(t, gate.Fail(errors.New("no input")))
	require.Error(t, done.Wait(t.Context()))
	_ = q.Finish(t.Context()) // Some drivers report it again.
	require.Equal(t, count(0, 4), download(t, owned(q.Context().Open(q.Device()))(t), a))
}

func TestFillOfMisalignedImport(t *testing.T) {
	q := open(t)
	b, _ := importAt(t, q, 4, make([]int32, 1024))
	fillAndCompare(t, q, b, int32(7))
	fillAndCompare(t, q, b, [2]int32{1, 2})
	fillAndCompare(t, q, b, [4]int32{1, 2, 3, 4})
	fillAndCompare(t, q, b, [32]int32{1, 31: 2})
}

func fillAndCompare[T any](t *testing.T, q *rt.Queue, b *rt.Buffer[int32], value T) {
	t.Helper()
	view := owned(rt.ImportBuffer[T](q, raw(b.Export())(t)))(t)
	require.NoError(t, view.Fill(q, value))
	require.Equal(t, slices.Repeat([]T{value}, view.Len()), download(t, q, view))
}

func TestImageOverMisalignedImportIsRefused(t *testing.T) {
	q := open(t)
	b, _ := importAt(t, q, 4, count(0, 64))
	image, err := rt.NewImage1DBuffer(q, rt.RGBAFloat, b)
	if info := q.Device().Info(); info.Type != rt.CPU && !info.Memory.Unified { // It has an aligned copy of its own.
		require.NoError(t, errors.Join(err, image.Close()))
		return
	}
	refused(t, err, rt.ErrArgument, "not aligned to the 16 bytes")
}
