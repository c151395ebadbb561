package rt_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// owned requires a resource, and closes it after the test.
func owned[T interface{ Close() error }](resource T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		closeLater(t, resource)
		return resource
	}
}

// raw requires a handle, and releases it after the test.
func raw[H interface{ Release() error }](handle H, err error) func(testing.TB) H {
	return func(t testing.TB) H {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, handle.Release()) })
		return handle
	}
}

func rawInts(t *testing.T, q cl.Queue, m cl.Mem, n int, after ...cl.Event) []int32 {
	t.Helper()
	got := make([]int32, n)
	require.NoError(t, q.ReadBuffer(m, true, 0, unsafe.Slice((*byte)(unsafe.Pointer(&got[0])), 4*n), cl.Sync{Waits: after}))
	return got
}

func TestExportedHandlesOutliveClose(t *testing.T) {
	q := openApart(t)
	b := zeroed[int32](t, q, 2)
	var done rt.Event
	require.NoError(t, put(q.Over(2).Record(&done), b, 6))
	c, queue, mem, event := raw(q.Context().Export())(t), raw(q.Export())(t), raw(b.Export())(t), raw(done.Export())(t)
	require.NoError(t, errors.Join(done.Close(), b.Close(), q.Close(), q.Context().Close()))

	other := raw(c.CreateQueue(q.Device().Handle(), 0))(t)
	require.Equal(t, []int32{6, 6}, rawInts(t, other, mem, 2, event))
	require.Equal(t, []int32{6, 6}, rawInts(t, queue, mem, 2))
	for _, err := range []error{errorOf(b.Export()), errorOf(q.Export()), errorOf(q.Context().Export()), errorOf(done.Export())} {
		require.ErrorIs(t, err, rt.ErrClosed)
	}
}

func TestExportedBufferLeavesItsPool(t *testing.T) {
	q := open(t)
	pool := owned(rt.NewPool(q, 1<<20))(t)
	b := zeroed[int32](t, q, 4, rt.Pooled(pool))
	raw(b.Export())(t)
	require.NoError(t, b.Close())
	require.Zero(t, pool.Unused())
}

func TestImportFromAnotherLibrary(t *testing.T) {
	d := open(t).Device()
	platform, err := cl.Value[cl.Platform](d.Handle(), cl.DevicePlatform)
	require.NoError(t, err)
	context := raw(platform.CreateContext([]cl.Device{d.Handle()}))(t)
	queue := raw(context.CreateQueue(d.Handle(), cl.QueueProfiling))(t)
	mem, constant := raw(context.CreateBuffer(cl.MemReadWrite, 8, nil))(t), raw(context.CreateBuffer(cl.MemReadOnly, 8, nil))(t)
	var filled cl.Event
	require.NoError(t, queue.FillBuffer(mem, []byte{1, 0, 0, 0}, 0, 8, cl.Sync{}))
	require.NoError(t, queue.FillBuffer(constant, []byte{2, 0, 0, 0}, 0, 8, cl.Sync{Done: &filled}))

	c := owned(rt.ImportContext(context))(t)
	q := owned(rt.ImportQueue(c, queue))(t)
	require.Equal(t, []*rt.Device{d}, c.Devices())
	require.Same(t, d, q.Device())
	a, b := owned(rt.ImportBuffer[int32](q, mem))(t), owned(rt.ImportBuffer[int32](q, constant))(t)
	event := owned(rt.ImportEvent(q, filled))(t)
	require.NoError(t, filled.Release())

	second := owned(c.Open(d))(t)
	require.NoError(t, add(second.After(event), a, b, int32(a.Len())))
	require.NoError(t, second.Finish(t.Context()))
	require.NoError(t, errorOf(event.Profile()))
	refused(t, add(q, b, a, 2), rt.ErrArgument, "read-only")

	require.NoError(t, errors.Join(a.Close(), q.Close(), c.Close()))
	require.Equal(t, []int32{3, 3}, rawInts(t, queue, mem, 2), "the other library still owns its handles")
}

func TestImportedSubBuffer(t *testing.T) {
	q := open(t)
	step := q.Device().Info().Memory.Alignment / 4
	whole := upload(t, q, count(0, 3*step))
	part := owned(rt.ImportBuffer[int32](q, raw(owned(whole.Sub(step, 2*step))(t).Export())(t)))(t)
	require.Equal(t, count(2*step, 2), download(t, q, owned(part.Sub(step, 2))(t)))
	dst := zeroed[int32](t, q, 2*step)
	require.NoError(t, rt.Copy(q, dst, part))
	require.Equal(t, count(step, 2*step), download(t, q, dst))
}

func reimport[I rt.ImageType](t *testing.T, q *rt.Queue, i rt.Image) rt.Image {
	t.Helper()
	return owned(rt.ImportImage[I](q, raw(i.Export())(t)))(t)
}

func TestImportedImagesAndSamplers(t *testing.T) {
	q := open(t)
	imports := map[string]func(*testing.T, *rt.Queue, rt.Image) rt.Image{
		"Image1D": reimport[*rt.Image1D], "Image1DArray": reimport[*rt.Image1DArray], "Image1DBuffer": reimport[*rt.Image1DBuffer],
		"Image2D": reimport[*rt.Image2D], "Image2DArray": reimport[*rt.Image2DArray], "Image3D": reimport[*rt.Image3D],
	}
	for _, c := range imageCases {
		original := owned(c.make(q))(t)
		again := imports[c.name](t, q, original)
		require.Equal(t, original.Bounds(), again.Bounds(), c.name)
		require.Equal(t, rInt, again.Format())
		require.NoError(t, again.FillAt(q, rt.Color{R: 5}, rt.Box{X: 1, Width: 1, Height: 1, Depth: 1}))
		require.Equal(t, []int32{0, 5, 0}, pixelsOf[int32](t, q, original)[:3], c.name)
	}

	row, x := owned(rt.UploadImage2D(q, rt.RFloat, 2, 1, []float32{10, 20}))(t), upload(t, q, []float32{1})
	s := owned(rt.ImportSampler(q, raw(owned(rt.NewSampler(q, rt.Sampling{Linear: true}))(t).Export())(t)))(t)
	require.NoError(t, sample(q.After(), x, row, s))
	require.Equal(t, []float32{15}, download(t, q, x))
}

func TestImportedEventThatFailed(t *testing.T) {
	q := openApart(t)
	handle := raw(raw(q.Context().Export())(t).CreateUserEvent())(t)
	require.NoError(t, handle.SetStatus(cl.Status(cl.OutOfResources)))
	event := owned(rt.ImportEvent(q, handle))(t)
	require.ErrorContains(t, event.Wait(t.Context()), "command failed")
	require.ErrorContains(t, put(q.Over(1).After(event), zeroed[int32](t, q, 1), 1), "an event that it waits for")
}

func TestWithQueueTakesPartInEvents(t *testing.T) {
	first := openApart(t)
	second := owned(first.Context().Open(first.Device()))(t)
	a, b := zeroed[int32](t, first, 2), zeroed[int32](t, first, 2)
	from, to := raw(a.Export())(t), raw(b.Export())(t)
	var filled, copied rt.Event
	whileQueued(t, first, func(gated rt.Command) error {
		require.NoError(t, a.Fill(gated.Record(&filled), 8))
		return rt.WithQueue(second.After(&filled).Record(&copied), func(q cl.Queue) error { return q.CopyBuffer(from, to, 0, 0, 8, cl.Sync{}) })
	})
	require.Equal(t, []int32{8, 8}, download(t, first.After(&copied), b))

	mine := errors.New("mine")
	require.ErrorIs(t, rt.WithQueue(first, func(cl.Queue) error { return mine }), mine)
}

func TestRefusedInterop(t *testing.T) {
	q, apart := open(t), openApart(t)
	six, picture := raw(zeroed[byte](t, q, 6).Export())(t), raw(image2D(t, q, rt.R8, 2, 2).Export())(t)
	var event rt.Event
	require.NoError(t, rt.Marker(q.Record(&event)))
	for _, c := range []struct {
		fault string
		err   error
	}{
		{"the handle is 0", errorOf(rt.ImportContext(0))},
		{"the handle is 0", errorOf(rt.ImportQueue(q.Context(), 0))},
		{"the handle is 0", errorOf(rt.ImportBuffer[byte](q, 0))},
		{"the handle is 0", errorOf(rt.ImportImage[*rt.Image2D](q, 0))},
		{"the handle is 0", errorOf(rt.ImportSampler(q, 0))},
		{"the handle is 0", errorOf(rt.ImportEvent(q, 0))},
		{"not among rt.Devices", errorOf(rt.ImportDevice(0))},
		{"another context", errorOf(rt.ImportBuffer[byte](apart, six))},
		{"another context", errorOf(rt.ImportQueue(apart.Context(), raw(q.Export())(t)))},
		{"another context", errorOf(rt.ImportEvent(apart, raw(event.Export())(t)))},
		{"6 bytes are no whole number of 4-byte", errorOf(rt.ImportBuffer[int32](q, six))},
		{"pointer", errorOf(rt.ImportBuffer[string](q, six))},
		{"is no buffer", errorOf(rt.ImportBuffer[byte](q, picture))},
		{"is no Image2D", errorOf(rt.ImportImage[*rt.Image2D](q, six))},
		{"is no Image3D", errorOf(rt.ImportImage[*rt.Image3D](q, picture))},
		{"is no Image2DDepth", errorOf(rt.ImportImage[*rt.Image2DDepth](q, picture))},
		{"context is nil", errorOf(rt.ImportQueue(nil, 1))},
		{"context is nil", errorOf((*rt.Context)(nil).Export())},
		{"buffer is nil", errorOf((*rt.Buffer[byte])(nil).Export())},
		{"empty buffer has no handle", errorOf(rt.Null[byte]().Export())},
		{"no command was recorded", errorOf(new(rt.Event).Export())},
		{"function is nil", rt.WithQueue(q, nil)},
	} {
		refused(t, c.err, rt.ErrArgument, c.fault)
	}
}
