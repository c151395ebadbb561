package device

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

type shape = rt.Vec2[int32]

func TestRoundUpToItsGroup(t *testing.T) {
	q := open(t)
	cells, seen := upload(t, q, make([]int32, 13*7)...), upload(t, q, shape{})
	require.NoError(t, Mesh(q, cells, seen, 13, 7))
	require.NoError(t, Mesh(q.Over2D(13, 7), cells, seen, 13, 7))
	require.Equal(t, slices.Repeat([]int32{2}, 13*7), download(t, q, cells))
	require.Equal(t, []shape{{X: 16, Y: 16}}, download(t, q, seen))

	// The kernel would not ignore the work-items past a part of the mesh.
	require.ErrorContains(t, Mesh(q.Over2D(13, 3), cells, seen, 13, 7), "not a multiple of group 16×16")
}

func TestRoundUpPicksAGroup(t *testing.T) {
	q := open(t)
	seen := upload(t, q, shape{})
	for _, launch := range []func() error{
		func() error { return AnyGroup(q, seen, 10007) },
		func() error { return AnySize(q.Over(10007), seen) },
		func() error { return AnySize(q.Over(10007).Offset(5).Group(48), seen) },
	} {
		require.NoError(t, launch())
		got := download(t, q, seen)[0]
		require.GreaterOrEqual(t, got.Y, int32(32))
		require.Equal(t, (10007+got.Y-1)/got.Y*got.Y, got.X)
	}
	require.NoError(t, AnyGroup(q.Over(7), seen, 10007))
	require.Equal(t, int32(7), download(t, q, seen)[0].X)
}
