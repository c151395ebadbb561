package command

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt/cl"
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
