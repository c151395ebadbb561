package worksize

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func gpu() Limits {
	l := limits(1024)
	l.ComputeUnits, l.GroupMultiple = 132, 32
	return l
}

// fitting returns a planner for a kernel that runs the same in any group.
func fitting(device Limits, walks ...bounds.Walk) Planner {
	return NewPlanner(&spec.Kernel{}, device, Body{IgnoresGroup: true, Walks: walks})
}

func floats(x, y, z int) bounds.Walk { return bounds.Walk{Size: 4, Strides: [3]int{x, y, z}} }

func TestGroupFollowsTheSizeAndTheAccesses(t *testing.T) {
	const far = bounds.FarStride
	inLoop, byX, byY := floats(far, 4, 0), floats(far, 0, 0), floats(0, far, 0)
	inLoop.InLoop, byX.InLoop, byY.InLoop = true, true, true
	stored := floats(4, far, 0)
	stored.InLoop, stored.Write = true, true
	cpu, tuned := gpu(), gpu()
	cpu.IsCPU, tuned.TunedGroup = true, [3]int{16, 16, 1}
	for name, c := range map[string]struct {
		planner    Planner
		size, want [3]int
	}{
		"large":             {fitting(gpu()), [3]int{1 << 20, 1, 1}, [3]int{256, 1, 1}},
		"a warp each":       {fitting(gpu()), [3]int{8192, 1, 1}, [3]int{32, 1, 1}},
		"idle units":        {fitting(gpu()), [3]int{2048, 1, 1}, [3]int{16, 1, 1}},
		"a row each":        {fitting(gpu(), inLoop), [3]int{2048, 1, 1}, [3]int{4, 1, 1}},
		"many rows":         {fitting(gpu(), inLoop), [3]int{1 << 20, 1, 1}, [3]int{256, 1, 1}},
		"a small picture":   {fitting(gpu(), floats(4, far, 0)), [3]int{500, 375, 1}, [3]int{32, 8, 1}},
		"along rows":        {fitting(gpu(), floats(4, far, 0)), [3]int{2048, 2048, 1}, [3]int{32, 8, 1}},
		"along columns":     {fitting(gpu(), floats(far, 4, 0)), [3]int{2048, 2048, 1}, [3]int{1, 256, 1}},
		"transposition":     {fitting(gpu(), floats(4, far, 0), floats(far, 4, 0)), [3]int{2048, 2048, 1}, [3]int{8, 32, 1}},
		"loops count most":  {fitting(gpu(), floats(4, far, 0), inLoop, inLoop), [3]int{2048, 2048, 1}, [3]int{1, 256, 1}},
		"two rows each":     {fitting(gpu(), byX, byY, floats(4, far, 0)), [3]int{2048, 2048, 1}, [3]int{4, 64, 1}},
		"stores in a loop":  {fitting(gpu(), byX, byX, byY, byY, stored), [3]int{2048, 2048, 1}, [3]int{16, 16, 1}},
		"short rows":        {fitting(gpu(), floats(4, far, 0)), [3]int{4, 1 << 20, 1}, [3]int{4, 64, 1}},
		"on a CPU":          {fitting(cpu, floats(far, 4, 0)), [3]int{64, 64, 1}, [3]int{32, 8, 1}},
		"a CPU's long rows": {fitting(cpu, floats(4, far, 0)), [3]int{1500, 64, 1}, [3]int{256, 1, 1}},
		"a CPU's columns":   {fitting(cpu, floats(far, 4, 0)), [3]int{1500, 64, 1}, [3]int{32, 8, 1}},
		"a CPU's few loops": {fitting(cpu, inLoop), [3]int{750, 1, 1}, [3]int{32, 1, 1}},
		"tuned":             {fitting(tuned, floats(far, 4, 0)), [3]int{2048, 2048, 1}, [3]int{16, 16, 1}},
	} {
		work, err := plan(c.planner, Request{Size: Extent{c.size, 3}, RoundUp: true}, nil)
		require.NoError(t, err, name)
		require.Equal(t, c.want, work.Local, name)
	}
}

func TestCallersGroupWinsOverAFittedOne(t *testing.T) {
	p := fitting(gpu(), floats(bounds.FarStride, 4, 0))
	work, err := plan(p, Request{Size: NewExtent(2048, []int{2048}, 1)}, nil)
	require.NoError(t, err)
	require.Equal(t, [3]int{1, 256, 1}, work.Local)

	group := NewExtent(32, []int{8}, 1)
	require.NoError(t, p.Plan(&work, &Request{Size: NewExtent(2048, []int{2048}, 1)}, &group, nil))
	require.Equal(t, [3]int{32, 8, 1}, work.Local)
}

func TestFittedGroupsSuitTheDeviceAndKeepAnExactSize(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	stride := func() int { return []int{0, 4, 16, bounds.FarStride}[random.IntN(4)] }
	for range 5000 {
		device := limits(1 + random.IntN(1024))
		device.ComputeUnits, device.GroupMultiple = random.IntN(200), random.IntN(65)
		device.MaxGroupSizes[random.IntN(3)] = 1 + random.IntN(64)
		size := Extent{[3]int{1, 1, 1}, 1 + random.IntN(3)}
		for i := range size.Dims {
			size.Values[i] = (1 + random.IntN(9)) << random.IntN(10)
		}
		request := Request{Size: size, RoundUp: random.IntN(2) == 0}
		work, err := plan(fitting(device, floats(stride(), stride(), stride()), floats(stride(), stride(), stride())), request, nil)
		require.NoError(t, err)
		if !request.RoundUp {
			require.Equal(t, size.Values, work.Global)
			if work.Local == [3]int{} { // The driver picks one.
				continue
			}
		}
		require.NoError(t, device.checkGroup(work.Local, size.Dims))
		for i, n := range size.Values {
			require.Zero(t, work.Global[i]%work.Local[i])
			require.True(t, n <= work.Global[i] && work.Global[i] < 2*n, "%v for %v", work, size)
		}
	}
}
