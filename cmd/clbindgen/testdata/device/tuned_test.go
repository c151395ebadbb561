package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestTunedMacrosInDirectives(t *testing.T) {
	q := open(t)
	sizes := upload[int32](t, q, 0, 0, 0)
	run := func(on rt.Target, n int32) []int32 {
		require.NoError(t, Tiles(on, sizes, n))
		return download(t, q, sizes)
	}
	wide, err := TunedProgram.With("-DTILE=16", "-Dwpt=4")
	require.NoError(t, err)
	require.Equal(t, []int32{20, 3, 2}, run(q, 5))
	require.Equal(t, []int32{400, 7, 4}, run(q.Using(wide), 25))
	require.ErrorContains(t, Tiles(q, sizes, 25), "requires len(sizes) >= 3 && n <= 10 * wpt")
	require.ErrorContains(t, Tiles(q.Using(wide).Group(2, 1), sizes, 5), "requires get_local_size(0) * wpt == TILE")
	_, err = TunedProgram.With("-DTILE=16", "-Dwpt=8")
	require.ErrorContains(t, err, "TILE=16 wpt=8 breaks the condition")

	narrow, err := TunedProgram.With("-Dwpt=1")
	require.NoError(t, err)
	require.Equal(t, []int32{20, 5, 4}, run(q.Using(narrow), 5))

	require.Zero(t, testing.AllocsPerRun(100, func() {
		if err := Tiles(q.Using(wide), sizes, 5); err != nil {
			t.Error(err)
		}
	}))
	require.NoError(t, q.Finish(t.Context()))
}
