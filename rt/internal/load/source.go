package load

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// CompileError is a program that the device's compiler or linker refused, and
// would refuse again. The program's Log has all that they wrote.
type CompileError struct {
	Messages []buildlog.Message
	Cause    error // the driver's
}

func (e *CompileError) Error() string { return e.Cause.Error() }

var signedFunctions atomic.Uint64

// signedArithmetic returns a function for the quirk LinksOneSPIRVVersion. Nothing calls it,
// so a static one would be dropped. It has a new name each time instead.
func signedArithmetic() string {
	return fmt.Sprintf("\n#undef int\nint __clbindgen_signed%d(int __n) { return __n + 1; }\n", signedFunctions.Add(1))
}

// fromSource compiles the program, and links it if it has other parts.
func (l *loader) fromSource() (err error) {
	l.debug("building from source")
	var parts []cl.Program
	if l.input.BuildParts != nil {
		if parts, err = l.input.BuildParts(); err != nil {
			return err
		}
	}
	if l.input.Product == Library {
		return l.link("-create-library", parts)
	}
	text := l.options.Preamble + l.input.Spec.Source + "\n"
	if l.device.Quirks.LinksOneSPIRVVersion && (l.input.Product == Object || len(parts) > 0) {
		text += signedArithmetic()
	}
	handle, err := l.device.Context.CreateProgramWithSource(text)
	if err != nil {
		return err
	}
	switch {
	case l.input.Product == Object:
		return l.finish(handle, l.compile(handle))
	case len(parts) == 0:
		return l.finish(handle, handle.Build(l.device.Handle, l.flags()))
	}
	if err = l.checkStep(handle, l.compile(handle)); err == nil {
		err = l.link("", append([]cl.Program{handle}, parts...))
	}
	l.device.Scope.Postpone(handle.Release()) // What was linked is good either way.
	return err
}

func (l *loader) headerNames() []string { return slices.Sorted(maps.Keys(l.input.Headers)) }

// compile makes handle an object.
func (l *loader) compile(handle cl.Program) (err error) {
	var headers []cl.Header
	defer func() {
		for _, h := range headers {
			err = errors.Join(err, h.Program.Release())
		}
	}()
	for _, name := range l.headerNames() {
		header, err := l.device.Context.CreateProgramWithSource(l.input.Headers[name] + "\n")
		if err != nil {
			return err
		}
		headers = append(headers, cl.Header{Name: name, Program: header})
	}
	return handle.Compile(l.device.Handle, l.flags(), headers)
}

func (l *loader) link(options string, inputs []cl.Program) error {
	return l.finish(l.device.Context.LinkProgram(l.device.Handle, options, inputs))
}

// finish takes over handle, which may be zero, and the result of the last step.
func (l *loader) finish(handle cl.Program, result error) error {
	err := l.checkStep(handle, result)
	if err == nil {
		l.kernels = l.input.Spec.Kernels
		l.succeed(handle, FromSource)
	} else if handle != 0 {
		l.device.Scope.Postpone(handle.Release()) // The build's own failure is the one to report.
	}
	return err
}

// checkStep adds what the compiler or linker wrote to the log. It returns the
// step's result, as a CompileError if the source is to blame.
func (l *loader) checkStep(handle cl.Program, result error) error {
	positions := buildlog.Map{Name: l.input.Spec.Name, Preamble: l.options.Lines, Lines: l.input.Spec.Lines, Headers: l.headerNames()}
	log, messages := positions.Read(l.buildLog(handle))
	if l.Log != "" && log != "" {
		l.Log += "\n"
	}
	l.Log += log
	if result == nil {
		return nil
	}
	l.debug("the build failed", reason(result))
	// Drivers agree on no one code for a fault in the source, so any code will do
	// except a lack of memory.
	var code cl.Error
	if !errors.As(result, &code) || code == cl.OutOfHostMemory || code == cl.OutOfResources {
		return result
	}
	return &CompileError{Messages: messages, Cause: result}
}
