//go:build linux

package rt_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
)

// serve makes requests from 32 goroutines. It cancels one in 16 at about the time that it runs.
func serve(t *testing.T, q *rt.Queue, requests int) {
	var group sync.WaitGroup
	var taken atomic.Int64
	for range 32 {
		group.Go(func() {
			for i := int(taken.Add(1)); i <= requests && !t.Failed(); i = int(taken.Add(1)) {
				limit, input := time.Hour, count(i, 64)
				if i%16 == 0 {
					limit = time.Duration(i/16%100) * 10 * time.Microsecond
				}
				ctx, cancel := context.WithTimeout(context.Background(), limit)
				got, err := double(ctx, q, input)
				cancel()
				if !errors.Is(err, context.DeadlineExceeded) && (err != nil || !slices.Equal(got, doubled(input))) {
					t.Errorf("request %d gave %v, %v", i, got, err)
				}
			}
		})
	}
	group.Wait()
	awaitNoJobs(t, q)
}

// TestManyRequestsStayFlat makes a million if CLBINDGEN_TEST_FULL is set, and otherwise 20,000.
func TestManyRequestsStayFlat(t *testing.T) {
	slow.Test(t)
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	const rounds = 5
	inRound, q := 4000, openApart(t)
	if os.Getenv("CLBINDGEN_TEST_FULL") != "" {
		inRound *= 50
	}
	if onPlatform(q, "Oclgrind") { // It takes milliseconds to launch.
		inRound /= 40
	}
	// A leak shows in every round. Another queue for a burst of jobs, or a thread, shows in one.
	var goHeap, cHeap, goroutines, threads []int
	for range rounds {
		serve(t, q, inRound)
		inGo, inC := heaps(lib)
		tasks, err := os.ReadDir("/proc/self/task")
		require.NoError(t, err)
		goHeap, cHeap = append(goHeap, inGo), append(cHeap, inC)
		goroutines, threads = append(goroutines, runtime.NumGoroutine()), append(threads, len(tasks))
	}
	t.Logf("after each %d requests on %s: Go heap %v, C heap %v, goroutines %v, threads %v; %+v", inRound, q.Device(), goHeap, cHeap, goroutines, threads, q.Stats())
	assert.NotZero(t, q.Stats().AbandonedJobs)
	assert.Less(t, max(leastGrowth(goHeap), leastGrowth(cHeap)), 256<<10+8*inRound)
	assert.LessOrEqual(t, leastGrowth(goroutines), 0)
	assert.Less(t, slices.Max(threads), 300+4*runtime.NumCPU())
}

func leastGrowth(values []int) int {
	least := values[1] - values[0]
	for i := 2; i < len(values); i++ {
		least = min(least, values[i]-values[i-1])
	}
	return least
}

func TestClosingAQueueFreesAllThatItsJobsHad(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	d := open(t).Device()
	rt.RetireMemory(t, d)
	before := lib.Live()
	c := kept(rt.NewContext(d))(t)
	q := kept(c.Open(d))(t)
	serve(t, q, 300)
	inPools := q.Stats().MemoryInPools
	for i := range 1000 { // No pool keeps an image, and they are freed in batches.
		do(t, q, func(q *rt.Queue) { require.NoError(t, errorOf(rt.NewImage2D(q, rt.RGBA8, 1, 1))) })
		if retired := (q.Stats().MemoryInPools - inPools) / 4; i < 200 {
			require.Equal(t, i+1, retired)
		} else {
			require.LessOrEqual(t, retired, 257)
		}
	}
	require.NoError(t, errors.Join(q.Close(), c.Close()))
	require.Equal(t, before, lib.Settle(before))
}
