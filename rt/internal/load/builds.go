package load

import (
	"errors"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// Build is one of the driver's programs for a [Program], which releases it.
type Build struct {
	Handle cl.Program
	Checks reading.Checks
	// Unchecked, unless it is empty, says why the build has fewer checks than were asked for.
	Unchecked string

	name    string // empty for the usual build
	program *Program
}

// The names of the builds of a whole program.
const (
	usualName   = "usual"
	generalName = "general"
	ownTextName = "as written"
)

// Name says, for a person, which of its program's builds b is.
func (b *Build) Name() string {
	switch p := b.program; {
	case b.name != "":
		return b.name
	case p.analysis.whyUnchecked != "":
		return ownTextName
	case p.hasOneBuild():
		return generalName
	}
	return usualName
}

// analysis is what is known about the code of the usual build.
type analysis struct {
	facts *reading.Facts // nil if nothing is
	// whyUnchecked is set if no build of the program has checks. Any facts still hold.
	whyUnchecked string
}

// builds is what a Program keeps beside its usual build.
type builds struct {
	general general
	plain   plain
	// loggedGaps holds the names of the kernels that LogGaps has logged.
	loggedGaps sync.Map

	sourceMu   sync.Mutex
	source     reading.Source // nil until the program has been read
	unreadable error          // why it cannot be

	mu       sync.Mutex // is never held during a build
	byKernel map[string]*kernelBuilds
	failures map[string][]string // by kernel; see noteFailure
	handles  []cl.Program        // of every build but the usual one
}

// Device returns where p was built.
func (p *Program) Device() *Device { return &p.device }

// Text returns the user's own text, as a compiler would be given it.
func (p *Program) Text() (text string, flags []string, positions buildlog.Map) {
	return p.text.Source, p.text.Flags, p.text.Positions
}

// Facts returns what is known about a kernel, or nil if its launches cannot be checked.
func (p *Program) Facts(kernel string) *reading.Kernel { return p.analysis.facts.Kernel(kernel) }

// Usual returns the build that most launches run. Its Handle is 0 if loading failed.
func (p *Program) Usual() *Build { return &p.usual }

// hasOneBuild reports whether every launch runs the usual build. Each build has its own copy
// of a program's variables, and of those in the objects that it links.
func (p *Program) hasOneBuild() bool {
	return p.analysis.whyUnchecked != "" || p.analysis.facts.HasState || p.isLinked()
}

// compileBuild builds a text that the front end has written, with any more flags than the program's.
func (p *Program) compileBuild(text reading.Text, moreFlags ...string) (*Build, error) {
	b := &Build{Checks: text.Checks, program: p}
	err := confirmFailure(func() (err error) {
		b.Handle, err = p.compileText(text.Source, moreFlags...)
		return err
	})
	if err != nil {
		return nil, refuse(refusedWithChecks, err)
	}
	p.keep(b.Handle)
	return b, nil
}

// writeText calls write with the source, which it reads if loading did not need to.
func (p *Program) writeText(write func(reading.Source) (reading.Text, error)) (reading.Text, error) {
	p.sourceMu.Lock()
	defer p.sourceMu.Unlock()
	if err := p.readOnce(); err != nil {
		return reading.Text{}, err
	}
	return write(p.source)
}

// usualBecause returns the usual build in the place of one that cannot be had.
func (p *Program) usualBecause(why string) *Build {
	b := p.usual
	b.Unchecked = why
	return &b
}

// report tells the traces about a build that a launch has needed.
func (p *Program) report(kernel string, origin Origin, began time.Time, err error) {
	if p.input.Report != nil {
		p.input.Report(kernel, origin, began, err)
	}
}

// keep has Release free a handle.
func (p *Program) keep(handle cl.Program) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handles = append(p.handles, handle)
}

// Release frees the driver's programs, if loading made any.
func (p *Program) Release() (err error) {
	for _, handle := range p.handles {
		err = errors.Join(err, handle.Release())
	}
	if p.usual.Handle != 0 {
		err = errors.Join(err, p.usual.Handle.Release())
	}
	return err
}
