package main

import (
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/binfile"
	"github.com/clbindgen/clbindgen/internal/inspect"
)

func runInspect(c console, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(o.patterns, func(name string) bool { return filepath.Ext(name) == binfile.Extension }) {
		return inspectBinaries(c.stdout, o.patterns)
	}
	programs, err := o.load()
	if err != nil {
		return err
	}
	if len(programs) != 1 {
		return usagef("inspect describes one program: give one file, or join them with -program, and at most one -variant")
	}
	return inspect.Write(c.stdout, programs[0].Model)
}
