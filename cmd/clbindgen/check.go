package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/clbindgen/clbindgen/internal/gopkg"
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
	ch := &checker{console: c, printed: map[string]bool{}}
	for _, dir := range dirs {
		if err := ch.folder(dir); err != nil {
			return err
		}
	}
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

type checker struct {
	console
	lines   int
	faults  []error
	printed map[string]bool // several lines may want one change to the shared types
}

func (ch *checker) folder(dir string) error {
	folder, err := gopkg.Skim(dir)
	if err != nil {
		return err
	}
	before := ch.lines
	for _, f := range folder.Files {
		for _, d := range f.Directives {
			if generates(d) {
				ch.lines++
				ch.line(dir, d)
			}
		}
	}
	if c := readClaims(dir, folder); c.complete && ch.lines > before {
		for _, g := range folder.Generated {
			if path := filepath.Join(dir, g.Name); len(g.Programs) > 0 && len(c.writers[g.Name]) == 0 && !ch.printed[path] {
				ch.notef("%s was not checked: no go:generate line in its folder writes it", path)
			}
		}
	}
	return nil
}

func (ch *checker) line(dir string, d gopkg.Directive) {
	pos := parser.Pos{File: filepath.ToSlash(d.Pos.Filename), Line: d.Pos.Line, Col: 1}
	if d.Opaque {
		ch.faults = append(ch.faults, &parser.Error{Pos: pos, Msg: "cannot check a line that runs clbindgen through another program; run it directly, as it expands globs itself"})
		return
	}
	changes, err := planIn(ch.console, dir, d.Args)
	if err != nil {
		for _, fault := range flatten(err) {
			located := &parser.Error{Pos: pos, Msg: fault.Error()}
			if inner := (*parser.Error)(nil); errors.As(fault, &inner) && !strings.HasPrefix(inner.Pos.File, "<") {
				*located = *inner
				located.Pos.File = filepath.ToSlash(within(dir, inner.Pos.File))
			}
			ch.faults = append(ch.faults, located)
		}
	}
	for _, c := range slices.DeleteFunc(changes, change.removesStub) {
		if c.path = within(dir, c.path); !ch.printed[c.path] {
			ch.printed[c.path] = true
			c.printDiff(ch.stdout)
		}
	}
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// planIn plans a command line from inside dir, as go generate would run it.
func planIn(c console, dir string, args []string) (changes []change, err error) {
	o, err := parseOptions(args)
	if err != nil {
		return nil, err
	}
	o.build = false // staleness does not depend on a device, and CI may have none
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if err := os.Chdir(dir); err != nil {
		return nil, err
	}
	defer func() {
		if back := os.Chdir(cwd); back != nil {
			err = fmt.Errorf("cannot return to the working directory: %w", back)
		}
	}()
	return o.plan(c)
}
