package rt

import (
	"errors"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// memory is a buffer or an image.
type memory struct {
	resource
	handle cl.Mem // 0 for an empty buffer, which drivers cannot make
	size   int    // in bytes
	access spec.Access
	shape  spec.Kind // Global for a buffer

	// A sub-buffer lies at offset in root, which is never itself a sub-buffer.
	root   *memory
	offset int

	// recycle, if not nil, is called instead of releasing the handle.
	recycle func() error
	escaped atomic.Bool // it was exported, so others may use it after Close
}

// newMemory takes over one reference to handle. The caller is using owner.
func newMemory(owner *contextState, shape spec.Kind, handle cl.Mem, size int, access spec.Access) *memory {
	m := &memory{handle: handle, size: size, access: access, shape: shape}
	m.root = m
	kind := "image"
	if shape == spec.Global {
		kind = "buffer"
	}
	m.init(kind, owner, m.free)
	m.borrowed = owner != nil
	return m
}

func (m *memory) free() (err error) {
	if m.root != m {
		defer func() { err = errors.Join(err, m.root.leave()) }()
	}
	switch {
	case m.recycle != nil && !m.escaped.Load():
		return m.recycle()
	case m.handle == 0:
		return nil
	}
	return m.handle.Release()
}

// MemOption changes how a buffer or image is allocated.
type MemOption struct {
	bits memBits
	pool *Pool
}

type memBits uint8

const (
	readOnly memBits = 1 << iota
	writeOnly
	zeroCopy
	sharedVirtual
	uninitialized
	pooled
)

// ReadOnly promises that kernels only read the memory. A launch refuses it for
// a parameter that is not const, constant or read_only.
func ReadOnly() MemOption { return MemOption{bits: readOnly} }

// WriteOnly promises that kernels only write the memory. A launch refuses it
// for a parameter that is const or constant, or an image not write_only.
func WriteOnly() MemOption { return MemOption{bits: writeOnly} }

// ZeroCopy puts a buffer in page-aligned host memory. On a device that shares
// the host's memory, kernels and [Buffer.Map] then use it without a copy.
func ZeroCopy() MemOption { return MemOption{bits: zeroCopy} }

// SVM puts a buffer in coarse-grained shared virtual memory, where it has the
// same address on the host and on every device of its context.
func SVM() MemOption { return MemOption{bits: sharedVirtual} }

// Uninitialized saves the time of clearing new memory, which then holds
// arbitrary bytes.
func Uninitialized() MemOption { return MemOption{bits: uninitialized} }

func combine(options []MemOption) (bits memBits, err error) {
	for _, o := range options {
		bits |= o.bits
	}
	switch {
	case bits.has(readOnly | writeOnly):
		return 0, errs.BadArgument("ReadOnly and WriteOnly exclude each other")
	case bits.has(zeroCopy | sharedVirtual):
		return 0, errs.BadArgument("ZeroCopy and SVM exclude each other")
	case bits.has(pooled) && bits&(zeroCopy|sharedVirtual) != 0:
		return 0, errs.BadArgument("a pool holds no ZeroCopy or SVM buffers")
	}
	return bits, nil
}

func (b memBits) has(all memBits) bool { return b&all == all }

func (b memBits) access() (spec.Access, cl.MemFlag) {
	switch {
	case b.has(readOnly):
		return spec.ReadOnly, cl.MemReadOnly
	case b.has(writeOnly):
		return spec.WriteOnly, cl.MemWriteOnly
	}
	return spec.ReadWrite, cl.MemReadWrite
}

// byteSize returns the size of n elements, if the device can allocate that.
func (d *Device) byteSize(n, each int) (int, error) {
	if n < 0 {
		return 0, errs.BadArgument("negative length %d", n)
	}
	if limit := d.info.Memory.MaxBuffer; n > limit/each {
		return 0, errs.BadArgument("%d elements of %d bytes exceed the largest buffer on %s, %d bytes", n, each, d, limit)
	}
	return n * each, nil
}

// allocate makes a buffer of size bytes.
func (q *queueState) allocate(size int, bits memBits, pool *Pool) (*memory, error) {
	access, flags := bits.access()
	var handle cl.Mem
	var recycle func() error
	var err error
	switch {
	case size == 0:
	case bits.has(pooled):
		handle, recycle, err = pool.take(q, flags, size)
	case bits.has(zeroCopy):
		handle, err = q.owner.overHostMemory(flags, size)
	case bits.has(sharedVirtual):
		handle, err = q.owner.overSVM(flags, size)
	default:
		handle, err = q.owner.handle.CreateBuffer(flags, size, nil)
	}
	if err != nil {
		return nil, err
	}
	m := newMemory(q.owner, spec.Global, handle, size, access)
	m.recycle = recycle
	if size > 0 && bits&(uninitialized|zeroCopy) == 0 {
		err = q.serve(func(service cl.Queue) error { return service.FillBuffer(handle, zeros(size), 0, size, cl.Sync{}) })
	}
	if err != nil {
		return nil, errors.Join(err, m.close())
	}
	return m, nil
}

// zeros returns the longest fill pattern, up to 16 bytes, that divides size.
// PoCL fills one pattern at a time.
func zeros(size int) []byte { return make([]byte, min(size&-size, 16)) }

// serve runs a command on the runtime's own queue, and waits for it.
func (q *queueState) serve(enqueue func(cl.Queue) error) error {
	service, err := q.owner.service(q.device)
	if err != nil {
		return err
	}
	if err := enqueue(service.queue); err != nil {
		return err
	}
	return service.queue.Finish()
}

// pageSize aligns host memory. PoCL crashes on less than a vector's alignment,
// and integrated GPUs copy unless it is a page.
const pageSize = 4096

// overHostMemory makes a buffer over memory that only the runtime refers to.
// It is on the Go heap, pinned, so that a slice of it that outlives the buffer
// is stale but harmless.
func (c *contextState) overHostMemory(flags cl.MemFlag, size int) (cl.Mem, error) {
	room := make([]byte, size+2*pageSize)
	start := unsafe.Pointer(&room[-uintptr(unsafe.Pointer(&room[0]))%pageSize])
	pin := new(runtime.Pinner)
	pin.Pin(start)
	return c.bufferOver(flags, size, start, pin.Unpin)
}

func (c *contextState) overSVM(flags cl.MemFlag, size int) (cl.Mem, error) {
	for _, d := range c.devices {
		if !d.info.SVM.CoarseBuffer {
			return 0, errs.Unsupported(d, "shared virtual memory")
		}
	}
	start, err := c.handle.SVMAlloc(cl.MemReadWrite, size, 0)
	if err != nil {
		return 0, err
	}
	c.hold()
	return c.bufferOver(flags, size, start, func() {
		c.handle.SVMFree(start)
		c.release()
	})
}

// bufferOver makes a buffer over memory, and calls free when the driver has
// done with it, which may be long after the buffer is closed.
func (c *contextState) bufferOver(flags cl.MemFlag, size int, start unsafe.Pointer, free func()) (cl.Mem, error) {
	handle, err := c.handle.CreateBuffer(flags|cl.MemUseHostPtr, size, start)
	if err == nil {
		if err = handle.OnDestroy(free); err == nil {
			return handle, nil
		}
		err = errors.Join(err, handle.Release())
	}
	free()
	return 0, err
}
