package gen

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/gopkg"
)

const (
	rtPath   = "github.com/clbindgen/clbindgen/rt"
	specPath = rtPath + "/spec"
)

// A file is a run of declarations under construction. It keeps its own imports,
// because the file of shared types is put together from several runs' text.
type file struct {
	pkg     *goPackage
	code    *jen.File
	imports map[string]string // from name to path
}

func newFile(pkg *goPackage) *file {
	f := &file{pkg: pkg, code: jen.NewFile("p"), imports: map[string]string{}}
	f.code.NoFormat = true
	return f
}

// importName returns what the package at importPath is called. An import may
// not share a name with anything in the package.
func (p *goPackage) importName(importPath string) string {
	return fresh(path.Base(importPath), "pkg", p.declares)
}

// qualify imports a package and returns one of its names.
func (f *file) qualify(importPath, name string) string {
	local := f.pkg.importName(importPath)
	f.imports[local] = importPath
	return local + "." + name
}

func (f *file) rt(name string) *jen.Statement     { return jen.Id(f.qualify(rtPath, name)) }
func (f *file) unsafe(name string) *jen.Statement { return jen.Id(f.qualify("unsafe", name)) }

// add appends a declaration, with a doc comment unless that is empty.
func (f *file) add(doc string, decl jen.Code) {
	f.code.Line()
	if doc != "" {
		f.code.Id(docComment(doc))
	}
	f.code.Add(decl)
}

// text returns the declarations, not yet formatted.
func (f *file) text() (string, error) {
	var b strings.Builder
	err := f.code.Render(&b)
	return strings.TrimPrefix(b.String(), "package p\n"), err
}

// assemble returns a formatted Go file.
func assemble(header string, imports map[string]string, body string) ([]byte, error) {
	var groups [2]bytes.Buffer // the standard library, then the runtime
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		importPath, group := imports[name], &groups[0]
		if strings.Contains(importPath, ".") {
			group = &groups[1]
		}
		if name == path.Base(importPath) {
			name = ""
		}
		fmt.Fprintf(group, "%s %q\n", name, importPath)
	}
	if len(imports) > 0 {
		header += fmt.Sprintf("\nimport (\n%s\n%s)\n", &groups[0], &groups[1])
	}
	out, err := format.Source([]byte(header + body))
	if err != nil {
		return nil, fmt.Errorf("generated Go does not parse, which is a bug in clbindgen: %w", err)
	}
	return out, nil
}

func (g *generator) files() ([]File, error) {
	outputs := map[string][]*program{}
	for _, p := range g.programs {
		outputs[p.Output] = append(outputs[p.Output], p)
	}
	var files []File
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		content, err := g.bindings(outputs[name])
		if err != nil {
			return nil, err
		}
		files = append(files, File{name, content})
	}
	if len(g.faults) > 0 {
		return nil, errors.Join(g.faults...)
	}
	types, err := g.typesFiles()
	if err != nil {
		return nil, err
	}
	files = append(files, types...)
	for _, old := range g.pkg.replaced {
		if outputs[old.Name] == nil {
			files = append(files, File{Name: old.Name})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// bindings returns the file that binds programs. It records faults in directives.
func (g *generator) bindings(programs []*program) ([]byte, error) {
	f := newFile(g.pkg)
	f.add("If this does not compile, the runtime and the clbindgen that generated this\nfile are of different versions. Match them and run go generate.",
		jen.Const().Id("_").Op("=").Add(f.rt("SupportsGenV1")))
	uses := map[string]gopkg.Use{}
	for name, d := range firstDecls(programs) {
		uses[name] = d.use
	}
	if len(uses) > 0 {
		f.add("If this does not compile, the shared types have changed since this file was\ngenerated. Run go generate.",
			jen.Const().DefsFunc(func(defs *jen.Group) {
				for _, name := range slices.Sorted(maps.Keys(uses)) {
					defs.Id("_").Op("=").Id(gopkg.Stamp(name, uses[name].Fingerprint))
				}
			}))
	}
	var records []gopkg.Program
	var data []byte
	for _, p := range programs {
		record, err := p.record(g.pkg.dir)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
		if err := f.program(p, record); err != nil {
			return nil, err
		}
		for _, k := range p.kernels {
			f.kernel(p, k, &g.faults)
		}
		data = f.appendSpec(data, p)
	}
	if len(g.faults) > 0 {
		return nil, nil
	}
	body, err := f.text()
	if err != nil {
		return nil, err
	}
	out, err := assemble(gopkg.Header(g.pkg.name, records, uses), f.imports, body)
	return slices.Concat(out, []byte("\n"+gopkg.DataMarker+"\n"), data), err
}

// record returns what the file's header says about p.
func (p *program) record(dir string) (gopkg.Program, error) {
	record := gopkg.Program{Name: p.title(), Options: p.Options}
	for _, name := range p.Sources {
		source := gopkg.Locate(dir, name)
		var err error
		if source.Digest, err = gopkg.Digest(name); err != nil {
			return record, err
		}
		record.Sources = append(record.Sources, source)
	}
	return record, nil
}
