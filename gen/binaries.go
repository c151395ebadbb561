package gen

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/programtext"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// chooseBinaries gives each program the files in -binaries that were built from
// it, and reports those that are stale or damaged.
func (c *Config) chooseBinaries(programs []*bind.Program) error {
	if c.Binaries == "" {
		return nil
	}
	folder, err := c.binariesInPackage()
	if err != nil {
		return err
	}
	binaries, err := c.readBinaries()
	if err != nil {
		return err
	}
	var faults []error
	for _, p := range programs {
		p.Binaries, p.Spec.Facts = nil, nil
		// Other go:generate lines may keep their programs in the same folder.
		var embedded []binary
		for _, b := range binaries[p.Spec.Name] {
			if err := b.mismatch(&p.Spec); err != nil {
				c.notef("not embedding %s: %v; run clbindgen compile again for %s", b.path, err, b.File)
				continue
			}
			embedded, p.Binaries = append(embedded, b), append(p.Binaries, path.Join(folder, filepath.Base(b.path)))
			if b.IsOlder() {
				faults = append(faults, c.supportOlder(&p.Spec, b))
			}
		}
		if len(embedded) > 0 {
			c.reportChoicesWithoutBinary(&p.Spec, embedded)
		}
		switch {
		case len(p.Binaries) > 0:
		case c.NoSource:
			faults = append(faults, fmt.Errorf("-no-source: %s has no binary of %s; run clbindgen compile with the same flags", c.Binaries, p.Spec.Name))
		default:
			c.notef("%s has no binary of %s, so it will be built from source", c.Binaries, p.Spec.Name)
		}
	}
	return errors.Join(faults...)
}

func (c *Config) reportChoicesWithoutBinary(s *spec.Program, embedded []binary) {
	for _, choice := range s.Choices {
		options := slices.Concat(s.Options, tuning.Options(s, &choice))
		mayServe := func(b binary) bool {
			return slices.Equal(b.Options, options) && (b.Kind == binfile.SPIRV || b.Target.Platform == choice.Platform)
		}
		if !slices.ContainsFunc(embedded, mayServe) {
			c.notef("%s has no binary of %s as it is tuned for %s; run clbindgen compile there, with -tuned", c.Binaries, s.Name, choice.Device)
		}
	}
}

// A binary is a file that clbindgen compile wrote.
type binary struct {
	path string
	*binfile.File
}

// mismatch says why b is not a build of a program, with or without added options.
func (b binary) mismatch(s *spec.Program) error {
	identity := binfile.Identify(*s)
	if err := b.Generated().Mismatch(identity); err != nil && b.Mismatch(identity) != nil {
		return err
	}
	return b.DirectivesMismatch(s.Kernels)
}

// supportOlder reports a binary that has neither checks nor facts. If the runtime will have no
// source to find the facts in, it adds them to s.
func (c *Config) supportOlder(s *spec.Program, b binary) error {
	c.notef("%s is from an earlier clbindgen; running clbindgen compile again for %s adds the device's checks", b.path, b.File)
	if !c.NoSource || slices.ContainsFunc(s.Facts, func(f spec.Facts) bool { return slices.Equal(f.Options, b.Options) }) {
		return nil
	}
	text, err := programtext.New(s, b.Options)
	if err != nil {
		return fmt.Errorf("%s: %w", b.path, err)
	}
	agreed, err := text.AgreedFacts(device.Read, programtext.MaxReadings)
	if err != nil {
		c.notef("until then, launches of %s are neither checked nor rounded up: %v", s.Name, err)
		s.Facts = append(s.Facts, spec.Facts{Options: b.Options, JSON: "null"})
		return nil
	}
	data, err := json.Marshal(agreed.Facts)
	s.Facts = append(s.Facts, spec.Facts{Options: b.Options, JSON: string(data)})
	return err
}

// readBinaries returns the files in c.Binaries by the name of their program, and
// reports those that cannot be embedded.
func (c *Config) readBinaries() (map[string][]binary, error) {
	entries, err := os.ReadDir(c.Binaries)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	binaries := map[string][]binary{}
	for _, e := range entries {
		if path.Ext(e.Name()) != binfile.Extension {
			continue
		}
		name := filepath.Join(c.Binaries, e.Name())
		f, err := binfile.Read(name)
		if err == nil {
			_, err = f.Verify()
		}
		if err == nil && !e.Type().IsRegular() {
			err = errors.New("a link, which Go cannot embed")
		}
		if err != nil {
			c.notef("not embedding %s: %v", name, err)
			continue
		}
		binaries[f.Program] = append(binaries[f.Program], binary{name, f})
	}
	return binaries, nil
}

// binariesInPackage returns the -binaries folder as go:embed names it.
func (c *Config) binariesInPackage() (string, error) {
	pkg, err := filepath.Abs(c.dir())
	if err != nil {
		return "", err
	}
	dir, err := filepath.Abs(c.Binaries)
	if err != nil {
		return "", err
	}
	folder, err := filepath.Rel(pkg, dir)
	if err != nil || !filepath.IsLocal(folder) {
		return "", configErrorf("-binaries %s: Go embeds only files within the package's folder, %s", c.Binaries, c.dir())
	}
	return filepath.ToSlash(folder), nil
}
