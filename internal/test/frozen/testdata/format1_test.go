package fixtures

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/fixtures/format1/features"
	"github.com/clbindgen/clbindgen/fixtures/format1/shipped"
	"github.com/clbindgen/clbindgen/rt"
)

func TestFormat1Features(t *testing.T) {
	q := open(t)
	x := must(rt.Upload(q, []float64{1, 2}))(t)
	require.NoError(t, features.ScaleF64Args{X: x, By: 3, N: 2}.Launch(q))
	require.Equal(t, []float64{3, 6}, must(rt.Download(q, x))(t))
	require.ErrorIs(t, features.ScaleF64(q, x, 1, features.Lanes), rt.ErrArgument)

	other := features.Item{At: rt.Vec3[float32]{Z: 2}, M: features.On}
	other.Link.SetCount(10)
	items := must(rt.NewBuffer[features.Item](q, 2))(t)
	err := features.AbsorbF32(q, items, other, must(rt.Upload(q, []rt.Half{rt.NewHalf(0.5)}))(t), must(rt.Upload(q, []byte{7}))(t))
	require.NoError(t, err)
	got := must(rt.Download(q, items))(t)[1]
	require.Equal(t, []float32{0.5, 2.5, 7, 15}, []float32{got.At.X, got.At.Z, float32(got.W.Bits()), float32(got.Link.Count())})

	v := must(rt.Upload(q, []rt.Vec8[int32]{{1}, {7: 2}}))(t)
	require.NoError(t, features.ReverseF32(q.Over(2).Group(2), v, 2))
	require.Equal(t, []rt.Vec8[int32]{{7: 2}, {1}}, must(rt.Download(q, v))(t))

	src, dst := must(rt.UploadImage2D(q, rt.RFloat, 3, 1, []float32{1, 2, 3}))(t), must(rt.NewImage2D(q, rt.RFloat, 3, 1))(t)
	require.NoError(t, features.ShiftF32(q, dst, src, must(rt.NewSampler(q, rt.Sampling{}))(t), 3, 1))
	require.Equal(t, []float32{2, 3, 3}, must(rt.DownloadImage[float32](q, dst))(t))
}

func TestFormat1Binaries(t *testing.T) {
	q := open(t)
	a := must(rt.Upload(q, []int32{1, 2}))(t)
	err := shipped.Twice(q, a, 2)
	if d := q.Device().Info(); d.DriverVersion == "Oclgrind 21.10" || len(d.ILVersions) > 0 {
		require.NoError(t, err)
		require.Equal(t, []int32{2, 4}, must(rt.Download(q, a))(t))
		return
	}
	// Neither file suits this device, which the runtime can only tell by reading both.
	require.ErrorIs(t, err, rt.ErrNoBinary)
	require.ErrorContains(t, err, "Oclgrind 21.10")
	require.ErrorContains(t, err, "SPIR-V")
}

func TestFormat1SharedTypes(t *testing.T) {
	q := open(t)
	p := must(rt.Upload(q, []shipped.Point{{X: 1, Y: 2}}))(t)
	require.NoError(t, shipped.Flip(q.Over(1), p))
	require.Equal(t, []shipped.Point{{X: 2, Y: 1}}, must(rt.Download(q, p))(t))
}
