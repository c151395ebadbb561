package device

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// The write leaves the sub-buffer, but not the memory that it lies in.
func TestUncheckedKernelIsNotRefused(t *testing.T) {
	q := open(t)
	first, err := upload[float32](t, q, 0, 0).Sub(0, 1)
	require.NoError(t, err)
	require.NoError(t, SecondElement(q.Over(1), first))
	require.NoError(t, q.Finish(t.Context()))
	require.NoError(t, first.Close())
}
