package output

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/gopkg"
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
func (l *Lock) ClearTemporaries() {
	entries, _ := os.ReadDir(l.dir)
	for _, e := range entries {
		path := filepath.Join(l.dir, e.Name())
		if e.Type()&fs.ModeSymlink != 0 && gopkg.Compiled(e.Name()) {
			l.clearBesideTarget(path)
		} else if match := temporaryPattern.FindStringSubmatch(e.Name()); match != nil {
			l.clearIfAbandoned(path, match[1])
		}
	}
}

func (l *Lock) clearBesideTarget(link string) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return
	}
	dir, base := filepath.Split(target)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, e := range entries {
		if match := temporaryPattern.FindStringSubmatch(e.Name()); match != nil && match[1] == base {
			l.clearIfAbandoned(filepath.Join(dir, e.Name()), filepath.Base(link))
		}
	}
}

// clearIfAbandoned removes the file at path, which is named as a temporary file
// for name, unless another program or a run that is still going may have made it.
func (l *Lock) clearIfAbandoned(path, name string) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	if !l.isHeld && time.Since(info.ModTime()) < abandonedAfter {
		return
	}
	if filepath.Ext(name) == binfile.Extension || gopkg.Compiled(name) && startsAsGenerated(path) {
		_ = os.Remove(path)
	}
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
