package frozen_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	v2 "github.com/clbindgen/clbindgen/internal/test/frozen/v2"
	"github.com/clbindgen/clbindgen/rt"
)

type gatherer func(rt.Launch, *rt.Buffer[uint32], v2.Overlay, v2.Wire, *rt.Image2D, *rt.Sampler) error

// gather launches a kernel with a union, a packed struct, an image and a sampler. It
// checks the result unless the launch fails.
func gather(t *testing.T, q *rt.Queue, launch gatherer) error {
	t.Helper()
	var u v2.Overlay
	var w v2.Wire
	u.SetWords([4]uint32{1, 2, 3, 4})
	w.SetCount(0x11223344)
	image := must(rt.UploadImage2D(q, rt.RFloat, 2, 1, []float32{5, 6}))(t)
	out := must(rt.NewBuffer[uint32](q, 3))(t)
	if err := launch(q.Over(1), out, u, w, image, must(rt.NewSampler(q, rt.Sampling{}))(t)); err != nil {
		return err
	}
	require.Equal(t, []uint32{4, 0x11223344, 6}, must(rt.Download(q, out))(t))
	return nil
}

func TestBindingsV2(t *testing.T) {
	require.NoError(t, gather(t, must(rt.Open())(t), v2.Gather))
}

func TestBinariesV2(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q := must(rt.Open())(t)
	err := gather(t, q, v2.GatherShipped)
	if d := q.Device().Info(); d.DriverVersion == "Oclgrind 21.10" || len(d.ILVersions) > 0 {
		require.NoError(t, err)
	} else {
		require.ErrorIs(t, err, rt.ErrNoBinary)
	}
}
