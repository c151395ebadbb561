package diskcache

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

func TestNotesAreCheckedAndStayWithinTheLimit(t *testing.T) {
	c, key := Cache{Dir: t.TempDir(), Limit: 3 * blockSize}, binfile.Digest("key")
	_, err := c.GetNote(key)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, c.PutNote(key, []byte("text")))
	note, err := c.GetNote(key)
	require.NoError(t, err)
	require.Equal(t, "text", string(note))
	for _, size := range []int64{35, 3} {
		require.NoError(t, os.Truncate(filepath.Join(c.Dir, key+noteExtension), size))
		_, err = c.GetNote(key)
		require.ErrorContains(t, err, "damaged")
	}

	for i := range 10 {
		require.NoError(t, c.PutNote(binfile.Digest(strconv.Itoa(i)), nil))
	}
	entries, err := os.ReadDir(c.Dir)
	require.NoError(t, err)
	require.Len(t, entries, 3)
}
