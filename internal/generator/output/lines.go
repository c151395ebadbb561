package output

import (
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// Line is a go:generate line that has clbindgen generate bindings.
type Line struct {
	gopkg.Directive
	// Outputs lists the files that it writes in its own folder. Known is false
	// if it may write others there, as when a shell runs it.
	Outputs []string
	Known   bool
}

// Position returns the start of the line.
func (l Line) Position() clc.Pos {
	return clc.Pos{File: filepath.ToSlash(l.Pos.Filename), Line: l.Pos.Line, Col: 1}
}

// Lines is the go:generate lines of one folder that generate bindings, in the
// order in which go generate runs them.
type Lines []Line

// Known reports whether every file that the lines write is in their Outputs.
func (lines Lines) Known() bool {
	return !slices.ContainsFunc(lines, func(l Line) bool { return !l.Known })
}

// Outputs returns the set of files that the lines are known to write.
func (lines Lines) Outputs() map[string]bool {
	outputs := map[string]bool{}
	for _, l := range lines {
		for _, name := range l.Outputs {
			outputs[name] = true
		}
	}
	return outputs
}

// CheckOneWriter reports two different lines that write one of the given files,
// and so would each undo the other's work.
func (lines Lines) CheckOneWriter(files map[string]bool) error {
	writers := map[string]Line{}
	for _, l := range lines {
		for _, name := range l.Outputs {
			first, seen := writers[name]
			if !seen {
				writers[name] = l
			} else if files[name] && !slices.Equal(l.Args, first.Args) {
				return &clc.Error{
					Pos: l.Position(),
					Msg: "this line and the one at " + first.Pos.String() + " both write " + name +
						"; tell them apart with -variant NAME or -program NAME",
				}
			}
		}
	}
	return nil
}
