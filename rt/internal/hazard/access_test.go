package hazard_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/renamed"
	"github.com/clbindgen/clbindgen/rt"
)

// here returns the file and line of its call.
func here() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file, line)
}

func TestMessageNamesBothCalls(t *testing.T) {
	r := newRig(t)
	b := r.buffer()
	err, launched := renamed.Clear(r.q1, b, int32(b.Len())), here()
	r.ok(err)
	err, second := b.ReadAt(r.q2, make([]byte, 8), 100), here()
	require.EqualError(t, err, "read buffer: data race: read buffer at "+second+" reads bytes 100 to 107 of a buffer, "+
		"which kernel clear (parameter out) at "+launched+" may write on another queue, and nothing orders the two; "+
		"Record an event for the earlier command and pass it to After, or wait for it")
	err, second = must(io.Copy(io.Discard, b.Stream(r.q2))).err, here()
	r.races(err, second)
}

func TestRefusedCommandLeavesNoTrace(t *testing.T) {
	r := newRig(t)
	a, b := r.buffer(), r.buffer()
	r.ok(a.Fill(r.q1, 1))
	r.races(move(r.q2, b, a))
	r.ok(move(r.q1, b, a), r.q1.Finish(r.Context()), move(r.q2, b, a), read(r.q2, b))
}

func TestSubBuffers(t *testing.T) {
	r := newRig(t)
	b, in := r.buffer(), r.buffer()
	r.ok(move(r.q1, r.sub(b, 0, 2), in), move(r.q2, r.sub(b, 2, 2), in))
	r.races(read(r.q2, r.sub(r.sub(b, 1, 3), 0, 2)), "bytes 4096 to 8191 of a buffer")
	r.races(in.FillAt(r.q2, 1, 5, 1), "bytes 5 to 5", "(parameter in)", "may read")
}

func TestRectangles(t *testing.T) {
	r := newRig(t)
	src, dst := r.buffer(), r.buffer()
	columns := func(q *rt.Queue, from, n int) error {
		at := rt.Grid{Width: 64, Height: 8, Origin: [3]int{from, 1, 1}}
		return rt.CopyRect(q, dst, at, src, at, [3]int{n, 4, 2})
	}
	r.ok(columns(r.q1, 0, 8), columns(r.q2, 8, 8), dst.FillAt(r.q2, 1, 13*64, 4*64))
	r.races(columns(r.q2, 7, 1), "rows from byte 583 of a buffer")
	r.races(dst.FillAt(r.q2, 1, 13*64, 4*64+1), "rows from byte 1088")
}

func TestImages(t *testing.T) {
	r := newRig(t)
	image, b := keep(r, must(rt.NewImage2D(r.q1, rt.RGBAFloat, 8, 8))), r.buffer()
	left, right := rt.Box{Width: 4, Height: 8}, rt.Box{X: 4, Width: 4, Height: 8}
	r.ok(rt.CopyImageToBuffer(r.q1, b, 0, image, left), image.FillAt(r.q2, rt.Color{}, right))
	r.races(image.FillAt(r.q2, rt.Color{}, rt.Box{X: 3, Y: 5, Width: 2, Height: 1}), "pixels from (3, 5, 0) of an image")
	r.races(b.FillAt(r.q2, 1, 4*8*16-1, 1), "bytes 511 to 511")
	r.ok(b.FillAt(r.q2, 1, 4*8*16, 1))
}

func TestImageOverBuffer(t *testing.T) {
	r := newRig(t)
	b := r.buffer()
	image := keep(r, must(rt.NewImage1DBuffer(r.q1, rt.RGBAFloat, b)))
	r.ok(image.FillAt(r.q1, rt.Color{}, rt.Box{X: 2, Width: 1}))
	r.races(read(r.q2, b), "bytes 32 to 47 of a buffer")
}

func TestMaps(t *testing.T) {
	r := newRig(t)
	b := r.buffer()
	r.ok(b.Fill(r.q1, 1))
	r.races(b.Map(r.q2, rt.MapRead, ignore), "map buffer at")
	r.ok(b.MapAt(r.q1, rt.MapRead, 0, part, func([]byte) error {
		r.races(b.Fill(r.q1, 2), "bytes 0 to 4095", "has mapped")
		return b.Map(r.q2, rt.MapRead, ignore)
	}))
	r.ok(b.Map(r.q1, rt.MapOverwrite, func([]byte) error {
		r.races(read(r.q1, b), "has mapped")
		return nil
	}))
	r.ok(b.Fill(r.q2, 2))
}

func TestPinnedMemory(t *testing.T) {
	r := newRig(t)
	a, b, host := r.buffer(), r.buffer(), keep(r, must(rt.NewPinned[byte](r.q1, 16)))
	r.ok(a.ReadAsync(r.q1, 0, host, 0, 8), b.WriteAsync(r.q2, 0, host, 8, 8))
	r.races(b.WriteAsync(r.q2, 0, host, 4, 8), "bytes 4 to 7 of pinned memory")
}

func TestReusedMemoryIsNew(t *testing.T) {
	r := newRig(t)
	for _, from := range []rt.MemOption{{}, rt.Pooled(keep(r, must(rt.NewPool(r.q1, 1<<20))))} {
		for i := range 50 {
			b := r.buffer(from)
			r.ok(b.Fill([]*rt.Queue{r.q1, r.q1, r.q2}[i%3], 1), b.Close())
		}
	}
}
