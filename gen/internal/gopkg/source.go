package gopkg

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/clbindgen/clbindgen/internal/origin"
)

// Source is a file that was named on the command line.
type Source struct {
	// Path is relative to the package's folder, with forward slashes. For an
	// External source it is only a base name.
	Path string
	// External is set when the way from the folder to the file depends on the machine.
	External bool
	Digest   string
}

// Include is a file that a source includes, or that -include names.
type Include struct {
	// Name is its base name.
	Name   string
	Digest string
}

// Locate describes the source file at path for bindings in dir, without a Digest.
func Locate(dir, path string) Source {
	absDir, dirErr := filepath.Abs(dir)
	absPath, pathErr := filepath.Abs(path)
	rel, relErr := filepath.Rel(absDir, absPath)
	dependsOnMachine := !filepath.IsLocal(rel) && (filepath.IsAbs(dir) || filepath.IsAbs(path))
	if errors.Join(dirErr, pathErr, relErr) != nil || dependsOnMachine {
		return Source{Path: filepath.Base(path), External: true}
	}
	return Source{Path: filepath.ToSlash(rel)}
}

// Sources lists the sources of all the file's programs.
func (g *Generated) Sources() []Source {
	var all []Source
	for _, p := range g.Programs {
		all = append(all, p.Sources...)
	}
	return all
}

// Outdated reports whether one of the file's sources is known to have changed.
func (g *Generated) Outdated(dir string) bool {
	for _, s := range g.Sources() {
		if !s.External {
			if text, err := os.ReadFile(filepath.Join(dir, s.Path)); err != nil || origin.Digest(text) != s.Digest {
				return true
			}
		}
	}
	return false
}
