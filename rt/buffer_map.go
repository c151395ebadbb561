package rt

import (
	"errors"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
	"github.com/clbindgen/clbindgen/rt/internal/order"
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
// share memory. A command that uses b meanwhile is refused, unless the mode is [MapRead]
// and the command only reads too. f must not keep the slice. If the elements come from a launch
// with a fault, f still runs, and Map also returns the [AccessError].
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
	s, m, err := b.beginOnRange(q, offset, n, intent(mode != MapRead))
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
	start, size := offset*sizeOf[T](), n*sizeOf[T]()
	s.uses[0].Span = m.span.Part(m.offset+start, size) // Other parts may be mapped at the same time.
	if err := s.startBlocking(order.Mapping); err != nil {
		return err
	}
	if s.queue.device.quirks.ConfusesMappings {
		if !m.root.mappings.add(m.offset + start) {
			return mapCopy(s, record, mode, span{m, start}, make([]T, n), f)
		}
		defer m.root.mappings.remove(m.offset + start)
	}
	if s.ctx.Done() != nil { // If it is cancelled before f runs, the elements must stay as they are.
		flags[MapOverwrite] = cl.MapWrite
	}
	mapping := mapCommand(span{m, start}.place(), flags[mode], size)
	err = s.run(&mapping)
	mapped := mapping.Dst.Host
	if mapped == nil {
		return err
	}
	defer func() { // even if f panics
		s.record = record
		unmapping := unmapCommand(mapping.Src, flags[mode], mapped)
		err = errors.Join(err, s.run(&unmapping))
	}()
	if err != nil && !fault.Is(err) {
		return err
	}
	return withFaults(err, f(elementsOf[T](mapped)))
}

// withFaults returns the error of a function that was lent data, and the faults in that data.
func withFaults(faults, err error) error {
	if faults == nil {
		return err
	}
	return errors.Join(faults, err)
}

// mapCopy does the work of a mapping with a read into elements, and a write.
func mapCopy[T any](s *submission, record *Event, mode MapMode, at span, elements []T, f func([]T) error) (err error) {
	read := elements
	if mode == MapOverwrite {
		read = nil
	}
	if err = s.transfer(toHost, at, bytesOf(read)); err != nil && !fault.Is(err) {
		return err
	}
	defer func() { // even if f panics
		s.record = record
		changed := elements
		if mode == MapRead {
			changed = nil
		}
		err = errors.Join(err, s.transfer(toDevice, at, bytesOf(changed)))
	}()
	return withFaults(err, f(elements))
}

// mappingSet holds the offsets at which a buffer is mapped, for a driver with the
// quirk ConfusesMappings.
type mappingSet struct {
	mu      sync.Mutex
	offsets map[int]bool
}

// add reports false if the offset is mapped already.
func (m *mappingSet) add(offset int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.offsets[offset] {
		return false
	}
	if m.offsets == nil {
		m.offsets = map[int]bool{}
	}
	m.offsets[offset] = true
	return true
}

func (m *mappingSet) remove(offset int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.offsets, offset)
}

func mapCommand(at command.Place, flags cl.MapFlag, size int) command.Command {
	return command.Command{Kind: command.MapBuffer, Src: at, Size: [3]int{size}, MapFlags: flags}
}

func unmapCommand(at command.Place, flags cl.MapFlag, mapped []byte) command.Command {
	return command.Command{Kind: command.Unmap, Src: command.Place{Host: mapped}, Dst: at, Size: [3]int{len(mapped)}, MapFlags: flags}
}
