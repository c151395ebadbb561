//go:build !race

// The race detector makes sync.Pool drop items at random.

package rt_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
)

// steadyAllocations is the least that f allocates in up to 20 tries. A backlog that is longer than
// any before needs more records, and the scheduler decides in which try that happens.
func steadyAllocations(f func()) float64 {
	least := testing.AllocsPerRun(1, f)
	for try := 1; try < 20 && least > 0; try++ {
		least = min(least, testing.AllocsPerRun(1, f))
	}
	return least
}

func TestLaunchWithChecksAllocatesNothing(t *testing.T) {
	q := openApart(t)
	g, sum, done, host := newGatherer(t, q), zeroed[int32](t, q, 2), keptEvent(t), make([]int32, 2)
	ctx := context.Background()
	for name, then := range map[string]func() error{
		"no wait": func() error { return nil },
		"proved":  func() error { return add(q, sum, g.out, 2) },
		"read":    func() error { return g.out.Read(q, host) },
		"finish":  func() error { return q.Finish(ctx) },
		"event":   func() error { return errors.Join(g.launch(q.Over(2).Record(done), g.good), done.Wait(ctx)) },
	} {
		var err error
		// Each run is long enough to use up several buffers of records.
		allocations := steadyAllocations(func() {
			for range 600 {
				err = errors.Join(err, g.launch(q.Over(2), g.good), then())
			}
			err = errors.Join(err, q.Finish(ctx))
		})
		require.NoError(t, err, name)
		require.Zero(t, allocations, name)
	}
}

func TestLaunchesWithChecksKeepMemoryFlat(t *testing.T) {
	slow.Test(t)
	q := openApart(t)
	g, launches := newGatherer(t, q), 10_000
	if os.Getenv("CLBINDGEN_TEST_FULL") != "" {
		launches = 1_000_000
	}
	heapAfter := func(index *rt.Buffer[int32]) int {
		for range launches {
			if err := g.launch(q.Over(2), index); err != nil {
				t.Fatal(err)
			}
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heapAfter(g.good)
	require.Less(t, heapAfter(g.good)-before, 512<<10)
	require.Less(t, heapAfter(g.bad)-before, 1<<20)
	require.EqualError(t, q.Finish(t.Context()), "finish: "+gatherFault)
}
