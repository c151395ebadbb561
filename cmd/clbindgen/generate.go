package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// errStale is the failure of a check, after the diff is printed.
var errStale = errors.New("the bindings are out of date; run go generate")

func runGenerate(c console, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	unlock, err := o.lock()
	if err != nil {
		return err
	}
	defer unlock()
	changes, err := o.plan(c)
	if err != nil {
		return err
	}
	if o.check {
		changes = slices.DeleteFunc(changes, change.removesStub)
		for _, ch := range changes {
			ch.printDiff(c.stdout)
		}
		if len(changes) > 0 {
			return errStale
		}
		return nil
	}
	if changes, err = postponeRemovals(changes); err != nil {
		return err
	}
	if err := apply(changes); err != nil {
		return err
	}
	for _, ch := range changes {
		if ch.after == nil {
			c.notef("removed %s, which is no longer generated", ch.path)
		} else if string(ch.after) == gopkg.Stub {
			c.notef("emptied %s, which is no longer generated; delete it, or the next run will", ch.path)
		}
	}
	return nil
}

// lock makes runs on one folder take turns, as under make -j. Each rewrites the
// file of shared types, and would drop what another had just added.
func (o *options) lock() (unlock func(), err error) {
	dir := o.config.Dir
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && !o.check {
		// There must be a folder to lock, but a run that fails should leave none.
		if _, err := o.plan(console{io.Discard, io.Discard}); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
	}
	return lockFolder(dir), nil
}

// plan does all of generating but the writing, and returns what would change.
func (o *options) plan(c console) ([]change, error) {
	programs, err := o.load()
	if err != nil {
		return nil, err
	}
	if err := o.chooseBinaries(c, programs); err != nil {
		return nil, err
	}
	cfg := o.config
	if cfg.Remove, err = leftovers(cfg.Dir, cfg.Package, programs); err != nil {
		return nil, err
	}
	files, err := gen.Generate(cfg, programs...)
	if err != nil {
		return nil, err
	}
	if o.build {
		if err := o.tryBuilds(c, programs); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(programs, func(p gen.Program) bool { return len(p.Model.Kernels) > 0 }) {
		c.notef("%s: no kernels found; are they under an #if that needs a -D?", strings.Join(o.patterns, " "))
	}
	return compare(cfg.Dir, files)
}
