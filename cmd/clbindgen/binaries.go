package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/binfile"
)

// chooseBinaries gives each program the files in -binaries that were built from
// it, and reports those that are stale or damaged.
func (o *options) chooseBinaries(c console, programs []gen.Program) error {
	if o.binaries == "" {
		return nil
	}
	folder, err := o.binariesInPackage()
	if err != nil {
		return err
	}
	specs, err := o.specs(programs)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(o.binaries)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	wanted := make([]binfile.Identity, len(specs))
	for i, s := range specs {
		wanted[i] = binfile.Identify(s)
	}
	for _, e := range entries {
		if path.Ext(e.Name()) != binfile.Extension {
			continue
		}
		name := filepath.Join(o.binaries, e.Name())
		f, err := binfile.Read(name)
		if err == nil && !e.Type().IsRegular() {
			err = errors.New("a link, which Go cannot embed")
		}
		if err != nil {
			c.notef("not embedding %s: %v", name, err)
			continue
		}
		for i, s := range specs {
			// Other go:generate lines may keep their programs in the same folder.
			if f.Program != s.Name {
				continue
			}
			if err := f.Mismatch(wanted[i]); err != nil {
				c.notef("not embedding %s: %v; run clbindgen compile again for %s", name, err, f)
			} else {
				programs[i].Binaries = append(programs[i].Binaries, path.Join(folder, e.Name()))
			}
		}
	}
	var faults []error
	for i, p := range programs {
		switch {
		case len(p.Binaries) > 0:
		case o.config.NoSource:
			faults = append(faults, fmt.Errorf("-no-source: %s has no binary of %s; run clbindgen compile with the same flags", o.binaries, specs[i].Name))
		default:
			c.notef("%s has no binary of %s, so it will be built from source", o.binaries, specs[i].Name)
		}
	}
	return errors.Join(faults...)
}

// binariesInPackage returns the -binaries folder as go:embed names it.
func (o *options) binariesInPackage() (string, error) {
	pkg, err := filepath.Abs(o.config.Dir)
	if err != nil {
		return "", err
	}
	dir, err := filepath.Abs(o.binaries)
	if err != nil {
		return "", err
	}
	folder, err := filepath.Rel(pkg, dir)
	if err != nil || !filepath.IsLocal(folder) {
		return "", usagef("-binaries %s: Go embeds only files within the package's folder, %s", o.binaries, o.config.Dir)
	}
	return filepath.ToSlash(folder), nil
}

// inspectBinaries prints each file's header as a JSON object.
func inspectBinaries(w io.Writer, patterns []string) error {
	names, err := expand(".", patterns)
	for _, name := range names {
		err = errors.Join(err, inspectBinary(w, name))
	}
	return err
}

func inspectBinary(w io.Writer, name string) error {
	f, err := binfile.Read(name)
	if missing := new(fs.PathError); errors.As(err, &missing) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(struct {
		File     string `json:"file"`
		Format   int    `json:"format"`
		CodeSize int    `json:"code_size"`
		SPIRV    string `json:"spirv_version,omitempty"`
		binfile.Header
	}{filepath.ToSlash(name), binfile.Version, len(f.Code), f.SPIRVVersion(), f.Header})
}
