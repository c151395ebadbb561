package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/gopkg"
)

func (c change) removesStub() bool { return c.after == nil && string(c.before) == gopkg.Stub }

// postponeRemovals keeps go generate from failing. It lists the files first, then
// reads them in order of name, and stops at one that is gone. So a file that it
// has yet to read becomes a stub, which the next go generate does not list.
func postponeRemovals(changes []change) ([]change, error) {
	current := os.Getenv("GOFILE")
	if current == "" {
		return changes, nil
	}
	if slices.ContainsFunc(changes, change.removesStub) {
		// To any later line, a stub may be the work of this same go generate.
		if first, err := isFirstLine(current, os.Getenv("GOLINE")); err != nil {
			return nil, err
		} else if !first {
			changes = slices.DeleteFunc(changes, change.removesStub)
		}
	}
	for i, c := range changes {
		read := filepath.Dir(c.path) == "." && c.path < current && !gopkg.IsTest(c.path)
		if c.after == nil && !c.removesStub() && !read {
			changes[i].after = []byte(gopkg.Stub)
		}
	}
	return changes, nil
}

// isFirstLine reports whether that line starts the working directory's first run of clbindgen.
func isFirstLine(file, line string) (bool, error) {
	folder, err := gopkg.Skim(".")
	if err != nil {
		return false, err
	}
	for _, f := range folder.Files {
		if i := slices.IndexFunc(f.Directives, generates); i >= 0 {
			d := f.Directives[i]
			return !d.Opaque && f.Name == file && strconv.Itoa(d.Pos.Line) == line, nil
		}
	}
	return false, nil
}
