package command

import (
	"fmt"
	"io"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/load"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Kernel is a kernel object with the arguments of a launch.
type Kernel struct {
	// Launcher holds the work size, and the arguments that have changed.
	Launcher *cl.Launcher
	// Memory holds the buffer or image for each parameter, or nil.
	Memory []Memory
	Spec   *spec.Kernel

	// Program holds the kernel, and Options are all those that it was built with.
	Program *spec.Program
	Options []string
	// Footprints has an entry for each parameter, once checked mode has read the
	// kernel's source. Otherwise it is nil, and only the declarations say what the
	// launch may touch.
	Footprints []Footprint

	// The rest is for checked mode alone.

	// Loaded is the build that the kernel is from, and Numbers holds its arguments.
	Loaded  *load.Program
	Numbers *bounds.Launch
	// NewAccessError returns an *rt.AccessError.
	NewAccessError func(BadAccess) error
	// Attached, unless it is nil, is closed with the kernel object.
	Attached io.Closer
}

// Again is the error with which a monitor has a launch start over, and so bind its arguments
// to the Kernel's Launcher anew. Prepare, unless it is nil, is called first, with no lock held.
type Again struct{ Prepare func() }

func (*Again) Error() string { return "the launch must be tried again" }

// BadAccess is an access outside some memory.
type BadAccess struct {
	// Kernel and Name are names in OpenCL C, of which Name is the memory's.
	Kernel, Name string
	File         string
	Line         int
	WorkItem     [3]int
	Dims         int // of the launch
	Write        bool
	// Offset is where the access starts, and Size is that of the memory. They are in bytes,
	// as is ElementSize, which is 0 if the memory has no elements.
	Offset, Size, ElementSize int
	// HasRun is false if the launch was refused.
	HasRun bool
	// What, unless it is empty, follows the verb in the message.
	What string
}

// Footprint is what one launch may do to the memory of one argument.
type Footprint struct{ Reads, Writes ByteRange }

// ByteRange is the bytes of an argument in [From, To). It may be empty, and may
// reach past the argument's end.
type ByteRange struct{ From, To int }

// ArgumentError is an argument of a launch that the driver refused.
type ArgumentError struct {
	Index int
	Err   error
}

func (e *ArgumentError) Error() string { return fmt.Sprintf("argument %d: %v", e.Index+1, e.Err) }
func (e *ArgumentError) Unwrap() error { return e.Err }
