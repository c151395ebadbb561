package main

import "github.com/clbindgen/clbindgen/gen"

// runInspect prints a program, or the headers of binary files, as JSON.
func runInspect(c console, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	return gen.Inspect(c.stdout, o.Config)
}
