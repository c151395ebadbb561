package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func blankImage(t *testing.T, q *rt.Queue, format rt.ImageFormat, width, height int) *rt.Image2D {
	t.Helper()
	image, err := rt.NewImage2D(q, format, width, height)
	require.NoError(t, err)
	closeLater(t, image)
	return image
}

const brighten = `constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void k(read_only image2d_t in, write_only image2d_t out, int w, int h, int reads) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (at.x >= w || at.y >= h) return;
    float4 pixel = reads ? read_imagef(in, edge, at - 1) : 0;
    write_imagef(out, at, pixel + 1);
}`

func TestImagesAreCheckedBeforeTheLaunch(t *testing.T) {
	q, k := open(t), kernelOf(t, brighten)
	launch := func(in, out *rt.Image2D, w, h, reads int32) error {
		return k.Launch(q.Over2D(8, 8), rt.ImageArg(in), rt.ImageArg(out), rt.ValueArg(&w), rt.ValueArg(&h), rt.ValueArg(&reads))
	}
	in, out := blankImage(t, q, rt.RGBAFloat, 1, 1), blankImage(t, q, rt.RGBAFloat, 2, 1)
	integers := blankImage(t, q, rt.FormatOf(rt.OrderRGBA, rt.ChannelUint8), 2, 1)
	require.NoError(t, launch(in, out, 2, 1, 1))

	requireOutOfBounds(t, launch(in, out, 2, 3, 1), "kernel k: k.cl:6: work-item (1, 2) would write image out at y = 2, but its size in y is 1")
	err := launch(integers, out, 2, 1, 1)
	require.EqualError(t, err, "kernel k: k.cl:5: read_imagef does not suit in, which holds unsigned integers; use read_imageui")
	require.ErrorIs(t, err, rt.ErrArgument)
	refused(t, launch(in, integers, 2, 1, 1), rt.ErrArgument, "use write_imageui")
	refused(t, launch(out, out, 2, 1, 1), rt.ErrArgument,
		"kernel k: it would read in at k.cl:5 and write out at k.cl:6, but they are the same memory")

	// An image that the launch does not read can be any.
	require.NoError(t, launch(integers, out, 2, 1, 0))
	require.NoError(t, launch(out, out, 2, 1, 0))
	pixels, err := rt.DownloadImage[float32](q, out)
	require.NoError(t, err)
	require.Equal(t, []float32{1, 1, 1, 1, 1, 1, 1, 1}, pixels)
}

func TestFormatOfAnImageAtAConstantPlace(t *testing.T) {
	q := open(t)
	k := kernelOf(t, "kernel void k(read_only image2d_t in, global float4 *out) { out[0] = read_imagef(in, (int2)(0, 0)); }")
	in := blankImage(t, q, rt.FormatOf(rt.OrderRGBA, rt.ChannelInt8), 1, 1)
	refused(t, k.Launch(q.Over(1), rt.ImageArg(in), rt.BufferArg(zeroed[[4]float32](t, q, 1))), rt.ErrArgument, "use read_imagei")
}

func TestSamplerArgumentDecidesWhetherAReadMayLeave(t *testing.T) {
	q := open(t)
	k := kernelOf(t, "kernel void k(read_only image2d_t in, sampler_t s, global float *out) { out[0] = read_imagef(in, s, (int2)(4, 0)).x; }")
	in, out := blankImage(t, q, rt.RGBAFloat, 4, 4), zeroed[float32](t, q, 1)
	launch := func(address rt.AddressMode) error {
		s, err := rt.NewSampler(q, rt.Sampling{Address: address})
		require.NoError(t, err)
		closeLater(t, s)
		return k.Launch(q.Over(1), rt.ImageArg(in), rt.SamplerArg(s), rt.BufferArg(out))
	}
	require.NoError(t, launch(rt.AddressClamp))
	requireOutOfBounds(t, launch(rt.AddressNone), "kernel k: k.cl:1: work-item 0 would read image in at x = 4, but its size in x is 4")
	require.NoError(t, launch(rt.AddressClampToEdge))
	require.NoError(t, q.Finish(t.Context()))
}

func TestImageAndTheBufferUnderIt(t *testing.T) {
	q := open(t)
	k := kernelOf(t, "kernel void k(read_only image1d_buffer_t in, global float4 *out) { out[0] = read_imagef(in, 1); }")
	pixels, other := upload(t, q, []float32{0, 0, 0, 0, 1, 2, 3, 4}), zeroed[[4]float32](t, q, 1)
	in, err := rt.NewImage1DBuffer(q, rt.RGBAFloat, pixels)
	require.NoError(t, err)
	closeLater(t, in)
	refused(t, k.Launch(q.Over(1), rt.ImageArg(in), rt.BufferArg(pixels)), rt.ErrArgument, "the same memory")
	require.NoError(t, k.Launch(q.Over(1), rt.ImageArg(in), rt.BufferArg(other)))
	require.Equal(t, [][4]float32{{1, 2, 3, 4}}, download(t, q, other))
}
