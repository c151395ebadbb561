package cl

import (
	"structs"
	"unsafe"
)

// Launcher collects a kernel's changed arguments, then sets them and enqueues
// the kernel in one step: with cgo, in one crossing into C. It allocates
// nothing once its buffers have grown. It is for one goroutine at a time, as
// is the kernel.
type Launcher struct {
	record  launchRecord
	pending []pendingArg
	values  []byte
	waits   []Event
	words   [9]uintptr
}

// launchRecord and pendingArg are mirrored in launcher_cgo.go. The addresses
// in them point into memory that the Launcher keeps alive on the heap.
type launchRecord struct {
	_                     structs.HostLayout
	setArg, enqueue       uintptr
	queue, kernel         uintptr
	args, argCount        uintptr
	dims                  uintptr
	offset, global, local uintptr // addresses in sizes, or 0
	waitCount, waits      uintptr
	done                  uintptr // the address of event, or 0
	failed                uintptr // the position in args of a refused argument, or argCount
	event                 Event
	sizes                 NDRange
}

type pendingArg struct {
	_                  structs.HostLayout
	index, size, value uintptr
}

// NDRange is the work of one launch. A zero Local leaves the group to the driver.
type NDRange struct {
	Dims                  int
	Offset, Global, Local [3]int
}

// NewLauncher returns a Launcher for k, which the caller still owns.
//
//go:noinline
func NewLauncher(k Kernel) *Launcher {
	// Inlining could put the Launcher on a stack, which may move.
	return &Launcher{record: launchRecord{kernel: uintptr(k), setArg: clSetKernelArg.find(), enqueue: clEnqueueNDRangeKernel.find()}}
}

// noValue marks a pendingArg whose value pointer is NULL.
const noValue = ^uintptr(0)

// SetArg copies an argument's bytes, such as a number or a handle.
func (l *Launcher) SetArg(index int, value []byte) {
	// Drivers may load a value as its C type, so keep it aligned.
	const alignment = 16
	start := (len(l.values) + alignment - 1) &^ (alignment - 1)
	for cap(l.values) < start+len(value) {
		l.values = append(make([]byte, 0, 2*cap(l.values)+256), l.values...)
	}
	l.values = append(l.values[:start], value...)
	l.pending = append(l.pending, pendingArg{index: uintptr(index), size: uintptr(len(value)), value: uintptr(start)})
}

// SetLocal gives a local pointer argument a size in bytes.
func (l *Launcher) SetLocal(index, size int) {
	l.pending = append(l.pending, pendingArg{index: uintptr(index), size: uintptr(size), value: noValue})
}

// Discard forgets the arguments collected since the last Enqueue.
func (l *Launcher) Discard() {
	l.pending, l.values = l.pending[:0], l.values[:0]
}

// Enqueue calls clSetKernelArg for each collected argument, and then
// clEnqueueNDRangeKernel. If the driver refuses an argument, refused is its
// index, and later ones are not set; otherwise it is -1.
func (l *Launcher) Enqueue(q Queue, work *NDRange, s Sync) (refused int, err error) {
	defer l.Discard()
	r := &l.record
	if r.setArg == 0 {
		return -1, clSetKernelArg.err
	}
	if r.enqueue == 0 {
		return -1, clEnqueueNDRangeKernel.err
	}
	for i := range l.pending {
		if arg := &l.pending[i]; arg.value == noValue {
			arg.value = 0
		} else {
			arg.value += uintptr(first(l.values))
		}
	}
	l.waits = append(l.waits[:0], s.Waits...)
	r.queue, r.sizes, r.dims = uintptr(q), *work, uintptr(work.Dims)
	r.args, r.argCount = uintptr(first(l.pending)), uintptr(len(l.pending))
	r.waits, r.waitCount = uintptr(first(l.waits)), uintptr(len(l.waits))
	r.global = uintptr(unsafe.Pointer(&r.sizes.Global))
	r.offset = addressIf(work.Offset != [3]int{}, unsafe.Pointer(&r.sizes.Offset))
	r.local = addressIf(work.Local[0] != 0, unsafe.Pointer(&r.sizes.Local))
	r.done = addressIf(s.Done != nil, unsafe.Pointer(&r.event))

	var code int32
	if serial.on.Load() {
		code = l.callEach()
	} else {
		code = l.call()
	}
	switch {
	case code != 0 && r.failed < r.argCount:
		return int(l.pending[r.failed].index), clSetKernelArg.status(uintptr(code))
	case code != 0:
		return -1, clEnqueueNDRangeKernel.status(uintptr(code))
	case s.Done != nil:
		*s.Done = r.event
	}
	return -1, nil
}

func addressIf(wanted bool, p unsafe.Pointer) uintptr {
	if wanted {
		return uintptr(p)
	}
	return 0
}

// callEach makes the recorded calls one by one.
func (l *Launcher) callEach() int32 {
	r := &l.record
	for r.failed = 0; r.failed < r.argCount; r.failed++ {
		arg := &l.pending[r.failed]
		if code := int32(clSetKernelArg.invoke(append(l.words[:0], r.kernel, arg.index, arg.size, arg.value))); code != 0 {
			return code
		}
	}
	l.words = [...]uintptr{r.queue, r.kernel, r.dims, r.offset, r.global, r.local, r.waitCount, r.waits, r.done}
	return int32(clEnqueueNDRangeKernel.invoke(l.words[:]))
}
