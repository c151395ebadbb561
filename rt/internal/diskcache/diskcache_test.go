package diskcache_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/rt/internal/diskcache"
)

const codeSize = 100_000

var target = binfile.Target{Device: "abacus"}

func id(n int) binfile.Identity { return binfile.Identity{Source: strconv.Itoa(n)} }
func code(n int) []byte         { return bytes.Repeat([]byte{byte(n)}, codeSize) }

func put(c diskcache.Cache, n int) error {
	f := binfile.File{Header: binfile.Header{Kind: binfile.Native, Identity: id(n), Target: target}, Build: binfile.Build{Code: code(n)}}
	return c.Put(id(n), target, f.Encode)
}

// present returns the entries below n that c holds. Each must be whole or absent.
func present(t *testing.T, c diskcache.Cache, n int) (found []int) {
	for i := range n {
		f, err := c.Get(id(i), target, binfile.Native)
		if !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, err)
			require.True(t, bytes.Equal(code(i), f.Code))
			found = append(found, i)
		}
	}
	return found
}

// roomFor returns a cache that holds n entries.
func roomFor(dir string, n int64) diskcache.Cache {
	return diskcache.Cache{Dir: dir, Limit: n*codeSize + codeSize/2}
}

func files(t *testing.T, dir, pattern string) []string {
	names, err := filepath.Glob(filepath.Join(dir, pattern))
	require.NoError(t, err)
	return names
}

func age(t *testing.T, path string, by time.Duration) {
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := roomFor(t.TempDir(), 3)
	strangers := []string{filepath.Join(c.Dir, "blur_gpu_01234567.clbin"), filepath.Join(c.Dir, "notes.tmp")}
	for _, path := range strangers {
		require.NoError(t, os.WriteFile(path, code(0), 0o600))
		age(t, path, 100*time.Hour)
	}
	for n := range 3 {
		require.NoError(t, put(c, n))
		age(t, filepath.Join(c.Dir, id(n).Key(target)+binfile.Extension), time.Duration(10-n)*time.Hour)
	}
	require.Equal(t, []int{0}, present(t, c, 1))
	require.NoError(t, put(c, 3))
	require.Equal(t, []int{0, 2, 3}, present(t, c, 4))
	require.Subset(t, files(t, c.Dir, "*"), strangers)
}

func TestFailedPutLeavesNothing(t *testing.T) {
	c, fault := roomFor(t.TempDir(), 0), errors.New("no binary")
	require.ErrorContains(t, put(c, 0), "exceed the cache's limit")
	require.ErrorIs(t, c.Put(id(0), target, func() ([]byte, error) { return nil, fault }), fault)
	require.Empty(t, files(t, c.Dir, "*"))
}

// TestWriter is the process that TestRacingAndKilledWriters starts.
func TestWriter(t *testing.T) {
	dir := os.Getenv("DISKCACHE_TEST_DIR")
	if dir == "" {
		t.Skip("runs only as a child")
	}
	c := roomFor(dir, 4)
	for n := range 200 {
		_ = put(c, n%8) // Another process may evict the unfinished file.
		present(t, c, 8)
	}
	require.NoError(t, c.Put(id(0), target, func() ([]byte, error) {
		fmt.Println("writing")
		time.Sleep(time.Minute)
		return nil, nil
	}))
}

func TestRacingAndKilledWriters(t *testing.T) {
	c := roomFor(t.TempDir(), 4)
	var writers []*exec.Cmd
	var outputs []*bufio.Reader
	for range 4 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^TestWriter$")
		cmd.Env = append(os.Environ(), "DISKCACHE_TEST_DIR="+c.Dir)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		writers, outputs = append(writers, cmd), append(outputs, bufio.NewReader(out))
	}
	// The first dies among the others' work; they die with an entry unfinished.
	for len(present(t, c, 8)) < 2 {
		time.Sleep(time.Millisecond)
	}
	for i, cmd := range writers {
		if i > 0 {
			line, err := outputs[i].ReadString('\n')
			require.NoError(t, err)
			require.Equal(t, "writing", strings.TrimSpace(line))
		}
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
	}
	require.NotEmpty(t, files(t, c.Dir, "*.tmp"))
	for _, path := range files(t, c.Dir, "*.tmp") {
		age(t, path, 2*time.Hour)
	}
	require.NoError(t, put(c, 0))
	require.Empty(t, files(t, c.Dir, "*.tmp"))
	found := present(t, c, 8)
	require.Contains(t, found, 0)
	require.LessOrEqual(t, len(found), 4)
}
