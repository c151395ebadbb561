package output

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/format/atomicwrite"
)

// RemovesStub reports whether a change removes a file that an earlier run emptied.
func RemovesStub(c atomicwrite.Change) bool {
	return c.After == nil && string(PlainLineEnds(c.Before)) == gopkg.Stub
}

// WritesStub reports whether a change empties a file.
func WritesStub(c atomicwrite.Change) bool { return string(c.After) == gopkg.Stub }

// postponeRemovals keeps go generate from failing, if that is what started this
// process. It lists a package's files first, then reads them in order of name, and
// stops at one that is gone. So a file that it has yet to read becomes a stub,
// which the next go generate does not list.
func postponeRemovals(changes []atomicwrite.Change) ([]atomicwrite.Change, error) {
	current := os.Getenv("GOFILE")
	if current == "" {
		return changes, nil
	}
	if slices.ContainsFunc(changes, RemovesStub) {
		working, err := gopkg.Skim(".")
		if err != nil {
			return nil, err
		}
		// For any run but the first, a stub may be the work of this same go generate.
		if !isFirstRun(working.Directives(), current, os.Getenv("GOLINE")) {
			changes = slices.DeleteFunc(changes, RemovesStub)
		}
	}
	for i, c := range changes {
		alreadyRead := filepath.Dir(c.Path) == "." && c.Path < current && !gopkg.IsTest(c.Path)
		if c.After == nil && !RemovesStub(c) && !alreadyRead {
			changes[i].After, changes[i].ReplaceLink = []byte(gopkg.Stub), true
		}
	}
	return changes, nil
}

// isFirstRun reports whether the first of the lines that generates bindings is at
// that place, and runs clbindgen just once.
func isFirstRun(lines []gopkg.Directive, file, line string) bool {
	for _, d := range lines {
		// A subcommand, such as compile, is a plain word. Flags, files and globs are not.
		if len(d.Args) > 0 && !strings.ContainsAny(d.Args[0], `-./\*?[`) {
			continue
		}
		return !d.Opaque && filepath.Base(d.Pos.Filename) == file && strconv.Itoa(d.Pos.Line) == line
	}
	return false
}
