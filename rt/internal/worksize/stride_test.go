package worksize

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func loopOf(maxID uint64, idle bool) reading.Guard {
	return reading.Guard{Size: "i32#0", MaxID: [3]uint64{maxID}, Strided: true, Idle: idle}
}

func TestStridedSize(t *testing.T) {
	gpu, cpu := limits(1024), limits(1024)
	gpu.ComputeUnits, cpu.ComputeUnits, cpu.IsCPU = 10, 10, true
	for name, c := range map[string]struct {
		device       Limits
		idle         bool
		request      Request
		iterations   int
		items, group int
	}{
		"short":             {gpu, true, Request{}, 1000, 1024, 256},
		"capped":            {gpu, true, Request{}, 1 << 30, 10 * itemsPerComputeUnit, 256},
		"on a CPU":          {cpu, true, Request{}, 1 << 24, 1 << 24, 256},
		"near overflow":     {gpu, true, Request{}, math.MaxInt32 - 999, 768, 256},
		"nearer overflow":   {gpu, true, Request{}, math.MaxInt32 - 9, 10, 10},
		"size may matter":   {gpu, false, Request{}, 1000001, 1000001, 101},
		"the caller's size": {gpu, true, Request{Size: NewExtent(7, nil, 1)}, 1000, 7, 0},
	} {
		work, err := plan(guarded(spec.Kernel{}, loopOf(math.MaxInt32, c.idle), c.device), c.request, &[3]int{c.iterations})
		require.NoError(t, err, name)
		require.Equal(t, []int{1, c.items, c.group}, []int{work.Dims, work.Global[0], work.Local[0]}, name)
	}
}

func TestStrideNeverOverflowsTheIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		device := limits(1 + random.IntN(1024))
		device.IsCPU, device.AddressBits = random.IntN(2) == 0, 32<<random.IntN(2)
		maxID := uint64(math.MaxUint64) >> random.IntN(58)
		limit := min(maxID, math.MaxInt64>>(63-min(device.AddressBits, 63)))
		iterations := int(limit) - random.IntN(int(min(limit, 3000)))
		var group Extent
		if random.IntN(2) == 0 {
			group = NewExtent(1+random.IntN(device.MaxGroup), nil, 1)
		}
		var work cl.NDRange
		p := guarded(spec.Kernel{}, loopOf(maxID, true), device)
		err := p.Plan(&work, new(Request), &group, &[3]int{iterations})
		if room := limit - uint64(iterations-1); uint64(group.Values[0]) > room {
			require.ErrorContains(t, err, "overflows the type of the kernel's index")
			continue
		}
		require.NoError(t, err)
		require.Positive(t, work.Global[0])
		require.Zero(t, work.Global[0]%work.Local[0])
		require.LessOrEqual(t, uint64(iterations-1)+uint64(work.Global[0]), limit)
	}
}

// From OpenCL 2.0, a driver that picks the group may make the last one smaller.
func TestIDsFromGroupsGetUniformGroups(t *testing.T) {
	g := guardOf(1, false)
	g.MaxGroupID = 99
	work, err := plan(guarded(spec.Kernel{}, g, limits(64)), Request{}, &[3]int{3 * 67})
	require.NoError(t, err)
	require.Equal(t, cl.NDRange{Dims: 1, Global: [3]int{3 * 67, 1, 1}, Local: [3]int{3, 1, 1}}, work)

	g.Idle = true
	p := guarded(spec.Kernel{}, g, limits(64))
	_, err = plan(p, Request{}, &[3]int{100 * 64})
	require.NoError(t, err)
	_, err = plan(p, Request{}, &[3]int{100*64 + 1})
	require.ErrorContains(t, err, "overflows the kernel's arithmetic on its group's id")
}

func TestCallersSizeIsExactBesideAnInferredOne(t *testing.T) {
	k, g := spec.Kernel{Inferred: true}, guardOf(1, true)
	g.MaxGroupID = 9
	device, size := limits(64), [3]int{3 * 67}
	over := Request{Size: NewExtent(size[0], nil, 1)}
	want := cl.NDRange{Dims: 1, Global: [3]int{3 * 67, 1, 1}}
	work, err := plan(guarded(k, g, device), over, &size)
	require.NoError(t, err)
	require.Equal(t, want, work)

	device.UnevenGroups, want.Local = true, [3]int{3, 1, 1}
	work, err = plan(guarded(k, g, device), over, &size)
	require.NoError(t, err)
	require.Equal(t, want, work)
}

// Under the user's promise, a size past the computed one is rounded only while its ids fit.
func TestRoundUpPastTheGuardNeverWrapsAnID(t *testing.T) {
	g := guardOf(1, true)
	g.MaxID[0] = math.MaxUint8
	p := guarded(spec.Kernel{RoundUp: true}, g, limits(64))
	group, work := NewExtent(64, nil, 1), new(cl.NDRange)
	over := Request{Size: NewExtent(250, nil, 1)}
	require.NoError(t, p.Plan(work, &over, &group, &[3]int{200}))
	require.Equal(t, 256, work.Global[0])

	over.Offset = NewExtent(1, nil, 0)
	require.ErrorContains(t, p.Plan(work, &over, &group, &[3]int{200}), "overflows the type of the kernel's id")
}

// The user's promise holds even where extra work-items are not proved to be idle.
func TestRoundUpOutlastsTheGuard(t *testing.T) {
	for _, g := range []reading.Guard{guardOf(1, false), loopOf(math.MaxInt32, false)} {
		work, err := plan(guarded(spec.Kernel{RoundUp: true}, g, limits(64)), Request{}, &[3]int{67})
		require.NoError(t, err)
		require.Equal(t, cl.NDRange{Dims: 1, Global: [3]int{128, 1, 1}, Local: [3]int{64, 1, 1}}, work)
	}
}
