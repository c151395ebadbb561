package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// A goPackage is the package that bindings are generated into, as it stands.
type goPackage struct {
	dir, name string
	remove    []string
	// external is set for a package of tests whose name ends in _test.
	external bool
	// typesFiles lists the files of shared declarations that exist, and sections
	// holds what is in them, by Go name.
	typesFiles  []string
	sections    map[string]*section
	replaced    []*gopkg.Generated // the bindings that this run rewrites or removes
	peers       []*gopkg.Generated // those that stay
	outdatedMap map[*gopkg.Generated]bool
	// names holds every package-level name that is known so far.
	names map[string]*owner
}

// An owner is what a package-level name stands for.
type owner struct {
	// what describes it, with its position.
	what string
	// files lists the earlier bindings that need it. It is empty for the user's
	// names and for those of this run.
	files []*gopkg.Generated
	// program is set for the names of this run.
	program *program
}

func openPackage(cfg Config, programs []Program) (*goPackage, error) {
	p := &goPackage{
		dir: cmp.Or(cfg.Dir, "."), remove: cfg.Remove,
		sections: map[string]*section{}, names: map[string]*owner{}, outdatedMap: map[*gopkg.Generated]bool{},
	}
	folder, err := gopkg.Read(p.dir)
	if err != nil {
		return nil, err
	}
	if p.name, err = packageName(cfg.Package, p.dir, folder, programs[0].Output); err != nil {
		return nil, err
	}
	p.external = isExternal(programs[0].Output, p.name)

	touched := map[string]bool{p.typesFile(true): true, p.typesFile(false): true}
	for _, program := range programs {
		switch out := program.Output; {
		case out != filepath.Base(out) || !gopkg.Compiled(out):
			return nil, fmt.Errorf("the go command would not read a file named %q; use a name that ends in .go and starts with a letter", out)
		case strings.HasPrefix(out, typesPrefix):
			return nil, fmt.Errorf("%s: names that start with %s are kept for shared types", out, typesPrefix)
		case isExternal(out, p.name) != p.external:
			return nil, fmt.Errorf("%s: one run cannot write both package %s and the package that it tests", out, p.name)
		}
		touched[program.Output] = true
	}
	for _, name := range cfg.Remove {
		touched[name] = true
	}
	if err := p.read(folder, touched); err != nil {
		return nil, err
	}
	return p, nil
}

func packageName(given, dir string, folder *gopkg.Folder, output string) (string, error) {
	found := folder.Package()
	switch {
	case given == "" && found != "":
		return found, nil
	case given == "":
		abs, err := filepath.Abs(dir)
		if err != nil {
			return "", err
		}
		name := strings.ToLower(camel(filepath.Base(abs)))
		if !token.IsIdentifier(name) {
			return "", fmt.Errorf("%s has no Go files, and its name is no package name; give one with -pkg", dir)
		}
		return name, nil
	case !token.IsIdentifier(given) || given == "_":
		return "", fmt.Errorf("-pkg: %q is not a package name", given)
	}
	for _, f := range folder.Files {
		if f.Package != "" && !gopkg.IsTest(f.Name) && f.Package != given && (given != f.Package+"_test" || !gopkg.IsTest(output)) {
			return "", fmt.Errorf("-pkg %s: %s is in package %s; use -o to write into another folder", given, filepath.Join(dir, f.Name), f.Package)
		}
	}
	return given, nil
}

const typesPrefix = "clbindgen_types"

// typesFile names the file for shared declarations. What only tests need stays
// out of the package proper.
func (p *goPackage) typesFile(onlyTests bool) string {
	switch {
	case p.external:
		return typesPrefix + "_external_test.go"
	case onlyTests:
		return typesPrefix + "_test.go"
	}
	return typesPrefix + ".go"
}

func isExternal(file, pkg string) bool { return gopkg.IsTest(file) && strings.HasSuffix(pkg, "_test") }

// read records the names that stay once the touched files are replaced.
func (p *goPackage) read(folder *gopkg.Folder, touched map[string]bool) error {
	visible := func(file, pkg string) bool { return isExternal(file, pkg) == p.external }
	for _, f := range folder.Files {
		for _, id := range f.Idents {
			if visible(f.Name, f.Package) {
				p.names[id.Name] = &owner{what: "the declaration at " + id.Pos.String()}
			}
		}
	}
	for _, g := range folder.Generated {
		switch {
		case g.Name == p.typesFile(true) || g.Name == p.typesFile(false):
			p.typesFiles = append(p.typesFiles, g.Name)
			maps.Copy(p.sections, readSections(filepath.Join(p.dir, g.Name)))
		case touched[g.Name]:
			p.replaced = append(p.replaced, g)
		case visible(g.Name, g.Package):
			from, files := ", generated from "+sourceNames(g), []*gopkg.Generated{g}
			for _, id := range g.Idents {
				p.names[id.Name] = &owner{what: id.Pos.String() + from, files: files}
			}
			p.peers = append(p.peers, g)
		}
		delete(touched, g.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		path := filepath.Join(p.dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			fix := "move it, or choose another name with -o"
			if strings.HasPrefix(name, typesPrefix) {
				fix = "move it, since shared types need that name"
			}
			return fmt.Errorf("%s was not generated by clbindgen, so it stays as it is; %s", path, fix)
		}
	}
	return nil
}

func sourceNames(g *gopkg.Generated) string {
	var names []string
	for _, s := range g.Sources() {
		names = append(names, s.Path)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

func (p *goPackage) declares(name string) bool { return p.names[name] != nil }

// outdated reports whether all the files are due to be generated again. A clash
// with such a file may be over, and if not, its own run reports it.
func (p *goPackage) outdated(files []*gopkg.Generated) bool {
	for _, g := range files {
		stale, known := p.outdatedMap[g]
		if !known {
			stale = g.Outdated(p.dir)
			p.outdatedMap[g] = stale
		}
		if !stale {
			return false
		}
	}
	return len(files) > 0
}
