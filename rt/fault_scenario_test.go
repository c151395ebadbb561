//go:build linux

package rt_test

import (
	"bytes"
	"context"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// scenarios use the API on a queue of their own, and check their results, so
// that a failure which is not reported shows as a wrong answer too.
var scenarios = []struct {
	name     string
	play     func(*testing.T, *fakecl.Run, *rt.Queue)
	optional []string
}{
	{name: "buffers", play: playBuffers},
	{name: "host memory", play: playHostMemory, optional: []string{"clSVMAlloc"}}, // Its only failure is full memory.
	{name: "streams", play: playStreams},
	{name: "pool", play: playPool},
	{name: "launches", play: playLaunches},
	{name: "launches with checks", play: playCheckedLaunches},
	{name: "events", play: playEvents},
	{name: "images", play: playImages},
	{name: "samplers", play: playSamplers},
	// From here on, NVIDIA's kernels are released in the background, whose waits may fail unreported.
	{name: "user events", play: playUserEvents},
	{name: "interop", play: playInterop},
	{name: "interop with images", play: playImageInterop},
}

func expect[T any](t *testing.T, r *fakecl.Run, q rt.Target, b *rt.Buffer[T], want ...T) {
	t.Helper()
	require.Equal(t, want, fakecl.Value(rt.Download(q, b))(r))
}

func newEvent(r *fakecl.Run) *rt.Event { return fakecl.Value(new(rt.Event), nil)(r) }

func playBuffers(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	a, b := fakecl.Value(rt.Upload(q, count(1, 4)))(r), fakecl.Value(rt.NewBuffer[int32](q, 4))(r)
	part := fakecl.Value(a.Sub(0, 2))(r)
	r.Do(part.Fill(q, 9))
	r.Do(rt.CopyAt(q, b, 0, a, 1, 2))
	r.Do(rt.CopyRect(q, b, rt.Grid{Width: 2, Origin: [3]int{1, 1}}, a, rt.Grid{Width: 2, Origin: [3]int{1, 1}}, [3]int{1, 1, 1}))
	r.Do(b.Map(q, rt.MapReadWrite, func(s []int32) error {
		s[2]--
		return nil
	}))
	r.Do(a.Close()) // The sub-buffer frees it.
	expect(t, r, q, b, 9, 3, -1, 4)

	const n = 20000 // elements that take several copies to fill
	odd := fakecl.Value(rt.NewBuffer[[3]int32](q, n, rt.Uninitialized()))(r)
	r.Do(odd.Fill(q, [3]int32{1, 2, 3}))
	require.True(t, slices.Equal(slices.Repeat([][3]int32{{1, 2, 3}}, n), fakecl.Value(rt.Download(q, odd))(r)))
}

func playHostMemory(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	b := fakecl.Value(rt.Upload(q, count(1, 2), rt.ZeroCopy()))(r)
	pinned := fakecl.Value(rt.NewPinned[int32](q, 2))(r)
	r.Do(b.ReadAsync(q, 0, pinned, 0, 2))
	r.Do(b.WriteAsync(q, 0, pinned, 1, 1))
	r.Do(pinned.Access(context.Background(), func(s []int32) error {
		require.Equal(t, count(1, 2), s)
		return nil
	}))
	expect(t, r, q, b, 2, 2)
	if q.Device().Info().SVM.CoarseBuffer {
		expect(t, r, q, fakecl.Value(rt.NewBuffer[int32](q, 1, rt.SVM()))(r), 0)
	}
}

func playStreams(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	stream := fakecl.Value(rt.UploadFrom[byte](q, bytes.NewBufferString("stream")))(r).Stream(q)
	fakecl.Value(stream.ReadFrom(bytes.NewBufferString("ab")))(r)
	fakecl.Value(stream.Seek(0, io.SeekStart))(r)
	var got bytes.Buffer
	fakecl.Value(stream.WriteTo(&got))(r)
	require.Equal(t, "abream", got.String())
}

func playPool(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	pool := fakecl.Value(rt.NewPool(q, 1<<10))(r)
	for range 2 {
		b := fakecl.Value(rt.NewBuffer[int32](q, 1, rt.Pooled(pool)))(r)
		expect(t, r, q, b, 0)
		r.Do(b.Fill(q, 5))
		r.Do(b.Close())
		r.Do(q.Finish(context.Background()))
	}

	// Without a wait, the block goes to the same queue again, and from there to another.
	other := fakecl.Value(q.Context().Open(q.Device()))(r)
	first := fakecl.Value(rt.Upload(q, count(1, 1), rt.Pooled(pool)))(r)
	r.Do(first.Fill(q, 5))
	r.Do(first.Close())
	second := fakecl.Value(rt.NewBuffer[int32](q, 1, rt.Pooled(pool)))(r)
	expect(t, r, other, second, 0)
	r.Do(rt.WithBuffers(q, func(q cl.Queue, b []cl.Mem) error { return q.FillBuffer(b[0], []byte{0}, 0, 4, cl.Sync{}) }, second))
	r.Do(second.Close())
	r.Do(other.Finish(context.Background()))
}

func playLaunches(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	a, b := fakecl.Value(rt.Upload(q, count(1, 4)))(r), fakecl.Value(rt.Upload(q, count(1, 4)))(r)
	fakecl.Value(sumKernel.Info(q))(r)
	if err := add(q, a, b, 4); err != nil {
		// The next launch must not think that the driver has these arguments.
		require.NoError(t, add(q, a, b, 4))
		expect(t, r, q, a, 2, 4, 6, 8)
		r.Do(err)
	}
	r.Do(sum(q.Over(4).Group(4), b, a, 4))
	expect(t, r, q, b, 20, 2, 3, 4)
}

func playCheckedLaunches(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	program, err := gatherProgram()
	require.NoError(t, err)
	buffer := func(elements ...int32) *rt.Buffer[int32] { return fakecl.Value(rt.Upload(q, elements))(r) }
	g := gatherer{kernel: program.Kernel("gather"), out: buffer(-1, -1), x: buffer(10, 11, 12), good: buffer(2, 0)}
	e := newEvent(r)
	r.Do(g.launch(q.Over(2), g.good))
	expect(t, r, q, g.out, 12, 10)
	r.Do(g.launch(q.Over(2).Record(e), g.good))
	r.Do(e.Wait(context.Background()))
	r.Do(g.launch(q.Over(2), g.good))
	r.Do(q.Finish(context.Background()))
}

func playEvents(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	other := fakecl.Value(q.Context().Open(q.Device()))(r)
	b, e, next := fakecl.Value(rt.NewBuffer[int32](q, 1))(r), newEvent(r), newEvent(r)
	r.Do(rt.Marker(q.Record(e)))
	r.Do(b.Fill(q.Record(e), 3))
	r.Do(rt.Barrier(other.After(e).Record(next)))
	expect(t, r, other.After(next).Record(next), b, 3)
	r.Do(e.Wait(ctx))
	require.True(t, fakecl.Value(e.Done())(r))
	fakecl.Value(e.Profile())(r)
	r.Do(other.Flush())
	r.Do(other.Finish(ctx))
}

func playUserEvents(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	b, user := fakecl.Value(rt.NewBuffer[int32](q, 1))(r), fakecl.Value(rt.NewUserEvent(q))(r)
	r.Do(b.Fill(q.After(&user.Event), 4))
	r.Do(user.Complete())
	expect(t, r, q, b, 4)
	r.Do(fakecl.Value(rt.NewUserEvent(q))(r).Fail(io.ErrNoProgress))
}

func playImages(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	fakecl.Value(rt.ImageFormats[*rt.Image3D](q))(r)
	a, b := fakecl.Value(rt.UploadImage2D(q, rInt, 2, 1, count(1, 2)))(r), fakecl.Value(rt.NewImage3D(q, rInt, 2, 2, 2))(r)
	buffer := fakecl.Value(rt.NewBuffer[int32](q, 2))(r)
	view := fakecl.Value(rt.NewImage1DBuffer(q, rInt, buffer))(r)
	r.Do(rt.CopyImage(q, b, a))
	r.Do(rt.CopyImageToBuffer(q, buffer, 0, b, a.Bounds()))
	r.Do(view.FillAt(q, rt.Color{R: 7}, rt.Box{Width: 1}))
	r.Do(rt.CopyBufferToImage(q, a, a.Bounds(), buffer, 0))
	require.Equal(t, []int32{7, 2}, fakecl.Value(rt.DownloadImage[int32](q, a))(r))
}

func playSamplers(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	row, x := fakecl.Value(rt.UploadImage2D(q, rt.RFloat, 1, 1, []float32{8}))(r), fakecl.Value(rt.NewBuffer[float32](q, 1))(r)
	s := fakecl.Value(rt.NewSampler(q, rt.Sampling{}))(r)
	r.Do(sample(q.After(), x, row, fakecl.Value(rt.ImportSampler(q, lent(s.Export())(r)))(r)))
	expect(t, r, q, x, 8)
}

// lent is fakecl.Value for a handle to release.
func lent[H interface{ Release() error }](handle H, err error) func(*fakecl.Run) H {
	return func(r *fakecl.Run) H {
		r.Do(err)
		r.Later(fakecl.CloseFunc(handle.Release))
		return handle
	}
}

func playInterop(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	part := fakecl.Value(fakecl.Value(rt.Upload(q, count(1, 4)))(r).Sub(0, 2))(r)
	mem, e := lent(part.Export())(r), newEvent(r)
	r.Do(rt.Marker(q.Record(e)))
	r.Do(rt.WithQueue(q.After(e).Record(e), func(q cl.Queue) error { return q.FillBuffer(mem, []byte{0}, 0, 4, cl.Sync{}) }))
	c := fakecl.Value(rt.ImportContext(lent(q.Context().Export())(r)))(r)
	again := fakecl.Value(rt.ImportQueue(c, lent(q.Export())(r)))(r)
	after := fakecl.Value(rt.ImportEvent(again, lent(e.Export())(r)))(r)
	expect(t, r, again.After(after), fakecl.Value(rt.ImportBuffer[int32](again, mem))(r), 0, 2)
}

func playImageInterop(t *testing.T, r *fakecl.Run, q *rt.Queue) {
	view := fakecl.Value(rt.NewImage1DBuffer(q, rInt, fakecl.Value(rt.Upload(q, count(1, 2)))(r)))(r)
	again := fakecl.Value(rt.ImportImage[*rt.Image1DBuffer](q, lent(view.Export())(r)))(r)
	require.Equal(t, count(1, 2), fakecl.Value(rt.DownloadImage[int32](q, again))(r))
}

// storingSpec describes a program whose kernel stores an expression.
func storingSpec(prelude, expression string) spec.Program {
	return spec.Program{
		Name: "answer", Source: prelude + "kernel void answer(global int *out) { out[0] = " + expression + "; }",
		Kernels: []spec.Kernel{{Name: "answer", Params: []spec.Param{intBuffer("out", spec.ReadWrite)}}},
	}
}

func storing(r *fakecl.Run, prelude, expression string) *rt.Program {
	return fakecl.Value(source.Embed(storingSpec(prelude, expression)), nil)(r)
}
