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

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// specs returns what the bindings for this command line hand to the runtime, in
// the order of programs, with the source whatever -no-source says and with no
// binaries. It needs neither Go nor a Go package.
func (o *options) specs(programs []gen.Program) ([]spec.Program, error) {
	cfg := o.config
	cfg.NoSource = false
	return gen.Describe(cfg, programs...)
}

// load reads the programs that the command line names.
func (o *options) load() ([]gen.Program, error) {
	programs, err := o.programs(".")
	if err != nil {
		return nil, err
	}
	var faults []error
	for i := range programs {
		p := &programs[i]
		cfg := o.parserConfig(p.Variant)
		var fault *parser.Error
		p.Options = cfg.Options
		if _, err := clopt.Parse(p.Options); err != nil { // as the runtime will
			return nil, usagef("%v", err)
		}
		if p.Model, err = parser.Parse(cfg, p.Sources...); errors.As(err, &fault) {
			faults = append(faults, err)
		} else if err != nil {
			return nil, usagef("%v", err)
		}
	}
	return programs, errors.Join(faults...)
}

func (o *options) parserConfig(variant string) parser.Config {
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

// programs lists, unread, the programs of a command line that runs in dir.
func (o *options) programs(dir string) ([]gen.Program, error) {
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
	var programs []gen.Program
	for _, sources := range groups {
		base := filepath.Base(sources[0])
		name := cmp.Or(o.program, strings.TrimSuffix(base, filepath.Ext(base)), base)
		stem := name
		if len(o.variants) == 1 { // other go:generate lines may hold its other variants
			stem += "_" + o.variants[0].name
		}
		for _, v := range variants {
			programs = append(programs, gen.Program{Name: name, Variant: v.name, Sources: sources, Output: cmp.Or(o.output, outputName(stem))})
		}
	}
	return programs, nil
}

// outputName ends in _cl.go so that no source can make a name such as
// x_test.go or x_linux.go, which mean something to the go command.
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
		literal, glob := pattern, pattern
		if !filepath.IsAbs(pattern) {
			literal, glob = filepath.Join(dir, pattern), filepath.Join(escapeGlob.Replace(dir), pattern)
		}
		matches := []string{literal}
		if info, err := os.Stat(literal); err == nil && info.IsDir() {
			return nil, usagef("%s is a folder; did you mean %s?", pattern, filepath.Join(pattern, "*.cl"))
		} else if err != nil && strings.ContainsAny(pattern, "*?[") {
			if matches, err = filepath.Glob(glob); err != nil {
				return nil, usagef("%s: %v", pattern, err)
			}
			matches = slices.DeleteFunc(matches, func(name string) bool {
				return filepath.Base(name)[0] == '.' && filepath.Base(pattern)[0] != '.'
			})
			if len(matches) == 0 {
				return nil, fmt.Errorf("no file matches %s", pattern)
			}
		}
		for _, name := range matches {
			if !seen[name] {
				files, seen[name] = append(files, name), true
			}
		}
	}
	return files, nil
}
