package fixtures

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/fixtures/format2/bounds"
	"github.com/clbindgen/clbindgen/rt"
)

func TestFormat2Accesses(t *testing.T) {
	q := open(t)
	image := must(rt.NewImage2D(q, rt.RFloat, 2, 3))(t)
	launch := func(length int) (*rt.Buffer[int32], error) {
		a, b := must(rt.NewBuffer[int32](q, length))(t), must(rt.NewBuffer[int32](q, 1))(t)
		return a, bounds.Operations(q.Over(1).Group(1).Offset(5), a, b, image, rt.Vec2[int32]{X: 5, Y: 9}, 3)
	}
	// The device and the check must agree on the last index.
	const last = 94
	a, err := launch(last + 1)
	require.NoError(t, err)
	require.Equal(t, []int32{1, 1, 0, 1}, must(rt.Download(q, a))(t)[last-3:])
	_, err = launch(last)
	require.EqualError(t, err, "kernel operations: store.h:2: work-item 5 would write a[94], but a has 94 elements")
}

func TestFormat2InferredSizes(t *testing.T) {
	q := open(t)
	a, b := must(rt.NewBuffer[int32](q, 3))(t), must(rt.Upload(q, []int32{1, 2, 3}))(t)
	require.NoError(t, bounds.Strided(q, a, b, 3))
	require.NoError(t, bounds.ByGroups(q, a, 2))
	require.Equal(t, []int32{4, 6, 4}, must(rt.Download(q, a))(t))
	require.EqualError(t, bounds.ByGroups(q, a, 4), "kernel by_groups: features.cl:20: work-item 3 would write a[3], but a has 3 elements")
}

func TestFormat2AccessesWithoutSource(t *testing.T) {
	q := open(t)
	a := must(rt.NewBuffer[int32](q, 2))(t)
	err := bounds.FillShipped(q, a, 3)
	if d := q.Device().Info(); d.DriverVersion != "Oclgrind 21.10" && len(d.ILVersions) == 0 {
		require.ErrorIs(t, err, rt.ErrNoBinary)
		return
	}
	require.EqualError(t, err, "kernel fill_shipped: shipped.cl:3: work-item 2 would write a[2], but a has 2 elements")
	require.NoError(t, errors.Join(bounds.FillShipped(q, a, 2), q.Finish(t.Context())))
	require.Equal(t, []int32{7, 7}, must(rt.Download(q, a))(t))
}
