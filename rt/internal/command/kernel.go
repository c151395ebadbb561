package command

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/load"
	"github.com/clbindgen/clbindgen/rt/internal/order"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Kernel is a kernel object with the arguments of a launch.
type Kernel struct {
	// Launcher holds the work size, and the arguments that have changed.
	Launcher *cl.Launcher
	// Checks is nil unless the kernel in Launcher has checks on the device.
	Checks *Checks
	// Memory holds the buffer or image for each parameter, or nil.
	Memory []Memory
	// Order holds what the launch may do to that memory.
	Order order.Launch
	Spec  *spec.Kernel

	// Program holds the kernel, and Options are all those that it was built with.
	Program *spec.Program
	Options []string
	// Loaded is that program on the queue's device. Facts is nil if it has none for the kernel.
	Loaded *load.Program
	Facts  *reading.Kernel
	// Unchecked says why the launch is not wholly checked. It is empty if it is, or if the kernel
	// is marked as unchecked.
	Unchecked []string
	// Build is the name of the build that Launcher's kernel is from, and Checked the names of the
	// objects that it checks there.
	Build, Checked string

	used kernelUses
}

// Checks describes the checks of one of the driver's kernel objects.
type Checks struct {
	// RecordsIndex is that of the argument for the buffer of records. The next is for the number
	// of the launch's record there.
	RecordsIndex int
	// Explain returns the error for a record with a fault, of a launch in so many dimensions.
	Explain func(r *reading.Record, dims int) error

	batch uint64 // that of the buffer of records which the kernel object holds, or 0
}

// ArgumentError is an argument of a launch that the driver refused.
type ArgumentError struct {
	Index int
	Err   error
}

func (e *ArgumentError) Error() string { return fmt.Sprintf("argument %d: %v", e.Index+1, e.Err) }
func (e *ArgumentError) Unwrap() error { return e.Err }
