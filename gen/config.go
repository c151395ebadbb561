package gen

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/parser"
)

// Config says what to bind, as a command line does. Only Files is required. Paths start
// from the working directory. Messages call a field by its flag, which is given in brackets.
type Config struct {
	// Files lists OpenCL C files, or globs for them.
	Files []string
	// Program [-program] joins the files, in order, into one program of this name.
	// Otherwise each file is a program.
	Program string
	// Compiler [-I, -include, -D, -U, -cl-...] applies to every program.
	Compiler parser.Config
	// Variants [-variant] binds each program once for each element.
	Variants []Variant
	// Generic [-generic] adds generic functions and structs for variants that differ only in a type.
	Generic bool

	// Dir is the folder of the Go package. Empty means the working directory.
	Dir string
	// Output [-o] names a file in Dir for all the bindings. Otherwise each program has its NAME_cl.go.
	Output string
	// Package [-pkg] is the package's name. The default comes from the Go files in Dir,
	// or else from the folder's name.
	Package string

	// Names [-name] gives Go names to kernels, constants and enumerators.
	//
	// Its keys are names in OpenCL C. One written "FILE.cl:NAME" applies only to that file,
	// and one that matches nothing is an error. The same holds for the next six fields.
	Names map[string]string
	// Types [-type] gives Go names to types, and to fields, whose keys are "TYPE.FIELD".
	// A type that the package declares, or one such as "example.com/geo.Point", is used in
	// place of a generated one. Finding another package runs "go list".
	Types map[string]string
	// Skip [-skip] lists kernels that get no binding, as patterns for [path.Match].
	Skip []string
	// Omit [-omit] is like Skip, and also leaves the kernels out of the embedded source.
	Omit []string
	// Args [-args] lists, likewise, kernels that also get a struct of named arguments.
	Args []string
	// Consts [-const] lists macros and enumerators to export.
	Consts []string
	// Exports [-export] lists, as patterns, types to generate even if no kernel takes them.
	Exports []string
	// TrimPrefix [-trimprefix] is taken off kernels' names before those become Go names.
	TrimPrefix string
	// Directives [-directives] lists files of directives, for sources that cannot be edited.
	Directives []string

	// Tuned [-tuned] is a file that package rt/tune wrote. Its choices are embedded.
	Tuned string
	// Binaries [-binaries] is a folder within Dir. The files in it that were built from
	// these programs are embedded.
	Binaries string
	// NoSource [-no-source] leaves the source out, so that only the binaries can run.
	NoSource bool

	// Note, unless it is nil, is told what a user should know but is no failure: that
	// a binary is stale, say, or that a file was removed.
	Note func(text string)
}

// Variant is one way to bind the programs.
type Variant struct {
	// Name ends the Go names: "F32" makes ScaleF32 of the kernel scale.
	Name string
	// Compiler adds to Config.Compiler.
	Compiler parser.Config
	// Types adds to Config.Types, and takes precedence.
	Types map[string]string
}

// ConfigError is a fault in a [Config] itself, and not in a file that it names.
type ConfigError struct{ msg string }

// Error says what is wrong, in terms of the command's flags.
func (e *ConfigError) Error() string { return e.msg }

func configErrorf(format string, args ...any) error {
	return &ConfigError{fmt.Sprintf(format, args...)}
}

// Outputs returns the paths of the files that would hold the bindings, without
// those of shared types. It expands globs, but parses nothing.
func (c *Config) Outputs() ([]string, error) {
	programs, err := c.programs()
	var paths []string
	for _, p := range programs {
		paths = append(paths, filepath.Join(c.Dir, p.Output))
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// validate reports the faults that show without reading a file.
func (c *Config) validate() error {
	if err := c.validateVariants(); err != nil {
		return err
	}
	if err := cmp.Or(validatePatterns("-skip", c.Skip), validatePatterns("-omit", c.Omit), validatePatterns("-args", c.Args),
		validatePatterns("-export", c.Exports)); err != nil {
		return err
	}
	switch {
	case len(c.Files) == 0:
		return configErrorf("no .cl files given")
	case c.Output != "" && c.Output != filepath.Base(c.Output):
		return configErrorf("the Output %s has a folder, which belongs in Dir", c.Output)
	case c.Output != "" && !gopkg.Compiled(c.Output):
		return configErrorf("-o %s: the name must end in .go, and not start with a dot or an underscore", c.Output)
	case c.NoSource && c.Binaries == "":
		return configErrorf("-no-source needs -binaries DIR, or there would be nothing to run")
	}
	return nil
}

func (c *Config) validateVariants() error {
	for i, v := range c.Variants {
		switch {
		case v.Name == "" || !token.IsIdentifier("X"+v.Name):
			return configErrorf("-variant %s: a variant's name is letters and digits, and its flags follow it: -variant F32 -DREAL=float", v.Name)
		case slices.ContainsFunc(c.Variants[:i], func(earlier Variant) bool { return strings.EqualFold(earlier.Name, v.Name) }):
			return configErrorf("-variant %s: given twice", v.Name)
		}
	}
	if c.Generic && len(c.Variants) < 2 {
		return configErrorf("-generic needs two or more variants: -variant F32 -DREAL=float -variant F64 -DREAL=double")
	}
	return nil
}

func validatePatterns(flag string, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return configErrorf("%s %s: %v", flag, pattern, err)
		}
	}
	return nil
}

func (c *Config) dir() string { return cmp.Or(c.Dir, ".") }

// selection returns the fields that decide what is bound, and under which names.
func (c *Config) selection() bind.Config {
	variantTypes := map[string]map[string]string{}
	for _, v := range c.Variants {
		variantTypes[v.Name] = v.Types
	}
	return bind.Config{
		Names:        c.Names,
		Types:        c.Types,
		VariantTypes: variantTypes,
		Skip:         c.Skip,
		Omit:         c.Omit,
		Args:         c.Args,
		Consts:       c.Consts,
		Exports:      c.Exports,
		TrimPrefix:   c.TrimPrefix,
	}
}

func (c *Config) notef(format string, args ...any) {
	if c.Note != nil {
		c.Note(fmt.Sprintf(format, args...))
	}
}

func (c *Config) noteAll(notes []string) {
	for _, note := range notes {
		c.notef("%s", note)
	}
}
