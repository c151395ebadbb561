package rt_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestLaunch(t *testing.T) {
	q := open(t)
	t.Log("device:", q.Device())
	a, b := upload(t, q, []int32{1, 2, 3, 4}), upload(t, q, []int32{10, 20, 30, 40})
	require.NoError(t, add(q, a, b, 3))
	require.Equal(t, []int32{11, 22, 33, 4}, download(t, q, a))
}

func TestLocalMemory(t *testing.T) {
	q := open(t)
	in, out := upload(t, q, count(1, 8)), zeroed[int32](t, q, 2)
	require.NoError(t, sum(q.Over(8).Group(4), out, in, 4))
	require.Equal(t, []int32{10, 26}, download(t, q, out))

	info, err := sumKernel.Info(q)
	require.NoError(t, err)
	most := rt.Local[int32]((q.Device().Info().Memory.Local - info.LocalMemory) / 4)
	require.NoError(t, sum(q.Over(8).Group(8), out, in, most))
	require.Equal(t, []int32{36, 26}, download(t, q, out))
	for _, n := range []rt.Local[int32]{most + 1, math.MaxInt, -1} {
		refused(t, sum(q.Over(8).Group(4), out, in, n), rt.ErrArgument, "kernel sum: parameter tmp", "local memory")
	}
	require.NoError(t, sum(q.Over(2).Group(1), out, in, 0), "drivers refuse zero bytes")
}

func TestRefusedArguments(t *testing.T) {
	q := open(t)
	good := zeroed[int32](t, q, 4)
	closed := zeroed[int32](t, q, 4)
	require.NoError(t, closed.Close())
	readOnly, writeOnly := zeroed[int32](t, q, 4, rt.ReadOnly()), zeroed[int32](t, q, 4, rt.WriteOnly())

	refused(t, add(q, good, nil, 4), rt.ErrArgument, "kernel add: parameter b: buffer is nil")
	refused(t, add(q, new(rt.Buffer[int32]), good, 4), rt.ErrArgument, "parameter a")
	refused(t, add(q, closed, good, 4), rt.ErrClosed, "kernel add: parameter a: buffer is closed")
	refused(t, add(q, good, zeroed[int32](t, openApart(t), 4), 4), rt.ErrArgument, "parameter b", "another context")
	refused(t, add(q, readOnly, good, 4), rt.ErrArgument, "parameter a", "read-only")
	refused(t, add(q, good, writeOnly, 4), rt.ErrArgument, "parameter b", "write-only")
	refused(t, add(q, good, nil, 0), rt.ErrArgument, "parameter b")
	require.NoError(t, put(q.Over(4), writeOnly, 7))
	require.NoError(t, add(q, good, readOnly, 4))

	wide := int64(1)
	refused(t, putKernel.Launch(q.Over(1), rt.BufferArg(good)), rt.ErrArgument, "takes 2 arguments")
	refused(t, putKernel.Launch(q.Over(1), rt.BufferArg(good), rt.ValueArg(&wide)), rt.ErrArgument, "parameter value", "4 bytes")
	refused(t, putKernel.Launch(q.Over(1), rt.ValueArg(&wide), rt.Arg{}), rt.ErrArgument, "takes a buffer, but was given a value")
	refused(t, putKernel.Launch(q.Over(1), rt.BufferArg(nil), rt.ValueArg[int32](nil)), rt.ErrArgument, "nil")
	refused(t, putKernel.Unmet("len(a) >= n"), rt.ErrArgument, "kernel put: requires len(a) >= n")

	huge := zeroed[byte](t, q, q.Device().Info().Memory.MaxConstant+1, rt.Uninitialized())
	refused(t, basic.Kernel("peek").Launch(q.Over(1), rt.BufferArg(good), rt.BufferArg(huge)), rt.ErrArgument, "parameter in", "constant memory")
}

func TestTargets(t *testing.T) {
	q := open(t)
	a, one := zeroed[int32](t, q, 1), upload(t, q, []int32{1})
	command, launch := q.Group(1), q.Over(1)
	type app struct{ *rt.Queue }
	targets := []rt.Target{q, command, launch, &command, &launch, app{q}, &app{q}}
	for _, target := range targets {
		require.NoError(t, add(target, a, one, 1))
	}
	require.Equal(t, []int32{int32(len(targets))}, download(t, q, a))

	for _, target := range []rt.Target{nil, (*rt.Queue)(nil), new(rt.Queue), rt.Command{}, rt.Launch{}, (*rt.Command)(nil), (*rt.Launch)(nil), app{}} {
		refused(t, add(target, a, one, 1), rt.ErrArgument, "queue is nil")
	}
	require.NoError(t, q.Close())
	refused(t, add(q, a, one, 1), rt.ErrClosed, "queue is closed")
}

func TestNullAndEmptyBuffers(t *testing.T) {
	q := open(t)
	out := zeroed[int32](t, q, 1)
	require.NoError(t, rt.Null[int32]().Close())
	for _, c := range []struct {
		p    *rt.Buffer[int32]
		null int32
	}{{rt.Null[int32](), 1}, {zeroed[int32](t, q, 1), 0}, {zeroed[int32](t, q, 0), 1}} {
		require.NoError(t, basic.Kernel("is_null").Launch(q.Over(1), rt.BufferArg(out), rt.BufferArg(c.p)))
		require.Equal(t, []int32{c.null}, download(t, q, out))
	}
}

// Drivers give a freed buffer's handle to the next one.
func TestNewBufferIsNotMistakenForOld(t *testing.T) {
	q := open(t)
	for range 50 {
		b, err := rt.NewBuffer[int32](q, 4)
		require.NoError(t, err)
		require.NoError(t, put(q.Over(4), b, 5))
		require.Equal(t, []int32{5, 5, 5, 5}, download(t, q, b))
		require.NoError(t, b.Close())
	}
}

func TestArgumentsAfterLaunchThatRanNothing(t *testing.T) {
	q := open(t)
	a, b := zeroed[int32](t, q, 1), zeroed[int32](t, q, 1)
	one := upload(t, q, []int32{1})
	require.NoError(t, add(q, a, one, 1))
	require.Error(t, add(q, b, nil, 1))
	require.NoError(t, add(q, b, one, 1))
	require.NoError(t, add(q.Over(0), a, one, 1))
	require.NoError(t, add(q, a, one, 1))
	require.Equal(t, []int32{2}, download(t, q, a))
	require.Equal(t, []int32{1}, download(t, q, b))
}

func TestKernelLeftOutFailsAlone(t *testing.T) {
	q := open(t)
	out := zeroed[int32](t, q, 1)
	refused(t, basic.Kernel("absent").Launch(q.Over(1), rt.BufferArg(out)), cl.InvalidKernelName, "kernel absent", "leaves it out", q.Device().String())
	require.NoError(t, put(q.Over(1), out, 3))
}

func TestOneKernelFromManyGoroutines(t *testing.T) {
	shared := open(t)
	var group sync.WaitGroup
	for g := range 16 {
		q := shared
		if g%2 == 0 {
			q = open(t)
		}
		a, b := zeroed[int32](t, q, 8), upload(t, q, slices.Repeat([]int32{int32(g)}, 8))
		group.Go(func() {
			for range 20 {
				assert.NoError(t, add(q, a, b, 8))
			}
			got, err := rt.Download(q, a)
			assert.NoError(t, err)
			assert.Equal(t, slices.Repeat([]int32{int32(20 * g)}, 8), got)
		})
	}
	group.Wait()
}

func TestWorkSizes(t *testing.T) {
	q := open(t)
	out := zeroed[int32](t, q, 9)
	kernel := func(edit func(*spec.Kernel)) *rt.Kernel { return source.Embed(basicSpec(edit)).Kernel("shape") }
	plain, grouped := kernel(nil), kernel(func(k *spec.Kernel) { k.Dims, k.Group = 1, [3]int{4} })
	most := q.Device().Info().MaxGroupSize

	for name, c := range map[string]struct {
		kernel *rt.Kernel
		target rt.Target
		size   [3]int
		want   []int32 // global sizes, then perhaps local sizes and offsets
		fault  string
	}{
		"exact":               {kernel: plain, target: q.Over(7), want: []int32{7, 1, 1}},
		"3-D with offset":     {kernel: plain, target: q.Over3D(4, 2, 6).Group(2, 1, 3).Offset(5, 6), want: []int32{4, 2, 6, 2, 1, 3, 5, 6, 0}},
		"round up":            {kernel: plain, target: q.Over(7).Group(4).RoundUp(), want: []int32{8, 1, 1, 4}},
		"round up, no group":  {kernel: plain, target: q.Over(1<<20 - 200).RoundUp(), want: []int32{1 << 20, 1, 1, 256}},
		"largest group":       {kernel: plain, target: q.Over(most).Group(most), want: []int32{int32(most), 1, 1, int32(most)}},
		"default group":       {kernel: grouped, target: q, size: [3]int{8}, want: []int32{8, 1, 1, 4}},
		"caller's group wins": {kernel: grouped, target: q.Group(2), size: [3]int{8}, want: []int32{8, 1, 1, 2}},

		"no size":              {kernel: plain, target: q, fault: "no work size"},
		"negative":             {kernel: grouped, target: q, size: [3]int{-1}, fault: "negative"},
		"not a multiple":       {kernel: plain, target: q.Over(7).Group(4), fault: "7 is not a multiple of group 4"},
		"directive is exact":   {kernel: grouped, target: q, size: [3]int{7}, fault: "not a multiple"},
		"zero group":           {kernel: plain, target: q.Over(4).Group(0), fault: "positive"},
		"4-D group":            {kernel: plain, target: q.Over(4).Group(1, 1, 1, 1), fault: "one to three"},
		"2-D group, 1-D size":  {kernel: plain, target: q.Over(4).Group(2, 2), fault: "more dimensions"},
		"long group":           {kernel: plain, target: q.Over(2 * most).Group(2 * most), fault: "exceeds"},
		"large group":          {kernel: plain, target: q.Over2D(most, 2).Group(most, 2), fault: "exceeds"},
		"negative offset":      {kernel: plain, target: q.Over(4).Offset(-1), fault: "offset"},
		"2-D offset":           {kernel: plain, target: q.Over(4).Offset(1, 1), fault: "offset"},
		"overflowing size":     {kernel: plain, target: q.Over3D(1<<30, 1<<30, 1<<30), fault: "too large"},
		"overflowing round-up": {kernel: plain, target: q.Over(math.MaxInt).RoundUp(), fault: "too large"},
		"overflowing offset":   {kernel: plain, target: q.Over(4).Offset(math.MaxInt), fault: "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 { // The second launch reuses what the first one set.
				require.NoError(t, out.Fill(q, -1))
				err := c.kernel.LaunchSized(c.target, c.size, rt.BufferArg(out))
				if c.fault != "" {
					refused(t, err, rt.ErrArgument, "kernel shape", c.fault)
					continue
				}
				require.NoError(t, err)
				require.Equal(t, c.want, download(t, q, out)[:len(c.want)])
			}
		})
	}
}

func TestRequiredGroup(t *testing.T) {
	q := open(t)
	out, fixed := zeroed[int32](t, q, 1), basic.Kernel("fixed")
	require.NoError(t, fixed.Launch(q.Over2D(8, 4), rt.BufferArg(out)))
	require.Equal(t, []int32{42}, download(t, q, out))
	refused(t, fixed.Launch(q.Over2D(8, 4).Group(2, 2), rt.BufferArg(out)), rt.ErrArgument, "reqd_work_group_size, 4×2×1")

	info, err := fixed.Info(q)
	require.NoError(t, err)
	require.Equal(t, [3]int{4, 2, 1}, info.RequiredGroup)
	require.GreaterOrEqual(t, info.MaxGroupSize, 8)
	require.Positive(t, info.GroupMultiple)
}
