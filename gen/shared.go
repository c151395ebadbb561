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

// before reports whether one origin's file sorts before another's. Where two
// files define the same type, the first supplies the comments.
func before(a, b string) bool {
	a, _, _ = strings.Cut(a, ":")
	b, _, _ = strings.Cut(b, ":")
	return a < b
}

// typesFile returns the file of shared types, or nil if it would be empty.
func (g *generator) typesFile() ([]byte, error) {
	for _, p := range g.programs {
		for _, d := range p.decls {
			if before(d.origin(), g.shared[d.name].origin()) {
				g.shared[d.name] = d
			}
		}
	}
	sections := map[string]*section{}
	for name, s := range g.pkg.sections {
		// This run has taken a name only if the section's users are out of date.
		if !slices.ContainsFunc(s.declares, func(n string) bool { return g.taken(n) && g.shared[name] == nil }) {
			sections[name] = s
		}
	}
	for name, d := range g.shared {
		if s := sections[name]; s != nil && s.fingerprint == d.fingerprint && before(s.origin, d.origin()) {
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
	if len(sections) == 0 {
		return nil, nil
	}
	var body strings.Builder
	imports := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		body.WriteString(sections[name].text + "\n")
		maps.Copy(imports, sections[name].imports)
	}
	return assemble(gopkg.Header(g.pkg.name, nil), imports, body.String())
}

// taken reports whether this run declares name.
func (g *generator) taken(name string) bool {
	o := g.pkg.names[name]
	return o != nil && o.program != nil
}
