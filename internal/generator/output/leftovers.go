package output

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/generator/emit"
	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// Leftovers lists the generated files in the folder that are dead once programs
// are written. pkg is the value of -pkg.
//
// A script, or a go:generate line of another folder, may write any file here, and
// nothing in the folder shows it. So that no line of this folder writes a file
// is never enough: one of the three tests below must also hold.
func Leftovers(folder *emit.Folder, lines Lines, pkg string, programs []*bind.Program) ([]string, error) {
	r := newRun(folder, lines, pkg, programs)
	if err := lines.CheckOneWriter(r.outputs); err != nil {
		return nil, err
	}
	var names []string
	for _, g := range folder.Generated {
		if r.isDead(g) {
			names = append(names, g.Name)
		}
	}
	return names, nil
}

// A run is what the current run and the folder's lines write.
type run struct {
	folder *emit.Folder
	lines  Lines
	// linesOutputs holds the files that the lines write, and outputs those that this run does.
	linesOutputs, outputs map[string]bool
	// sources holds this run's programs by each of their sources, without its digest.
	sources map[gopkg.Source][]*bind.Program
	// goNames holds the names of its programs and kernels.
	goNames map[string]bool
	// forTests is set if it writes a test file, and external if that is in a package of its own.
	forTests, external bool
}

func newRun(folder *emit.Folder, lines Lines, pkg string, programs []*bind.Program) *run {
	r := &run{
		folder:       folder,
		lines:        lines,
		linesOutputs: lines.Outputs(),
		outputs:      map[string]bool{},
		sources:      map[gopkg.Source][]*bind.Program{},
		goNames:      map[string]bool{},
		forTests:     gopkg.IsTest(programs[0].Output),
		external:     strings.HasSuffix(pkg, "_test"),
	}
	for _, p := range programs {
		r.outputs[p.Output] = true
		for _, path := range p.Sources {
			s := folder.Sources[path]
			s.Digest = ""
			r.sources[s] = append(r.sources[s], p)
		}
		r.goNames[p.GoName] = true
		for _, k := range p.Kernels {
			r.goNames[k.GoName] = true
		}
	}
	return r
}

func (r *run) isDead(g *gopkg.Generated) bool {
	switch {
	case r.outputs[g.Name]:
		return false
	case g.Link: // It leads to a file of another folder, whose header describes that folder.
		return false
	case g.Stub:
		return true
	case len(g.Sources()) == 0 || r.linesOutputs[g.Name]:
		return false
	}
	return r.lostItsLine(g) || r.isReplaced(g) || r.lostItsSources(g)
}

// lostItsLine reports whether a line of this folder wrote g and none does now,
// and either its sources are gone or this run, one of those lines, binds one.
func (r *run) lostItsLine(g *gopkg.Generated) bool {
	if !g.ByGoGenerate || !r.lines.Known() {
		return false
	}
	if allSources(g, r.isGone) {
		return true
	}
	for name := range r.outputs {
		if !r.linesOutputs[name] {
			return false
		}
	}
	return r.inSamePackage(g) && slices.ContainsFunc(g.Sources(), r.binds)
}

// isReplaced reports whether this run takes g's place, as after a change of -o or
// -program or a renamed source. It declares some of the same names, so the two
// cannot both stay, and each of g's sources is gone or bound by it with the same options.
func (r *run) isReplaced(g *gopkg.Generated) bool {
	if !r.inSamePackage(g) || gopkg.IsTest(g.Name) != r.forTests {
		return false
	}
	if !slices.ContainsFunc(g.Idents, func(id gopkg.Ident) bool { return r.goNames[id.Name] }) {
		return false
	}
	for _, old := range g.Programs {
		for _, s := range old.Sources {
			if !r.isGone(s) && !r.bindsWith(s, old.Options) {
				return false
			}
		}
	}
	return true
}

// lostItsSources reports whether g's sources were in this folder and are all
// gone, in a folder that go generate has no part in. A script that go generate
// runs may make its sources and delete them afterwards.
func (r *run) lostItsSources(g *gopkg.Generated) bool {
	usesGoGenerate := slices.ContainsFunc(r.folder.Files, func(f *gopkg.File) bool { return f.RunsGenerators })
	if usesGoGenerate || os.Getenv("GOFILE") != "" {
		return false
	}
	return allSources(g, func(s gopkg.Source) bool {
		// A missing folder may be one that is not checked out, or not yet built.
		parent := filepath.Dir(filepath.Join(r.folder.Path, s.Path))
		return filepath.IsLocal(s.Path) && r.isGone(s) && exists(parent)
	})
}

// inSamePackage tells a package from its external tests, which may each bind one source.
func (r *run) inSamePackage(g *gopkg.Generated) bool {
	return strings.HasSuffix(g.Package, "_test") == r.external
}

func (r *run) isGone(s gopkg.Source) bool {
	return !s.External && !exists(filepath.Join(r.folder.Path, s.Path))
}

func (r *run) binds(s gopkg.Source) bool {
	s.Digest = ""
	return len(r.sources[s]) > 0
}

func (r *run) bindsWith(s gopkg.Source, options []string) bool {
	s.Digest = ""
	return slices.ContainsFunc(r.sources[s], func(p *bind.Program) bool { return slices.Equal(p.Options, options) })
}

func allSources(g *gopkg.Generated, holds func(gopkg.Source) bool) bool {
	return !slices.ContainsFunc(g.Sources(), func(s gopkg.Source) bool { return !holds(s) })
}
