package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/app/shadows"
	"github.com/clbindgen/clbindgen/rt"
)

// A name in a directive means what it means in OpenCL C, even where it is also the Go name
// of something else. A Go name serves when nothing in C has it.
func TestNamesInDirectives(t *testing.T) {
	q := open(t)
	size := upload(t, q, shape{})
	for want, launch := range map[shape]func() error{
		{X: 4, Y: 7}: func() error { return shadows.ConstantAndParameter(q, size, 7) },
		{X: 2, Y: 3}: func() error { return shadows.TwoConstants(q, size) },
		{X: 5, Y: 6}: func() error { return shadows.TwoFields(q, size, shadows.Pair{Total: 5, Count: 6}) },
		{X: 9, Y: 3}: func() error { return shadows.GoName(q, size, 9) },
		{X: 5, Y: 3}: func() error { return shadows.Extremes(q, size, 1, 2) },
		{X: 8, Y: 3}: func() error { return shadows.Extremes(q, size, 6, 8) },
	} {
		require.NoError(t, launch())
		require.Equal(t, []shape{want}, download(t, q, size))
	}
}

func TestGuardInAPackageWithItsOwnMinAndMax(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"negative": {0, 0, func(b hits) error { return shadows.Quarter(q, b, -8) }},
		"small":    {0, 3, func(b hits) error { return shadows.Quarter(q.Group(1), b, 13) }},
		"large":    {0, 6, func(b hits) error { return shadows.Quarter(q, b, 100) }},
	})
}
