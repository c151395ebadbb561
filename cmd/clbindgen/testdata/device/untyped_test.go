package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestUntypedTakesAnyBuffer(t *testing.T) {
	q := open(t)
	src, dst := upload[float32](t, q, 1, 2), upload(t, q, rt.Vec2[float32]{})
	require.NoError(t, TwiceBytes(q, src, dst, 2))
	require.Equal(t, []rt.Vec2[float32]{{X: 2, Y: 4}}, download(t, q, dst))
	require.Zero(t, testing.AllocsPerRun(10, func() { _ = TwiceBytes(q, src, dst, 2) }))
	require.ErrorIs(t, TwiceBytes(q, src, dst, 3), rt.ErrOutOfBounds)
	require.ErrorContains(t, TwiceBytes(q, nil, dst, 2), "add //clbindgen:optional src")
}

func TestLengthOfUntypedCountsTheKernelsElements(t *testing.T) {
	q := open(t)
	out, blocks := upload[int32](t, q, 0, 0, 0), upload[byte](t, q, 1, 0, 0, 0, 2, 0, 0, 0)
	require.NoError(t, Scales(q, out, blocks, nil, 10))
	require.Equal(t, []int32{11, 12, 0}, download(t, q, out))
	require.NoError(t, Scales(q, out, blocks, upload[int64](t, q, 30<<32|20), 0))
	require.Equal(t, []int32{21, 32, 0}, download(t, q, out))
	require.ErrorContains(t, Scales(q, out, blocks, upload[int16](t, q, 0, 0), 0), "len(bias_) >= len(blocks)")
}
