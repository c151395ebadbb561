package imaging_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/imaging"
)

// keep requires a resource, and closes it after the test.
func keep[T interface{ Close() error }](resource T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, resource.Close()) })
		return resource
	}
}

var (
	whole = image.Rect(-3, 5, 9, 14)
	part  = image.Rect(-1, 6, 6, 11)
)

type subImager interface {
	draw.Image
	SubImage(image.Rectangle) image.Image
}

// plain hides all of an image but its interface.
type plain struct{ draw.Image }

// noise returns a sub-image of i, after filling all of i with random colors.
func noise(i subImager, seed uint64) draw.Image {
	r := rand.New(rand.NewPCG(seed, 0))
	for y := whole.Min.Y; y < whole.Max.Y; y++ {
		for x := whole.Min.X; x < whole.Max.X; x++ {
			alpha := []uint16{0, 0x101, uint16(r.Uint32()), 0xFFFF}[r.IntN(4)]
			i.Set(x, y, color.NRGBA64{R: uint16(r.Uint32()), G: uint16(r.Uint32()), B: uint16(r.Uint32()), A: alpha})
		}
	}
	return i.SubImage(part).(draw.Image)
}

func drawables(seed uint64) []draw.Image {
	oddStride := &image.NRGBA{Pix: make([]byte, 51*whole.Dy()), Stride: 51, Rect: whole}
	var all []draw.Image
	for _, i := range []subImager{
		image.NewNRGBA(whole), image.NewNRGBA64(whole), image.NewRGBA(whole), image.NewRGBA64(whole), oddStride,
		image.NewGray(whole), image.NewGray16(whole), image.NewAlpha(whole), image.NewAlpha16(whole),
		image.NewCMYK(whole), image.NewPaletted(whole, palette.WebSafe),
	} {
		all = append(all, noise(i, seed))
	}
	return append(all, plain{noise(image.NewNRGBA64(whole), seed)})
}

func sources() []image.Image {
	video := image.NewNYCbCrA(whole.Add(image.Pt(4, 0)), image.YCbCrSubsampleRatio420)
	for _, plane := range [][]byte{video.Y, video.Cb, video.Cr, video.A} {
		_, _ = rand.NewChaCha8([32]byte{byte(len(plane))}).Read(plane)
	}
	all := []image.Image{video, &video.YCbCr}
	for _, i := range drawables(1) {
		all = append(all, i)
	}
	return all
}

// eachPair calls f with the colors at the same place in two images of one size.
func eachPair(t *testing.T, a, b image.Image, f func(a, b color.Color)) {
	t.Helper()
	require.Equal(t, a.Bounds().Size(), b.Bounds().Size())
	p, q := a.Bounds().Min, b.Bounds().Min
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			f(a.At(p.X+x, p.Y+y), b.At(q.X+x, q.Y+y))
		}
	}
}

func requireNear(t *testing.T, want, got color.Color, delta float64, about ...any) {
	t.Helper()
	r, g, b, a := want.RGBA()
	r2, g2, b2, a2 := got.RGBA()
	require.InDeltaSlice(t, []uint32{r, g, b, a}, []uint32{r2, g2, b2, a2}, delta, about...)
}

var alphaModes = [][]imaging.Option{nil, {imaging.Premultiplied()}}

func TestEverySourceInEveryColorFormat(t *testing.T) {
	q := keep(rt.Open())(t)
	for format, delta := range map[rt.ImageFormat]float64{
		rt.RGBA8: 300, rt.RGBA16: 2, rt.RGBAHalf: 40, rt.RGBAFloat: 2,
		rt.FormatOf(rt.OrderBGRA, rt.ChannelUnorm8): 300, rt.FormatOf(rt.OrderRGBA, rt.ChannelUint16): 2,
		rt.FormatOf(rt.OrderRGBA, rt.ChannelSnorm8): 800, rt.FormatOf(rt.OrderRGBA, rt.ChannelSnorm16): 4,
	} {
		signed := format.Type() == rt.ChannelSnorm8 || format.Type() == rt.ChannelSnorm16
		if signed && strings.HasPrefix(q.Device().Info().Platform.Name, "NVIDIA") {
			continue // It lists no such format.
		}
		for _, src := range sources() {
			for _, options := range alphaModes {
				got, err := imaging.Download(q, keep(imaging.Upload(q, src, format, options...))(t), options...)
				require.NoError(t, err)
				eachPair(t, src, got, func(want, got color.Color) { requireNear(t, want, got, delta, "%T as %s, %v", src, format, options) })
			}
		}
	}
}

func TestRoundTripsAreExact(t *testing.T) {
	q := keep(rt.Open())(t)
	formats, err := rt.ImageFormats[*rt.Image2D](q)
	require.NoError(t, err)
	premultiplied, alpha8 := alphaModes[1], rt.FormatOf(rt.OrderA, rt.ChannelUnorm8)
	for _, c := range []struct {
		src     subImager
		format  rt.ImageFormat
		options []imaging.Option
	}{
		{image.NewNRGBA(whole), rt.RGBA8, nil},
		{image.NewNRGBA(whole), rt.FormatOf(rt.OrderBGRA, rt.ChannelUnorm8), nil},
		{image.NewNRGBA64(whole), rt.RGBA16, nil},
		{image.NewNRGBA64(whole), rt.RGBAFloat, nil},
		{image.NewRGBA(whole), rt.RGBA8, premultiplied},
		{image.NewRGBA64(whole), rt.RGBAFloat, premultiplied},
		{image.NewGray(whole), rt.R8, nil},
		{image.NewGray16(whole), rt.R16, nil},
		{image.NewGray16(whole), rt.RFloat, nil},
		{image.NewAlpha(whole), alpha8, nil},
		{image.NewAlpha16(whole), rt.FormatOf(rt.OrderA, rt.ChannelUnorm16), nil},
	} {
		if !slices.Contains(formats, c.format) {
			require.Equal(t, rt.OrderA, c.format.Order(), "every device must have the others")
			continue
		}
		src := noise(c.src, 2)
		got, err := imaging.Download(q, keep(imaging.Upload(q, src, c.format, c.options...))(t), c.options...)
		require.NoError(t, err)
		require.IsType(t, src, got)
		eachPair(t, src, got, func(want, got color.Color) { require.Equal(t, want, got, "%T as %s", src, c.format) })
	}
}

func TestWhatTheDeviceHolds(t *testing.T) {
	q := keep(rt.Open())(t)
	faint := color.NRGBA{R: 255, G: 102, B: 0, A: 51}
	src := image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{faint})
	floats := func(format rt.ImageFormat, options ...imaging.Option) []float32 {
		got, err := rt.DownloadImage[float32](q, keep(imaging.Upload(q, src, format, options...))(t))
		require.NoError(t, err)
		return got
	}
	require.Equal(t, []float32{1, 0.4, 0, 0.2}, floats(rt.RGBAFloat))
	require.InDeltaSlice(t, []float32{0.2, 0.08, 0, 0.2}, floats(rt.RGBAFloat, imaging.Premultiplied()), 1e-7)
	require.InDeltaSlice(t, []float32{0.299 + 0.587*0.4}, floats(rt.RFloat), 1e-6)
	bytes, err := rt.DownloadImage[byte](q, keep(imaging.Upload(q, src, rt.FormatOf(rt.OrderBGRA, rt.ChannelUnorm8)))(t))
	require.NoError(t, err)
	require.Equal(t, []byte{0, 102, 255, 51}, bytes)
}

func TestFloatsOutOfRangeAreClamped(t *testing.T) {
	q := keep(rt.Open())(t)
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	i := keep(rt.UploadImage2D(q, rt.RGBAFloat, 2, 1, []float32{-1, nan, inf, 7, 0.9, 0.25, 0, 0.5}))(t)
	got, err := imaging.Download(q, i, imaging.Premultiplied())
	require.NoError(t, err)
	require.Equal(t, color.RGBA64{B: 0xFFFF, A: 0xFFFF}, got.At(0, 0))
	require.Equal(t, color.RGBA64{R: 0x8000, G: 0x4000, A: 0x8000}, got.At(1, 0))
}

func TestReadIntoEveryDestination(t *testing.T) {
	q := keep(rt.Open())(t)
	src := noise(image.NewNRGBA(whole), 3)
	for _, format := range []rt.ImageFormat{rt.RGBA8, rt.RGBAFloat} {
		for _, options := range alphaModes {
			i, at := keep(rt.NewImage2DArray(q, format, 10, 8, 2))(t), image.Pt(3, 2)
			options = append(options, imaging.Layer(1))
			require.NoError(t, imaging.Write(q, i, at, src, options...))
			for _, dst := range drawables(4) {
				require.NoError(t, imaging.Read(q, dst, i, at, options...))
				if _, coarse := dst.(*image.Paletted); coarse && len(options) > 1 {
					continue // Rounding may pick the next color.
				}
				eachPair(t, src, dst, func(want, got color.Color) {
					requireNear(t, dst.ColorModel().Convert(want), got, 2*0x101, "%s into %T, %v", format, dst, options)
				})
			}
			untouched, err := imaging.Download(q, i)
			require.NoError(t, err)
			requireNear(t, color.Transparent, untouched.At(4, 4), 0)
		}
	}
}

func TestReadLeavesTheRestOfTheParent(t *testing.T) {
	q := keep(rt.Open())(t)
	i := keep(rt.NewImage2D(q, rt.R8, 2, 2))(t)
	require.NoError(t, i.Fill(q, rt.Color{R: 1}))
	parent := image.NewGray(image.Rect(0, 0, 3, 3))
	require.NoError(t, imaging.Read(q, parent.SubImage(image.Rect(1, 1, 3, 3)).(draw.Image), i, image.Point{}))
	require.Equal(t, []byte{0, 0, 0, 0, 255, 255, 0, 255, 255}, parent.Pix)
	require.NoError(t, imaging.Read(q, new(image.Gray), i, image.Point{}))
}

func TestRefusals(t *testing.T) {
	q := keep(rt.Open())(t)
	i, small := keep(rt.NewImage2D(q, rt.RGBA8, 4, 4))(t), image.NewNRGBA(image.Rect(0, 0, 2, 2))
	upload := func(src image.Image, format rt.ImageFormat) error {
		_, err := imaging.Upload(q, src, format)
		return err
	}
	_, noImage := imaging.Download(q, nil)
	for _, c := range []struct {
		fault string
		err   error
	}{
		{"nil", upload(nil, rt.RGBA8)},
		{"nil", upload((*image.RGBA)(nil), rt.RGBA8)},
		{"nil", imaging.Read(q, nil, i, image.Point{})},
		{"device's image is nil", noImage},
		{"device's image is nil", imaging.Write(q, (*rt.Image2D)(nil), image.Point{}, small)},
		{"not positive", upload(new(image.RGBA), rt.RGBA8)},
		{"exceeds", upload(image.White, rt.RGBA8)},
		{"malformed", upload(&image.NRGBA{Pix: make([]byte, 12), Stride: 8, Rect: small.Rect}, rt.RGBA16)},
		{"pass the end", upload(&image.NRGBA{Pix: make([]byte, 12), Stride: 8, Rect: small.Rect}, rt.RGBA8)},
		{"leave an image of 4×4", imaging.Write(q, i, image.Point{}, image.White)},
		{"leave an image of 4×4", imaging.Write(q, i, image.Pt(3, 0), small)},
		{"leave an image of 4×4", imaging.Read(q, small, i, image.Pt(0, -1))},
		{"leaves", imaging.Read(q, small, i, image.Point{}, imaging.Layer(1))},
	} {
		require.ErrorIs(t, c.err, rt.ErrArgument)
		require.ErrorContains(t, c.err, c.fault)
	}
	require.ErrorIs(t, upload(small, rt.FormatOf(rt.OrderRGBA, rt.ChannelInt32)), errors.ErrUnsupported)
}

func BenchmarkRoundTrip(b *testing.B) {
	q := keep(rt.Open())(b)
	src := image.NewNRGBA(image.Rect(0, 0, 1920, 1080))
	for _, format := range []rt.ImageFormat{rt.RGBA8, rt.RGBAFloat} {
		i := keep(rt.NewImage2D(q, format, 1920, 1080))(b)
		b.Run(fmt.Sprint(format), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, errors.Join(imaging.Write(q, i, image.Point{}, src), imaging.Read(q, src, i, image.Point{})))
			}
		})
	}
}
