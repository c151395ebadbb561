package emit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/goname"
)

// claimNames claims every package-level name, and reports the clashes.
func (g *generator) claimNames() {
	decls := g.mergeDecls()
	g.pkg.reserveSections(g.decls)
	for _, d := range decls {
		g.claimDecl(d)
	}
	for _, p := range g.programs {
		g.claimProgram(p)
	}
	for _, p := range g.generics {
		g.claimGeneric(p)
	}
	// Private names come last, since they can change to avoid the others.
	for _, p := range g.programs {
		p.specVar = g.privateName("spec" + p.GoName)
		for i := range p.Binaries {
			p.binaryVars = append(p.binaryVars, g.privateName("binary"+p.GoName+strconv.Itoa(i+1)))
		}
		for _, k := range p.Kernels {
			p.kernelVars = append(p.kernelVars, g.privateName("kernel"+goname.Capitalize(k.GoName)))
		}
	}
	g.faults = slices.Concat(g.faults, g.nameRules.Unused(), g.typeRules.Unused())
}

// mergeDecls fills in g.decls, and returns them in the programs' order. It
// reports the declarations that share a name but differ.
func (g *generator) mergeDecls() []*decl {
	g.decls = map[string]*decl{}
	var ordered []*decl
	for _, p := range g.programs {
		for _, d := range p.decls {
			old := g.decls[d.name]
			if old == nil {
				g.decls[d.name] = d
				ordered = append(ordered, d)
			} else if old.fingerprint != d.fingerprint {
				g.faults.At(d.pos, "%s%s differs from %s at %s%s, and both are %s in Go; %s",
					d.description, inProgram(p, old.program), old.description, old.pos, inProgram(old.program, p), d.name, d.renameAdvice())
			}
		}
	}
	return ordered
}

// inProgram returns words that tell p apart from other, for a message about
// text that both may include.
func inProgram(p, other *program) string {
	if p.Title() == other.Title() {
		return ""
	}
	return " (program " + p.Title() + ")"
}

// filePrefix returns the "FILE:" that limits a flag to p, if the run has other sources.
func (g *generator) filePrefix(p *program) string {
	hasOthers := slices.ContainsFunc(g.programs, func(other *program) bool { return other.Name != p.Name })
	if len(p.Sources) == 0 || !hasOthers {
		return ""
	}
	return filepath.Base(p.Sources[0]) + ":"
}

// renameAdvice tells the user which flag resolves a clash with d.
func (d *decl) renameAdvice() string {
	flag := "-type"
	if d.value != nil {
		flag = "-name"
	}
	prefix := ""
	if len(d.program.Sources) == 1 {
		prefix = filepath.Base(d.program.Sources[0]) + ":"
	}
	return fmt.Sprintf("rename one with %s %s%s=NAME", flag, prefix, d.cName)
}

func (g *generator) claimDecl(d *decl) {
	if users := g.usersOfOtherVersion(d); len(users) > 0 {
		g.faults.At(d.pos, "%s differs from the one at %s, generated for %s, and both are %s in Go; %s, add -variant, or %s",
			d.description, origin(d.name, users[0]), users[0].Name, d.name, d.renameAdvice(), g.pkg.deleteAdvice(users))
		return
	}
	advice := d.renameAdvice()
	if _, isOwn := g.ownName(d.name); isOwn && d.typ != nil {
		advice += fmt.Sprintf(", or use yours with -type %s=%s", d.cName, d.name)
	}
	g.claim(d.program, d.name, d.pos, d.description, advice)
	prefix := g.filePrefix(d.program)
	for i, name := range d.enumerators {
		e := d.typ.Enumerators[i]
		g.claim(d.program, name, e.Pos, "enumerator "+e.Name, "rename one with -name "+prefix+e.Name+"=NAME")
	}
}

// usersOfOtherVersion returns the bindings of other runs that will go on needing
// something else under d's name.
func (g *generator) usersOfOtherVersion(d *decl) []*gopkg.Generated {
	existing := g.pkg.sections[d.name]
	if existing == nil || existing.fingerprint == d.fingerprint {
		return nil
	}
	usesExisting := func(f *gopkg.Generated) bool { return f.Uses[d.name].Fingerprint == existing.fingerprint }
	var users, obsolete []*gopkg.Generated
	for _, f := range g.pkg.users[d.name] {
		if !usesExisting(f) {
			continue
		}
		users = append(users, f)
		if g.pkg.looksObsolete(f) {
			obsolete = append(obsolete, f)
		}
	}
	// If this run's bindings used the existing version too, a shared header has
	// changed, and the other runs come next. Until then their files do not compile.
	// No run comes for an obsolete file.
	if slices.ContainsFunc(g.pkg.replaced, usesExisting) {
		return obsolete
	}
	if g.pkg.allOutdated(users) {
		return nil
	}
	return users
}

// position returns the place to give for a fault that concerns the whole program.
func (p *program) position() clc.Pos {
	if len(p.Sources) > 0 {
		return clc.Pos{File: filepath.ToSlash(p.Sources[0])}
	}
	return clc.Pos{File: p.Name}
}

func (g *generator) claimProgram(p *program) {
	if !g.claim(p, p.GoName, p.position(), "program "+p.Title(), "name one with -program NAME or -variant NAME") {
		return // Its kernels would only repeat the message.
	}
	prefix := g.filePrefix(p)
	for _, k := range p.Kernels {
		advice := fmt.Sprintf("rename one with //clbindgen:name or -name %s%s=NAME, or leave it out with -skip %[1]s%[2]s", prefix, k.Name)
		if g.claim(p, k.GoName, k.Pos, "kernel "+k.Name, advice) && k.ArgsStruct {
			g.claim(p, k.GoName+"Args", k.Pos, "the arguments of kernel "+k.Name, advice)
		}
	}
}

// claim gives name to the thing described, or reports what has it already.
func (g *generator) claim(p *program, name string, pos clc.Pos, description, advice string) bool {
	if !g.pkg.taken(name) {
		g.pkg.names[name] = &owner{description: description + " at " + pos.String(), program: p}
		return true
	}
	old := g.pkg.names[name]
	other := old.description
	if old.program != nil {
		description += inProgram(p, old.program)
		other += inProgram(old.program, p)
	}
	if len(old.files) > 0 {
		advice += "; or " + g.pkg.deleteAdvice(old.files)
	}
	g.faults.At(pos, "%s is %s in Go, and so is %s; %s", description, name, other, advice)
	return false
}

// privateName claims a name that only generated code uses: the one preferred,
// or else a free one like it.
func (g *generator) privateName(preferred string) string {
	name := g.pkg.privateNames.Next(preferred)
	g.pkg.names[name] = &owner{}
	return name
}
