package main

import (
	"os"

	"github.com/clbindgen/clbindgen/internal/generator/output"
	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// generateLines reads the flags of the go:generate lines in dir. It leaves out
// the lines that run a subcommand.
func generateLines(dir string, folder *gopkg.Folder) output.Lines {
	var lines output.Lines
	for _, f := range folder.Files {
		for _, d := range f.Directives {
			if d.Opaque || len(d.Args) > 0 && !isCommand(d.Args[0]) {
				lines = append(lines, readLine(dir, d))
			}
		}
	}
	return lines
}

// workingLines returns the lines of the working directory.
func workingLines() (output.Lines, error) {
	folder, err := gopkg.Skim(".")
	if err != nil {
		return nil, err
	}
	return generateLines(".", folder), nil
}

// readLine works out which files a line in dir writes there.
func readLine(dir string, d gopkg.Directive) output.Line {
	line := output.Line{Directive: d}
	o, err := parseOptions(d.Args)
	if err != nil {
		return line
	}
	line.Known = !d.UsesEnvironment
	if o.check || !sameFolder(dir, within(dir, o.dir)) {
		return line
	}
	programs, err := o.programs(dir)
	if err != nil {
		line.Known = false
	}
	for _, p := range programs {
		line.Outputs = append(line.Outputs, p.Output)
	}
	return line
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
