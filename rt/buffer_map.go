package rt

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// MapMode says what the host will do with a mapping.
type MapMode uint8

// The modes of [Buffer.Map].
const (
	MapReadWrite MapMode = iota // read and change the elements
	MapRead                     // only read them
	MapOverwrite                // write all of them; they start with arbitrary values
)

// Map lends b's elements to f, once earlier commands have run, and waits until
// the device has f's changes. It copies nothing where the host and the device
// share memory. No command may use b meanwhile, and f must not keep the slice.
func (b *Buffer[T]) Map(q Target, mode MapMode, f func([]T) error) error {
	return b.MapAt(q, mode, 0, b.Len(), f)
}

// MapAt is [Buffer.Map] for n elements from offset.
func (b *Buffer[T]) MapAt(q Target, mode MapMode, offset, n int, f func([]T) error) (err error) {
	defer errs.Annotate(&err, "map buffer")
	flags := [...]cl.MapFlag{MapReadWrite: cl.MapRead | cl.MapWrite, MapRead: cl.MapRead, MapOverwrite: cl.MapWriteInvalidateRegion}
	if f == nil || int(mode) >= len(flags) {
		return errs.BadArgument("the function is nil or the mode is unknown")
	}
	s, m, err := b.beginOn(q, offset, n)
	if err != nil {
		return err
	}
	defer s.end()
	if n == 0 {
		if err := s.completeNothing(); err != nil {
			return err
		}
		return f([]T{})
	}
	// The event to record is that of unmapping.
	record := s.record
	s.record = nil
	var mapped []byte
	err = s.complete(func(q cl.Queue, block bool, events cl.Sync) (err error) {
		mapped, err = q.MapBuffer(m.handle, block, flags[mode], offset*sizeOf[T](), n*sizeOf[T](), events)
		return err
	})
	if mapped == nil {
		return err
	}
	defer func() { // even if f panics
		s.record = record
		err = errors.Join(err, s.unmap(m.handle, mapped))
	}()
	if err != nil {
		return err
	}
	return f(elementsOf[T](mapped))
}

func (s *submission) unmap(m cl.Mem, mapped []byte) error {
	done, err := s.enqueueMarked(func(q cl.Queue, events cl.Sync) error { return q.Unmap(m, mapped, events) })
	if err != nil {
		return err
	}
	return done.block()
}
