package rt

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Buffer is an array of T in device memory. Every queue of its context can use
// it. T may hold sized numbers, bools, arrays and structs, but no pointers,
// int, uint or uintptr. Lengths and offsets count elements.
type Buffer[T any] struct {
	_   [0]*T // without it, one instantiation would convert to another
	ref *lifetime.Ref[*memory]
}

// Mem is a [*Buffer] of any element type, for a void pointer.
type Mem interface {
	// Len returns the number of elements.
	Len() int
	// Size returns the number of bytes.
	Size() int
	// Export returns a new reference to the driver's buffer.
	Export() (cl.Mem, error)
	// Close frees the memory.
	Close() error

	buffer() *lifetime.Ref[*memory]
	arg() Arg
	elementType() reflect.Type
}

func (b *Buffer[T]) buffer() *lifetime.Ref[*memory] {
	if b == nil {
		return nil
	}
	return b.ref
}

// NewBuffer returns a buffer of n zeros. It may be empty.
func NewBuffer[T any](q *Queue, n int, options ...MemOption) (_ *Buffer[T], err error) {
	defer errs.Annotate(&err, "create buffer")
	bits, err := combineOptions(options)
	if err != nil {
		return nil, err
	}
	state, j, size, err := acquireToAllocate[T](q, n)
	if err != nil {
		return nil, err
	}
	defer state.Release()
	bits, pool := j.allocation(bits, poolOf(options))
	m, err := state.allocate(size, bits, pool)
	if err != nil {
		return nil, err
	}
	both := new(struct { // in one allocation
		buffer Buffer[T]
		ref    lifetime.Ref[*memory]
	})
	both.buffer.ref = &both.ref
	both.ref.InitCharged(m, &state.device.budget, size)
	j.adopt(&both.ref)
	return &both.buffer, nil
}

// acquireToAllocate acquires q, and returns the size of n elements if its
// device can hold them. It may collect garbage to make room.
func acquireToAllocate[T any](q *Queue, n int) (state *queueState, j *job, size int, err error) {
	if err := checkElement[T](); err != nil {
		return nil, nil, 0, err
	}
	if state, j, err = acquireQueue(q.reference()); err != nil {
		return nil, nil, 0, err
	}
	if size, err = state.device.byteSize(n, sizeOf[T]()); err != nil {
		state.Release()
		return nil, nil, 0, err
	}
	state.device.budget.MakeRoom(size)
	return state, j, size, nil
}

// Upload returns a new buffer that holds a copy of src.
func Upload[T any](q *Queue, src []T, options ...MemOption) (*Buffer[T], error) {
	b, err := NewBuffer[T](q, len(src), forUpload(options)...)
	if err != nil {
		return nil, err
	}
	if err := b.upload(q, src); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// upload fills a new buffer. A job need not wait for that: all that can reach its buffer follows the write.
func (b *Buffer[T]) upload(q *Queue, src []T) (err error) {
	m := b.ref.State
	if j := q.job(); j == nil || m.block == nil || !j.canQueueUpload(m.size) {
		return b.Write(q, src)
	}
	defer errs.Annotate(&err, command.WriteBuffer.String())
	s, _, err := b.beginOnRange(q, 0, len(src), toWrite)
	if err != nil {
		return err
	}
	defer s.end()
	return s.queueUpload(m, bytesOf(src))
}

// Download returns a copy of b's elements, once earlier commands have run. If they
// come from a launch with a fault, it returns both them and the [AccessError].
func Download[T any](q Target, b *Buffer[T]) ([]T, error) {
	dst := make([]T, b.Len())
	return delivered(dst, b.Read(q, dst))
}

// delivered returns the result of a transfer to the host, without the data if that did not arrive.
func delivered[T any](data []T, err error) ([]T, error) {
	if err != nil && !fault.Is(err) {
		return nil, err
	}
	return data, err
}

// null is the buffer behind Null. It has no context and is never closed.
var null = Buffer[byte]{ref: &lifetime.Ref[*memory]{State: newMemory(nil, spec.Global, 0, 0, spec.ReadWrite)}}

// Null returns an empty buffer that a kernel sees as a NULL pointer. Other
// empty buffers look the same to a kernel, but this one suits every context.
func Null[T any]() *Buffer[T] { return (*Buffer[T])(unsafe.Pointer(&null)) }

// Size returns the number of bytes, or 0 if b is nil.
func (b *Buffer[T]) Size() int {
	if b.buffer() == nil {
		return 0
	}
	return b.ref.State.size
}

// Len returns the number of elements, or 0 if b is nil.
func (b *Buffer[T]) Len() int { return b.Size() / max(sizeOf[T](), 1) }

// Close frees the buffer, once the commands and sub-buffers that use it are done.
func (b *Buffer[T]) Close() error {
	if b.buffer() == null.ref {
		return nil
	}
	return b.buffer().Close()
}

// beginOnRange starts a command on n of b's elements, from offset. The caller must
// end the submission.
func (b *Buffer[T]) beginOnRange(t Target, offset, n int, does intent) (*submission, *memory, error) {
	s, err := begin(t)
	if err != nil {
		return nil, nil, err
	}
	m, err := b.useRange(s, offset, n, does)
	if err != nil {
		s.end()
		return nil, nil, err
	}
	return s, m, nil
}

func (b *Buffer[T]) useRange(s *submission, offset, n int, does intent) (*memory, error) {
	m, err := s.useMemory(b.buffer(), "buffer", does)
	if err != nil {
		return nil, err
	}
	return m, checkRange(offset, n, b.Len())
}

// Read fills dst from the start of b, and waits until it is done.
func (b *Buffer[T]) Read(q Target, dst []T) error { return b.ReadAt(q, dst, 0) }

// ReadAt fills dst from b's elements at offset, and waits until it is done.
func (b *Buffer[T]) ReadAt(q Target, dst []T, offset int) error {
	return b.transfer(q, toHost, dst, offset)
}

// Write copies src to the start of b, and waits until it is done.
func (b *Buffer[T]) Write(q Target, src []T) error { return b.WriteAt(q, src, 0) }

// WriteAt copies src into b at offset, and waits until it is done.
func (b *Buffer[T]) WriteAt(q Target, src []T, offset int) error {
	return b.transfer(q, toDevice, src, offset)
}

func (b *Buffer[T]) transfer(t Target, dir direction, host []T, offset int) error {
	if q, ok := t.(*Queue); ok && offset >= 0 && offset <= b.Len()-len(host) {
		if done, err := transferSmall(q.reference(), dir, b.buffer(), offset*sizeOf[T](), bytesOf(host)); done {
			return err
		}
	}
	return b.transferInFull(t, dir, host, offset)
}

func (b *Buffer[T]) transferInFull(t Target, dir direction, host []T, offset int) (err error) {
	defer errs.Annotate(&err, dir.bufferKind().String())
	s, m, err := b.beginOnRange(t, offset, len(host), dir.onDevice())
	if err != nil {
		return err
	}
	defer s.end()
	return s.transfer(dir, span{m, offset * sizeOf[T]()}, bytesOf(host))
}
