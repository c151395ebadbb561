package imaging

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"

	"github.com/clbindgen/clbindgen/rt"
)

// pixel holds red, green, blue and alpha, from 0 to 1.
type pixel [4]float32

// orders spells out each channel order, without padding. y is gray.
var orders = map[rt.ChannelOrder]string{
	rt.OrderR: "y", rt.OrderRx: "y", rt.OrderLuminance: "y", rt.OrderDepth: "y", rt.OrderIntensity: "y",
	rt.OrderA: "a", rt.OrderRA: "ya", rt.OrderRG: "rg", rt.OrderRGx: "rg",
	rt.OrderRGB: "rgb", rt.OrderRGBx: "rgb", rt.OrderSRGB: "rgb", rt.OrderSRGBx: "rgb",
	rt.OrderRGBA: "rgba", rt.OrderSRGBA: "rgba", rt.OrderBGRA: "bgra", rt.OrderSBGRA: "bgra",
	rt.OrderARGB: "argb", rt.OrderABGR: "abgr",
}

// channel stores and loads one channel.
type channel struct {
	size  int
	store func([]byte, float32)
	load  func([]byte) float32
}

var (
	native = binary.NativeEndian
	unorm8 = channel{1,
		func(b []byte, v float32) { b[0] = uint8(scale(v, math.MaxUint8)) },
		func(b []byte) float32 { return float32(b[0]) / math.MaxUint8 }}
	unorm16 = channel{2,
		func(b []byte, v float32) { native.PutUint16(b, scale(v, math.MaxUint16)) },
		func(b []byte) float32 { return float32(native.Uint16(b)) / math.MaxUint16 }}
	channels = map[rt.ChannelType]channel{
		rt.ChannelUnorm8: unorm8, rt.ChannelUint8: unorm8, rt.ChannelUnorm16: unorm16, rt.ChannelUint16: unorm16,
		rt.ChannelSnorm8: {1,
			func(b []byte, v float32) { b[0] = uint8(scale(v, math.MaxInt8)) },
			func(b []byte) float32 { return float32(int8(b[0])) / math.MaxInt8 }},
		rt.ChannelSnorm16: {2,
			func(b []byte, v float32) { native.PutUint16(b, scale(v, math.MaxInt16)) },
			func(b []byte) float32 { return float32(int16(native.Uint16(b))) / math.MaxInt16 }},
		rt.ChannelHalf: {2,
			func(b []byte, v float32) { native.PutUint16(b, rt.NewHalf(v).Bits()) },
			func(b []byte) float32 { return rt.HalfFromBits(native.Uint16(b)).Float32() }},
		rt.ChannelFloat: {4,
			func(b []byte, v float32) { native.PutUint32(b, math.Float32bits(v)) },
			func(b []byte) float32 { return math.Float32frombits(native.Uint32(b)) }},
	}
)

// clamp limits v to the range from 0 to most. It turns NaN into 0.
func clamp(v, most float32) float32 {
	switch {
	case v > most:
		return most
	case v > 0:
		return v
	}
	return 0
}

// scale returns the nearest of the numbers from 0 to most that stand for 0 to 1.
func scale(v float32, most float64) uint16 { return uint16(float64(clamp(v, 1))*most + 0.5) }

// codec converts between Go images and the bytes of a device's image.
type codec struct {
	channel
	order         string
	pixelSize     int
	premultiplied bool
	plainBytes    bool // channels are 8 bits, from 0 to 255
}

func codecFor(i rt.Image, o Option) (*codec, error) {
	if i == nil || i.PixelSize() == 0 {
		return nil, fmt.Errorf("%w: the device's image is nil", rt.ErrArgument)
	}
	t := i.Format().Type()
	c := &codec{channels[t], orders[i.Format().Order()], i.PixelSize(), o.premultiplied, t == rt.ChannelUnorm8 || t == rt.ChannelUint8}
	if c.size == 0 || c.order == "" {
		return nil, fmt.Errorf("%w: format %s has no counterpart among Go's colors", errors.ErrUnsupported, i.Format())
	}
	return c, nil
}

// sameBytes returns i's own pixels, if they are laid out as the device's are.
func (c *codec) sameBytes(i image.Image) (pix []byte, stride int, ok bool) {
	switch i := i.(type) {
	case *image.NRGBA:
		pix, stride, ok = i.Pix, i.Stride, c.order == "rgba" && !c.premultiplied
	case *image.RGBA:
		pix, stride, ok = i.Pix, i.Stride, c.order == "rgba" && c.premultiplied
	case *image.Gray:
		pix, stride, ok = i.Pix, i.Stride, c.order == "y"
	case *image.Alpha:
		pix, stride, ok = i.Pix, i.Stride, c.order == "a"
	}
	return pix, stride, ok && c.plainBytes && c.pixelSize == len(c.order) && stride > 0 && stride%c.pixelSize == 0
}

// newImage returns the standard image that loses least of the format.
func (c *codec) newImage(r image.Rectangle) draw.Image {
	gray, narrow := c.order == "y", c.size == 1
	switch {
	case gray && narrow:
		return image.NewGray(r)
	case gray:
		return image.NewGray16(r)
	case c.order == "a" && narrow:
		return image.NewAlpha(r)
	case c.order == "a":
		return image.NewAlpha16(r)
	case c.premultiplied && narrow:
		return image.NewRGBA(r)
	case c.premultiplied:
		return image.NewRGBA64(r)
	case narrow:
		return image.NewNRGBA(r)
	}
	return image.NewNRGBA64(r)
}

func (c *codec) encode(src image.Image) []byte {
	r, at := src.Bounds(), reader(src, c.premultiplied)
	data := make([]byte, r.Dx()*r.Dy()*c.pixelSize)
	c.eachPixel(r, data, func(x, y int, b []byte) {
		p := at(x, y)
		for n := range len(c.order) {
			c.store(b[n*c.size:], p.get(c.order[n]))
		}
	})
	return data
}

func (c *codec) decode(dst draw.Image, data []byte) {
	set := writer(dst, c.premultiplied)
	c.eachPixel(dst.Bounds(), data, func(x, y int, b []byte) {
		p := pixel{0, 0, 0, 1}
		for n := range len(c.order) {
			p.set(c.order[n], c.load(b[n*c.size:]))
		}
		set(x, y, p)
	})
}

func (c *codec) eachPixel(r image.Rectangle, data []byte, f func(x, y int, b []byte)) {
	for y := r.Min.Y; y < r.Max.Y && !r.Empty(); y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			f(x, y, data)
			data = data[c.pixelSize:]
		}
	}
}

func (p *pixel) get(letter byte) float32 {
	switch letter {
	case 'r':
		return p[0]
	case 'g':
		return p[1]
	case 'b':
		return p[2]
	case 'a':
		return p[3]
	}
	// The weights of color.GrayModel, in a form that keeps a gray exact.
	return p[1] + 0.299*(p[0]-p[1]) + 0.114*(p[2]-p[1])
}

func (p *pixel) set(letter byte, v float32) {
	switch letter {
	case 'r':
		p[0] = v
	case 'g':
		p[1] = v
	case 'b':
		p[2] = v
	case 'a':
		p[3] = v
	default:
		p[0], p[1], p[2] = v, v, v
	}
}
