//go:build unix

package rt_test

import (
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// PoCL's compiler replaces the process's signal handlers.
func TestSignalsSurviveTheDriver(t *testing.T) {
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
	divide := func(by int32) error {
		return basic.Kernel("divide").Launch(q.Over(1), rt.BufferArg(a), rt.ValueArg(&by))
	}
	built := make(chan error, 1)
	go func() { built <- divide(4) }()
	for len(built) == 0 {
		disturb()
	}
	require.NoError(t, <-built)
	require.Equal(t, []int32{3}, download(t, q, a))

	disturb()
	require.NoError(t, divide(0), "the result is undefined, but the process lives")
	require.NoError(t, q.Finish(t.Context()))
	disturb()
}
