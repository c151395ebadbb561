package gen

import (
	"go/ast"
	goparser "go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// A section is the text of one shared declaration, up to and including its stamp.
// Each run rewrites the sections that it needs and carries the others over, so
// the file ends up the same whatever the order of the runs.
type section struct {
	text                string
	fingerprint, origin string
	declares            []string
	imports             map[string]string
}

// readSections returns the sections of a file of shared types. A damaged file
// has none: every run puts its own back.
func readSections(name string) map[string]*section {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	syntax, err := goparser.ParseFile(token.NewFileSet(), name, text, goparser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	imports := map[string]string{}
	for _, i := range syntax.Imports {
		importPath, _ := strconv.Unquote(i.Path.Value)
		if i.Name != nil {
			imports[i.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
	}
	sections := map[string]*section{}
	s, start := &section{imports: map[string]string{}}, syntax.Name.End()
	for _, d := range syntax.Decls {
		if d, ok := d.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			start = d.End()
			continue
		}
		if name, ok := s.add(d, imports); ok {
			s.text = string(text[start-syntax.FileStart : d.End()-syntax.FileStart])
			sections[name] = s
			s, start = &section{imports: map[string]string{}}, d.End()
		}
	}
	return sections
}

// add notes what d declares and imports. If d is the stamp, it returns the section's name.
func (s *section) add(d ast.Decl, imports map[string]string) (name string, done bool) {
	literal := ""
	ast.Inspect(d, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if id, ok := n.X.(*ast.Ident); ok && imports[id.Name] != "" {
				s.imports[id.Name] = imports[id.Name]
			}
		case *ast.BasicLit:
			literal = n.Value
		}
		return true
	})
	for _, id := range gopkg.Declared(d) {
		if name, fingerprint, ok := gopkg.ParseStamp(id.Name); ok && len(s.declares) > 0 && name == s.declares[0] {
			s.fingerprint = fingerprint
			s.origin, _ = strconv.Unquote(literal)
			return name, true
		}
		s.declares = append(s.declares, id.Name)
	}
	return "", false
}

// firstDecls returns, by Go name, the definition that supplies the comments.
func firstDecls(programs []*program) map[string]*decl {
	first := map[string]*decl{}
	for _, p := range programs {
		for _, d := range p.decls {
			if old := first[d.name]; old == nil || d.use.Compare(old.use) < 0 {
				first[d.name] = d
			}
		}
	}
	return first
}

// sections returns the shared declarations that the package needs after this run.
func (g *generator) sections() (map[string]*section, error) {
	sections := map[string]*section{}
	for name, s := range g.pkg.sections {
		// This run has taken a name only if the section's users are out of date.
		if !slices.ContainsFunc(s.declares, func(n string) bool { return g.taken(n) && g.shared[name] == nil }) {
			sections[name] = s
		}
	}
	for name, d := range firstDecls(g.programs) {
		earlier := func(peer *gopkg.Generated) bool {
			return peer.Uses[name].Fingerprint == d.fingerprint && peer.Uses[name].Compare(d.use) < 0
		}
		if s := sections[name]; s != nil && s.fingerprint == d.fingerprint && slices.ContainsFunc(g.users[name], earlier) {
			continue
		}
		f := newFile(g.pkg)
		f.shared(d)
		text, err := f.text()
		if err != nil {
			return nil, err
		}
		sections[name] = &section{text: text, imports: f.imports}
	}
	return sections, nil
}

// typesFiles returns the files of shared types, and removes those left empty.
func (g *generator) typesFiles() ([]File, error) {
	sections, err := g.sections()
	if err != nil {
		return nil, err
	}
	proper := firstDecls(slices.DeleteFunc(slices.Clone(g.programs), func(p *program) bool { return gopkg.IsTest(p.Output) }))
	held := map[string][]*section{}
	for _, name := range g.pkg.typesFiles {
		held[name] = nil
	}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		onlyTests := proper[name] == nil && !slices.ContainsFunc(g.users[name], func(f *gopkg.Generated) bool { return !gopkg.IsTest(f.Name) })
		file := g.pkg.typesFile(onlyTests)
		held[file] = append(held[file], sections[name])
	}
	var files []File
	for name, list := range held {
		var body strings.Builder
		imports := map[string]string{}
		for _, s := range list {
			body.WriteString(s.text + "\n")
			maps.Copy(imports, s.imports)
		}
		out := File{Name: name}
		if len(list) > 0 {
			if out.Content, err = assemble(gopkg.Header(g.pkg.name, nil, nil), imports, body.String()); err != nil {
				return nil, err
			}
		}
		files = append(files, out)
	}
	return files, nil
}

// taken reports whether this run declares name.
func (g *generator) taken(name string) bool {
	o := g.pkg.names[name]
	return o != nil && o.program != nil
}
