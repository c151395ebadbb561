package safety_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// Each kernel reads the pixel at at[0] through a sampler with FLAGS, which it gets in its own way.
const samplerSource = `
#define KERNEL(name) kernel void name(global float *out, read_only image2d_t in, sampler_t given, global const float2 *at)
#define READ(sampler) read_imagef(in, sampler, COORDINATES(at[0])).x
constant sampler_t other = CLK_ADDRESS_CLAMP, shared = FLAGS;
float get(read_only image2d_t in, sampler_t s, global const float2 *at) { return READ(s); }
KERNEL(at_file_scope) { out[0] = READ(shared); }
KERNEL(in_kernel) { const sampler_t own = FLAGS; out[0] = READ(own); }
KERNEL(as_argument) { out[0] = READ(given); }
KERNEL(through_helper) { out[0] = get(in, shared, at) / 2 + get(in, given, at) / 2; }
KERNEL(discarded) { float v = READ(given); if (at[0].y < 0.9f) out[0] = v; }
`

func TestReadsThroughSamplersThatDoNotClamp(t *testing.T) {
	q, nan := openStrict(t), float32(math.NaN())
	image := keep(rt.UploadImage2D(q, rt.FormatOf(rt.OrderR, rt.ChannelFloat), 2, 2, []float32{1, 2, 3, 4}))(t)
	for _, c := range []struct {
		name, flags, coordinates string
		sampling                 rt.Sampling
		inside                   []float32
		outside                  map[[2]float32]string
	}{
		{
			name: "integers", flags: "CLK_ADDRESS_NONE|CLK_FILTER_NEAREST", coordinates: "convert_int2", inside: []float32{1, 1},
			outside: map[[2]float32]string{{0, 2}: "y = 2", {-1, 0}: "x = -1", {0, 1 << 22}: "y = 4194304"},
		},
		{
			name: "floats", flags: "CLK_FILTER_NEAREST", inside: []float32{1.99, 1},
			outside: map[[2]float32]string{{0, 2}: "y = 2", {-0.1, 0}: "x = -1", {nan, 0}: "x = -2147483648", {1e30, 0}: "x = 2147483647"},
		},
		{
			name: "normalized", flags: "CLK_ADDRESS_NONE|CLK_NORMALIZED_COORDS_TRUE|CLK_FILTER_NEAREST", sampling: rt.Sampling{Normalized: true},
			inside: []float32{0.75, 0.99}, outside: map[[2]float32]string{{0, 1.5}: "y = 3"},
		},
		{
			name: "linear", flags: "CLK_ADDRESS_NONE|CLK_FILTER_LINEAR", sampling: rt.Sampling{Linear: true},
			inside: []float32{1.5, 1.5}, outside: map[[2]float32]string{{2.1, 0.5}: "x = 2", {2, 3}: "y = 3"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := load(t, strings.NewReplacer("FLAGS", c.flags, "COORDINATES", c.coordinates).Replace(samplerSource))
			clamping := keep(rt.NewSampler(q, c.sampling))(t)
			c.sampling.Address = rt.AddressNone
			exact := keep(rt.NewSampler(q, c.sampling))(t)
			read := func(kernel string, s *rt.Sampler, at []float32) ([]float32, error) {
				out := upload(t, q, []float32{0})
				require.NoError(t, program.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(out), rt.ImageArg(image), rt.SamplerArg(s), rt.BufferArg(upload(t, q, at))))
				return rt.Download(q, out)
			}
			for _, kernel := range []string{"at_file_scope", "in_kernel", "as_argument", "through_helper"} {
				got, err := read(kernel, exact, c.inside)
				require.NoError(t, err, kernel)
				require.Equal(t, []float32{4}, got, kernel)
				for at, where := range c.outside {
					_, err = read(kernel, exact, at[:])
					require.ErrorIs(t, err, rt.ErrOutOfBounds, kernel)
					require.ErrorContains(t, err, fmt.Sprintf("read image in at %s, but its size in %c is 2", where, where[0]), kernel)
				}
			}
			if c.sampling.Linear { // The edges belong to the image.
				for _, corner := range [][]float32{{0, 0}, {2, 2}} {
					_, err := read("as_argument", exact, corner)
					require.NoError(t, err)
				}
			}
			got, err := read("as_argument", clamping, []float32{9, 9})
			require.NoError(t, err)
			require.Equal(t, []float32{4}, got)
			_, err = read("discarded", exact, []float32{9, 9})
			require.NoError(t, err)
		})
	}
}

func TestAnySamplerClampsTheLayer(t *testing.T) {
	q := openStrict(t)
	k := load(t, `constant sampler_t exact = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
kernel void k(global int4 *at, read_only image2d_array_t in) { at[0] = convert_int4(read_imagef(in, exact, at[0])); }`).Kernel("k")
	image := keep(rt.NewImage2DArray(q, rt.RGBAFloat, 2, 2, 2))(t)
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(upload(t, q, []int32{1, 1, 1 << 20, 0})), rt.ImageArg(image)))
	require.NoError(t, q.Finish(t.Context()))
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(upload(t, q, []int32{1, 2, 0, 0})), rt.ImageArg(image)))
	require.ErrorContains(t, q.Finish(t.Context()), "read image in at y = 2")
}
