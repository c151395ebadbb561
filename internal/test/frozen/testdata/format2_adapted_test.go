package fixtures

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/fixtures/format2/adapted"
	"github.com/clbindgen/clbindgen/rt"
)

type gatherer func(rt.Launch, *rt.Buffer[uint32], adapted.Overlay, adapted.Wire, *rt.Image2D, *rt.Sampler) error

// gather launches a kernel with a union, a packed struct, an image and a sampler. It
// checks the result unless the launch fails.
func gather(t *testing.T, q *rt.Queue, launch gatherer) error {
	t.Helper()
	var u adapted.Overlay
	var w adapted.Wire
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

func TestFormat2AdaptedSource(t *testing.T) {
	require.NoError(t, gather(t, open(t), adapted.Gather))
}

func TestFormat2AdaptedBinaries(t *testing.T) {
	q := open(t)
	err := gather(t, q, adapted.GatherShipped)
	if d := q.Device().Info(); d.DriverVersion == "Oclgrind 21.10" || len(d.ILVersions) > 0 {
		require.NoError(t, err)
	} else {
		require.ErrorIs(t, err, rt.ErrNoBinary)
	}
}
