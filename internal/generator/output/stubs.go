package output

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// RemovesStub reports whether the change removes a file that an earlier run emptied.
func (c Change) RemovesStub() bool { return c.After == nil && string(c.Before) == gopkg.Stub }

// WritesStub reports whether the change empties a file.
func (c Change) WritesStub() bool { return string(c.After) == gopkg.Stub }

// PostponeRemovals keeps go generate from failing, if that is what started this
// process. It lists a package's files first, then reads them in order of name, and
// stops at one that is gone. So a file that it has yet to read becomes a stub,
// which the next go generate does not list.
//
// workingLines returns the lines of the working directory.
func PostponeRemovals(changes []Change, workingLines func() (Lines, error)) ([]Change, error) {
	current := os.Getenv("GOFILE")
	if current == "" {
		return changes, nil
	}
	if slices.ContainsFunc(changes, Change.RemovesStub) {
		lines, err := workingLines()
		if err != nil {
			return nil, err
		}
		// For any line but the first, a stub may be the work of this same go generate.
		if !lines.startAt(current, os.Getenv("GOLINE")) {
			changes = slices.DeleteFunc(changes, Change.RemovesStub)
		}
	}
	for i, c := range changes {
		alreadyRead := filepath.Dir(c.Path) == "." && c.Path < current && !gopkg.IsTest(c.Path)
		if c.After == nil && !c.RemovesStub() && !alreadyRead {
			changes[i].After = []byte(gopkg.Stub)
		}
	}
	return changes, nil
}

// startAt reports whether the first of the lines is at that place, and runs clbindgen just once.
func (lines Lines) startAt(file, line string) bool {
	if len(lines) == 0 || lines[0].Opaque {
		return false
	}
	pos := lines[0].Pos
	return filepath.Base(pos.Filename) == file && strconv.Itoa(pos.Line) == line
}
