package rt_test

import (
	"errors"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

const imageSource = `
#define GATHER(name, type, at) \
kernel void name(global int *out, read_only type in) { \
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
	out[(z * get_global_size(1) + y) * get_global_size(0) + x] = read_imagei(in, at).x; \
}
GATHER(Image1D, image1d_t, x)
GATHER(Image1DBuffer, image1d_buffer_t, x)
GATHER(Image1DArray, image1d_array_t, (int2)(x, y))
GATHER(Image2D, image2d_t, (int2)(x, y))
GATHER(Image2DArray, image2d_array_t, (int4)(x, y, z, 0))
GATHER(Image3D, image3d_t, (int4)(x, y, z, 0))
kernel void twice(write_only image2d_t out, read_only image2d_t in) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(out, at, 2 * read_imagef(in, at));
}
kernel void sample(global float *x, read_only image2d_t in, sampler_t s) {
	x[get_global_id(0)] = read_imagef(in, s, (float2)(x[get_global_id(0)], 0.5f)).x;
}
`

// imageCases has an image of each type that every driver offers. Their pixels
// are one int32.
var imageCases = []struct {
	name string
	kind spec.Kind
	make func(*rt.Queue) (rt.Image, error)
	size [3]int
}{
	{"Image1D", spec.Image1D, func(q *rt.Queue) (rt.Image, error) { return rt.NewImage1D(q, rInt, 7) }, [3]int{7, 1, 1}},
	{"Image1DArray", spec.Image1DArray, func(q *rt.Queue) (rt.Image, error) { return rt.NewImage1DArray(q, rInt, 7, 5) }, [3]int{7, 5, 1}},
	{"Image2D", spec.Image2D, func(q *rt.Queue) (rt.Image, error) { return rt.NewImage2D(q, rInt, 7, 5) }, [3]int{7, 5, 1}},
	{"Image2DArray", spec.Image2DArray, func(q *rt.Queue) (rt.Image, error) { return rt.NewImage2DArray(q, rInt, 7, 5, 3) }, [3]int{7, 5, 3}},
	{"Image3D", spec.Image3D, func(q *rt.Queue) (rt.Image, error) { return rt.NewImage3D(q, rInt, 7, 5, 3) }, [3]int{7, 5, 3}},
	{"Image1DBuffer", spec.Image1DBuffer, func(q *rt.Queue) (rt.Image, error) {
		b, err := rt.NewBuffer[int32](q, 7)
		if err != nil {
			return nil, err
		}
		i, err := rt.NewImage1DBuffer(q, rInt, b)
		return i, errors.Join(err, b.Close())
	}, [3]int{7, 1, 1}},
}

var (
	rInt         = rt.FormatOf(rt.OrderR, rt.ChannelInt32)
	imageProgram = func() *rt.Program {
		in := spec.Param{Name: "in", Kind: spec.Image2D, Access: spec.ReadOnly}
		kernels := []spec.Kernel{
			{Name: "twice", Params: []spec.Param{{Name: "out", Kind: spec.Image2D, Access: spec.WriteOnly}, in}},
			{Name: "sample", Params: []spec.Param{intBuffer("x", spec.ReadWrite), in, {Name: "s", Kind: spec.Sampler}}},
		}
		for _, c := range imageCases {
			in.Kind = c.kind
			kernels = append(kernels, spec.Kernel{Name: c.name, Params: []spec.Param{intBuffer("out", spec.ReadWrite), in}})
		}
		return source.Embed(spec.Program{Name: "images", Source: imageSource, Kernels: kernels})
	}()
)

func twice(q rt.Launch, out, in *rt.Image2D) error {
	return imageProgram.Kernel("twice").Launch(q, rt.ImageArg(out), rt.ImageArg(in))
}

func image2D(t testing.TB, q *rt.Queue, format rt.ImageFormat, w, h int, options ...rt.MemOption) *rt.Image2D {
	t.Helper()
	i, err := rt.NewImage2D(q, format, w, h, options...)
	require.NoError(t, err)
	closeLater(t, i)
	return i
}

func pixelsOf[T any](t testing.TB, q rt.Target, i rt.Image) []T {
	t.Helper()
	got, err := rt.DownloadImage[T](q, i)
	require.NoError(t, err)
	return got
}

func TestImageThroughKernel(t *testing.T) {
	q := open(t)
	in, err := rt.UploadImage2D(q, rt.RGBAFloat, 2, 1, []rt.Vec4[float32]{{X: 1, Y: 2, Z: 3, W: 4}, {X: -0.5}}, rt.ReadOnly())
	require.NoError(t, err)
	closeLater(t, in)
	out := image2D(t, q, rt.RGBAFloat, 2, 1, rt.WriteOnly())
	require.NoError(t, twice(q.Over2D(2, 1), out, in))
	require.Equal(t, []float32{2, 4, 6, 8, -1, 0, 0, 0}, pixelsOf[float32](t, q, out))

	refused(t, twice(q.Over2D(2, 1), in, in), rt.ErrArgument, "parameter out", "read-only")
	refused(t, twice(q.Over2D(2, 1), out, out), rt.ErrArgument, "parameter in", "write-only")
	refused(t, twice(q.Over2D(2, 1), out, nil), rt.ErrArgument, "parameter in", "image is nil")
	refused(t, imageProgram.Kernel("Image3D").Launch(q.Over(1), rt.BufferArg(zeroed[int32](t, q, 1)), rt.ImageArg(in)), rt.ErrArgument, "shape")
}

// modelImage is an image beside what its pixels should be.
type modelImage struct {
	rt.Image
	pixels []int32
}

// each calls f with the position of every pixel of box, and the pixel.
func (m *modelImage) each(box rt.Box, f func(row, column int, pixel *int32)) {
	all := m.Bounds()
	for row := range box.Height * box.Depth {
		y, z := box.Y+row%box.Height, box.Z+row/box.Height
		for x := range box.Width {
			f(row, x, &m.pixels[(z*all.Height+y)*all.Width+box.X+x])
		}
	}
}

func (m *modelImage) get(box rt.Box) (pixels []int32) {
	m.each(box, func(_, _ int, p *int32) { pixels = append(pixels, *p) })
	return pixels
}

func (m *modelImage) set(box rt.Box, pixels []int32, stride int) {
	m.each(box, func(row, x int, p *int32) { *p = pixels[row*stride+x] })
}

// placeBox puts a box of that size somewhere within all.
func placeBox(r *rand.Rand, box, all rt.Box) rt.Box {
	box.X, box.Y, box.Z = r.IntN(all.Width-box.Width+1), r.IntN(all.Height-box.Height+1), r.IntN(all.Depth-box.Depth+1)
	return box
}

func randomBox(r *rand.Rand, a, b rt.Box) rt.Box {
	size := rt.Box{Width: 1 + r.IntN(min(a.Width, b.Width)), Height: 1 + r.IntN(min(a.Height, b.Height)), Depth: 1 + r.IntN(min(a.Depth, b.Depth))}
	return placeBox(r, size, a)
}

func boxesMeet(a, b rt.Box) bool {
	near := func(a, b, n int) bool { return max(a-b, b-a) < n }
	return near(a.X, b.X, a.Width) && near(a.Y, b.Y, a.Height) && near(a.Z, b.Z, a.Depth)
}

func TestImageCommandsMatchAModel(t *testing.T) {
	q, r := open(t), rand.New(rand.NewPCG(1, 2))
	var images []*modelImage
	for _, c := range imageCases {
		i, err := c.make(q)
		require.NoError(t, err, c.name)
		closeLater(t, i)
		require.Equal(t, rt.Box{Width: c.size[0], Height: c.size[1], Depth: c.size[2]}, i.Bounds())
		images = append(images, &modelImage{i, make([]int32, c.size[0]*c.size[1]*c.size[2])})
	}
	skip := q.Device().Info().Memory.Alignment / 4
	buffer, err := zeroed[int32](t, q, skip+200).Sub(skip, 200)
	require.NoError(t, err)
	closeLater(t, buffer)

	for step := range 2000 {
		which := r.IntN(len(images))
		m, other := images[which], images[r.IntN(len(images))]
		box, offset, action := randomBox(r, m.Bounds(), m.Bounds()), r.IntN(9), r.IntN(6)
		stride, rows := box.Width+r.IntN(3), box.Height*box.Depth
		host := count(step*1000, (rows-1)*stride+box.Width)
		about := []any{"step %d: action %d on %s, %+v", step, action, imageCases[which].name, box}
		switch action {
		case 0:
			require.NoError(t, rt.WriteImageAt(q, m, box, host, stride), about...)
			m.set(box, host, stride)
		case 1:
			want := slices.Clone(host)
			m.each(box, func(row, x int, p *int32) { want[row*stride+x] = *p })
			require.NoError(t, rt.ReadImageAt(q, m, box, host, stride), about...)
			require.Equal(t, want, host, about...)
		case 2:
			require.NoError(t, m.FillAt(q, rt.Color{R: float64(-step)}, box), about...)
			m.each(box, func(_, _ int, p *int32) { *p = int32(-step) })
		case 3:
			box = randomBox(r, m.Bounds(), other.Bounds())
			from := placeBox(r, box, other.Bounds())
			err := rt.CopyImageAt(q, m, [3]int{box.X, box.Y, box.Z}, other, from)
			if m == other && boxesMeet(box, from) {
				refused(t, err, rt.ErrArgument, "overlap")
				break
			}
			require.NoError(t, err, about...)
			m.set(box, other.get(from), box.Width)
		case 4:
			require.NoError(t, buffer.WriteAt(q, host, offset))
			require.NoError(t, rt.CopyBufferToImage(q, m, box, buffer, offset), about...)
			m.set(box, host, box.Width)
		case 5:
			require.NoError(t, rt.CopyImageToBuffer(q, buffer, offset, m, box), about...)
			require.Equal(t, m.get(box), download(t, q, buffer)[offset:][:rows*box.Width], about...)
		}
		require.Equal(t, m.pixels, pixelsOf[int32](t, q, m), about...)
	}

	for i, c := range imageCases {
		out := zeroed[int32](t, q, len(images[i].pixels))
		over := q.Over3D(c.size[0], c.size[1], c.size[2]).Group(1)
		require.NoError(t, imageProgram.Kernel(c.name).Launch(over, rt.BufferArg(out), rt.ImageArg(images[i])), c.name)
		require.Equal(t, images[i].pixels, download(t, q, out), c.name)
	}
}

// Wide boxes within one image are rare above, and NVIDIA gets some wrong.
func TestCopyRowsWithinAnImage(t *testing.T) {
	q := open(t)
	for _, c := range imageCases {
		i, err := c.make(q)
		require.NoError(t, err)
		closeLater(t, i)
		var boxes []rt.Box
		for z := range c.size[2] {
			for y := range c.size[1] {
				for height := 1; y+height <= c.size[1]; height++ {
					boxes = append(boxes, rt.Box{Y: y, Z: z, Width: c.size[0], Height: height, Depth: 1})
				}
			}
		}
		for _, from := range boxes {
			for _, to := range boxes {
				if to.Height != from.Height || boxesMeet(to, from) {
					continue
				}
				m := &modelImage{i, count(0, c.size[0]*c.size[1]*c.size[2])}
				require.NoError(t, rt.WriteImage(q, i, m.pixels))
				require.NoError(t, rt.CopyImageAt(q, i, [3]int{0, to.Y, to.Z}, i, from))
				m.set(to, m.get(from), to.Width)
				require.Equal(t, m.pixels, pixelsOf[int32](t, q, i), "%s: %v to %v", c.name, from, to)
			}
		}
	}
}

func TestEveryListedFormat(t *testing.T) {
	q := open(t)
	formats, err := rt.ImageFormats[*rt.Image2D](q)
	require.NoError(t, err)
	require.Subset(t, formats, []rt.ImageFormat{rt.RGBA8, rt.RGBA16, rt.RGBAHalf, rt.RGBAFloat, rt.R8, rt.R16, rt.RHalf, rt.RFloat})
	for _, format := range formats {
		// The second image probably gets the memory that the first one dirtied.
		for range 2 {
			i := image2D(t, q, format, 3, 2)
			data := make([]byte, 6*i.PixelSize())
			require.Equal(t, format, i.Format())
			require.Equal(t, data, pixelsOf[byte](t, q, i), format)
			for n := range data {
				data[n] = byte(n + 1)
			}
			require.NoError(t, rt.WriteImage(q, i, data), format)
			require.Equal(t, data, pixelsOf[byte](t, q, i), format)
			require.NoError(t, i.Close())
		}
	}
}

func filledPixel[T any](t *testing.T, q *rt.Queue, order rt.ChannelOrder, channel rt.ChannelType, c rt.Color) []T {
	t.Helper()
	i := image2D(t, q, rt.FormatOf(order, channel), 1, 1)
	require.NoError(t, i.Fill(q, c))
	return pixelsOf[T](t, q, i)
}

func TestFillRoundsAndClamps(t *testing.T) {
	q := open(t)
	c := rt.Color{R: 0.999, G: 0.25, B: -3, A: 70000}
	require.Equal(t, []uint8{255, 64, 0, 255}, filledPixel[uint8](t, q, rt.OrderRGBA, rt.ChannelUnorm8, c))
	require.Equal(t, []uint8{0, 64, 255, 255}, filledPixel[uint8](t, q, rt.OrderBGRA, rt.ChannelUnorm8, c))
	require.Equal(t, []uint8{255}, filledPixel[uint8](t, q, rt.OrderA, rt.ChannelUnorm8, c))
	require.Equal(t, []uint8{64}, filledPixel[uint8](t, q, rt.OrderR, rt.ChannelUnorm8, rt.Color{R: 0.25}))
	require.Equal(t, []uint16{65469, 16384, 0, 65535}, filledPixel[uint16](t, q, rt.OrderRGBA, rt.ChannelUnorm16, c))
	if !onPlatform(q, "NVIDIA") { // It lists no signed normalized formats.
		require.Equal(t, []int8{127, 32, -127, 127}, filledPixel[int8](t, q, rt.OrderRGBA, rt.ChannelSnorm8, c))
		require.Equal(t, []int16{32734, 8192, -32767, 32767}, filledPixel[int16](t, q, rt.OrderRGBA, rt.ChannelSnorm16, c))
	}
	require.Equal(t, []int16{1, 0, -3, 32767}, filledPixel[int16](t, q, rt.OrderRGBA, rt.ChannelInt16, c))
	require.Equal(t, []uint8{1, 0, 0, 255}, filledPixel[uint8](t, q, rt.OrderRGBA, rt.ChannelUint8, c))
	require.Equal(t, []float32{0.999, 0.25, -3, 70000}, filledPixel[float32](t, q, rt.OrderRGBA, rt.ChannelFloat, c))
	require.Equal(t, []rt.Half{rt.NewHalf(0.25)}, filledPixel[rt.Half](t, q, rt.OrderR, rt.ChannelHalf, rt.Color{R: 0.25}))
	odd := rt.Color{R: math.MaxUint32, G: math.NaN(), B: math.Inf(1), A: math.Inf(-1)}
	require.Equal(t, []uint32{math.MaxUint32, 0, math.MaxUint32, 0}, filledPixel[uint32](t, q, rt.OrderRGBA, rt.ChannelUint32, odd))
}

func errorOf[T any](_ T, err error) error { return err }

func TestRefusedImages(t *testing.T) {
	q := open(t)
	limits := q.Device().Info().Images
	for fault, err := range map[string]error{
		"size 0×4 is not positive":  errorOf(rt.NewImage2D(q, rt.RGBA8, 0, 4)),
		"size 4×-1 is not positive": errorOf(rt.NewImage1DArray(q, rt.RGBA8, 4, -1)),
		"size 0 is not positive":    errorOf(rt.NewImage1DBuffer(q, rt.RGBA8, rt.Null[byte]())),
		"largest Image1D on":        errorOf(rt.NewImage1D(q, rt.R8, limits.Max2D[0]+1)),
		"largest Image2D on":        errorOf(rt.NewImage2D(q, rt.R8, math.MaxInt, math.MaxInt)),
		"largest Image2DArray on":   errorOf(rt.NewImage2DArray(q, rt.R8, 1, 1, limits.MaxArray+1)),
		"largest Image3D on":        errorOf(rt.NewImage3D(q, rt.R8, 1, 1, limits.Max3D[2]+1)),
		"largest allocation":        errorOf(rt.NewImage3D(q, rt.RGBAFloat, limits.Max3D[0], limits.Max3D[1], limits.Max3D[2])),
		"unknown format":            errorOf(rt.NewImage2D(q, 0, 1, 1)),
		"only for depth images":     errorOf(rt.NewImage2D(q, rt.FormatOf(rt.OrderDepth, rt.ChannelFloat), 1, 1)),
		"only for buffers":          errorOf(rt.NewImage2D(q, rt.R8, 1, 1, rt.ZeroCopy())),
		"queue is nil":              errorOf(rt.NewImage2D(nil, rt.R8, 1, 1)),
		"buffer is nil":             errorOf(rt.NewImage1DBuffer(q, rt.R8, nil)),
		"no whole number":           errorOf(rt.NewImage1DBuffer(q, rt.RGBA8, zeroed[byte](t, q, 6))),
		"another context":           errorOf(rt.NewImage1DBuffer(q, rt.R8, zeroed[byte](t, openApart(t), 6))),
		"the slice has 3":           errorOf(rt.UploadImage2D(q, rt.RGBA8, 1, 1, []byte{1, 2, 3})),
	} {
		refused(t, err, rt.ErrArgument, fault)
	}
	refused(t, errorOf(rt.NewImage2D(q, rt.FormatOf(rt.OrderBGRA, rt.ChannelUnorm565), 1, 1)), errors.ErrUnsupported, "BGRA Unorm565", q.Device().String())
}

func TestRefusedImageCommands(t *testing.T) {
	q := open(t)
	i, bytes := image2D(t, q, rt.RGBAFloat, 4, 3), image2D(t, q, rt.RGBA8, 4, 3)
	host, buffer, two := make([]float32, 48), zeroed[float32](t, q, 48), rt.Box{Width: 2, Height: 2}
	var none *rt.Image2D
	for _, c := range []struct {
		fault string
		err   error
	}{
		{"leaves an Image2D of 4×3", rt.ReadImageAt(q, i, rt.Box{X: 3, Width: 2, Height: 1}, host[:8], 0)},
		{"leaves", rt.WriteImageAt(q, i, rt.Box{Y: -1, Width: 1, Height: 1}, host[:4], 0)},
		{"leaves", i.FillAt(q, rt.Color{}, rt.Box{X: math.MaxInt, Width: math.MaxInt, Height: 1})},
		{"leaves", i.FillAt(q, rt.Color{}, rt.Box{Z: 1, Width: 1, Height: 1})},
		{"leaves", rt.CopyImage(q, image2D(t, q, rt.RGBAFloat, 4, 2), i)},
		{"take 48 elements, but the slice has 47", rt.ReadImage(q, i, host[:47])},
		{"stride of 4", rt.ReadImageAt(q, i, two, host, 4)},
		{"stride of 9", rt.ReadImageAt(q, i, two, host, 9)},
		{"stride of -8", rt.ReadImageAt(q, i, two, host, -8)},
		{"pass the end", rt.ReadImageAt(q, i, two, host, 44)},
		{"pass the end", rt.ReadImageAt(q, i, two, host, math.MaxInt-3)},
		{"float64 does not suit format RGBA Float", rt.ReadImage(q, i, make([]float64, 24))},
		{"int32 does not suit", rt.WriteImage(q, i, make([]int32, 48))},
		{"[3]float32 does not suit", rt.WriteImage(q, i, make([][3]float32, 16))},
		{"Half does not suit", errorOf(rt.DownloadImage[rt.Half](q, image2D(t, q, rt.R16, 1, 1)))},
		{"uint16 does not suit", errorOf(rt.DownloadImage[uint16](q, image2D(t, q, rt.RHalf, 1, 1)))},
		{"pointer", errorOf(rt.DownloadImage[*byte](q, i))},
		{"no size", errorOf(rt.DownloadImage[struct{}](q, i))},
		{"is RGBA Float, but the destination is RGBA Unorm8", rt.CopyImage(q, bytes, i)},
		{"out of range", rt.CopyImageToBuffer(q, buffer, 4, i, i.Bounds())},
		{"no whole number of pixels", rt.CopyBufferToImage(q, i, two, buffer, 1)},
		{"buffer is nil", rt.CopyBufferToImage[float32](q, i, two, nil, 0)},
		{"image is nil", errorOf(rt.DownloadImage[byte](q, nil))},
		{"image is nil", rt.CopyImage(q, i, none)},
		{"image is nil", rt.CopyImage(q, nil, i)},
		{"image is nil", none.Fill(q, rt.Color{})},
		{"image is nil", new(rt.Image3D).Fill(q, rt.Color{})},
		{"another context", i.Fill(openApart(t), rt.Color{})},
	} {
		refused(t, c.err, rt.ErrArgument, c.fault)
	}
	require.Len(t, pixelsOf[color.NRGBA](t, q, bytes), 12)
	require.NoError(t, none.Close())
	require.Zero(t, none.Bounds())
	require.NoError(t, i.Close())
	refused(t, rt.ReadImage(q, i, host), rt.ErrClosed, "read image: image is closed")
}

func TestImageCommandsHonourEvents(t *testing.T) {
	q, other := open(t), open(t)
	a, b := image2D(t, q, rt.RFloat, 2, 1), image2D(t, q, rt.RFloat, 2, 1)
	var filled, empty, copied rt.Event
	require.NoError(t, a.Fill(q.Record(&filled), rt.Color{R: 3}))
	require.NoError(t, a.FillAt(other.After(&filled).Record(&empty), rt.Color{}, rt.Box{}))
	require.NoError(t, rt.CopyImage(q.After(&empty).Record(&copied), b, a))
	require.NoError(t, rt.ReadImageAt[byte](q, b, rt.Box{}, nil, 0))
	require.Equal(t, []float32{3, 3}, pixelsOf[float32](t, other.After(&copied), b))
}

func TestImageOverBufferSharesItsMemory(t *testing.T) {
	q := open(t)
	b := upload(t, q, count(0, 4))
	i, err := rt.NewImage1DBuffer(q, rInt, b)
	require.NoError(t, err)
	closeLater(t, i)
	require.NoError(t, i.FillAt(q, rt.Color{R: 9}, rt.Box{X: 1, Width: 2}))
	require.Equal(t, []int32{0, 9, 9, 3}, download(t, q, b))
	refused(t, rt.CopyImageToBuffer(q, b, 1, i, rt.Box{Width: 2}), rt.ErrArgument, "overlap")

	// A kernel sees what the buffer was given after the image was made.
	require.NoError(t, put(q.Over(2), b, 7))
	out := zeroed[int32](t, q, 4)
	require.NoError(t, imageProgram.Kernel("Image1DBuffer").Launch(q.Over3D(4, 1, 1).Group(1), rt.BufferArg(out), rt.ImageArg(i)))
	require.Equal(t, []int32{7, 7, 9, 3}, download(t, q, out))
}

// A driver must keep what a queued kernel uses, but PoCL does not keep all of it.
func TestImagesClosedWhileQueued(t *testing.T) {
	if !inChild(t, "MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0") { // Freed memory turns to rubbish.
		return
	}
	for _, c := range imageCases {
		q := openApart(t)
		i, err := c.make(q)
		require.NoError(t, err)
		want := count(1, c.size[0]*c.size[1]*c.size[2])
		require.NoError(t, rt.WriteImage(q, i, want))
		out := zeroed[int32](t, q, len(want))
		whileQueued(t, q, func(after rt.Command) error {
			over := after.Over3D(c.size[0], c.size[1], c.size[2]).Group(1)
			return errors.Join(imageProgram.Kernel(c.name).Launch(over, rt.BufferArg(out), rt.ImageArg(i)), i.Close())
		})
		require.Equal(t, want, download(t, q, out), c.name)
	}

	q := openApart(t)
	row, x := image2D(t, q, rt.RFloat, 2, 1), upload(t, q, []float32{0.5})
	require.NoError(t, rt.WriteImage(q, row, []float32{10, 20}))
	s, err := rt.NewSampler(q, rt.Sampling{Normalized: true, Linear: true})
	require.NoError(t, err)
	whileQueued(t, q, func(after rt.Command) error { return errors.Join(sample(after, x, row, s), s.Close()) })
	require.Equal(t, []float32{15}, download(t, q, x))
}

// whileQueued lets f's commands start only after f has returned.
func whileQueued(t *testing.T, q *rt.Queue, f func(rt.Command) error) {
	t.Helper()
	user, err := rt.NewUserEvent(q)
	require.NoError(t, err)
	closeLater(t, user)
	require.NoError(t, f(q.After(&user.Event)))
	require.NoError(t, user.Complete())
}
