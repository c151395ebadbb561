package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/generator/emit"
	"github.com/clbindgen/clbindgen/internal/generator/output"
)

// errStale is the failure of a check, after the diff is printed.
var errStale = errors.New("the bindings are out of date; run go generate")

// runGenerate is the command with no subcommand: it writes bindings, or checks them.
func runGenerate(c console, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	bound, err := o.prepare(c)
	if err != nil {
		return err
	}
	if o.build {
		if err := tryBuilds(c, bound.Programs); err != nil {
			return err
		}
	}
	if !o.check {
		if err := o.makeFolder(bound); err != nil {
			return err
		}
	}
	lock := output.LockFolder(o.dir)
	defer lock.Unlock()
	changes, notes, err := o.plan(bound)
	if err != nil {
		return err
	}
	if o.check {
		return reportStale(c, changes)
	}
	for _, note := range notes {
		c.notef("%s", note)
	}
	lock.ClearTemporaries()
	return writeBindings(c, changes)
}

// prepare binds the programs and chooses their binaries. None of that depends on
// the Go package, so it is done once and needs no lock.
func (o *options) prepare(c console) (*bind.Result, error) {
	bound, err := o.bind(c)
	if err != nil {
		return nil, err
	}
	if err := o.chooseBinaries(c, bound.Programs); err != nil {
		return nil, err
	}
	hasKernels := func(p *bind.Program) bool { return len(p.Model.Kernels) > 0 }
	if !slices.ContainsFunc(bound.Programs, hasKernels) && len(o.selection.Omit) == 0 {
		c.notef("%s: no kernels found; are they under an #if that needs a -D?", strings.Join(o.patterns, " "))
	}
	return bound, nil
}

// makeFolder creates the package's folder if it is missing, so that there is one
// to lock. A run that fails should leave no folder, so it tries generating first.
func (o *options) makeFolder(bound *bind.Result) error {
	if _, err := os.Stat(o.dir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if _, _, err := o.plan(bound); err != nil {
		return err
	}
	return os.MkdirAll(o.dir, 0o777)
}

// plan generates in memory, and returns what would change in the package's folder,
// and notes on what the bindings lack.
func (o *options) plan(bound *bind.Result) (changes []output.Change, notes []string, err error) {
	folder, err := output.Read(o.dir, bound.Programs, nil)
	if err != nil {
		return nil, nil, err
	}
	lines := generateLines(o.dir, folder.Folder)
	leftovers, err := output.Leftovers(folder, lines, o.pkg, bound.Programs)
	if err != nil {
		return nil, nil, err
	}
	cfg := emit.Config{Package: o.pkg, NoSource: o.noSource, Generic: o.generic, Remove: leftovers, ByGoGenerate: lines.Outputs()}
	files, notes, err := emit.Files(cfg, folder, bound)
	if err != nil {
		return nil, nil, err
	}
	changes, err = output.Compare(o.dir, files)
	return changes, notes, err
}

func reportStale(c console, changes []output.Change) error {
	changes = slices.DeleteFunc(changes, output.Change.RemovesStub)
	for _, change := range changes {
		fmt.Fprint(c.stdout, change.Diff())
	}
	if len(changes) > 0 {
		return errStale
	}
	return nil
}

func writeBindings(c console, changes []output.Change) error {
	changes, err := output.PostponeRemovals(changes, workingLines)
	if err != nil {
		return err
	}
	if err := output.Apply(changes); err != nil {
		return err
	}
	for _, change := range changes {
		if change.After == nil {
			c.notef("removed %s, which is no longer generated", change.Path)
		} else if change.WritesStub() {
			c.notef("emptied %s, which is no longer generated; delete it, or the next run will", change.Path)
		}
	}
	return nil
}
