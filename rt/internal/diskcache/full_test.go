//go:build unix

package diskcache_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A limit on the size of files stands for a disk that fills during a write. It
// would stop the testing package's own files too, hence the child.
func TestFullDisk(t *testing.T) {
	if os.Getenv("DISKCACHE_TEST_FULL") == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^TestFullDisk$")
		cmd.Env = append(os.Environ(), "DISKCACHE_TEST_FULL=1")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	c := roomFor(t.TempDir(), 4)
	require.NoError(t, put(c, 0))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: codeSize / 2, Max: codeSize / 2}))
	require.ErrorIs(t, put(c, 0), syscall.EFBIG)
	require.ErrorIs(t, put(c, 1), syscall.EFBIG)
	require.Equal(t, []int{0}, present(t, c, 2))
	require.Len(t, files(t, c.Dir, "*"), 1)
}
