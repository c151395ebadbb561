package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Sub returns a buffer that shares n of b's elements, from offset. The offset
// in bytes must be a multiple of the devices' [MemoryInfo].Alignment. A kernel
// must not be given overlapping buffers if it writes to either. Nor may commands
// that can run at the same time use b and one of its sub-buffers, unless all only read.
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
	start, size := m.offset+offset*sizeOf[T](), n*sizeOf[T]()
	var handle cl.Mem
	if size > 0 {
		for _, d := range m.owner.devices {
			if align := d.info.Memory.Alignment; align > 0 && start%align != 0 {
				return nil, errs.BadArgument("offset %d is at byte %d, but %s needs a multiple of %d", offset, start, d, align)
			}
		}
		// Sub-buffers do not nest, so each is cut from the root.
		if handle, err = m.root.handle.CreateSubBuffer(0, start, size); err != nil {
			return nil, err
		}
	}
	sub := newMemory(m.owner, spec.Global, handle, size, m.access)
	sub.root, sub.offset = m.root, start
	m.root.Retain()
	return &Buffer[T]{ref: sub.viewRef()}, nil
}
