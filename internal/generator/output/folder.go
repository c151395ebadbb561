// Package output does the generator's work on the disk. It reads the folder that
// bindings go in, decides which old files there are dead, and replaces files all
// or nothing, under a lock.
package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/generator/emit"
	"github.com/clbindgen/clbindgen/internal/gopkg"
)

// Read reads what is needed to generate programs into dir, which need not exist.
// remove names files that the caller wants removed.
func Read(dir string, programs []*bind.Program, remove []string) (*emit.Folder, error) {
	contents, err := gopkg.Read(dir)
	if err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	folder := &emit.Folder{
		Folder:    contents,
		Path:      dir,
		BaseName:  filepath.Base(abs),
		Exists:    map[string]bool{},
		TypesText: map[string][]byte{},
		Outdated:  func(g *gopkg.Generated) bool { return g.Outdated(dir) },
	}
	if folder.Sources, err = describeSources(dir, programs); err != nil {
		return nil, err
	}
	names := slices.Concat(emit.TypesFiles, remove)
	for _, p := range programs {
		names = append(names, p.Output)
	}
	for _, name := range names {
		folder.Exists[name] = exists(filepath.Join(dir, name))
	}
	for _, g := range contents.Generated {
		if !slices.Contains(emit.TypesFiles, g.Name) {
			continue
		}
		if folder.TypesText[g.Name], err = os.ReadFile(filepath.Join(dir, g.Name)); err != nil {
			return nil, err
		}
	}
	return folder, nil
}

func describeSources(dir string, programs []*bind.Program) (map[string]gopkg.Source, error) {
	sources := map[string]gopkg.Source{}
	for _, p := range programs {
		for _, path := range p.Sources {
			if _, done := sources[path]; done {
				continue
			}
			digest, err := gopkg.Digest(path)
			if err != nil {
				return nil, err
			}
			source := gopkg.Locate(dir, path)
			source.Digest = digest
			sources[path] = source
		}
	}
	return sources, nil
}

// exists reports whether anything may be at path, even a link that leads nowhere.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
