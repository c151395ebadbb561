package device

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestOmittedKernelsDoNotBreakTheBuild(t *testing.T) {
	q := open(t)
	ints, floats := upload[int32](t, q, 1, 2), upload[float32](t, q, 3)
	require.NoError(t, TwiceInt(q, ints))
	require.NoError(t, TwiceFloat(q, floats))
	require.Equal(t, []int32{2, 4}, download(t, q, ints))
	require.Equal(t, []float32{6}, download(t, q, floats))
}

func TestRequireSeesTheRoundedSize(t *testing.T) {
	q := open(t)
	out := upload(t, q, rt.Vec4[int32]{})
	require.NoError(t, Sizes(q, out, 8, 13, 7))
	require.Equal(t, []rt.Vec4[int32]{{X: 16, Y: 8, Z: 4, W: 2}}, download(t, q, out))

	err := Sizes(q, out, 8, 17, 7)
	require.ErrorIs(t, err, rt.ErrArgument)
	require.EqualError(t, err, "kernel kernel_sizes: requires get_global_size(0) * get_global_size(1) <= 128, but the launch is over 20×8 in groups of 4×2")
	require.ErrorContains(t, Sizes(q.Group(4, 4), out, 8, 13, 7), "requires len(tmp) >=")
	require.NoError(t, Sizes(q, out, 0, 0, 7), "nothing runs")
	require.ErrorContains(t, Sizes(q, out, 8, -1, 7), "kernel kernel_sizes: work size -1×7 is negative")
	require.ErrorContains(t, Sizes(nil, out, 8, 13, 7), "queue is nil")

	require.Zero(t, testing.AllocsPerRun(20, func() { err = Sizes(q.Group(2, 2), out, 8, 13, 7) }))
	require.NoError(t, err)
}

// The driver would pick this group, and nothing could be checked.
func TestRequireMakesTheRuntimePickTheGroup(t *testing.T) {
	q := open(t)
	for _, n := range []int{1, 6, 10007, 3 << 12} {
		plan, err := VendoredProgram.Kernel("kernel_per_group").Plan(q.Over(n), nil)
		require.NoError(t, err)
		require.Equal(t, [3]int{n, 1, 1}, plan.Global)
		groups := n / plan.Group[0]
		out := upload(t, q, make([]int32, groups)...)
		require.Zero(t, testing.AllocsPerRun(2, func() { err = PerGroup(q.Over(n), out, 0) }))
		require.NoError(t, err)
		require.Equal(t, slices.Repeat([]int32{int32(plan.Group[0] + 100)}, groups), download(t, q, out))
		require.ErrorContains(t, PerGroup(q.Over(2*n).Group(plan.Group[0]), out, 0), "requires len(out) ==")
	}

	plan, err := VendoredProgram.Kernel("kernel_twice_int").Plan(q, &[3]int{6})
	require.NoError(t, err)
	require.Equal(t, rt.Plan{Dims: 1, Global: [3]int{6, 1, 1}}, plan, "other kernels leave it to the driver")
}
