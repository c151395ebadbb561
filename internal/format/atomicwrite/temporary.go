package atomicwrite

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// temporaryName returns where this process stages the new text of a file. The go
// command ignores the name, because it starts with a dot.
func temporaryName(path string) string {
	dir, base := filepath.Split(path)
	return filepath.Join(dir, fmt.Sprintf(".%s.%d.tmp", base, os.Getpid()))
}

// temporaryPattern matches any process's temporaryName, and captures the file's own name.
var temporaryPattern = regexp.MustCompile(`^\.(.+)\.[0-9]+\.tmp$`)

// abandonedAfter is the age at which a temporary file can no longer be that of a
// run still going. It matters only where no lock rules such a run out.
const abandonedAfter = 10 * time.Minute

// ClearTemporaries removes the temporary files that interrupted runs left in the
// locked folder, and beside the files that its links lead to. It is tidying, so
// it passes over what it cannot read or remove.
//
// Other programs name their temporary files in the same way. So isOurs is asked about
// each, with its path and the name in the folder that it was to be written under.
func (l *Lock) ClearTemporaries(isOurs func(path, name string) bool) {
	remove := func(path, name string) {
		if l.isAbandoned(path) && isOurs(path, name) {
			_ = os.Remove(path)
		}
	}
	entries, _ := os.ReadDir(l.dir)
	for _, e := range entries {
		path := filepath.Join(l.dir, e.Name())
		if e.Type()&fs.ModeSymlink != 0 {
			for _, temporary := range temporariesBehind(path) {
				remove(temporary, e.Name())
			}
		} else if match := temporaryPattern.FindStringSubmatch(e.Name()); match != nil {
			remove(path, match[1])
		}
	}
}

// temporariesBehind returns the temporary files of the file that a link leads to.
func temporariesBehind(link string) (paths []string) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return nil
	}
	dir, base := filepath.Split(target)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, e := range entries {
		if match := temporaryPattern.FindStringSubmatch(e.Name()); match != nil && match[1] == base {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// isAbandoned reports whether path is a regular file that no run can still be writing.
func (l *Lock) isAbandoned(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && (l.isHeld || time.Since(info.ModTime()) >= abandonedAfter)
}
