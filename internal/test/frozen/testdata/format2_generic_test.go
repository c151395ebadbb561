package fixtures

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/fixtures/format2/generic"
	"github.com/clbindgen/clbindgen/rt"
)

func TestFormat2OptionalAndRoundUp(t *testing.T) {
	q := open(t)
	x := must(rt.Upload(q, []float32{1, 2, 3}))(t)
	gain := generic.GainF32{Shift: 1, Factor: 2}
	require.NoError(t, generic.Amplify(q, x, nil, gain, 3))
	require.NoError(t, generic.AmplifyArgs[float32]{X: x, Bias: x, G: gain, N: 2}.Launch(q))
	require.Equal(t, []float32{9, 15, 7}, must(rt.Download(q, x))(t))
}

func TestFormat2Plan(t *testing.T) {
	q := open(t)
	sizes := must(rt.NewBuffer[float32](q, 1))(t)
	require.ErrorContains(t, generic.GroupSizes(q.Over(6).Group(3), sizes), "requires len(sizes) >=")
	require.NoError(t, generic.GroupSizes(q.Over(6), sizes))
	require.Equal(t, []float32{6}, must(rt.Download(q, sizes))(t))
}
