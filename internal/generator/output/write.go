package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/clbindgen/clbindgen/internal/generator/emit"
)

// Change is a file that does not hold what it should. Nil stands for no file.
type Change struct {
	Path string
	// Before is what the file holds, with plain line ends, and After what it should.
	Before, After []byte
	// OnDisk is the file's exact bytes, to put back if a later change fails.
	OnDisk []byte
}

// Compare returns the changes that would make dir hold files. Line ends that a
// checkout has converted are no change: Go reads the file the same either way.
func Compare(dir string, files []emit.File) ([]Change, error) {
	var changes []Change
	for _, f := range files {
		path := filepath.Join(dir, f.Name)
		onDisk, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		before := bytes.ReplaceAll(onDisk, []byte("\r\n"), []byte("\n"))
		if !bytes.Equal(before, f.Content) {
			changes = append(changes, Change{Path: path, Before: before, After: f.Content, OnDisk: onDisk})
		}
	}
	return changes, nil
}

// Diff describes the change as a unified diff.
func (c Change) Diff() string {
	name := filepath.ToSlash(c.Path)
	text := string(diff.Diff(name+".orig", c.Before, name, c.After))
	switch {
	case c.Before == nil:
		return name + " is missing\n" + text
	case c.After == nil:
		return name + " is no longer generated\n" + text
	}
	return text
}

// A stagedChange is a change whose new text is ready in a temporary file.
type stagedChange struct {
	Change
	temporary string // empty for a removal
}

// Apply makes the changes. It writes every new text beside its file before it
// renames the first, so that a full disk or a read-only folder changes nothing.
func Apply(changes []Change) error {
	staged := make([]stagedChange, len(changes))
	defer func() {
		for _, s := range staged {
			if s.temporary != "" {
				_ = os.Remove(s.temporary) // It is gone already if all went well.
			}
		}
	}()
	for i, c := range changes {
		staged[i].Change = c
		if err := staged[i].stage(); err != nil {
			return err
		}
	}
	for i, s := range staged {
		if err := s.commit(); err != nil {
			return errors.Join(err, undo(staged[:i]))
		}
	}
	return nil
}

// stage writes the temporary file, with the mode of the file that it will replace.
func (s *stagedChange) stage() error {
	if s.After == nil {
		return nil
	}
	old, statErr := os.Stat(s.Path)
	// New text goes to the file behind a link, which would be left stale if the
	// link were replaced. A stub stands for a removal, and takes only the link.
	if statErr == nil && !s.WritesStub() {
		target, err := filepath.EvalSymlinks(s.Path)
		if err != nil {
			return err
		}
		s.Path = target
	}
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o777); err != nil {
		return err
	}
	s.temporary = temporaryName(s.Path)
	if err := os.WriteFile(s.temporary, s.After, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.Path, errors.Unwrap(err))
	}
	if statErr == nil {
		_ = os.Chmod(s.temporary, old.Mode().Perm()) // Not every file system has modes.
	}
	return nil
}

func (s stagedChange) commit() error {
	if s.After == nil {
		return os.Remove(s.Path)
	}
	return os.Rename(s.temporary, s.Path)
}

// undo takes changes back after a later one is refused, as it is on Windows for
// a file that another program holds open.
func undo(changes []stagedChange) (err error) {
	for _, c := range changes {
		if c.OnDisk == nil {
			err = errors.Join(err, os.Remove(c.Path))
		} else {
			err = errors.Join(err, os.WriteFile(c.Path, c.OnDisk, 0o666))
		}
	}
	return err
}
