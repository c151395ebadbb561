package load

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Build is one of the driver's programs for a [Program], which releases it.
type Build struct {
	Handle cl.Program
	Checks reading.Checks
	// Unchecked, unless it is empty, says why the build has fewer checks than were asked for.
	Unchecked string

	program *Program
}

// builds is what a Program keeps beside its usual build.
type builds struct {
	// source is nil if the program has not been read.
	source reading.Source
	facts  *reading.Facts
	usual  Build

	mu sync.Mutex // is held while one of byKernel is made
	// byKernel holds each kernel's own builds. Each checks all that the one before it does.
	byKernel map[string][]kernelBuild
}

type kernelBuild struct {
	*Build
	requested bounds.ObjectSet
}

// Device returns where p was built.
func (p *Program) Device() *Device { return &p.device }

// Text returns the user's own text, as a compiler would be given it.
func (p *Program) Text() (text string, flags []string, positions buildlog.Map) {
	options, _ := clopt.Parse(p.input.Identity.Options) // Load has checked them.
	positions = buildlog.Map{Name: p.input.Spec.Name, Preamble: options.Lines, Lines: p.input.Spec.Lines}
	return options.Preamble + p.input.Spec.Source + "\n", options.Flags, positions
}

// Facts returns what is known about a kernel, or nil if its launches cannot be checked.
func (p *Program) Facts(kernel string) *reading.Kernel { return p.facts.Kernel(kernel) }

// Usual returns the build that most launches run.
func (p *Program) Usual() *Build { return &p.usual }

// BuildFor returns a build in which a kernel checks some objects. It may have to compile one.
// If there can be none, it returns one without checks, which says why.
func (p *Program) BuildFor(kernel string, checked bounds.ObjectSet) (*Build, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.byKernel[kernel] {
		if b.requested.Contains(checked) {
			return b.Build, nil
		}
		checked = checked.Union(b.requested)
	}
	text := p.source.Kernel(kernel, checked)
	b := &Build{Checks: text.Checks, program: p}
	var err error
	if b.Handle, err = p.compileText(text.Source); err != nil {
		b = &Build{Handle: p.Handle, Unchecked: fmt.Sprintf("it does not build with checks: %v", err), program: p}
		slog.Warn("clbindgen: kernel " + kernel + " is not checked: " + b.Unchecked)
	}
	if p.byKernel == nil {
		p.byKernel = map[string][]kernelBuild{}
	}
	p.byKernel[kernel] = append(p.byKernel[kernel], kernelBuild{b, checked})
	return b, nil
}

// read sets p.source and p.facts, if the program can be read.
func (p *Program) read() {
	if p.input.Spec.Reader == nil || !HasSource(p.input.Spec) || !p.device.HasCompiler {
		return
	}
	text, flags, positions := p.Text()
	input := reading.Input{
		Text: text, Flags: flags, Directives: map[string]reading.Directives{}, AskDevice: reading.RunProbe(p.runProbe).AskDevice,
		Place: func(line int) reading.Place {
			file, line := positions.Place(line)
			return reading.Place{File: file, Line: line}
		},
	}
	for _, k := range p.input.Spec.Kernels {
		input.Directives[k.Name] = k.Directives()
	}
	source, err := p.input.Spec.Reader(input)
	if err != nil {
		slog.Warn("clbindgen: program "+p.input.Spec.Name+" is not checked", reason(err))
		return
	}
	p.source, p.facts = source, source.Facts()
}

func (p *Program) runProbe(source, kernel string, output []byte) (err error) {
	probe, err := p.compileText(source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.Release()) }()
	return p.device.RunOnce(probe, kernel, nil, output)
}

// compileText builds another text with the flags of p, and without warnings. Its lines count
// as those of [Program.Text] do. The caller releases the result.
func (p *Program) compileText(text string) (cl.Program, error) {
	_, flags, positions := p.Text()
	flags = append(slices.DeleteFunc(flags, func(flag string) bool { return flag == "-Werror" }), "-w")
	input := Input{Spec: &spec.Program{Name: positions.Name, Source: text, Lines: positions.Lines}, Product: Executable}
	l := &loader{
		Program: &Program{input: input, device: p.device, isDerived: true},
		options: clopt.Set{Lines: positions.Preamble, Flags: flags},
		began:   time.Now(),
	}
	if err := l.fromSource(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, l.Log)
	}
	return l.Handle, nil
}

// Release frees the driver's programs, if loading made any.
func (p *Program) Release() (err error) {
	for _, list := range p.byKernel {
		for _, b := range list {
			if b.Handle != p.Handle {
				err = errors.Join(err, b.Handle.Release())
			}
		}
	}
	if p.Handle != 0 {
		err = errors.Join(err, p.Handle.Release())
	}
	return err
}
