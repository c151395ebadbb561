package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

type weighted struct{ X, Y, MaxMass float32 }

func viewError[To, From any](t *testing.T, q *rt.Queue) error {
	v, err := rt.View[To](zeroed[From](t, q, 8), 0, 1)
	if err == nil {
		closeLater(t, v)
	}
	return err
}

func TestViewRefusesAStructLaidOutOtherwise(t *testing.T) {
	q := open(t)
	type reordered struct{ Maxmass, X, Y float32 }
	type retyped struct{ X, Y, MaxMass int32 }
	type embedding struct{ reordered }
	type xyz struct{ X, Y, Z float32 }
	refused(t, viewError[reordered, weighted](t, q), rt.ErrArgument, "field X is at byte 0 in the first, and at byte 4 in the second", "-type")
	refused(t, viewError[retyped, weighted](t, q), rt.ErrArgument, "field X is float32 in the first, and int32 in the second")
	refused(t, viewError[embedding, [2]weighted](t, q), rt.ErrArgument, "field X is at byte 0")
	refused(t, viewError[struct{ P reordered }, struct{ P weighted }](t, q), rt.ErrArgument, "field P.X")
	refused(t, viewError[struct{ P [2]reordered }, struct{ P [2]weighted }](t, q), rt.ErrArgument, "field P[0].X")
	refused(t, viewError[rt.Vec3[float32], xyz](t, q), rt.ErrArgument, "has 12 bytes", "the same fields in 16")
}

func TestViewTakesTypesThatAgreeOrAreUnrelated(t *testing.T) {
	q := open(t)
	type meters float32
	type twin struct{ x, y, maxMass meters }
	twins := view[twin](t, upload(t, q, []weighted{{1, 2, 6}}), 0, 1)
	require.Equal(t, []twin{{1, 2, 6}}, download(t, q, twins))

	require.NoError(t, viewError[block, weighted](t, q))
	require.NoError(t, viewError[rt.Vec2[float32], weighted](t, q))
	require.NoError(t, viewError[rt.Vec2[uint64], rt.Vec4[float32]](t, q))
	view[struct{ Y, X int32 }](t, view[byte](t, twins, 0, 12), 0, 1)
}
