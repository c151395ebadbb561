package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/cmd/clbindgen/internal/progress"
	"github.com/clbindgen/clbindgen/internal/format/atomicwrite"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// runCompile writes a binary file for each program, device and tuned choice.
func runCompile(c console, args []string) error {
	portable, architectures := false, ""
	o, err := parseOptions(args, flag{name: "spirv", set: func(*options, string) error {
		portable = true
		return nil
	}}, flag{name: "arch", arg: "LIST", set: func(_ *options, v string) error { return setOnce(&architectures, v) }})
	switch {
	case err != nil:
		return err
	case o.Binaries == "":
		return usagef("compile needs -binaries DIR, the folder to write to")
	case portable && architectures != "":
		return usagef("-arch is for NVIDIA's machine code, and not for -spirv")
	}
	bindings, err := o.load(c)
	if err != nil {
		return err
	}
	programs := bindings.Programs()
	named := map[string]bool{}
	for _, p := range programs {
		if named[p.Name] {
			return usagef("two programs are named %s; join their files with -program, or rename one", p.Name)
		}
		named[p.Name] = true
	}
	builders := []*builder{{label: "SPIR-V", kind: binfile.SPIRV}}
	if !portable {
		if builders, err = deviceBuilders(architectures); err != nil {
			return err
		}
	}
	var jobs []*job
	for i, p := range programs {
		stop := progress.Start(c.stderr, "compiling %s (%d of %d)", p.Name, i+1, len(programs))
		jobs = append(jobs, o.compile(&programs[i], builders)...)
		stop()
	}
	var changes []atomicwrite.Change
	var faults []error
	for _, j := range jobs {
		for _, note := range j.notes {
			c.notef("%s for %s: %s", j.program.Name, j.label, note)
		}
		if faults = append(faults, j.err); j.change.Path != "" {
			changes = append(changes, j.change)
		}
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
	return o.writeBinaries(c, changes, jobs)
}

// A job is one file to make.
type job struct {
	*builder
	program *spec.Program
	choice  *spec.Choice
	path    string

	change atomicwrite.Change // zero if the file is up to date
	notes  []string
	err    error
}

// compile runs the builders in parallel. It leaves alone a file that is up to
// date, because drivers make other bytes each time and the file would change.
func (o *options) compile(s *spec.Program, builders []*builder) (jobs []*job) {
	var group sync.WaitGroup
	for _, b := range builders {
		for _, choice := range b.choices(s) {
			added := tuning.Options(s, choice)
			header := binfile.Header{Program: s.Name, Kind: b.kind, Target: b.target, Identity: binfile.Identify(*s), Added: len(added)}
			header.Options = slices.Concat(s.Options, added)
			j := &job{builder: b, program: s, choice: choice, path: filepath.Join(o.Binaries, header.Name())}
			if slices.ContainsFunc(jobs, func(other *job) bool { return other.path == j.path }) {
				continue // Two devices have the same macros.
			}
			jobs = append(jobs, j)
			old, err := binfile.Read(j.path)
			switch {
			case err == nil && old.Mismatch(header.Identity) == nil && b.wouldMake(old, s):
			case o.check && err == nil && old.IsOlder():
				j.err = fmt.Errorf("%s, for %s, is stale: its format is older, and has no checks; run clbindgen compile", j.path, b.label)
			case o.check:
				j.err = fmt.Errorf("%s, for %s, is missing or stale; run clbindgen compile", j.path, b.label)
			default:
				j.change.Path = j.path
				if err == nil {
					j.change.Before, _ = old.Encode() // It was just decoded.
				}
				group.Go(func() { j.change.After, j.notes, j.err = b.build(*s, choice, header) })
			}
		}
	}
	group.Wait()
	return jobs
}

func (o *options) writeBinaries(c console, changes []atomicwrite.Change, jobs []*job) error {
	if err := os.MkdirAll(o.Binaries, 0o777); err != nil {
		return err
	}
	lock := atomicwrite.LockFolder(o.Binaries)
	defer lock.Unlock()
	lock.ClearTemporaries(func(_, name string) bool { return filepath.Ext(name) == binfile.Extension })
	removals, err := o.supersededBinaries(jobs)
	if err != nil {
		return err
	}
	if err := atomicwrite.Apply(slices.Concat(changes, removals)); err != nil {
		return err
	}
	for _, change := range changes {
		fmt.Fprintln(c.stdout, change.Path)
	}
	for _, change := range removals {
		c.notef("removed %s, whose tuned choice is no longer in %s", change.Path, o.Tuned)
	}
	return nil
}

// supersededBinaries returns the removal of each file that the same jobs made for an earlier
// tuned choice. Files that users have saved themselves have other names, and stay.
func (o *options) supersededBinaries(jobs []*job) (removals []atomicwrite.Change, err error) {
	if o.Tuned == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(o.Binaries)
	for _, e := range entries {
		path := filepath.Join(o.Binaries, e.Name())
		if filepath.Ext(path) != binfile.Extension || slices.ContainsFunc(jobs, func(j *job) bool { return j.path == path }) {
			continue
		}
		f, err := binfile.Read(path)
		if err != nil || f.Added == 0 || f.Name() != e.Name() {
			continue
		}
		if slices.ContainsFunc(jobs, func(j *job) bool { return j.program.Name == f.Program && j.target == f.Target }) {
			before, _ := f.Encode() // It was just decoded.
			removals = append(removals, atomicwrite.Change{Path: path, Before: before})
		}
	}
	return removals, err
}
