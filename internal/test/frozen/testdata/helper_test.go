package fixtures

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// open returns a queue on the driver under test. It turns the disk cache off, since an entry
// there would hide a binary that does not fit.
func open(t *testing.T) *rt.Queue {
	t.Helper()
	t.Setenv("CLBINDGEN_CACHE", "off")
	q := must(rt.Open())(t)
	platform := q.Device().Info().Platform
	require.Contains(t, platform.Name+" "+platform.Version, os.Getenv("RT_TEST_PLATFORM"))
	return q
}
