package gen

import (
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/clbindgen/clbindgen/gen/internal/output"
)

// Change is a generated file that does not hold what it should.
type Change struct {
	// Path is the file's name, joined to Config.Dir.
	Path string
	// Before is what the file holds, and After what it should. Nil stands for no file.
	Before, After []byte
}

// Diff describes the change as a unified diff.
func (c Change) Diff() string {
	name := filepath.ToSlash(c.Path)
	text := string(diff.Diff(name+".orig", output.PlainLineEnds(c.Before), name, c.After))
	switch {
	case c.Before == nil:
		return name + " is missing\n" + text
	case c.After == nil:
		return name + " is no longer generated\n" + text
	}
	return text
}
