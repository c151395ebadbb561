// Package emit writes the Go for bound programs, with jennifer. It opens no
// file: what it must know of the Go package comes in a [Folder], and package usertype
// reads the user's own types.
//
// It works in three steps. It collects the types and constants that the kernels
// need (decl.go, layout.go, own.go, variants.go, generic*.go), gives everything a name that
// is free in the package (names.go), and writes one file of bindings for each output
// (bindings.go) and the package's shared types (typesfile.go).
package emit

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Config says how to write the files.
type Config struct {
	// Package is the Go package's name, or empty for the one that the folder implies.
	Package string
	// NoSource leaves the programs' source out.
	NoSource bool
	// Generic adds generic functions and structs for the variants.
	Generic bool
	// Remove names the generated files that the run replaces, besides its outputs.
	Remove []string
	// Obsolete says, by name, why some of the generated files that stay look obsolete.
	Obsolete map[string]string
}

// Folder is what has been read of the folder that the files are for.
type Folder struct {
	*gopkg.Folder
	// Path is the folder as the user named it, and BaseName is its own name.
	Path, BaseName string
	// Exists holds those of the outputs and [TypesFiles] that exist in any form.
	Exists map[string]bool
	// TypesText holds the text of the generated files among [TypesFiles].
	TypesText map[string][]byte
	// Sources describes the programs' sources, by the paths in their Sources.
	Sources map[string]gopkg.Source
	// Includes lists, for each output, the other files that its programs read.
	Includes map[string][]gopkg.Include
	// Origins lists, for each output, the files whose edits make it stale.
	Origins map[string][]spec.File
	// Outdated reports whether a source of a generated file has changed since.
	Outdated func(*gopkg.Generated) bool
}

// File is what a file in the folder should hold.
type File struct {
	Name string
	// Content is nil if the file should be removed.
	Content []byte
}

// Files returns the files that bind at least one program, in order of name, and notes
// for the user on what they lack. It may be called again with the same programs.
func Files(cfg Config, folder *Folder, bound *bind.Result) (files []File, notes []string, err error) {
	pkg, err := newPackage(cfg, folder, bound.Programs)
	if err != nil {
		return nil, nil, err
	}
	g := &generator{cfg: cfg, pkg: pkg, nameRules: bound.Names, typeRules: bound.Types}
	for _, p := range bound.Programs {
		g.programs = append(g.programs, newProgram(p))
	}
	for _, p := range g.programs {
		g.collectDecls(p)
	}
	g.addVariantSuffixes()
	if cfg.Generic {
		g.planGenerics()
	}
	g.claimNames()
	pkg.importNames = pkg.ownImports()
	if len(g.faults) > 0 {
		return nil, nil, errors.Join(g.faults...)
	}
	files, err = g.files()
	return files, g.genericNotes(), err
}

// A generator holds the state of one call of Files.
type generator struct {
	cfg                  Config
	pkg                  *goPackage
	programs             []*program
	nameRules, typeRules *bind.Rules
	faults               bind.Faults
	// decls holds this run's shared declarations, once each, by Go name.
	decls map[string]*decl
	// generics holds what -generic adds, and typeParam names its type parameters.
	generics  []*genericProgram
	typeParam string
}

// A program is a bound program with the Go names of its parts.
type program struct {
	*bind.Program
	// specVar holds its spec.Program, binaryVars its binaries, and kernelVars the
	// *rt.Kernel for each of its Kernels.
	specVar                string
	binaryVars, kernelVars []string

	// decls lists the types and constants that it needs, each after those that it needs.
	decls []*decl
	// ownTypes lists those that the user has declared instead. types holds both sorts.
	ownTypes []*decl
	types    map[*clc.Type]*decl
	// enums holds its enums by the name of their first enumerator.
	enums map[string]*decl
	// values holds its exported constants and enumerators by name in C, and
	// valuesByGoName by their Go name without a variant's suffix.
	values, valuesByGoName map[string]*namedValue
}

func newProgram(bound *bind.Program) *program {
	return &program{
		Program:        bound,
		types:          map[*clc.Type]*decl{},
		enums:          map[string]*decl{},
		values:         map[string]*namedValue{},
		valuesByGoName: map[string]*namedValue{},
	}
}

func (g *generator) files() ([]File, error) {
	outputs := map[string][]*program{}
	for _, p := range g.programs {
		outputs[p.Output] = append(outputs[p.Output], p)
	}
	var files []File
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		content, err := g.bindingsFile(name, outputs[name])
		if err != nil {
			return nil, err
		}
		files = append(files, File{name, content})
	}
	if len(g.faults) > 0 {
		return nil, errors.Join(g.faults...)
	}
	types, err := g.typesFiles()
	if err != nil {
		return nil, err
	}
	files = append(files, types...)
	for _, old := range g.pkg.replaced {
		if outputs[old.Name] == nil {
			files = append(files, File{Name: old.Name})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}
