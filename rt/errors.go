package rt

import (
	"errors"
	"fmt"
)

// Test for these with errors.Is, which also finds the error codes of package
// cl, and errors.ErrUnsupported for a feature that the device lacks.
var (
	// ErrNoDevice means that there is no OpenCL library, or no such device.
	ErrNoDevice = errors.New("no OpenCL device")
	// ErrClosed means that something was used after or during its Close.
	ErrClosed = errors.New("closed")
	// ErrArgument means that a call was refused before the driver saw it.
	ErrArgument = errors.New("invalid argument")
	// ErrNoBinary means that a program has no source, and no binary that fits.
	ErrNoBinary = errors.New("no usable program binary")
)

// refusal is an error of some kind whose message does not repeat the kind.
type refusal struct {
	kind error
	text string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

func badArgument(format string, args ...any) error {
	return &refusal{ErrArgument, fmt.Sprintf(format, args...)}
}

func unsupported(d *Device, feature string) error {
	return &refusal{errors.ErrUnsupported, fmt.Sprintf("%s does not support %s", d, feature)}
}

// annotate puts the name of an operation before the error it returns, if any.
func annotate(err *error, operation string) {
	if *err != nil {
		*err = fmt.Errorf("%s: %w", operation, *err)
	}
}
