package gen

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clopt"
)

// parse reads the programs, and gives them the directives of c.Directives.
func (c *Config) parse() ([]bind.Input, error) {
	programs, err := c.programs()
	if err != nil {
		return nil, err
	}
	var faults []error
	for i := range programs {
		p := &programs[i]
		cfg := c.parserConfig(p.Variant)
		p.Options = cfg.Options
		// The runtime would refuse these options only at the first launch.
		if _, err := clopt.Parse(p.Options); err != nil {
			return nil, configErrorf("%v", err)
		}
		p.Model, err = clc.Parse(cfg, p.Sources...)
		if fault := new(clc.Error); errors.As(err, &fault) {
			faults = append(faults, err)
		} else if err != nil {
			return nil, configErrorf("%v", err)
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return programs, c.addDirectives(programs)
}

// addDirectives gives the programs' kernels the directives in the -directives files.
func (c *Config) addDirectives(programs []bind.Input) error {
	var all []bind.FileDirective
	for _, name := range c.Directives {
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
func (c *Config) parserConfig(variant string) clc.Config {
	cfg := c.Compiler
	for _, v := range c.Variants {
		if v.Name == variant {
			cfg.IncludeDirs = slices.Concat(cfg.IncludeDirs, v.Compiler.IncludeDirs)
			cfg.Preludes = slices.Concat(cfg.Preludes, v.Compiler.Preludes)
			cfg.Options = slices.Concat(cfg.Options, v.Compiler.Options)
		}
	}
	return cfg
}

// programs lists the programs, without parsing them.
func (c *Config) programs() ([]bind.Input, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	files, err := expand(c.Files)
	if err != nil {
		return nil, err
	}
	groups := [][]string{files}
	if c.Program == "" {
		groups = slices.Collect(slices.Chunk(files, 1))
	}
	variants := c.Variants
	if len(variants) == 0 {
		variants = []Variant{{}}
	}
	var programs []bind.Input
	for _, sources := range groups {
		base := filepath.Base(sources[0])
		name := cmp.Or(c.Program, strings.TrimSuffix(base, filepath.Ext(base)), base)
		stem := name
		if len(c.Variants) == 1 { // other go:generate lines may hold its other variants
			stem += "_" + c.Variants[0].Name
		}
		for _, v := range variants {
			programs = append(programs, bind.Input{Name: name, Variant: v.Name, Sources: sources, Output: cmp.Or(c.Output, outputName(stem))})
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
