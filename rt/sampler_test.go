package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func sample(q rt.Command, x *rt.Buffer[float32], in *rt.Image2D, s *rt.Sampler) error {
	return imageProgram.Kernel("sample").Launch(q.Over(x.Len()).Group(1), rt.BufferArg(x), rt.ImageArg(in), rt.SamplerArg(s))
}

func TestSamplers(t *testing.T) {
	q := open(t)
	row := image2D(t, q, rt.RFloat, 4, 1)
	require.NoError(t, rt.WriteImage(q, row, []float32{10, 20, 30, 40}))
	for _, c := range []struct {
		sampling rt.Sampling
		at, want []float32
	}{
		{rt.Sampling{}, []float32{-3, 1.5, 9}, []float32{10, 20, 40}},
		{rt.Sampling{Address: rt.AddressClamp}, []float32{-3, 1.5, 9}, []float32{0, 20, 0}},
		{rt.Sampling{Address: rt.AddressNone}, []float32{2.5}, []float32{30}},
		{rt.Sampling{Linear: true}, []float32{1, 2.75}, []float32{15, 32.5}},
		{rt.Sampling{Normalized: true}, []float32{0.6, 1.4}, []float32{30, 40}},
		{rt.Sampling{Normalized: true, Address: rt.AddressRepeat}, []float32{1.4}, []float32{20}},
		{rt.Sampling{Normalized: true, Address: rt.AddressMirroredRepeat}, []float32{1.4}, []float32{30}},
	} {
		s, err := rt.NewSampler(q, c.sampling)
		require.NoError(t, err)
		x := upload(t, q, c.at)
		require.NoError(t, sample(q.After(), x, row, s))
		require.NoError(t, s.Close())
		require.InDeltaSlice(t, c.want, download(t, q, x), 0.1, "%+v", c.sampling)
		refused(t, sample(q.After(), x, row, s), rt.ErrClosed, "parameter s: sampler is closed")
		refused(t, sample(q.After(), x, row, nil), rt.ErrArgument, "parameter s: sampler is nil")
	}
	refused(t, errorOf(rt.NewSampler(q, rt.Sampling{Address: rt.AddressRepeat})), rt.ErrArgument, "Normalized")
	refused(t, errorOf(rt.NewSampler(q, rt.Sampling{Address: 99})), rt.ErrArgument, "unknown address mode")
}
