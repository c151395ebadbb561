package safety_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// No launch can be proved or refused, since UNKNOWN takes a number through floating point.
const imageSource = `#define UNKNOWN(n) (int)sqrt(n * n + 0.5f)
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
void put(write_only image2d_t picture, int2 at, float4 color) { write_imagef(picture, at, color); }
kernel void shift(write_only image2d_t out, read_only image2d_t in, int by, int holds_integers) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 color = UNKNOWN(holds_integers) ? convert_float4(read_imageui(in, nearest, at)) : read_imagef(in, nearest, at + 9);
    put(out, at + (int2)(0, UNKNOWN(by)), color);
}
kernel void layers(write_only image2d_array_t out, int layer) { write_imagef(out, (int4)(0, 0, UNKNOWN(layer), 0), (float4)1); }
kernel void no_sampler(global float4 *out, read_only image1d_t in, int x) { out[0] = read_imagef(in, UNKNOWN(x)); }
`

func TestImages(t *testing.T) {
	q, program := openStrict(t), load(t, imageSource)
	out := keep(rt.NewImage2D(q, rt.RGBAFloat, 1, 2))(t)
	floats := keep(rt.UploadImage2D(q, rt.RGBAFloat, 1, 2, []float32{1, 2, 3, 4, 5, 6, 7, 8}))(t)
	integers := keep(rt.UploadImage2D(q, rt.FormatOf(rt.OrderRGBA, rt.ChannelUint8), 1, 2, []uint8{11, 12, 13, 14, 15, 16, 17, 18}))(t)
	shift := func(in *rt.Image2D, by, holdsIntegers int32) error {
		require.NoError(t, program.Kernel("shift").Launch(q.Over2D(1, 2), rt.ImageArg(out), rt.ImageArg(in), rt.ValueArg(&by), rt.ValueArg(&holdsIntegers)))
		_, err := rt.DownloadImage[float32](q, out)
		return err
	}
	pixels := func() []float32 {
		got, err := rt.DownloadImage[float32](q, out)
		require.NoError(t, err)
		return got
	}

	require.NoError(t, shift(floats, 0, 0), "a sampler allows any coordinates, and read_imageui is not reached")
	require.Equal(t, []float32{5, 6, 7, 8, 5, 6, 7, 8}, pixels())
	err := shift(integers, 1, 1)
	require.ErrorIs(t, err, rt.ErrOutOfBounds)
	require.ErrorContains(t, err, "test.cl:3: work-item (0, 1) tried to write image picture at y = 2, but its size in y is 2")
	require.Equal(t, []float32{5, 6, 7, 8, 11, 12, 13, 14}, pixels())

	err = shift(integers, 0, 0)
	require.ErrorIs(t, err, rt.ErrArgument)
	require.ErrorContains(t, err, "kernel shift: test.cl:6: read_imagef does not suit in, which holds unsigned integers; use read_imageui")
	require.ErrorContains(t, shift(floats, 0, 1), "read_imageui does not suit in, which holds floats or normalized integers; use read_imagef")

	array, line := keep(rt.NewImage2DArray(q, rt.RGBAFloat, 1, 1, 2))(t), keep(rt.NewImage1D(q, rt.RGBAFloat, 2))(t)
	color := upload(t, q, make([]float32, 4))
	for at := int32(1); at <= 2; at++ {
		require.NoError(t, program.Kernel("layers").Launch(q.Over(1), rt.ImageArg(array), rt.ValueArg(&at)))
		require.NoError(t, program.Kernel("no_sampler").Launch(q.Over(1), rt.BufferArg(color), rt.ImageArg(line), rt.ValueArg(&at)))
		if err = q.Finish(t.Context()); at == 1 {
			require.NoError(t, err)
		}
	}
	require.ErrorContains(t, err, "write image out at z = 2, but its size in z is 2")
	require.ErrorContains(t, err, "read image in at x = 2, but its size in x is 2")
}
