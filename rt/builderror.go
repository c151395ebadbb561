package rt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/buildlog"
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
func (d Diagnostic) String() string {
	if d.Check != "" && d.Severity == "error" {
		d.Message = d.Check + " differs on this device from the Go side; a macro or an option changes it"
	}
	return buildlog.Message(d).Position() + ": " + d.Severity + ": " + d.Message
}

// shownLines is how much of a log an error's text holds.
const shownLines = 10

// Error returns the first few errors, each on a line that starts with its position.
func (e *BuildError) Error() string {
	text := fmt.Sprintf("build %s for %s", e.Program, e.Device)
	if len(e.Options) > 0 {
		text += fmt.Sprintf(" with %q", e.Options)
	}
	var faults, checks []string
	for _, d := range e.Diagnostics {
		switch {
		case d.Severity != "error":
		case d.Check == "":
			faults = append(faults, d.String())
		default:
			checks = append(checks, d.String())
		}
	}
	// After a fault in the source, checks fail for no reason of their own.
	if len(faults) == 0 {
		faults = slices.Compact(checks)
	}
	if len(faults) > 0 {
		return text + ":\n" + excerpt(strings.Join(faults, "\n"))
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", text, e.cause, excerpt(e.Log)))
}

// Unwrap returns the driver's error, which holds its code.
func (e *BuildError) Unwrap() error { return e.cause }

func excerpt(log string) string {
	lines := strings.Split(log, "\n")
	if more := len(lines) - shownLines; more > 0 {
		lines = append(lines[:shownLines], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}
