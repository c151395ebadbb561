//go:build unix

package rt_test

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
)

// PoCL's compiler replaces the process's signal handlers.
func TestSignalsSurviveTheDriver(t *testing.T) {
	slow.Test(t)
	if !inChild(t, "POCL_KERNEL_CACHE=0", "CLBINDGEN_CACHE=off") {
		return
	}
	wanted := []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}
	received := make(chan os.Signal, 1)
	signal.Notify(received, wanted...)
	disturb := func() {
		for _, s := range wanted {
			require.NoError(t, syscall.Kill(os.Getpid(), s.(syscall.Signal)))
			require.Equal(t, s, <-received)
		}
		var nowhere *int32
		require.Panics(t, func() { *nowhere = 1 })
	}

	q := open(t)
	disturb()
	a := upload(t, q, []int32{12})
	built := make(chan error, 1)
	go func() { built <- divide(q.Over(1), a, 4) }()
	for len(built) == 0 {
		disturb()
	}
	require.NoError(t, <-built)
	require.Equal(t, []int32{3}, download(t, q, a))

	disturb()
	require.NoError(t, divide(q.Over(1), a, 0), "the result is undefined, but the process lives")
	require.NoError(t, q.Finish(t.Context()))
	disturb()
}

func TestSignalsWhileTheDriverStarts(t *testing.T) {
	slow.Test(t)
	if !inChild(t, "POCL_CACHE_DIR="+t.TempDir(), "CLBINDGEN_CACHE=off") {
		return
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	ctx, stop := context.WithCancel(t.Context())
	var disturbing sync.WaitGroup
	disturbing.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(200 * time.Microsecond) {
			assert.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGHUP))
			var nowhere *int32
			assert.Panics(t, func() { *nowhere = 1 })
		}
	})
	defer disturbing.Wait()
	defer stop()

	q := open(t)
	a := upload(t, q, []int32{12})
	require.NoError(t, divide(q.Over(1), a, 4))
	require.Equal(t, []int32{3}, download(t, q, a))
	require.NoError(t, divide(q.Over(1), a, 0), "the result is undefined, but the process lives")
	require.NoError(t, q.Finish(t.Context()))
}

func divide(q rt.Launch, a *rt.Buffer[int32], by int32) error {
	return basic.Kernel("divide").Launch(q, rt.BufferArg(a), rt.ValueArg(&by))
}
