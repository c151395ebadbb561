package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestOptional(t *testing.T) {
	q := open(t)
	x, bias, mask := upload[float32](t, q, 0, 0), upload[float32](t, q, 1, 2), upload[uint8](t, q, 0, 1)
	require.NoError(t, AddBias(q, x, bias, mask, 2))
	require.NoError(t, AddBias(q, x, nil, nil, 2))
	require.NoError(t, AddBias(q, x, bias, nil, 2))
	require.NoError(t, AddBias(q, x, upload[float32](t, q), mask, 2), "an empty buffer is NULL too")
	require.Equal(t, []float32{101, 204}, download(t, q, x))
	require.ErrorContains(t, AddBias(q, nil, bias, mask, 2), "parameter x: buffer is nil")
}

func TestOptionalBounds(t *testing.T) {
	q := open(t)
	x, short := upload[float32](t, q, 0, 0), upload[float32](t, q, 1)
	require.ErrorContains(t, AddBias(q, x, short, nil, 2), "would read bias[1], but bias has 1 element")
	require.NoError(t, ForgetsNull(q, x, x, 2))
	require.ErrorIs(t, ForgetsNull(q, x, nil, 2), rt.ErrOutOfBounds)
}

func TestLengthOfNilIsZero(t *testing.T) {
	q := open(t)
	out, three := upload[int32](t, q, 0), upload[float32](t, q, 0, 0, 0)
	for want, launch := range map[int32]func() error{
		111: func() error { return CountOptional(q, out, nil, nil) },
		401: func() error { return CountOptional(q, out, three, (*rt.Buffer[byte])(nil)) },
		410: func() error { return CountOptional(q, out, nil, three) },
	} {
		require.NoError(t, launch())
		require.Equal(t, []int32{want}, download(t, q, out))
	}
	require.ErrorContains(t, CountOptional(q, out, nil, out), "requires len(untyped) == 0 ||")
}
