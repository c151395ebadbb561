package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/internal/binfile"
	"github.com/clbindgen/clbindgen/internal/generator/output"
	"github.com/clbindgen/clbindgen/internal/progress"
	"github.com/clbindgen/clbindgen/internal/spirv"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A builder makes binary files of one kind, for one target.
type builder struct {
	label  string
	kind   binfile.Kind
	target binfile.Target
	build  func(spec.Program) ([]byte, error)
}

// runCompile writes a binary file for each program and device.
func runCompile(c console, args []string) error {
	portable := false
	o, err := parseOptions(args, flag{name: "spirv", set: func(*options, string) error {
		portable = true
		return nil
	}})
	if err != nil {
		return err
	}
	if o.binaries == "" {
		return usagef("compile needs -binaries DIR, the folder to write to")
	}
	bound, err := o.bind()
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, p := range bound.Programs {
		if named[p.Spec.Name] {
			return usagef("two programs are named %s; join their files with -program, or rename one", p.Spec.Name)
		}
		named[p.Spec.Name] = true
	}
	builders := []builder{{label: "SPIR-V", kind: binfile.SPIRV, build: buildSPIRV}}
	if !portable {
		if builders, err = deviceBuilders(); err != nil {
			return err
		}
	}
	var changes []output.Change
	var faults []error
	for i, p := range bound.Programs {
		stop := progress.Start(c.stderr, "compiling %s (%d of %d)", p.Spec.Name, i+1, len(bound.Programs))
		made, err := o.compile(p.Spec, builders)
		stop()
		changes = append(changes, made...)
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		if len(builders) > 1 && !o.check {
			c.notef("to compile for one device only, set CLBINDGEN_DEVICE")
		}
		return err
	}
	if o.check {
		return nil
	}
	if err := writeBinaries(o.binaries, changes); err != nil {
		return err
	}
	for _, ch := range changes {
		fmt.Fprintln(c.stdout, ch.Path)
	}
	return nil
}

func writeBinaries(dir string, changes []output.Change) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	lock := output.LockFolder(dir)
	defer lock.Unlock()
	lock.ClearTemporaries()
	return output.Apply(changes)
}

// compile runs the builders in parallel. It leaves out those whose file is up to
// date, because drivers make other bytes each time and the file would change.
func (o *options) compile(s spec.Program, builders []builder) ([]output.Change, error) {
	changes, faults := make([]output.Change, len(builders)), make([]error, len(builders))
	var group sync.WaitGroup
	for i, b := range builders {
		header := binfile.Header{Program: s.Name, Kind: b.kind, Target: b.target}
		path := filepath.Join(o.binaries, header.Name())
		old, err := binfile.Read(path)
		switch {
		case err == nil && old.Target == b.target && old.Mismatch(binfile.Identify(s)) == nil:
		case o.check:
			faults[i] = fmt.Errorf("%s, for %s, is missing or stale; run clbindgen compile", path, b.label)
		default:
			changes[i].Path = path
			if err == nil {
				changes[i].OnDisk, _ = old.Encode() // It was just decoded.
			}
			group.Go(func() { changes[i].After, faults[i] = b.build(s) })
		}
	}
	group.Wait()
	return slices.DeleteFunc(changes, func(ch output.Change) bool { return ch.Path == "" }), errors.Join(faults...)
}

// deviceBuilders returns a builder for the device that CLBINDGEN_DEVICE names,
// or else one for each sort of device that has a compiler.
func deviceBuilders() ([]builder, error) {
	devices, err := rt.Devices()
	if err != nil {
		return nil, err
	}
	if os.Getenv("CLBINDGEN_DEVICE") != "" {
		q, err := rt.Open()
		if err != nil {
			return nil, err
		}
		devices = []*rt.Device{q.Device()}
		if err := q.Close(); err != nil {
			return nil, err
		}
	}
	var builders []builder
	for _, d := range devices {
		info := d.Info()
		target := binfile.NewTarget(info.Platform.Name, info.Name, info.DriverVersion, info.Platform.Version, info.Version)
		if info.Available && info.Compiler && !slices.ContainsFunc(builders, func(b builder) bool { return b.target == target }) {
			builders = append(builders, builder{d.String(), binfile.Native, target, func(s spec.Program) ([]byte, error) { return buildOn(d, s) }})
		}
	}
	if len(builders) == 0 {
		return nil, fmt.Errorf("no device here has a compiler (found %v); -spirv needs none", devices)
	}
	return builders, nil
}

func buildOn(d *rt.Device, s spec.Program) ([]byte, error) {
	q, err := d.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d, err)
	}
	p := rt.Embed(s)
	data, err := p.Binary(context.Background(), q)
	return data, errors.Join(err, p.Close(), q.Close())
}

func buildSPIRV(s spec.Program) ([]byte, error) {
	code, err := spirv.Compile(s)
	if err != nil {
		return nil, err
	}
	f := binfile.File{Code: code, Header: binfile.Header{
		Program: s.Name, Kind: binfile.SPIRV, Identity: binfile.Identify(s), Kernels: binfile.Kernels(s.Kernels),
	}}
	return f.Encode()
}
