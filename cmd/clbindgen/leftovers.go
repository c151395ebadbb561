package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/gopkg"
	"github.com/clbindgen/clbindgen/parser"
)

// claims says which go:generate lines of a folder write which of its files.
type claims struct {
	writers map[string][]gopkg.Directive
	// complete is false if some line's output is unknown.
	complete bool
}

// generates reports whether d writes bindings, as far as can be told.
func generates(d gopkg.Directive) bool {
	return d.Opaque || len(d.Args) > 0 && !isCommand(d.Args[0])
}

func readClaims(dir string, folder *gopkg.Folder) claims {
	c := claims{writers: map[string][]gopkg.Directive{}, complete: true}
	for _, f := range folder.Files {
		for _, d := range f.Directives {
			if !generates(d) {
				continue
			}
			names, ok := outputs(dir, d)
			c.complete = c.complete && ok
			for _, name := range names {
				c.writers[name] = append(c.writers[name], d)
			}
		}
	}
	return c
}

// outputs lists the files that d writes into its own folder.
func outputs(dir string, d gopkg.Directive) (names []string, ok bool) {
	o, err := parseOptions(d.Args)
	if err != nil {
		return nil, false
	}
	if o.check || o.config.Dir != "." {
		return nil, !filepath.IsAbs(o.config.Dir)
	}
	programs, err := o.programs(dir)
	for _, p := range programs {
		names = append(names, p.Output)
	}
	slices.Sort(names)
	return slices.Compact(names), err == nil
}

// leftovers lists the generated files in dir that programs make obsolete. A file
// that a go:generate line still writes is never one of them.
func leftovers(dir, pkg string, programs []gen.Program) ([]string, error) {
	folder, err := gopkg.Skim(dir)
	if err != nil {
		return nil, err
	}
	c := readClaims(dir, folder)
	written := map[string]bool{}
	readers := map[gopkg.Source][]gen.Program{}
	for _, p := range programs {
		written[p.Output] = true
		for _, name := range p.Sources {
			s := gopkg.Locate(dir, name)
			readers[s] = append(readers[s], p)
		}
		// Unless this run is one of the folder's lines, the folder has other writers.
		c.complete = c.complete && len(c.writers[p.Output]) > 0
		if err := c.conflict(p.Output); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, g := range folder.Generated {
		if written[g.Name] || len(c.writers[g.Name]) > 0 && !g.Stub {
			continue
		}
		// A package and its external tests may each bind one source.
		samePackage := strings.HasSuffix(g.Package, "_test") == strings.HasSuffix(pkg, "_test")
		shares := samePackage && slices.ContainsFunc(g.Sources(), func(s gopkg.Source) bool {
			s.Digest = ""
			return len(readers[s]) > 0
		})
		if g.Stub || g.Orphaned(dir) || shares && (c.complete || superseded(g, readers)) {
			names = append(names, g.Name)
		}
	}
	return names, nil
}

// conflict reports two lines that would each undo the other's work.
func (c claims) conflict(name string) error {
	lines := c.writers[name]
	for _, d := range lines {
		if !slices.Equal(d.Args, lines[0].Args) {
			return &parser.Error{
				Pos: parser.Pos{File: filepath.ToSlash(d.Pos.Filename), Line: d.Pos.Line, Col: 1},
				Msg: "this line and the one at " + lines[0].Pos.String() + " both write " + name +
					"; tell them apart with -variant NAME or -program NAME",
			}
		}
	}
	return nil
}

// superseded reports whether this run binds the same sources as g does, with the
// same options, and differs only in its -o or in how it joins them.
func superseded(g *gopkg.Generated, readers map[gopkg.Source][]gen.Program) bool {
	for _, old := range g.Programs {
		for _, s := range old.Sources {
			s.Digest = ""
			if !slices.ContainsFunc(readers[s], func(p gen.Program) bool {
				sameName := old.Name == p.Name && p.Variant == "" || old.Name == p.Name+"_"+p.Variant
				return slices.Equal(p.Options, old.Options) && (sameName || len(p.Sources) != len(old.Sources))
			}) {
				return false
			}
		}
	}
	return true
}
