package rt

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// fromSource compiles the program, and links it if it has other parts.
func (l *loader) fromSource() error {
	p := l.program
	l.step("building from source")
	inputs, err := l.parts()
	if err != nil {
		return err
	}
	if p.product == library {
		return l.link("-create-library", inputs)
	}
	handle, err := l.owner.handle.CreateProgramWithSource(l.set.Preamble + p.spec.Source + "\n")
	if err != nil {
		return err
	}
	switch {
	case p.product == object:
		return l.conclude(handle, l.compile(handle))
	case len(inputs) == 0:
		return l.conclude(handle, handle.Build(l.device.id, l.flags()))
	}
	if err = l.judge(handle, l.compile(handle)); err == nil {
		err = l.link("", append([]cl.Program{handle}, inputs...))
	}
	l.owner.postpone(handle.Release()) // What was linked is good either way.
	return err
}

// parts builds what the program links, all at once.
func (l *loader) parts() ([]cl.Program, error) {
	builds := make([]*build, len(l.linked))
	for i, part := range l.linked {
		builds[i] = part.start(l.owner, l.device)
	}
	handles, faults := make([]cl.Program, len(builds)), make([]error, len(builds))
	for i, b := range builds {
		faults[i] = b.await(context.Background())
		handles[i] = b.handle
	}
	return handles, errors.Join(faults...)
}

func (l *loader) headerNames() []string { return slices.Sorted(maps.Keys(l.program.headers)) }

// compile makes handle an object.
func (l *loader) compile(handle cl.Program) (err error) {
	var headers []cl.Header
	defer func() {
		for _, h := range headers {
			err = errors.Join(err, h.Program.Release())
		}
	}()
	for _, name := range l.headerNames() {
		header, err := l.owner.handle.CreateProgramWithSource(l.program.headers[name] + "\n")
		if err != nil {
			return err
		}
		headers = append(headers, cl.Header{Name: name, Program: header})
	}
	return handle.Compile(l.device.id, l.flags(), headers)
}

func (l *loader) link(options string, inputs []cl.Program) error {
	return l.conclude(l.owner.handle.LinkProgram(l.device.id, options, inputs))
}

// conclude takes over handle, which may be zero, after the last step.
func (l *loader) conclude(handle cl.Program, result error) error {
	err := l.judge(handle, result)
	if err == nil {
		l.adopt(handle, OriginSource)
	} else if handle != 0 {
		l.owner.postpone(handle.Release()) // The build's own failure is the one to report.
	}
	return err
}

// judge keeps the log of a step, and makes a BuildError of its result if that
// is the compiler's verdict.
func (l *loader) judge(handle cl.Program, result error) error {
	p := l.program
	positions := buildlog.Map{Name: p.spec.Name, Preamble: l.set.Lines, Lines: p.spec.Lines, Headers: l.headerNames()}
	log, messages := positions.Read(l.logOf(handle))
	if l.log != "" && log != "" {
		l.log += "\n"
	}
	l.log += log
	if result == nil {
		return nil
	}
	l.step("the build failed", reason(result))
	// Drivers agree on no one code for a fault in the source.
	if code := cl.Error(0); !errors.As(result, &code) || code == cl.OutOfHostMemory || code == cl.OutOfResources {
		return result
	}
	verdict := &BuildError{Program: p.spec.Name, Device: l.device, Options: l.options(), Log: l.log, cause: result}
	for _, m := range messages {
		verdict.Diagnostics = append(verdict.Diagnostics, Diagnostic(m))
	}
	return verdict
}
