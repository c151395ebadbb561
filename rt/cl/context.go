package cl

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl/internal/signals"
	"github.com/clbindgen/clbindgen/rt/cl/internal/stacks"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
)

// enumerating keeps threads from listing devices at once, when a driver may find none.
var enumerating sync.Mutex

// list calls a function that ends in (num_entries, entries, num_entries_ret).
func list[T any](f *function, args ...uintptr) ([]T, error) {
	var entries []T
	count := new(uint32)
	fetch := func(n int, to unsafe.Pointer) error {
		return f.callWith(args, uintptr(n), uintptr(to), uintptr(unsafe.Pointer(count)))
	}
	if err := fetch(0, nil); err != nil || *count == 0 {
		return nil, err
	}
	entries = make([]T, *count)
	if err := fetch(len(entries), first(entries)); err != nil {
		return nil, err
	}
	return entries, nil
}

// callWith is call with leading arguments that hold no pointers.
//
//go:uintptrescapes
func (f *function) callWith(leading []uintptr, args ...uintptr) error {
	return f.status(f.invoke(slices.Concat(leading, args)))
}

// Platforms returns the installed drivers. Having none is not an error, but
// having no OpenCL library is.
func Platforms() ([]Platform, error) {
	enumerating.Lock()
	defer enumerating.Unlock()
	defer signals.Keep()()
	defer stacks.WidenNewThreads()() // The loader may ask each driver for its devices, to sort them.
	platforms, err := list[Platform](clGetPlatformIDs)
	if errors.Is(err, PlatformNotFound) {
		return nil, nil
	}
	return platforms, err
}

// DriverStackSize returns the stack size of the threads that drivers have started to run kernels on.
func DriverStackSize() int { return stacks.WorkerSize() }

// Devices returns all of the platform's devices. Having none is not an error.
func (p Platform) Devices() ([]Device, error) {
	const all = 0xFFFFFFFF
	enumerating.Lock()
	defer enumerating.Unlock()
	defer stacks.WidenNewThreads()()
	defer signals.Keep()()
	devices, err := list[Device](clGetDeviceIDs, uintptr(p), all)
	if errors.Is(err, DeviceNotFound) {
		return nil, nil
	}
	return devices, err
}

// CreateContext calls clCreateContext. Further properties come as pairs of
// name and value, with no final zero.
//
// Once a driver that is known to crash under concurrent calls has a context,
// all calls of this package take turns.
func (p Platform) CreateContext(devices []Device, properties ...uintptr) (Context, error) {
	const contextPlatform = 0x1084
	name, err := String(p, PlatformName)
	if err != nil {
		return 0, err
	}
	if quirk.Of(quirk.Driver{Platform: name}).NotThreadSafe {
		serial.on.Store(true)
	}
	signals.DisarmLLVM() // for a driver that was loaded too late for the first call
	defer signals.Keep()()
	properties = slices.Concat([]uintptr{contextPlatform, uintptr(p)}, properties, []uintptr{0})
	c, err := clCreateContext.create(uintptr(first(properties)), uintptr(len(devices)), uintptr(first(devices)), 0, 0)
	return Context(c), err
}

// Retain calls clRetainContext.
func (c Context) Retain() error { return clRetainContext.callOn(uintptr(c)) }

// Release calls clReleaseContext.
func (c Context) Release() error { return clReleaseContext.callOn(uintptr(c)) }

// QueueFlag is cl_command_queue_properties.
type QueueFlag uint64

// The properties of a queue.
const (
	QueueOutOfOrder QueueFlag = 1 << 0
	QueueProfiling  QueueFlag = 1 << 1
)

// CreateQueue calls clCreateCommandQueue.
func (c Context) CreateQueue(d Device, flags QueueFlag) (Queue, error) {
	q, err := clCreateCommandQueue.create(uintptr(c), uintptr(d), uintptr(flags))
	return Queue(q), err
}

// Retain calls clRetainCommandQueue.
func (q Queue) Retain() error { return clRetainCommandQueue.callOn(uintptr(q)) }

// Release calls clReleaseCommandQueue.
func (q Queue) Release() error { return clReleaseCommandQueue.callOn(uintptr(q)) }

// Flush calls clFlush.
func (q Queue) Flush() error { return clFlush.callOn(uintptr(q)) }

// Finish calls clFinish.
func (q Queue) Finish() error { return clFinish.callOn(uintptr(q)) }
