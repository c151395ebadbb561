package rt

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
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
	s, m, err := b.beginOnRange(q, offset, n)
	if err != nil {
		return err
	}
	defer s.end()
	if n == 0 {
		if err := s.runNothing(); err != nil {
			return err
		}
		return f([]T{})
	}
	// The event to record is that of unmapping.
	record := s.record
	s.record = nil
	mapping := mapCommand(m.handle, flags[mode], offset*sizeOf[T](), n*sizeOf[T]())
	err = s.run(&mapping)
	mapped := mapping.Dst.Host
	if mapped == nil {
		return err
	}
	defer func() { // even if f panics
		s.record = record
		unmapping := unmapCommand(m.handle, flags[mode], mapped)
		err = errors.Join(err, s.run(&unmapping))
	}()
	if err != nil {
		return err
	}
	return f(elementsOf[T](mapped))
}

func mapCommand(m cl.Mem, flags cl.MapFlag, offset, size int) command.Command {
	return command.Command{Kind: command.MapBuffer, Src: command.At(m, offset), Size: [3]int{size}, MapFlags: flags}
}

func unmapCommand(m cl.Mem, flags cl.MapFlag, mapped []byte) command.Command {
	return command.Command{Kind: command.Unmap, Src: command.Place{Host: mapped}, Dst: command.Place{Mem: m}, Size: [3]int{len(mapped)}, MapFlags: flags}
}
