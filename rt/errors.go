package rt

import (
	"context"
	"errors"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Test for these with errors.Is, which also finds the error codes of package
// cl, and errors.ErrUnsupported for a feature that the device lacks.
var (
	// ErrNoDevice means that there is no OpenCL library, or no such device.
	ErrNoDevice = errs.ErrNoDevice
	// ErrClosed means that something was used after or during its Close.
	ErrClosed = errs.ErrClosed
	// ErrArgument means that a call was refused before the driver saw it.
	ErrArgument = errs.ErrArgument
	// ErrOutOfBounds means that a kernel leaves a buffer, or gives a function such as an
	// atomic an address that is not aligned. See [AccessError].
	ErrOutOfBounds = errors.New("out of bounds")
	// ErrNoBinary means that a program has no source, and no binary that fits.
	ErrNoBinary = errs.ErrNoBinary
)

// checkContext refuses a context that is nil or already done.
func checkContext(ctx context.Context) error {
	if ctx == nil {
		return errs.BadArgument("context.Context is nil")
	}
	return ctx.Err()
}
