package tunefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/folderlock"
)

// Merge puts an entry in a file, in place of any with its key, and keeps all others. It
// makes the file if need be, and leaves a damaged one as it is.
func Merge(path string, e Entry) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	unlock, _ := folderlock.Lock(filepath.Dir(path))
	defer unlock()
	entries, err := Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entries = append(slices.DeleteFunc(entries, func(old Entry) bool { return old.Key == e.Key }), e)
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Program, b.Program), cmp.Compare(a.Platform, b.Platform), cmp.Compare(a.Device, b.Device))
	})
	text, err := json.MarshalIndent(struct {
		Version int     `json:"version"`
		Entries []Entry `json:"entries"`
	}{Version, entries}, "", "\t")
	if err != nil {
		return err
	}
	return replace(path, append(text, '\n'))
}

// replace gives a file new content, all at once.
func replace(path string, content []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}
