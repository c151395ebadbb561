package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// chooseBinaries gives each program the files in -binaries that were built from
// it, and reports those that are stale or damaged.
func (o *options) chooseBinaries(c console, programs []*bind.Program) error {
	if o.binaries == "" {
		return nil
	}
	folder, err := o.binariesInPackage()
	if err != nil {
		return err
	}
	binaries, err := readBinaries(c, o.binaries)
	if err != nil {
		return err
	}
	var faults []error
	for _, p := range programs {
		identity := binfile.Identify(p.Spec)
		// Other go:generate lines may keep their programs in the same folder.
		var embedded []binary
		for _, b := range binaries[p.Spec.Name] {
			if err := b.Generated().Mismatch(identity); err != nil && b.Mismatch(identity) != nil {
				c.notef("not embedding %s: %v; run clbindgen compile again for %s", b.path, err, b.description)
			} else {
				embedded, p.Binaries = append(embedded, b), append(p.Binaries, path.Join(folder, filepath.Base(b.path)))
			}
		}
		if len(embedded) > 0 {
			o.reportChoicesWithoutBinary(c, &p.Spec, embedded)
		}
		switch {
		case len(p.Binaries) > 0:
		case o.noSource:
			faults = append(faults, fmt.Errorf("-no-source: %s has no binary of %s; run clbindgen compile with the same flags", o.binaries, p.Spec.Name))
		default:
			c.notef("%s has no binary of %s, so it will be built from source", o.binaries, p.Spec.Name)
		}
	}
	return errors.Join(faults...)
}

func (o *options) reportChoicesWithoutBinary(c console, s *spec.Program, embedded []binary) {
	for _, choice := range s.Choices {
		options := slices.Concat(s.Options, tuning.Options(s, &choice))
		mayServe := func(b binary) bool {
			return slices.Equal(b.Options, options) && (b.Kind == binfile.SPIRV || b.Target.Platform == choice.Platform)
		}
		if !slices.ContainsFunc(embedded, mayServe) {
			c.notef("%s has no binary of %s as it is tuned for %s; run clbindgen compile there, with -tuned", o.binaries, s.Name, choice.Device)
		}
	}
}

// A binary is a file that clbindgen compile wrote.
type binary struct {
	path, description string
	binfile.Header
}

// readBinaries returns the binaries in dir by the name of their program, and
// reports those that cannot be embedded.
func readBinaries(c console, dir string) (map[string][]binary, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	binaries := map[string][]binary{}
	for _, e := range entries {
		if path.Ext(e.Name()) != binfile.Extension {
			continue
		}
		name := filepath.Join(dir, e.Name())
		f, err := binfile.Read(name)
		if err == nil && !e.Type().IsRegular() {
			err = errors.New("a link, which Go cannot embed")
		}
		if err != nil {
			c.notef("not embedding %s: %v", name, err)
			continue
		}
		binaries[f.Program] = append(binaries[f.Program], binary{name, f.String(), f.Header})
	}
	return binaries, nil
}

// binariesInPackage returns the -binaries folder as go:embed names it.
func (o *options) binariesInPackage() (string, error) {
	pkg, err := filepath.Abs(o.dir)
	if err != nil {
		return "", err
	}
	dir, err := filepath.Abs(o.binaries)
	if err != nil {
		return "", err
	}
	folder, err := filepath.Rel(pkg, dir)
	if err != nil || !filepath.IsLocal(folder) {
		return "", usagef("-binaries %s: Go embeds only files within the package's folder, %s", o.binaries, o.dir)
	}
	return filepath.ToSlash(folder), nil
}
