package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestVariants(t *testing.T) {
	q := open(t)
	narrow, wide, size := upload[float32](t, q, 1, 2, 3), upload[float64](t, q, 1, 2, 3), upload[int32](t, q, 0)
	require.NoError(t, ScaleF32(q, narrow, GainF32{Shift: 1, Factor: 0.5}, Span{First: 1}))
	require.NoError(t, ScaleF64(q, wide, GainF64{Shift: -1, Factor: 1 + 0x1p-40}, Span{First: 1}))
	require.NoError(t, WidthF64(q, size))
	require.Equal(t, []float32{1, 2, 2.5}, download(t, q, narrow))
	require.Equal(t, []float64{1, 1 + 2*0x1p-40, 2 + 3*0x1p-40}, download(t, q, wide))
	require.Equal(t, []int32{8}, download(t, q, size))
}

// Body comes from another go:generate line too, so one buffer serves both programs.
func TestJoinedProgram(t *testing.T) {
	q := open(t)
	bodies, out := upload(t, q, Body{Mass: 1}, Body{Mass: 5}), upload[float32](t, q, 0, 0)
	require.NoError(t, Mirror(q.Over(2).Group(2), bodies, 2))
	require.NoError(t, Weigh(q, out, bodies, 2))
	require.Equal(t, []float32{13, 5}, download(t, q, out))
}

// The size stays the same, so only a check of the offsets can tell.
func TestStructChangedByVendorMacro(t *testing.T) {
	q := open(t)
	err := BumpArgs{T: upload(t, q, Tally{})}.Launch(q.Over(1))
	var refused *rt.BuildError
	require.ErrorAs(t, err, &refused)
	require.ErrorContains(t, err, "struct tally")
	require.ErrorContains(t, err, "vendor_struct.cl:")
}

func TestKernelLeftOutByVendorMacro(t *testing.T) {
	q := open(t)
	out := upload[int32](t, q, 0)
	require.ErrorContains(t, Absent(q.Over(1), out), "kernel absent: program vendor_kernel leaves it out")
	require.NoError(t, Present(q.Over(1), out))
	require.Equal(t, []int32{2}, download(t, q, out))
}
