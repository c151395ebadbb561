package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/clbindgen/clbindgen/gen"
)

// errStale is the failure of a check, after the diff is printed.
var errStale = errors.New("the bindings are out of date; run go generate")

// runGenerate is the command with no subcommand: it writes bindings, or checks them.
func runGenerate(c console, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	bindings, err := o.load(c)
	if err != nil {
		return err
	}
	if os.Getenv("GOFILE") != "" { // go generate started this run.
		if err := o.checkOneWriter(); err != nil {
			return err
		}
	}
	if o.build {
		if err := tryBuilds(c, bindings.Programs()); err != nil {
			return err
		}
	}
	if !o.check {
		return bindings.Write()
	}
	changes, err := bindings.Changes()
	if err != nil || len(changes) == 0 {
		return err
	}
	for _, change := range changes {
		fmt.Fprint(c.stdout, change.Diff())
	}
	return errStale
}

// load is gen.Load, with its notes printed on c.
func (o *options) load(c console) (*gen.Bindings, error) {
	cfg := o.Config
	cfg.Note = func(text string) { c.notef("%s", text) }
	return gen.Load(cfg)
}
