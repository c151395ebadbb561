// Package cl is a thin layer over the OpenCL library, which it loads at run
// time. It needs no SDK, headers or C compiler.
//
// Only these names are for users:
//
//   - [Error] and its codes, to test errors with errors.Is;
//   - the handles [Device], [Context], [Queue], [Mem], [Sampler] and [Event], with their
//     Retain and Release, to share objects with other libraries;
//   - [Queue.FillBuffer] and [Sync], which stand for such a library in package rt's example.
//
// The rest is exported only for the runtime, and any release may change it. The functions
// check nothing that C would not: a stale handle or a short slice can crash the process.
// Package rt is the safe way in.
//
// Names follow the OpenCL specification without the cl prefix, and size_t is
// int. Functions that enqueue a command take a [Sync].
//
// Without cgo, launches on amd64 go through a few lines of assembly. The build
// tag noasm turns that off, for a portable path that is a little slower.
package cl

import (
	"unsafe"
)

// Handles to the driver's objects. Zero is the null handle.
type (
	// Platform is a cl_platform_id.
	Platform uintptr
	// Device is a cl_device_id.
	Device uintptr
	// Context is a cl_context.
	Context uintptr
	// Queue is a cl_command_queue.
	Queue uintptr
	// Mem is a cl_mem: a buffer or an image.
	Mem uintptr
	// Sampler is a cl_sampler.
	Sampler uintptr
	// Program is a cl_program.
	Program uintptr
	// Kernel is a cl_kernel.
	Kernel uintptr
	// Event is a cl_event.
	Event uintptr
)

// Sync holds the events of one command.
type Sync struct {
	// Waits must all complete before the command starts.
	Waits []Event
	// Done, unless nil, receives the command's event, which the caller releases.
	Done *Event
}

// enqueue calls a function whose last three arguments are the events.
//
//go:uintptrescapes
func (s Sync) enqueue(f *function, args ...uintptr) error {
	return f.status(s.call(f, args, nil))
}

// call appends the events to args, then the address of status if there is one.
func (s Sync) call(f *function, args []uintptr, status *int32) uintptr {
	frame := frames.Get().(*frame)
	defer frames.Put(frame)
	frame.waits = append(frame.waits[:0], s.Waits...)
	frame.event, frame.result = 0, 0
	all := append(append(frame.args[:0], args...),
		uintptr(len(s.Waits)), uintptr(first(frame.waits)), addressIf(s.Done != nil, unsafe.Pointer(&frame.event)))
	if status != nil {
		all = append(all, frame.resultAddress())
	}
	result := f.invoke(all)
	if status != nil {
		*status = int32(frame.result)
	}
	if frame.event != 0 {
		*s.Done = frame.event
	}
	return result
}

// first returns the address of a slice's elements, or nil if it has none.
func first[T any](s []T) unsafe.Pointer {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Pointer(&s[0])
}

// cString returns a NUL-terminated copy of s.
func cString(s string) unsafe.Pointer {
	return first(append([]byte(s), 0))
}

// cPointer turns the address of memory that the driver owns into a pointer.
func cPointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

func cBool(b bool) uintptr {
	if b {
		return 1
	}
	return 0
}
