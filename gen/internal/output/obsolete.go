package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/emit"
	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/bind"
)

// Leftovers is what becomes of the folder's bindings that a run does not write.
//
// Bindings hold a snapshot of their source, which may be its last copy. And nothing in
// a folder shows whether a script still writes a file there. So a file is removed only
// if the run binds all of it again.
type Leftovers struct {
	// Remove names the files that the run replaces, and the stubs of earlier runs.
	Remove []string
	// Obsolete says, by name, why a file that stays looks obsolete.
	Obsolete map[string]string
	// Notes names the files that the user should see to, if the run succeeds.
	Notes []string
}

// FindLeftovers judges the folder's files for a run that binds programs. pkg is the value of -pkg.
func FindLeftovers(folder *emit.Folder, pkg string, programs []*bind.Program) *Leftovers {
	r := newRun(folder, pkg, programs)
	left := &Leftovers{Obsolete: map[string]string{}}
	for _, g := range folder.Generated {
		switch {
		case r.outputs[g.Name]:
		case g.Link: // It leads to a file of another folder, whose header describes that folder.
		case g.Stub:
			left.Remove = append(left.Remove, g.Name)
		case len(g.Sources()) > 0:
			left.judge(r, g)
		}
	}
	return left
}

func (left *Leftovers) judge(r *run, g *gopkg.Generated) {
	path := filepath.Join(r.folder.Path, g.Name)
	clash := r.clash(g)
	isTakenOver := func(s gopkg.Source) bool { return r.isGone(s) || r.paths[s.Path] || r.bindsAgain(s) }
	switch {
	case clash != "" && allSources(g, isTakenOver):
		if loss := r.loss(g); loss != "" {
			left.Obsolete[g.Name] = loss // The clash is an error, which will say so.
		} else {
			left.Remove = append(left.Remove, g.Name)
		}
	case allSources(g, r.isGone):
		why := lastCopy(g.Sources()[0])
		left.Obsolete[g.Name] = why
		left.Notes = append(left.Notes, fmt.Sprintf("%s looks obsolete: %s; delete it if you do not need it", path, why))
	case clash != "":
		// This is an error too, unless g's sources have changed: then a kernel may have moved here.
		left.Notes = append(left.Notes, fmt.Sprintf("%s also declares %s; generate it again, or delete it if it is obsolete", path, clash))
	}
}

// A run is what one call of the generator binds.
type run struct {
	folder   *emit.Folder
	programs []*bind.Program
	// outputs holds the files that it writes, and goNames the names of its programs and kernels.
	outputs, goNames map[string]bool
	// sources holds its sources, and paths and digests those parts of them.
	sources        map[gopkg.Source]bool
	paths, digests map[string]bool
	// included holds the digests of the other files that it reads.
	included map[string]bool
	// forTests is set if it writes a test file, and external if that is in a package of its own.
	forTests, external bool
}

func newRun(folder *emit.Folder, pkg string, programs []*bind.Program) *run {
	r := &run{
		folder:   folder,
		programs: programs,
		outputs:  map[string]bool{},
		goNames:  map[string]bool{},
		sources:  map[gopkg.Source]bool{},
		paths:    map[string]bool{},
		digests:  map[string]bool{},
		included: map[string]bool{},
		forTests: gopkg.IsTest(programs[0].Output),
		external: strings.HasSuffix(pkg, "_test"),
	}
	for _, p := range programs {
		r.outputs[p.Output] = true
		r.goNames[p.GoName] = true
		for _, k := range p.Kernels {
			r.goNames[k.GoName] = true
		}
	}
	for _, s := range folder.Sources {
		r.sources[s], r.paths[s.Path], r.digests[s.Digest] = true, true, true
	}
	for _, includes := range folder.Includes {
		for _, include := range includes {
			r.included[include.Digest] = true
		}
	}
	return r
}

// clash returns a program or kernel that both the run and g declare, or "". It compares
// only files of one sort, so that bindings for tests never displace the package's own.
func (r *run) clash(g *gopkg.Generated) string {
	if gopkg.IsTest(g.Name) != r.forTests || strings.HasSuffix(g.Package, "_test") != r.external {
		return ""
	}
	for _, id := range g.Idents {
		if r.goNames[id.Name] {
			return id.Name
		}
	}
	return ""
}

// loss says what g has that the run's bindings lack, or returns "" if there is nothing.
func (r *run) loss(g *gopkg.Generated) string {
	if g.OldFormat {
		return "an older clbindgen wrote it, so it does not say which includes it holds"
	}
	for _, s := range g.Sources() {
		switch {
		case r.bindsAgain(s):
		case r.isGone(s):
			return lastCopy(s)
		default:
			return "it holds another version of " + s.Path
		}
	}
	for _, include := range g.Includes {
		if !r.included[include.Digest] && !r.digests[include.Digest] {
			return "it holds a version of " + include.Name + " that this run does not"
		}
	}
	for _, name := range g.Launchers {
		if !r.goNames[name] {
			return "it binds the same source, but also declares " + name
		}
	}
	for _, old := range g.Programs {
		if !slices.ContainsFunc(r.programs, func(p *bind.Program) bool { return slices.Equal(p.Options, old.Options) }) {
			return "it binds the same source with other options"
		}
	}
	return ""
}

// bindsAgain reports whether the run has s as a source, unchanged or only renamed.
func (r *run) bindsAgain(s gopkg.Source) bool {
	return r.sources[s] || r.digests[s.Digest] && (s.External || r.isGone(s))
}

func lastCopy(s gopkg.Source) string {
	return "its source " + s.Path + " is gone, and it may hold the last copy"
}

func (r *run) isGone(s gopkg.Source) bool {
	_, err := os.Stat(filepath.Join(r.folder.Path, s.Path))
	return !s.External && errors.Is(err, fs.ErrNotExist)
}

func allSources(g *gopkg.Generated, holds func(gopkg.Source) bool) bool {
	return !slices.ContainsFunc(g.Sources(), func(s gopkg.Source) bool { return !holds(s) })
}
