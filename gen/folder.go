package gen

import (
	"path/filepath"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/parser"
)

// Folder is what clbindgen has to do with the folder of a Go package.
type Folder struct {
	// Bindings lists the paths of the generated files that bind programs.
	Bindings []string
	// Lines lists the go:generate lines that run clbindgen.
	Lines []Line
}

// Line is a go:generate line that runs clbindgen.
type Line struct {
	Pos parser.Pos
	// Args holds the words after the command, with variables expanded as by go generate.
	Args []string
	// Indirect is set if the line runs clbindgen through another program, such as
	// a shell. Then its Args are not known.
	Indirect bool
}

// ReadFolder reads the Go files in dir, which need not compile.
func ReadFolder(dir string) (*Folder, error) {
	contents, err := gopkg.Skim(dir)
	if err != nil {
		return nil, err
	}
	folder := new(Folder)
	for _, g := range contents.Generated {
		if len(g.Programs) > 0 {
			folder.Bindings = append(folder.Bindings, filepath.Join(dir, g.Name))
		}
	}
	for _, d := range contents.Directives() {
		pos := parser.Pos{File: filepath.ToSlash(d.Pos.Filename), Line: d.Pos.Line, Col: d.Pos.Column}
		folder.Lines = append(folder.Lines, Line{Pos: pos, Args: d.Args, Indirect: d.Opaque})
	}
	return folder, nil
}
