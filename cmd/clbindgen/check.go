package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/parser"
)

// runCheck does what -check does for each go:generate line in some packages.
func runCheck(c console, patterns []string) error {
	for _, p := range patterns {
		switch {
		case isHelp(p):
			return errHelp
		case strings.HasPrefix(p, "-") || strings.HasSuffix(p, ".cl"):
			return usagef("check takes packages, such as ./..., and reads the flags from their go:generate lines; for files, use -check")
		}
	}
	dirs, err := packageDirs(patterns)
	if err != nil {
		return err
	}
	ch := &checker{console: c, printed: map[string]bool{}, noted: map[string]bool{}}
	for _, dir := range dirs {
		if err := ch.checkFolder(dir); err != nil {
			return err
		}
	}
	ch.reportUnchecked()
	if ch.lines == 0 && len(ch.faults) == 0 {
		return errors.New("found no go:generate line that runs clbindgen, so nothing was checked")
	}
	if len(ch.printed) > 0 {
		ch.faults = append(ch.faults, errStale)
	}
	return errors.Join(ch.faults...)
}

// packageDirs returns the packages' folders, relative to the working directory.
func packageDirs(patterns []string) ([]string, error) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles, BuildFlags: []string{"-tags=generate"}}, patterns...)
	if err != nil {
		return nil, err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, p := range pkgs {
		if p.Dir == "" && len(p.Errors) > 0 {
			return nil, errors.New(p.Errors[0].Msg)
		}
		dir, err := filepath.Rel(cwd, p.Dir)
		if err != nil {
			dir = p.Dir
		}
		dirs = append(dirs, dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// A checker collects the results of checking go:generate lines.
type checker struct {
	console
	lines  int
	faults []error
	// printed holds the files whose diff has been printed, and noted the notes. Several
	// lines may want the same change to the shared types, or have the same thing to say.
	printed, noted map[string]bool
	// bindings lists the files in folders that have lines, and outputs those that the lines write.
	bindings, outputs []string
}

func (ch *checker) checkFolder(dir string) error {
	folder, err := gen.ReadFolder(dir)
	if err != nil {
		return err
	}
	lines, faultsBefore := generatingLines(folder), len(ch.faults)
	for _, line := range lines {
		ch.checkLine(dir, line)
	}
	// What a line with a fault writes may not be known.
	if len(lines) > 0 && len(ch.faults) == faultsBefore {
		ch.bindings = append(ch.bindings, folder.Bindings...)
	}
	return nil
}

// reportUnchecked names the bindings that no line writes.
func (ch *checker) reportUnchecked() {
	written := map[string]bool{}
	for _, path := range ch.outputs {
		written[absolute(path)] = true
	}
	for _, path := range ch.bindings {
		if !written[absolute(path)] && !ch.printed[path] {
			ch.notef("%s was not checked: no go:generate line in its folder writes it; if nothing else does, it is obsolete", path)
		}
	}
}

// absolute returns path as an absolute one, or as it is if the working directory is not known.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func (ch *checker) checkLine(dir string, line gen.Line) {
	ch.lines++
	if line.Indirect {
		const msg = "cannot check a line that runs clbindgen through another program; run it directly, as it expands globs itself"
		ch.faults = append(ch.faults, &parser.Error{Pos: line.Pos, Msg: msg})
		return
	}
	result, err := checkInFolder(ch.console, dir, line.Args)
	if err != nil {
		ch.faults = append(ch.faults, &parser.Error{Pos: line.Pos, Msg: err.Error()})
		return
	}
	for _, fault := range result.Faults {
		if fault.Pos.File == "" {
			fault.Pos = line.Pos
		} else {
			fault.Pos.File = filepath.ToSlash(within(dir, fault.Pos.File))
		}
		ch.faults = append(ch.faults, fault)
	}
	for _, note := range result.Notes {
		if dir != "." {
			note = "in " + dir + ": " + note
		}
		if !ch.noted[note] {
			ch.noted[note] = true
			ch.notef("%s", note)
		}
	}
	for _, path := range result.Outputs {
		ch.outputs = append(ch.outputs, within(dir, path))
	}
	for _, change := range result.Changes {
		change.Path = within(dir, change.Path)
		if !ch.printed[change.Path] {
			ch.printed[change.Path] = true
			fmt.Fprint(ch.stdout, change.Diff())
		}
	}
}

// within returns the path of a file that a process in dir calls name.
func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
