package worksize

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// These tests cover devices that no test machine has. TestWorkSizes in package
// rt checks on a real one what kernels then see.

type deviceName string

func (d deviceName) String() string { return string(d) }

func limits(group int) Limits {
	return Limits{Device: deviceName("a device"), AddressBits: 64, MaxGroupSizes: [3]int{group, group, group}, MaxGroup: group, SafeGroup: group}
}

// guardOf returns a guard of so many dimensions, on ids of type int.
func guardOf(dims int, idle bool) reading.Guard {
	g := reading.Guard{Size: strings.Join([]string{"i32#0", "i32#1", "i32#2"}[:dims], " "), Idle: idle}
	for i := range dims {
		g.MaxID[i] = math.MaxInt32
	}
	return g
}

// guarded returns a planner for k, whose binding and device both have a guard.
func guarded(k spec.Kernel, g reading.Guard, device Limits) Planner {
	k.Dims, k.Guard, k.Strided = len(strings.Fields(g.Size)), g.Summary(), g.Strided
	return NewPlanner(&k, device, Body{Facts: &reading.Kernel{Guards: []reading.Guard{g}}})
}

func plan(p Planner, r Request, computed *[3]int) (work cl.NDRange, err error) {
	err = p.Plan(&work, &r, new(Extent), computed)
	return work, err
}

func TestChosenGroupsCoverTheSizeAndFitTheDevice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		device := limits(1 + random.IntN(1024))
		device.MaxGroupSizes[1+random.IntN(2)] = 1 + random.IntN(4)
		dims, size := 1+random.IntN(3), [3]int{1, 1, 1}
		for i := range dims {
			size[i] = 1 + random.IntN(1<<random.IntN(12))
		}
		work, err := plan(guarded(spec.Kernel{}, guardOf(dims, true), device), Request{}, &size)
		require.NoError(t, err)
		require.Equal(t, dims, work.Dims)
		require.NoError(t, device.checkGroup(work.Local, dims))
		for i, n := range size {
			require.Zero(t, work.Global[i]%work.Local[i])
			require.True(t, n <= work.Global[i] && work.Global[i] < n+work.Local[i], "%v for %v", work, size)
		}
	}
}

func TestSizeIsExactUnlessTheGuardApplies(t *testing.T) {
	size, exact := [3]int{7}, cl.NDRange{Dims: 1, Global: [3]int{7, 1, 1}}
	work, err := plan(guarded(spec.Kernel{}, guardOf(1, false), limits(64)), Request{}, &size)
	require.NoError(t, err)
	require.Equal(t, exact, work, "extra work-items may matter")

	work, err = plan(guarded(spec.Kernel{}, guardOf(1, true), limits(64)), Request{Offset: NewExtent(2, nil, 0)}, &size)
	require.NoError(t, err)
	exact.Offset[0] = 2
	require.Equal(t, exact, work, "an offset moves the ids")
}

func TestEmptySizeRunsNothing(t *testing.T) {
	work, err := plan(guarded(spec.Kernel{}, guardOf(2, true), limits(64)), Request{}, &[3]int{5, 0})
	require.NoError(t, err)
	require.Zero(t, work.Dims)
}

func TestDeviceWith32BitAddresses(t *testing.T) {
	device := limits(64)
	device.AddressBits = 32
	p := NewPlanner(new(spec.Kernel), device, Body{})
	_, err := plan(p, Request{Size: NewExtent(1<<16, []int{1<<16 - 1}, 1)}, nil)
	require.NoError(t, err)
	_, err = plan(p, Request{Size: NewExtent(1<<16, []int{1 << 16}, 1)}, nil)
	require.ErrorIs(t, err, errs.ErrArgument)
	require.EqualError(t, err, "work size 65536×65536 is too large for a device")
}

func TestDriverThatCountsGroupsIn32Bits(t *testing.T) {
	device := limits(64)
	device.MaxGroups = math.MaxUint32
	p := NewPlanner(&spec.Kernel{Dims: 1}, device, Body{})
	work, err := plan(p, Request{}, &[3]int{math.MaxUint32})
	require.NoError(t, err)
	require.Zero(t, work.Local, "any group will do")

	_, err = plan(p, Request{}, &[3]int{61 * 67 * 1_000_003 * 71})
	require.ErrorIs(t, err, errs.ErrArgument)
	require.ErrorContains(t, err, "in groups of 61 makes 4757014271 groups")

	work, err = plan(p, Request{Size: NewExtent(7*1_000_003, []int{9 * 101}, 1)}, nil)
	require.NoError(t, err)
	require.Equal(t, [3]int{7, 9, 1}, work.Local)
}

func TestDriverWithInt32Offsets(t *testing.T) {
	device := limits(64)
	device.Int32Offsets = true
	p := NewPlanner(&spec.Kernel{Dims: 1}, device, Body{})
	work, err := plan(p, Request{}, &[3]int{3 << 32})
	require.NoError(t, err)
	require.Equal(t, [3]int{64, 1, 1}, work.Local)

	for _, c := range []struct {
		size, offset [2]int
		fits         bool
	}{
		{[2]int{1, 1 << 31}, [2]int{}, true},
		{[2]int{1, 1 << 31}, [2]int{0, 1}, false},
		{[2]int{100, 100}, [2]int{math.MaxInt32, math.MaxInt32}, true},
		{[2]int{1, 1}, [2]int{1 << 31, 0}, false},
		{[2]int{1<<32 + 15, 1}, [2]int{}, false}, // a prime
	} {
		_, err := plan(p, Request{Size: NewExtent(c.size[0], c.size[1:], 1), Offset: NewExtent(c.offset[0], c.offset[1:], 0)}, nil)
		require.Equal(t, c.fits, err == nil, "%v: %v", c, err)
	}
}
