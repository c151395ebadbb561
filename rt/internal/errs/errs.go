// Package errs makes the runtime's errors, for package rt and the packages
// below it. Package rt documents and exports the kinds.
package errs

import (
	"errors"
	"fmt"
)

// The kinds of error.
var (
	ErrNoDevice = errors.New("no OpenCL device")
	ErrClosed   = errors.New("closed")
	ErrArgument = errors.New("invalid argument")
	ErrNoBinary = errors.New("no usable program binary")
)

// refusal is an error of some kind whose message does not repeat the kind.
type refusal struct {
	kind error
	text string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

// BadArgument returns an error that matches [ErrArgument].
func BadArgument(format string, args ...any) error {
	return &refusal{ErrArgument, fmt.Sprintf(format, args...)}
}

// Unsupported returns an error that matches errors.ErrUnsupported.
func Unsupported(device fmt.Stringer, feature string) error {
	return &refusal{errors.ErrUnsupported, fmt.Sprintf("%s does not support %s", device, feature)}
}

// Closed returns an error that matches [ErrClosed], for a kind of thing such as
// "buffer".
func Closed(kind string) error { return fmt.Errorf("%s is %w", kind, ErrClosed) }

// OtherContext refuses a thing that belongs to another context than the queue.
func OtherContext(kind string) error {
	return BadArgument("%s belongs to another context; to share it between devices, open their queues from one rt.NewContext", kind)
}

// Annotate puts the name of an operation before the error it returns, if any.
func Annotate(err *error, operation string) {
	if *err != nil {
		*err = fmt.Errorf("%s: %w", operation, *err)
	}
}
