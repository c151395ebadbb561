package imaging

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// The color package converts through premultiplied integers, which loses the
// color of a nearly transparent pixel. So colors that are not premultiplied
// are taken and given as they are.

func from16(r, g, b, a uint16) pixel {
	const most = math.MaxUint16
	return pixel{float32(r) / most, float32(g) / most, float32(b) / most, float32(a) / most}
}

func fromNRGBA(c color.NRGBA) pixel {
	const most = math.MaxUint8
	return pixel{float32(c.R) / most, float32(c.G) / most, float32(c.B) / most, float32(c.A) / most}
}

// convert multiplies or divides p's color by its alpha, if need be.
func (p pixel) convert(isPremultiplied, wantPremultiplied bool) pixel {
	a := clamp(p[3], 1)
	switch {
	case isPremultiplied == wantPremultiplied || a == 1:
		return p
	case wantPremultiplied:
		return pixel{clamp(p[0], 1) * a, clamp(p[1], 1) * a, clamp(p[2], 1) * a, a}
	case a == 0:
		return pixel{}
	}
	return pixel{p[0] / a, p[1] / a, p[2] / a, a}
}

// reader returns a function that gives src's pixels, premultiplied or not.
func reader(src image.Image, premultiplied bool) func(x, y int) pixel {
	switch src := src.(type) {
	case *image.NRGBA:
		return func(x, y int) pixel { return fromNRGBA(src.NRGBAAt(x, y)).convert(false, premultiplied) }
	case *image.NRGBA64:
		return func(x, y int) pixel {
			c := src.NRGBA64At(x, y)
			return from16(c.R, c.G, c.B, c.A).convert(false, premultiplied)
		}
	case *image.RGBA, *image.RGBA64, *image.Gray, *image.Gray16, *image.Alpha, *image.Alpha16, *image.YCbCr, *image.CMYK:
		at := src.(image.RGBA64Image).RGBA64At // Unlike At, it allocates nothing.
		return func(x, y int) pixel {
			c := at(x, y)
			return from16(c.R, c.G, c.B, c.A).convert(true, premultiplied)
		}
	}
	return func(x, y int) pixel { return fromColor(src.At(x, y), premultiplied) }
}

func fromColor(c color.Color, premultiplied bool) pixel {
	switch c := c.(type) {
	case color.NRGBA:
		return fromNRGBA(c).convert(false, premultiplied)
	case color.NRGBA64:
		return from16(c.R, c.G, c.B, c.A).convert(false, premultiplied)
	case color.NYCbCrA:
		r, g, b, _ := c.YCbCr.RGBA()
		return from16(uint16(r), uint16(g), uint16(b), uint16(c.A)*0x101).convert(false, premultiplied)
	}
	r, g, b, a := c.RGBA()
	return from16(uint16(r), uint16(g), uint16(b), uint16(a)).convert(true, premultiplied)
}

// writer returns a function that sets dst's pixels from ones that are
// premultiplied or not.
func writer(dst draw.Image, premultiplied bool) func(x, y int, p pixel) {
	switch dst := dst.(type) {
	case *image.NRGBA:
		return func(x, y int, p pixel) { dst.SetNRGBA(x, y, p.convert(premultiplied, false).to8()) }
	case *image.NRGBA64:
		return func(x, y int, p pixel) { dst.SetNRGBA64(x, y, p.convert(premultiplied, false).to16()) }
	case *image.RGBA:
		return func(x, y int, p pixel) { dst.SetRGBA(x, y, color.RGBA(p.convert(premultiplied, true).valid().to8())) }
	case *image.Gray: // Its Set truncates.
		return func(x, y int, p pixel) {
			p = p.convert(premultiplied, true).valid()
			dst.SetGray(x, y, color.Gray{Y: uint8(scale(p.get('y'), math.MaxUint8))})
		}
	case draw.RGBA64Image:
		return func(x, y int, p pixel) {
			dst.SetRGBA64(x, y, color.RGBA64(p.convert(premultiplied, true).valid().to16()))
		}
	}
	return func(x, y int, p pixel) { dst.Set(x, y, p.convert(premultiplied, false).to16()) }
}

// valid limits a premultiplied color to its alpha.
func (p pixel) valid() pixel {
	a := clamp(p[3], 1)
	return pixel{clamp(p[0], a), clamp(p[1], a), clamp(p[2], a), a}
}

func (p pixel) to8() color.NRGBA {
	const most = math.MaxUint8
	return color.NRGBA{R: uint8(scale(p[0], most)), G: uint8(scale(p[1], most)), B: uint8(scale(p[2], most)), A: uint8(scale(p[3], most))}
}

func (p pixel) to16() color.NRGBA64 {
	const most = math.MaxUint16
	return color.NRGBA64{R: scale(p[0], most), G: scale(p[1], most), B: scale(p[2], most), A: scale(p[3], most)}
}
