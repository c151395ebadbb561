package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/cmd/clbindgen/internal/inspect"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

// runInspect prints a program, or the headers of binary files, as JSON.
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
	return inspect.Write(c.stdout, programs[0].Model, o.selection.Infer)
}

// inspectBinaries prints each file's header as a JSON object.
func inspectBinaries(w io.Writer, patterns []string) error {
	names, err := expand(".", patterns)
	for _, name := range names {
		err = errors.Join(err, inspectBinary(w, name))
	}
	return err
}

func inspectBinary(w io.Writer, name string) error {
	f, err := binfile.Read(name)
	if missing := new(fs.PathError); errors.As(err, &missing) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(struct {
		File     string `json:"file"`
		Format   uint32 `json:"format"`
		CodeSize int    `json:"code_size"`
		SPIRV    string `json:"spirv_version,omitempty"`
		binfile.Header
	}{filepath.ToSlash(name), f.Version(), len(f.Code), f.SPIRVVersion(), f.Header})
}
