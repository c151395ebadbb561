// Package imaging converts between the standard library's images and images
// on a device.
//
// Channels run from 0 to 1, or over the whole range of [rt.ChannelUint8] and
// [rt.ChannelUint16]. Values keep their gamma, and floats outside that range
// are clamped on the way back. Colors on the device are not multiplied by
// alpha, unless the option [Premultiplied] says so.
//
// A format with one color channel holds gray. Formats of signed or 32-bit
// integers, and packed formats, fail with errors.ErrUnsupported.
package imaging

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"runtime"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
)

// Option changes a conversion.
type Option struct {
	premultiplied bool
	layer         int
}

// Premultiplied says that colors on the device are multiplied by alpha, as
// blurring and scaling need. Give it in both directions.
func Premultiplied() Option { return Option{premultiplied: true} }

// Layer selects a layer of an array of 2-D images, or a plane of a 3-D image.
func Layer(z int) Option { return Option{layer: z} }

func combine(options []Option) (all Option) {
	for _, o := range options {
		all.premultiplied = all.premultiplied || o.premultiplied
		if o.layer != 0 {
			all.layer = o.layer
		}
	}
	return all
}

// Upload returns a new image that holds src in that format. The top left
// corner of src's bounds becomes pixel (0, 0).
func Upload(q *rt.Queue, src image.Image, format rt.ImageFormat, options ...Option) (_ *rt.Image2D, err error) {
	defer refuseMalformed(&err)
	size := src.Bounds().Size()
	dst, err := rt.NewImage2D(q, format, size.X, size.Y, rt.Uninitialized())
	if err != nil {
		return nil, err
	}
	if err := Write(q, dst, image.Point{}, src, options...); err != nil {
		return nil, errors.Join(err, dst.Close())
	}
	return dst, nil
}

// Write copies all of src into dst, with its top left corner at a pixel of
// dst, and waits until it is done.
func Write(q rt.Target, dst rt.Image, at image.Point, src image.Image, options ...Option) (err error) {
	defer refuseMalformed(&err)
	c, box, err := prepare(dst, at, src.Bounds(), combine(options))
	if err != nil {
		return fmt.Errorf("write image: %w", err)
	}
	if pix, stride, ok := c.sameBytes(src); ok {
		return rt.WriteImageAt(q, dst, box, pix, stride)
	}
	return rt.WriteImageAt(q, dst, box, c.encode(src), 0)
}

// Download returns a copy of src, once earlier commands have run. Channels of
// 8 bits give an [*image.NRGBA] and wider ones an [*image.NRGBA64]; with
// [Premultiplied], an [*image.RGBA] or [*image.RGBA64]. Formats with one
// channel give the Gray or Alpha image of that width.
func Download(q rt.Target, src rt.Image, options ...Option) (image.Image, error) {
	c, err := codecFor(src, combine(options))
	if err != nil {
		return nil, fmt.Errorf("read image: %w", err)
	}
	dst := c.newImage(image.Rect(0, 0, src.Bounds().Width, src.Bounds().Height))
	if err = Read(q, dst, src, image.Point{}, options...); err != nil && !fault.Is(err) {
		return nil, err
	}
	return dst, err
}

// Read fills all of dst from src, starting at a pixel of src, and waits until
// it is done.
func Read(q rt.Target, dst draw.Image, src rt.Image, at image.Point, options ...Option) (err error) {
	defer refuseMalformed(&err)
	c, box, err := prepare(src, at, dst.Bounds(), combine(options))
	if err != nil {
		return fmt.Errorf("read image: %w", err)
	}
	if pix, stride, ok := c.sameBytes(dst); ok {
		return rt.ReadImageAt(q, src, box, pix, stride)
	}
	data := make([]byte, box.Width*box.Height*c.pixelSize)
	if err = rt.ReadImageAt(q, src, box, data, 0); err != nil && !fault.Is(err) {
		return err
	}
	c.decode(dst, data)
	return err
}

// prepare places a Go image's bounds on the device's image. It checks them
// before anything is allocated, as they may be endless.
func prepare(i rt.Image, at image.Point, bounds image.Rectangle, o Option) (*codec, rt.Box, error) {
	c, err := codecFor(i, o)
	if err != nil {
		return nil, rt.Box{}, err
	}
	all, size := i.Bounds(), bounds.Size()
	if min(size.X, size.Y, at.X, at.Y) < 0 || size.X > all.Width-at.X || size.Y > all.Height-at.Y {
		return nil, rt.Box{}, fmt.Errorf("%w: %d×%d pixels at %v leave an image of %d×%d", rt.ErrArgument, size.X, size.Y, at, all.Width, all.Height)
	}
	box := rt.Box{X: at.X, Y: at.Y, Z: o.layer, Width: size.X, Height: size.Y, Depth: 1}
	if bounds.Empty() {
		box.Width, box.Height = 0, 0
	}
	return c, box, nil
}

// refuseMalformed turns the panic of a Go image that is nil, or whose pixels or
// palette are too short, into an error.
func refuseMalformed(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = fmt.Errorf("%w: the Go image is nil or malformed: %w", rt.ErrArgument, cause)
	default:
		panic(cause)
	}
}
