package frozen_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/frozen/v2generic"
	"github.com/clbindgen/clbindgen/rt"
)

func TestOptionalAndRoundUpV2(t *testing.T) {
	q := must(rt.Open())(t)
	x := must(rt.Upload(q, []float32{1, 2, 3}))(t)
	gain := v2generic.GainF32{Shift: 1, Factor: 2}
	require.NoError(t, v2generic.Amplify(q, x, nil, gain, 3))
	require.NoError(t, v2generic.AmplifyArgs[float32]{X: x, Bias: x, G: gain, N: 2}.Launch(q))
	require.Equal(t, []float32{9, 15, 7}, must(rt.Download(q, x))(t))
}

func TestPlanV2(t *testing.T) {
	q := must(rt.Open())(t)
	sizes := must(rt.NewBuffer[float32](q, 1))(t)
	require.ErrorContains(t, v2generic.GroupSizes(q.Over(6).Group(3), sizes), "requires len(sizes) >=")
	require.NoError(t, v2generic.GroupSizes(q.Over(6), sizes))
	require.Equal(t, []float32{6}, must(rt.Download(q, sizes))(t))
}
