package main

import (
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/parser"
)

// generatingLines returns the folder's go:generate lines, without those that run a subcommand.
func generatingLines(folder *gen.Folder) []gen.Line {
	return slices.DeleteFunc(slices.Clone(folder.Lines), func(line gen.Line) bool {
		return !line.Indirect && (len(line.Args) == 0 || isCommand(line.Args[0]))
	})
}

// checkOneWriter reports two different lines of the working directory that write
// one of o's files, and so would each undo the other's work.
func (o *options) checkOneWriter() error {
	folder, err := gen.ReadFolder(".")
	if err != nil {
		return err
	}
	own, err := o.Outputs()
	if err != nil {
		return err
	}
	writers := map[string]gen.Line{}
	for _, line := range generatingLines(folder) {
		for _, path := range writtenBy(line) {
			first, seen := writers[path]
			if !seen {
				writers[path] = line
			} else if slices.Contains(own, path) && !slices.Equal(line.Args, first.Args) {
				const format = "this line and the one at %s both write %s; tell them apart with -variant NAME or -program NAME"
				return &parser.Error{Pos: line.Pos, Msg: fmt.Sprintf(format, first.Pos, path)}
			}
		}
	}
	return nil
}

// writtenBy returns the bindings that a line of the working directory writes. A line
// with a fault writes none, and reports the fault when it runs.
func writtenBy(line gen.Line) []string {
	o, err := parseOptions(line.Args)
	if err != nil || o.check {
		return nil
	}
	paths, _ := o.Outputs()
	return paths
}
