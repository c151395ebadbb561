package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/generator/bind"
)

// bind reads and binds the programs that the command line names. It needs
// neither Go nor a Go package.
func (o *options) bind(c console) (*bind.Result, error) {
	programs, err := o.load()
	if err != nil {
		return nil, err
	}
	bound, err := bind.Programs(o.selection, programs)
	if err != nil {
		return nil, err
	}
	return bound, o.addChoices(c, bound.Programs)
}

// load reads the programs that the command line names.
func (o *options) load() ([]bind.Input, error) {
	programs, err := o.programs(".")
	if err != nil {
		return nil, err
	}
	var faults []error
	for i := range programs {
		p := &programs[i]
		cfg := o.parserConfig(p.Variant)
		p.Options = cfg.Options
		// The runtime would refuse these options only at the first launch.
		if _, err := clopt.Parse(p.Options); err != nil {
			return nil, usagef("%v", err)
		}
		p.Model, err = clc.Parse(cfg, p.Sources...)
		if fault := new(clc.Error); errors.As(err, &fault) {
			faults = append(faults, err)
		} else if err != nil {
			return nil, usagef("%v", err)
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return programs, o.addDirectives(programs)
}

// addDirectives gives the programs' kernels the directives in the -directives files.
func (o *options) addDirectives(programs []bind.Input) error {
	var all []bind.FileDirective
	for _, name := range o.directiveFiles {
		if info, err := os.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxDirectivesSize) {
			return fmt.Errorf("-directives %s: not a regular file of at most %d MiB", name, maxDirectivesSize>>20)
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return fmt.Errorf("-directives: %w", err)
		}
		directives, err := bind.ParseDirectives(filepath.ToSlash(name), string(text))
		if err != nil {
			return err
		}
		all = append(all, directives...)
	}
	return bind.AddDirectives(all, programs)
}

// maxDirectivesSize limits a -directives file.
const maxDirectivesSize = 1 << 20

// parserConfig returns the compiler flags that apply to a variant.
func (o *options) parserConfig(variant string) clc.Config {
	cfg := o.common
	for _, v := range o.variants {
		if v.name == variant {
			cfg.IncludeDirs = slices.Concat(cfg.IncludeDirs, v.config.IncludeDirs)
			cfg.Preludes = slices.Concat(cfg.Preludes, v.config.Preludes)
			cfg.Options = slices.Concat(cfg.Options, v.config.Options)
		}
	}
	return cfg
}

// programs lists the programs of a command line that runs in dir, without parsing them.
func (o *options) programs(dir string) ([]bind.Input, error) {
	files, err := expand(dir, o.patterns)
	if err != nil {
		return nil, err
	}
	groups := [][]string{files}
	if o.program == "" {
		groups = slices.Collect(slices.Chunk(files, 1))
	}
	variants := o.variants
	if len(variants) == 0 {
		variants = []variant{{}}
	}
	var programs []bind.Input
	for _, sources := range groups {
		base := filepath.Base(sources[0])
		name := cmp.Or(o.program, strings.TrimSuffix(base, filepath.Ext(base)), base)
		stem := name
		if len(o.variants) == 1 { // other go:generate lines may hold its other variants
			stem += "_" + o.variants[0].name
		}
		for _, v := range variants {
			programs = append(programs, bind.Input{Name: name, Variant: v.name, Sources: sources, Output: cmp.Or(o.output, outputName(stem))})
		}
	}
	return programs, nil
}

// outputName returns the default name of a program's file. It ends in _cl.go so
// that no source can make a name such as x_test.go or x_linux.go, which mean
// something to the go command.
func outputName(stem string) string {
	words := strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(append(words, "cl.go"), "_")
}

// escapeGlob makes a folder's name match only itself, on any system.
var escapeGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// expand does for globs what a shell would, since go generate runs none. A file
// that comes up twice keeps its first place, so "util.cl *.cl" puts util.cl first.
func expand(dir string, patterns []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := expandOne(dir, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range matches {
			if !seen[name] {
				seen[name] = true
				files = append(files, name)
			}
		}
	}
	return files, nil
}

// expandOne returns the files that a pattern matches. A file whose own name is
// the pattern is the only match.
func expandOne(dir, pattern string) ([]string, error) {
	literal, glob := pattern, pattern
	if !filepath.IsAbs(pattern) {
		literal = filepath.Join(dir, pattern)
		glob = filepath.Join(escapeGlob.Replace(dir), pattern)
	}
	info, err := os.Stat(literal)
	if err == nil && info.IsDir() {
		return nil, usagef("%s is a folder; did you mean %s?", pattern, filepath.Join(pattern, "*.cl"))
	}
	if err == nil || !strings.ContainsAny(pattern, "*?[") {
		return []string{literal}, nil
	}
	matches, err := filepath.Glob(glob)
	if err != nil {
		return nil, usagef("%s: %v", pattern, err)
	}
	isHidden := func(name string) bool { return filepath.Base(name)[0] == '.' }
	if !isHidden(pattern) {
		matches = slices.DeleteFunc(matches, isHidden)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	return matches, nil
}
