package rt

import (
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/rt/internal/load"
)

// BuildError is a program that a device's compiler or linker refused.
type BuildError struct {
	Program string
	Device  *Device
	Options []string
	// Log is all that the compiler wrote, with positions in the user's files.
	Log string
	// Diagnostics lists the messages in Log that have a position.
	Diagnostics []Diagnostic

	cause error
}

// Diagnostic is one message from a device's compiler.
type Diagnostic struct {
	// File is the user's own, whatever the driver calls it.
	File string
	// Line and Column count from 1, and are 0 if unknown.
	Line, Column int
	// Severity is "error", "warning" or "note".
	Severity string
	Message  string
	// Check is set when the device disagrees with the Go side about a layout. It
	// names what differs, such as "struct body" or "signature of kernel step",
	// and the position is where that is declared.
	Check string
}

// String returns "file:line:col: severity: message".
func (d Diagnostic) String() string { return buildlog.Message(d).String() }

// Error returns the first few errors, each on a line that starts with its position.
func (e *BuildError) Error() string {
	step := fmt.Sprintf("build %s for %s", e.Program, e.Device)
	if len(e.Options) > 0 {
		step += fmt.Sprintf(" with %q", e.Options)
	}
	messages := make([]buildlog.Message, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		messages[i] = buildlog.Message(d)
	}
	return buildlog.Summary(step, e.cause, e.Log, messages)
}

// Unwrap returns the driver's error, which holds its code.
func (e *BuildError) Unwrap() error { return e.cause }

func (b *build) newBuildError(refused *load.CompileError) *BuildError {
	e := &BuildError{Program: b.program.spec.Name, Device: b.device, Options: b.options(), Log: refused.Log, cause: refused.Cause}
	for _, m := range refused.Messages {
		e.Diagnostics = append(e.Diagnostics, Diagnostic(m))
	}
	return e
}

func isBuildError(err error) bool {
	var refused *BuildError
	return errors.As(err, &refused)
}
