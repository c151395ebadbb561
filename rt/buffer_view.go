package rt

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Sub returns a buffer that shares n of b's elements, from offset. The offset
// in bytes must be a multiple of the devices' [MemoryInfo].Alignment. A launch is
// refused if one work-item would surely read what another writes through an overlapping
// buffer. Commands on sub-buffers that do not overlap need not wait for each other.
func (b *Buffer[T]) Sub(offset, n int) (_ *Buffer[T], err error) {
	defer errs.Annotate(&err, "create sub-buffer")
	m, err := b.buffer().Acquire("buffer")
	if err != nil {
		return nil, err
	}
	defer m.Release()
	if err := checkRange(offset, n, b.Len()); err != nil {
		return nil, err
	}
	ref, err := m.share(offset, offset*sizeOf[T](), n*sizeOf[T]())
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{ref: ref}, nil
}

// View returns a buffer of n elements of T that shares m's memory, from byteOffset,
// whatever m's own element type is. It is a sub-buffer, and the rules of [Buffer.Sub]
// apply: in particular, byteOffset must be a multiple of the devices'
// [MemoryInfo].Alignment. A view of a [ReadOnly] or [WriteOnly] buffer is one too.
// The memory lives until m and all its views are closed.
//
// A view converts nothing. So it is an error if T and m's element are structs that have a
// field of the same name in different places, or of different types.
func View[T any](m Mem, byteOffset, n int) (_ *Buffer[T], err error) {
	defer errs.Annotate(&err, "create view")
	if err := checkElement[T](); err != nil {
		return nil, err
	}
	if m == nil {
		return nil, errs.BadArgument("buffer is nil")
	}
	if err := checkViewFields(m.elementType(), reflect.TypeFor[T]()); err != nil {
		return nil, err
	}
	whole, err := m.buffer().Acquire("buffer")
	if err != nil {
		return nil, err
	}
	defer whole.Release()
	each := sizeOf[T]()
	if byteOffset < 0 || n < 0 || byteOffset > whole.size || n > (whole.size-byteOffset)/each {
		return nil, errs.BadArgument("%d elements of %d bytes at byte %d are out of range for a buffer of %d bytes, whose views start at multiples of %d",
			n, each, byteOffset, whole.size, whole.viewAlignment())
	}
	ref, err := whole.share(byteOffset, byteOffset, n*each)
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{ref: ref}, nil
}

// share makes a sub-buffer of size bytes from start, which lie within m. Errors call
// that place offset, as the user did.
func (m *memory) share(offset, start, size int) (*lifetime.Ref[*memory], error) {
	start += m.offset
	if size > 0 && start%m.viewAlignment() != 0 {
		return nil, errs.BadArgument("offset %d is at byte %d, but %s needs a multiple of %d", offset, start, m.owner.strictestAboutAlignment(), m.viewAlignment())
	}
	// Sub-buffers do not nest, so each is cut from the root.
	sub, err := m.root.cut(start, size, m.access)
	if err != nil {
		return nil, err
	}
	sub.placeIn(m.root, start)
	return sub.viewRef(), nil
}

// placeIn makes m a sub-buffer of root, at an offset.
func (m *memory) placeIn(root *memory, offset int) {
	part := root.span.Part(offset, m.size)
	m.root, m.offset, m.span = root, offset, &part
	m.plain = m.plain && root.misalignment == 0
	root.Retain()
}

// cut returns memory with the driver's sub-buffer for some bytes of m, which is a root.
func (m *memory) cut(start, size int, access spec.Access) (*memory, error) {
	if size == 0 {
		return wrapMemory(m.owner, spec.Global, 0, 0, access), nil
	}
	for _, d := range m.owner.devices {
		if d.quirks.LosesSubBufferContents {
			return nil, errs.Unsupported(d, "views and sub-buffers, on which its driver crashes; use separate buffers")
		}
	}
	quirks := m.owner.events.Quirks
	if !quirks.FreesSubBuffersInOrder && !quirks.ListsSubBuffersUnlocked {
		handle, err := m.handle.CreateSubBuffer(0, start, size)
		if err != nil {
			return nil, err
		}
		return wrapMemory(m.owner, spec.Global, handle, size, access), nil
	}
	shared, err := m.subBufferList().acquire(m.handle, start, size, m.owner.needsCovers())
	if err != nil {
		return nil, err
	}
	sub := wrapMemory(m.owner, spec.Global, shared.handle, size, access)
	sub.shared = shared
	return sub, nil
}

// viewAlignment returns the number of bytes that a sub-buffer of m starts at a multiple of.
func (m *memory) viewAlignment() int {
	if m.owner == nil {
		return 1 // Null belongs to no context.
	}
	return max(m.owner.strictestAboutAlignment().info.Memory.Alignment, 1)
}

// strictestAboutAlignment returns the device with the largest alignment. Alignments are
// powers of two, so what suits it suits the others.
func (c *contextState) strictestAboutAlignment() *Device {
	return slices.MaxFunc(c.devices, func(a, b *Device) int { return cmp.Compare(a.info.Memory.Alignment, b.info.Memory.Alignment) })
}
