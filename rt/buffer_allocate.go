package rt

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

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
func (q *queueState) allocate(size int, bits optionBits, pool *Pool) (*memory, error) {
	m, err := q.newBuffer(size, bits, pool)
	if err != nil || size == 0 || bits.has(zeroCopy) {
		return m, err
	}
	if bits.has(uninitialized) {
		if err := q.NoteUninitialized(m); err != nil {
			return nil, errors.Join(err, m.Close())
		}
		return m, nil
	}
	if err := q.clear(m); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// clear fills a new buffer with zeros.
func (q *queueState) clear(m *memory) error {
	return q.fill(span{m, 0}, zeroPattern(m.size), m.size, func(commands ...command.Command) error { return q.initialize(m, commands...) })
}

// initialize runs commands that write new memory. It only queues them if earlier commands are using
// that memory, or for a job, which must be free to give up.
func (q *queueState) initialize(m *memory, commands ...command.Command) error {
	if !q.isLent && !m.block.isBusy() {
		return q.runOnService(commands...)
	}
	s := newSubmission(q)
	defer s.free()
	s.join(q.job.Load())
	s.addUse(m.span, toWrite)
	return s.enqueue(commands...)
}

// newBuffer is allocate without the clearing.
func (q *queueState) newBuffer(size int, bits optionBits, pool *Pool) (*memory, error) {
	access, flags := bits.access()
	var handle cl.Mem
	var err error
	switch {
	case size == 0:
	case bits.has(pooled):
		b, err := pool.take(q, flags, size)
		if err != nil {
			return nil, err
		}
		return b.newMemory(size, access), nil
	case bits.has(zeroCopy):
		handle, err = q.owner.overHostMemory(flags, size)
	case bits.has(sharedVirtual):
		handle, err = q.owner.overSVM(flags, size)
	default:
		handle, err = q.owner.createBuffer(flags, size, nil)
	}
	if err != nil {
		return nil, err
	}
	m := newMemory(q.owner, spec.Global, handle, size, access)
	m.isSVM, m.isOverHostMemory = bits.has(sharedVirtual), bits&(sharedVirtual|zeroCopy) != 0
	return m, nil
}

// zeroPattern returns the longest fill pattern, up to 16 bytes, that divides size.
// A driver may fill one pattern at a time.
func zeroPattern(size int) []byte { return make([]byte, min(largestPowerOfTwoIn(size), 16)) }

// pageSize aligns host memory. A driver may crash on less than a vector's
// alignment, and integrated GPUs copy unless it is a page.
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
	start, err := retryIfFull(c, func() (unsafe.Pointer, error) { return c.handle.SVMAlloc(cl.MemReadWrite, size, 0) })
	if err != nil {
		return 0, err
	}
	c.Retain()
	return c.bufferOver(flags, size, start, func() {
		c.handle.SVMFree(start)
		c.Release()
	})
}

// bufferOver makes a buffer over memory, and calls free when the driver has
// done with it, which may be long after the buffer is closed.
func (c *contextState) bufferOver(flags cl.MemFlag, size int, start unsafe.Pointer, free func()) (cl.Mem, error) {
	handle, err := c.createBuffer(flags|cl.MemUseHostPtr, size, start)
	if err == nil {
		if err = handle.OnDestroy(free); err == nil {
			return handle, nil
		}
		err = errors.Join(err, handle.Release())
	}
	free()
	return 0, err
}
