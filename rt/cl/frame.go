package cl

import (
	"sync"
	"unsafe"
)

// frame is reusable heap memory for one call, so that frequent calls allocate
// nothing. A goroutine's stack could move while the driver holds its address.
type frame struct {
	args   [14]uintptr
	waits  []Event
	event  Event
	host   unsafe.Pointer
	result uintptr // what the driver reads or writes through a pointer; little-endian
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func (f *frame) resultAddress() uintptr { return uintptr(unsafe.Pointer(&f.result)) }

// callOn calls a function whose only argument is a handle.
func (f *function) callOn(handle uintptr) error {
	frame := frames.Get().(*frame)
	defer frames.Put(frame)
	return f.status(f.invoke(append(frame.args[:0], handle)))
}
