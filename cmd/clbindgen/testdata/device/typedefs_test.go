package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestImagesAndSamplersThroughTypedefs(t *testing.T) {
	q := open(t)
	image, err := rt.UploadImage2D(q, rt.RGBAFloat, 2, 1, []float32{1, 2, 3, 4, 5, 6, 7, 8})
	require.NoError(t, err)
	sampler, err := rt.NewSampler(q, rt.Sampling{})
	require.NoError(t, err)

	type pixel = rt.Vec4[float32]
	loaded := reload(t, q, TypedefsProgram)
	for name, launch := range map[string]func(rt.Launch, *rt.Image2D, *rt.Sampler, *rt.Buffer[pixel]) error{
		"image_typedef": ImageTypedef, "sampler_typedef": SamplerTypedef,
		"first_reader": FirstReader, "second_reader": SecondReader, "calls_reader": CallsReader,
	} {
		out := upload(t, q, pixel{})
		require.NoError(t, launch(q.Over(1), image, sampler, out), name)
		require.Equal(t, []pixel{{X: 5, Y: 6, Z: 7, W: 8}}, download(t, q, out), name)

		out = upload(t, q, pixel{})
		require.NoError(t, loaded.Kernel(name).Launch(q.Over(1), rt.ImageArg(image), rt.SamplerArg(sampler), rt.BufferArg(out)), name)
		require.Equal(t, []pixel{{X: 5, Y: 6, Z: 7, W: 8}}, download(t, q, out), "%s from a binary", name)
	}

	canvas, err := rt.NewImage2D(q, rt.RGBAFloat, 1, 1)
	require.NoError(t, err)
	require.NoError(t, Paint(q.Over(1), canvas, image, sampler))
	painted, err := rt.DownloadImage[float32](q, canvas)
	require.NoError(t, err)
	require.Equal(t, []float32{5, 6, 7, 8}, painted)
}
