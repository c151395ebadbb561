package safety_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// A vector of three has the room of four, which some functions write. Whatever a driver does,
// the bytes after a buffer stay as they are.
func TestThreeLanesAtTheEndOfABuffer(t *testing.T) {
	q := openStrict(t)
	for _, c := range []struct {
		access string
		bytes  int // that it needs
	}{
		{"vstore3((float3)1, i, (global float *)p)", 12},
		{"vstore_half3((float3)1, i, (global half *)p)", 6},
		{"vstorea_half3((float3)1, i, (global half *)p)", 6},
		{"vstorea_half3_rtz((float3)1, i, (global half *)p)", 6},
		{"((global float3 *)p)[i] = 1", 16},
		{"at[1] = vload3(i, (global float *)p).z", 12},
		{"at[1] = vload_half3(i, (global half *)p).z", 6},
		{"at[1] = vloada_half3(i, (global half *)p).z", 6},
	} {
		t.Run(c.access, func(t *testing.T) {
			k := load(t, "kernel void k(global uchar *p, global int *at) { int i = at[0]; "+c.access+"; }").Kernel("k")
			for _, size := range []int{c.bytes, c.bytes - 1} {
				before := slices.Repeat([]byte{9}, 32)
				whole := upload(t, q, before)
				require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(keep(whole.Sub(0, size))(t)), rt.BufferArg(upload(t, q, []int32{0, 0}))))
				after, err := rt.Download(q, whole)
				if err = errors.Join(err, q.Finish(t.Context())); size == c.bytes {
					require.NoError(t, err)
				} else {
					require.ErrorIs(t, err, rt.ErrOutOfBounds)
				}
				require.Equal(t, before[size:], after[size:])
			}
		})
	}
}

// The fourth lane of a float3 is stored with the rest, and would show what lies past the buffer.
func TestThreeHalvesBringNoFourth(t *testing.T) {
	q := open(t)
	k := load(t, `kernel void k(global float3 *out, global const half *in) {
    *out = vloada_half3(get_global_id(0), in);
}`).Kernel("k")
	whole := upload(t, q, []rt.Half{rt.NewHalf(1), rt.NewHalf(2), rt.NewHalf(3), rt.NewHalf(77)})
	out := upload(t, q, make([]float32, 4))
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(out), rt.BufferArg(keep(whole.Sub(0, 3))(t))))
	got := download(t, q, out)
	require.Equal(t, []float32{1, 2, 3}, got[:3])
	require.NotEqual(t, float32(77), got[3])
}
