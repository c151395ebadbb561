package rt_test

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
)

// A limit on the size of files makes a write fail part of the way, as a full disk does.
func TestTraceOnAFullDisk(t *testing.T) {
	if !inChild(t) {
		return
	}
	path := traceToFile(t)
	q, err := rt.Open()
	require.NoError(t, err)
	b := zeroed[int32](t, q, 1)
	require.NoError(t, errors.Join(b.Fill(q, 1), q.Finish(t.Context())))

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: limit.Max}))
	for i := range int32(100) {
		require.NoError(t, b.Fill(q, i))
	}
	require.Equal(t, []int32{99}, download(t, q, b), "the program goes on")
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	refused(t, q.Close(), syscall.EFBIG, "the trace is incomplete")
	require.NotEmpty(t, readTrace(t, path)["queue 1"])
}

// TestTraceStaysFlatWithoutAWait does a twentieth of its work unless CLBINDGEN_TEST_FULL is set.
func TestTraceStaysFlatWithoutAWait(t *testing.T) {
	slow.Test(t)
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	launches := 50_000
	if os.Getenv("CLBINDGEN_TEST_FULL") != "" {
		launches = 1_000_000
	}
	path := traceToFile(t)
	q := open(t)
	if onPlatform(q, "Oclgrind") || onPlatform(q, "rusticl") { // They are slow to launch.
		launches /= 4
	}
	b := zeroed[int32](t, q, 1)
	require.NoError(t, errors.Join(put(q.Over(1), b, 1), q.Finish(t.Context())))

	idle := lib.Live()
	var mostReferences, mostGo, mostC int
	for i := range launches {
		require.NoError(t, put(q.Over(1), b, 1))
		if i%(launches/20) == 0 {
			references := 0
			for _, n := range lib.Live() {
				references += n
			}
			mostReferences, mostC = max(mostReferences, references), max(mostC, lib.Heap())
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			mostGo = max(mostGo, int(stats.HeapAlloc))
		}
	}
	t.Logf("%d launches on %s: at most %d references, Go heap %d bytes, C heap %d bytes", launches, q.Device(), mostReferences, mostGo, mostC)
	require.Less(t, mostReferences, 10_000)
	require.Less(t, mostGo, 16<<20)

	require.NoError(t, q.Finish(t.Context()))
	require.Equal(t, idle, lib.Settle(idle))
	require.Equal(t, launches+1, countNamed(readTrace(t, path)["queue 1"], "put"))
}
