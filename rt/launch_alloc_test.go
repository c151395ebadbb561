//go:build !race && !clcheck

// The race detector makes sync.Pool drop items at random.

package rt_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestLaunchAllocatesNothing(t *testing.T) {
	// In a context that has had a user event, a command that waits keeps its own
	// event until it ends, so a backlog needs new ones.
	q := openApart(t)
	a, b := zeroed[int32](t, q, 4), zeroed[int32](t, q, 4)
	var before, done rt.Event
	require.NoError(t, rt.Marker(q.Record(&before)))
	var n int32
	checked := loadBoundsProgram(t).Kernel("discard")
	host := make([]int32, 4)
	for name, launch := range map[string]func() error{
		"queue":   func() error { a, b, n = b, a, n%4+1; return add(q, a, b, n) },
		"command": func() error { return add(q.After(&before, &done).Record(&done).Group(4), a, b, 4) },
		"launch":  func() error { return add(q.Over(4).Offset(0).RoundUp(), a, b, 4) },
		"local":   func() error { return sum(q.Over(4).Group(4), a, b, 4) },
		"groups":  func() error { return add(q.Groups(2).Group(2), a, b, 4) },
		"bounds": func() error {
			a, b, n = b, a, n%4+1
			return checked.Launch(q.Over(int(n)), rt.BufferArg(a), rt.BufferArg(b), rt.ValueArg(&n))
		},
		"null":   func() error { return add(q.Over(1), rt.Null[int32](), b, 0) },
		"write":  func() error { return a.Write(q, host) },
		"read":   func() error { return a.Read(q, host) },
		"finish": func() error { return q.Finish(context.Background()) },
		"wait":   func() error { return before.Wait(context.Background()) },
	} {
		var err error
		allocations := testing.AllocsPerRun(100, func() {
			if e := launch(); e != nil {
				err = e
			}
		})
		require.NoError(t, err, name)
		require.Zero(t, allocations, name)
	}
	require.NoError(t, q.Finish(t.Context()))
}

func TestLaunchInPlaceAllocatesNothing(t *testing.T) {
	q := open(t)
	k := kernelOf(t, "kernel void k(global int *dst, global const int *src, int m) { dst[get_global_id(0)] = src[get_global_id(0) + m]; }")
	a, b, m := zeroed[int32](t, q, 64), zeroed[int32](t, q, 64), int32(0)
	for _, src := range []*rt.Buffer[int32]{b, a} {
		require.Zero(t, testing.AllocsPerRun(20, func() {
			if err := k.Launch(q.Over(64), rt.BufferArg(a), rt.BufferArg(src), rt.ValueArg(&m)); err != nil {
				t.Error(err)
			}
		}))
	}
}

func TestSpecializedLaunchAllocatesNothing(t *testing.T) {
	q := open(t)
	k := kernelOf(t, "//clbindgen:specialize n\nkernel void k(global int *a, int n) { *a = n; }")
	a, n := zeroed[int32](t, q, 1), int32(0)
	launchBoth := func() {
		for n = range 2 {
			if err := k.Launch(q.Over(1), rt.BufferArg(a), rt.ValueArg(&n)); err != nil {
				t.Error(err)
			}
		}
	}
	require.Zero(t, testing.AllocsPerRun(20, launchBoth))
}

// The garbage collector closes every buffer again, so this is part of what each one costs.
func TestClosingAgainAllocatesNothing(t *testing.T) {
	b := zeroed[int32](t, open(t), 1)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	}))
}
