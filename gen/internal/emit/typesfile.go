package emit

import (
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/clc"
)

// The files that hold shared types. What only tests need stays out of the package proper.
const (
	typesPrefix       = "clbindgen_types"
	packageTypes      = typesPrefix + ".go"
	testTypes         = typesPrefix + "_test.go"
	externalTestTypes = typesPrefix + "_external_test.go"
)

// TypesFiles lists the names of the files that can hold shared types.
var TypesFiles = []string{packageTypes, testTypes, externalTestTypes}

// typesFile names the file for a shared declaration.
func (p *goPackage) typesFile(onlyForTests bool) string {
	switch {
	case p.external:
		return externalTestTypes
	case onlyForTests:
		return testTypes
	}
	return packageTypes
}

// reserveSections drops the existing sections that no other bindings need. It
// reserves the names in the rest, unless this run has them among its own decls.
func (p *goPackage) reserveSections(decls map[string]*decl) {
	// Bindings made without -generic may use an alias, and need its generic struct as long
	// as that stays. The next run that writes the alias anew makes it a plain struct.
	for _, name := range slices.Sorted(maps.Keys(p.sections)) {
		if generic := p.sections[name].instanceOf; generic != "" && decls[name] == nil {
			p.users[generic] = append(p.users[generic], p.users[name]...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.sections)) {
		users := p.users[name]
		if len(users) == 0 {
			delete(p.sections, name)
		} else if decls[name] == nil {
			o := &owner{description: "the one from " + origin(name, users[0]) + ", generated for " + users[0].Name, files: users}
			for _, declared := range p.sections[name].declares {
				p.names[declared] = o
			}
		}
	}
}

// origin says where user, a file of bindings, got an existing shared declaration from.
func origin(name string, user *gopkg.Generated) string {
	use := user.Uses[name]
	return clc.Pos{File: use.File, Line: use.Line, Col: use.Col}.String()
}

// commentedDecls returns the programs' declarations by Go name. Of several that
// differ only in their comments, it picks the same one in any order.
func commentedDecls(programs []*program) map[string]*decl {
	picked := map[string]*decl{}
	for _, p := range programs {
		for _, d := range p.decls {
			if old := picked[d.name]; old == nil || d.use.Compare(old.use) < 0 {
				picked[d.name] = d
			}
		}
	}
	return picked
}

// typesFragments returns, by Go name, the shared declarations that the package
// needs after this run. Each run writes those that it needs and carries the
// others over, so the result is the same whatever the order of the runs.
func (g *generator) typesFragments() (map[string]fragment, error) {
	fragments := map[string]fragment{}
	for name, s := range g.pkg.sections {
		// This run can have taken one of its names only if its users are out of date.
		displaced := g.decls[name] == nil && slices.ContainsFunc(s.declares, g.pkg.generatedNow)
		if !displaced {
			fragments[name] = s.fragment
		}
	}
	for name, d := range commentedDecls(g.programs) {
		if g.keepsSection(d) {
			continue
		}
		f := newFile(g.pkg)
		f.addDecl(d)
		written, err := f.fragment()
		if err != nil {
			return nil, err
		}
		fragments[name] = written
	}
	return fragments, nil
}

// keepsSection reports whether the existing section for d is current, and is to stay. An
// alias of a generic struct beats a plain struct, since it serves the users of both.
// Otherwise it stays if other bindings have the definition that commentedDecls would pick.
func (g *generator) keepsSection(d *decl) bool {
	existing := g.pkg.sections[d.name]
	if existing == nil || existing.fingerprint != d.fingerprint {
		return false
	}
	wasAlias, isAlias := existing.instanceOf != "", d.instanceOf != nil
	return slices.ContainsFunc(g.pkg.users[d.name], func(user *gopkg.Generated) bool {
		use := user.Uses[d.name]
		_, usesGeneric := user.Uses[existing.instanceOf]
		switch {
		case user.OldFormat: // The section may be in its format too.
			return false
		case use.Fingerprint != d.fingerprint || usesGeneric != wasAlias:
			return false
		case wasAlias != isAlias:
			return wasAlias
		}
		return use.Compare(d.use) < 0
	})
}

// typesFiles returns the files of shared types, and removes those left empty.
func (g *generator) typesFiles() ([]File, error) {
	fragments, err := g.typesFragments()
	if err != nil {
		return nil, err
	}
	contents := map[string][]fragment{}
	for _, name := range g.pkg.typesFiles {
		contents[name] = nil
	}
	outsideTests := g.neededOutsideTests()
	for _, name := range slices.Sorted(maps.Keys(fragments)) {
		file := g.pkg.typesFile(!outsideTests[name])
		contents[file] = append(contents[file], fragments[name])
	}
	var files []File
	for name, list := range contents {
		out := File{Name: name}
		if len(list) > 0 {
			if out.Content, err = join(&gopkg.Generated{Package: g.pkg.name}, list...); err != nil {
				return nil, err
			}
		}
		files = append(files, out)
	}
	return files, nil
}

// neededOutsideTests returns the names of the shared declarations that a file
// other than a test needs.
func (g *generator) neededOutsideTests() map[string]bool {
	needed := map[string]bool{}
	for name, users := range g.pkg.users {
		needed[name] = slices.ContainsFunc(users, func(f *gopkg.Generated) bool { return !gopkg.IsTest(f.Name) })
	}
	for _, p := range g.programs {
		for _, d := range p.decls {
			needed[d.name] = needed[d.name] || !gopkg.IsTest(p.Output)
		}
	}
	for name, s := range g.pkg.sections {
		if s.instanceOf != "" && needed[name] {
			needed[s.instanceOf] = true
		}
	}
	return needed
}
