package gen

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/gopkg"
	"github.com/clbindgen/clbindgen/parser"
)

// A generator gives everything its Go name, and then writes the files.
type generator struct {
	*rules
	faults
	pkg      *goPackage
	programs []*program
	enums    map[enumKey]*decl
	// shared holds this run's declarations, once each, by Go name.
	shared map[string]*decl
	// users lists, by Go name, the other bindings that need a shared declaration.
	users map[string][]*gopkg.Generated
}

// declare claims every package-level name, and reports the clashes.
func (g *generator) declare() {
	g.enums, g.shared, g.users = map[enumKey]*decl{}, map[string]*decl{}, map[string][]*gopkg.Generated{}
	for _, p := range g.programs {
		g.collect(p)
	}
	g.settle()
	var decls []*decl
	for _, p := range g.programs {
		for _, d := range p.decls {
			if old, ok := g.shared[d.name]; !ok {
				g.shared[d.name], decls = d, append(decls, d)
			} else if old.fingerprint != d.fingerprint {
				g.at(d.pos, "%s%s differs from %s at %s%s, and both are %s in Go; %s",
					d.what, inProgram(p, old.program), old.what, old.pos, inProgram(old.program, p), d.name, d.fix())
			}
		}
	}
	g.keepSections()
	for _, d := range decls {
		g.declareShared(d)
	}
	for _, p := range g.programs {
		g.declareProgram(p)
	}
	// Private names go last, and step aside for all the others.
	for _, p := range g.programs {
		p.specVar = g.private("spec" + p.goName)
		for i := range p.Binaries {
			p.binaryVars = append(p.binaryVars, g.private("binary"+p.goName+strconv.Itoa(i+1)))
		}
		for _, k := range p.kernels {
			k.handle = g.private("kernel" + capital(k.goName))
		}
	}
	g.faults = slices.Concat(g.faults, g.names.unused(), g.types.unused())
}

// inProgram tells p apart from other, for text that both may include.
func inProgram(p, other *program) string {
	if p.title() == other.title() {
		return ""
	}
	return " (program " + p.title() + ")"
}

// scope returns the prefix that limits a flag to p, where the run has other sources.
func (g *generator) scope(p *program) string {
	if len(p.Sources) == 0 || !slices.ContainsFunc(g.programs, func(other *program) bool { return other.Name != p.Name }) {
		return ""
	}
	return filepath.Base(p.Sources[0]) + ":"
}

func (d *decl) fix() string {
	flag := "-type"
	if d.value != nil {
		flag = "-name"
	}
	scope := ""
	if len(d.program.Sources) == 1 {
		scope = filepath.Base(d.program.Sources[0]) + ":"
	}
	return fmt.Sprintf("rename one with %s %s%s=NAME", flag, scope, d.key)
}

// keepSections drops the shared declarations that no other bindings need, and
// reserves the names of those that this run does not declare itself.
func (g *generator) keepSections() {
	for _, peer := range g.pkg.peers {
		for name := range peer.Uses {
			g.users[name] = append(g.users[name], peer)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.pkg.sections)) {
		s, users := g.pkg.sections[name], g.users[name]
		if len(users) == 0 {
			delete(g.pkg.sections, name)
		} else if g.shared[name] == nil {
			for _, declared := range s.declares {
				g.pkg.names[declared] = &owner{what: "the one from " + s.origin + ", generated for " + users[0].Name, files: users}
			}
		}
	}
}

func (g *generator) declareShared(d *decl) {
	if s := g.pkg.sections[d.name]; s != nil && s.fingerprint != d.fingerprint {
		uses := func(f *gopkg.Generated) bool { return f.Uses[d.name].Fingerprint == s.fingerprint }
		users := slices.DeleteFunc(slices.Clone(g.users[d.name]), func(f *gopkg.Generated) bool { return !uses(f) })
		// If these bindings agreed with the others before, a shared header has
		// changed and the others come next. Until then they do not compile.
		if len(users) > 0 && !slices.ContainsFunc(g.pkg.replaced, uses) && !g.pkg.outdated(users) {
			g.at(d.pos, "%s differs from the one at %s, generated for %s, and both are %s in Go; %s, add -variant, or delete %[3]s if it is out of date",
				d.what, s.origin, users[0].Name, d.name, d.fix())
			return
		}
	}
	g.claim(d.program, d.name, d.pos, d.what, d.fix())
	for i, name := range d.enumerators {
		e := d.typ.Enumerators[i]
		g.claim(d.program, name, e.Pos, "enumerator "+e.Name, "rename one with -name "+g.scope(d.program)+e.Name+"=NAME")
	}
}

func (g *generator) declareProgram(p *program) {
	p.goName = exported(p.Name) + p.suffix() + "Program"
	pos := parser.Pos{File: p.Name}
	if len(p.Sources) > 0 {
		pos.File = filepath.ToSlash(p.Sources[0])
	}
	if !g.claim(p, p.goName, pos, "program "+p.title(), "name one with -program NAME or -variant NAME") {
		return // its kernels would only repeat the message
	}
	scope := g.scope(p)
	for _, k := range p.kernels {
		if k.goName = k.name; k.name == "" {
			k.goName = exported(k.Name)
		}
		k.goName = g.names.rename(&p.Program, k.goName, k.Name) + p.suffix()
		fix := fmt.Sprintf("rename one with //clbindgen:name or -name %s%s=NAME, or leave it out with -skip %[1]s%[2]s", scope, k.Name)
		if g.claim(p, k.goName, k.Pos, "kernel "+k.Name, fix) && k.args {
			g.claim(p, k.goName+"Args", k.Pos, "the arguments of kernel "+k.Name, fix)
		}
	}
}

// claim gives name to what, or reports whose it is already.
func (g *generator) claim(p *program, name string, pos parser.Pos, what, fix string) bool {
	old := g.pkg.names[name]
	if old == nil || g.pkg.outdated(old.files) {
		g.pkg.names[name] = &owner{what: what + " at " + pos.String(), program: p}
		return true
	}
	other := old.what
	if old.program != nil {
		what, other = what+inProgram(p, old.program), other+inProgram(old.program, p)
	}
	if len(old.files) > 0 {
		fix += "; or delete " + old.files[0].Name + " if it is out of date"
	}
	g.at(pos, "%s is %s in Go, and so is %s; %s", what, name, other, fix)
	return false
}

func (g *generator) private(name string) string {
	name = fresh(name, "_", func(name string) bool {
		old := g.pkg.names[name]
		return old != nil && !g.pkg.outdated(old.files)
	})
	g.pkg.names[name] = &owner{}
	return name
}
