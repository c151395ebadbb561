package rt

import (
	"context"
	"errors"
	"math"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Color is a pixel as a kernel sees it, whatever the order of its channels:
// from 0 to 1 for a Unorm format, the numbers themselves for Int and Uint.
// Intensity, Luminance and Depth are in R.
type Color struct{ R, G, B, A float64 }

// Fill queues setting every pixel to the nearest that its format has to c.
func (i *ImageOf[S]) Fill(q Target, c Color) error { return i.FillAt(q, c, i.Bounds()) }

// FillAt is [ImageOf.Fill] for a box.
func (i *ImageOf[S]) FillAt(q Target, c Color, box Box) (err error) {
	defer errs.Annotate(&err, "fill image")
	s, p, err := beginOnImage(q, i, box, toWrite)
	if err != nil {
		return err
	}
	defer s.end()
	if p.byteCount() == 0 {
		return s.enqueueNothing()
	}
	var color [4]uint32
	for channel, value := range [4]float64{c.R, c.G, c.B, c.A} {
		color[channel] = fillBits(p.about.format, value)
	}
	if at, ok := p.inBuffer(); ok {
		pixel, err := s.queue.pixelOf(s.ctx, p.about.format, color)
		if err != nil {
			return err
		}
		return s.queue.fill(at, pixel, p.byteCount(), s.enqueue)
	}
	return s.enqueue(command.Command{Kind: command.FillImage, Dst: p.place(), Size: p.region, Color: color})
}

// channelRanges holds the least and greatest numbers that a channel stores.
var channelRanges = map[ChannelType]struct {
	least, most float64
	normalized  bool
}{
	ChannelSnorm8:  {-math.MaxInt8, math.MaxInt8, true},
	ChannelSnorm16: {-math.MaxInt16, math.MaxInt16, true},
	ChannelUnorm8:  {0, math.MaxUint8, true},
	ChannelUnorm16: {0, math.MaxUint16, true},
	ChannelInt8:    {math.MinInt8, math.MaxInt8, false},
	ChannelInt16:   {math.MinInt16, math.MaxInt16, false},
	ChannelInt32:   {math.MinInt32, math.MaxInt32, false},
	ChannelUint8:   {0, math.MaxUint8, false},
	ChannelUint16:  {0, math.MaxUint16, false},
	ChannelUint32:  {0, math.MaxUint32, false},
}

// fillBits returns one channel of a fill color. It rounds and clamps here,
// because some drivers truncate, and some wrap around.
func fillBits(f ImageFormat, value float64) uint32 {
	r, whole := channelRanges[f.Type()]
	if srgb := f.Order() >= OrderSRGB && f.Order() <= OrderSBGRA; !whole || srgb {
		return math.Float32bits(float32(value))
	}
	if math.IsNaN(value) {
		return 0
	}
	if r.normalized {
		value *= r.most
	}
	stored := min(max(math.RoundToEven(value), r.least), r.most)
	if !r.normalized {
		return uint32(int64(stored))
	}
	// A quarter more gives the same number whether it is rounded or truncated.
	return math.Float32bits(float32((stored + math.Copysign(0.25, stored)) / r.most))
}

// pixelOf has the driver encode a fill color, in an image of one pixel.
func (q *queueState) pixelOf(ctx context.Context, format ImageFormat, color [4]uint32) ([]byte, error) {
	l := imageLayout{shape: shapeOf(spec.Image1D), format: format, size: [3]int{1, 1, 1}}
	m, err := q.createImage(&l, 0, 0)
	if err != nil {
		return nil, err
	}
	pixel := make([]byte, l.pixelSize)
	image := command.Place{Mem: m.handle}
	return pixel, await(ctx, func() error { // m keeps the context alive.
		err := q.runOnService(
			command.Command{Kind: command.FillImage, Dst: image, Size: l.size, Color: color},
			command.Command{Kind: command.ReadImage, Src: image, Dst: command.Place{Host: pixel}, Size: l.size})
		return errors.Join(err, m.Close())
	})
}
