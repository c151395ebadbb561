package emit

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
)

// bindingsFile returns the file that binds programs. It adds the faults in their
// directives to g.faults, and then returns no file.
func (g *generator) bindingsFile(name string, programs []*program) ([]byte, error) {
	header := &gopkg.Generated{Package: g.pkg.name, Includes: g.pkg.folder.Includes[name], Uses: map[string]gopkg.Use{}}
	for goName, d := range commentedDecls(programs) {
		header.Uses[goName] = d.use
	}
	f := newFile(g.pkg)
	f.addVersionChecks(header.Uses)
	f.addOwnChecks(programs)
	for _, p := range programs {
		record := gopkg.Program{Name: p.Title(), Options: p.Options}
		for _, source := range p.Sources {
			record.Sources = append(record.Sources, g.pkg.folder.Sources[source])
		}
		header.Programs = append(header.Programs, record)
		f.addProgram(p, record.Sources, !g.cfg.NoSource)
		if err := f.addBinaries(p); err != nil {
			return nil, err
		}
		for i := range p.Kernels {
			g.newLauncher(p, i).addTo(f)
		}
	}
	if len(g.faults) > 0 {
		return nil, nil
	}
	for _, p := range g.generics {
		if p.variants[0].Output == name {
			g.addGeneric(f, p)
		}
	}
	g.addData(f, programs)
	f.addOrigin(g.pkg.folder.Origins[name])
	body, err := f.fragment()
	if err != nil {
		return nil, err
	}
	formatted, err := join(header, body)
	if err != nil {
		return nil, err
	}
	return f.verbatim.restore(formatted), nil
}

// addVersionChecks adds constants that compile only with a runtime and shared
// types that suit the file.
func (f file) addVersionChecks(uses map[string]gopkg.Use) {
	f.add("If this does not compile, the runtime and the clbindgen that generated this\nfile are of different versions. Match them and run go generate.",
		jen.Const().Id("_").Op("=").Add(rt("SupportsGenV"+strconv.Itoa(gopkg.Format))))
	if len(uses) == 0 {
		return
	}
	f.add("If this does not compile, the shared types have changed since this file was\ngenerated. Run go generate.",
		jen.Const().DefsFunc(func(defs *jen.Group) {
			for _, name := range slices.Sorted(maps.Keys(uses)) {
				defs.Id("_").Op("=").Id(gopkg.Stamp(name, uses[name].Fingerprint))
			}
		}))
}

// addProgram adds the exported variable for p.
func (f file) addProgram(p *program, sources []gopkg.Source, hasSource bool) {
	doc := p.GoName + " is the OpenCL program " + oneLine(p.Title())
	var names []string
	for _, s := range sources {
		names = append(names, oneLine(path.Base(s.Path)))
	}
	if len(names) > 0 {
		doc += ", from " + strings.Join(names, ", ")
	}
	embed := rt("Embed")
	if hasSource {
		embed = jen.Qual(sourcePath, "Embed")
	}
	f.add(doc+".\nIt is built for a device when one of its kernels is first launched there.",
		jen.Var().Id(p.GoName).Op("=").Add(embed).Call(jen.Id(p.specVar)))
}

// addBinaries adds a variable that embeds each of p's binaries.
func (f file) addBinaries(p *program) error {
	const forbidden = "\"'`*?<>|:\\"
	for i, name := range p.Binaries {
		if !fs.ValidPath(name) || strings.ContainsAny(name, forbidden) {
			return fmt.Errorf("cannot embed %s: it must be inside the package's folder, with none of %s in its name", name, forbidden)
		}
		pattern := strings.ReplaceAll(name, "[", "[[]")
		f.code.Anon("embed")
		f.add("", jen.Comment("//go:embed "+strconv.Quote(pattern)).Line().Var().Id(p.binaryVars[i]).String())
	}
	return nil
}
