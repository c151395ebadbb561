package output

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clbindgen/clbindgen/gen/internal/emit"
	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/format/atomicwrite"
)

// Compare returns the changes that would make dir hold files.
func Compare(dir string, files []emit.File) ([]atomicwrite.Change, error) {
	var changes []atomicwrite.Change
	for _, f := range files {
		path := filepath.Join(dir, f.Name)
		before, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if !bytes.Equal(PlainLineEnds(before), f.Content) {
			changes = append(changes, atomicwrite.Change{Path: path, Before: before, After: f.Content})
		}
	}
	return changes, nil
}

// PlainLineEnds undoes a checkout's conversion of line ends. That is no change to a
// file, since Go reads it the same either way.
func PlainLineEnds(text []byte) []byte {
	if !bytes.Contains(text, []byte("\r\n")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// Write makes the changes in a locked folder, all or nothing. It returns those that it
// made, in which a stub may stand for a removal.
func Write(lock *atomicwrite.Lock, changes []atomicwrite.Change) ([]atomicwrite.Change, error) {
	lock.ClearTemporaries(func(path, name string) bool { return gopkg.Compiled(name) && startsAsGenerated(path) })
	changes, err := postponeRemovals(changes)
	if err != nil {
		return nil, err
	}
	return changes, atomicwrite.Apply(changes)
}

func startsAsGenerated(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	start, err := io.ReadAll(io.LimitReader(f, 1<<10))
	return err == nil && gopkg.StartsAsGenerated(start)
}
