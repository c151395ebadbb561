package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/clbindgen/clbindgen/gen"
)

// A change is a file that does not hold what it should. Nil stands for no file.
type change struct {
	path          string
	before, after []byte
	// saved is the file as it is on disk, which before is with plain line ends.
	saved []byte
}

// compare returns the changes that would make dir hold files. Line ends that a
// checkout has converted are no change: Go reads the file the same either way.
func compare(dir string, files []gen.File) ([]change, error) {
	var changes []change
	for _, f := range files {
		path := filepath.Join(dir, f.Name)
		saved, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if before := bytes.ReplaceAll(saved, []byte("\r\n"), []byte("\n")); !bytes.Equal(before, f.Content) {
			changes = append(changes, change{path, before, f.Content, saved})
		}
	}
	return changes, nil
}

func (c change) printDiff(w io.Writer) {
	name := filepath.ToSlash(c.path)
	switch {
	case c.before == nil:
		fmt.Fprintf(w, "%s is missing\n", name)
	case c.after == nil:
		fmt.Fprintf(w, "%s is no longer generated\n", name)
	}
	fmt.Fprintf(w, "%s", diff.Diff(name+".orig", c.before, name, c.after))
}

// apply makes the changes. It writes every new text beside its file before it
// renames the first, so that a full disk or a read-only folder changes nothing.
func apply(changes []change) error {
	changes = slices.Clone(changes)
	staged := make([]string, len(changes))
	defer func() {
		for _, name := range staged {
			if name != "" {
				_ = os.Remove(name)
			}
		}
	}()
	for i, c := range changes {
		if c.after == nil {
			continue
		}
		mode := fs.FileMode(0)
		if info, err := os.Stat(c.path); err == nil {
			// Renaming would replace a link, and leave the file behind it stale.
			if c.path, err = filepath.EvalSymlinks(c.path); err != nil {
				return err
			}
			changes[i].path, mode = c.path, info.Mode().Perm()
		}
		dir, base := filepath.Split(c.path)
		if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
			return err
		}
		staged[i] = filepath.Join(dir, fmt.Sprintf(".%s.%d.tmp", base, os.Getpid()))
		if err := os.WriteFile(staged[i], c.after, 0o666); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.path, errors.Unwrap(err))
		}
		if mode != 0 {
			_ = os.Chmod(staged[i], mode) // not every file system has modes
		}
	}
	for i, c := range changes {
		var err error
		if c.after == nil {
			err = os.Remove(c.path)
		} else {
			err = os.Rename(staged[i], c.path)
		}
		if err != nil {
			return errors.Join(err, undo(changes[:i]))
		}
	}
	return nil
}

// undo takes changes back after a later one is refused, as it is on Windows for
// a file that another program holds open.
func undo(changes []change) (err error) {
	for _, c := range changes {
		if c.saved == nil {
			err = errors.Join(err, os.Remove(c.path))
		} else {
			err = errors.Join(err, os.WriteFile(c.path, c.saved, 0o666))
		}
	}
	return err
}
