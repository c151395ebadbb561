//go:build !race

// The race detector makes sync.Pool drop items at random.

package rt_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestPooledScratchAllocatesTwice(t *testing.T) {
	q := openApart(t)
	p := pool(t, q, 1<<30)
	var failures error
	allocations := testing.AllocsPerRun(200, func() {
		b, err := rt.NewBuffer[int32](q, 1<<20, rt.Pooled(p), rt.Uninitialized())
		failures = errors.Join(failures, err, put(q.Over(1), b, 1), b.Close())
	})
	require.NoError(t, errors.Join(failures, q.Finish(t.Context())))
	require.LessOrEqual(t, allocations, 2.0)
}
