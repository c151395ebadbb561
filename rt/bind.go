package rt

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// slot is what a parameter takes, and what the kernel object holds for it, so
// that an argument that has not changed need not be set again.
type slot struct {
	class argClass
	valid bool
	size  int // of a value
	// key is a small value, a size of local memory, or a resource's id. It is
	// never a handle: drivers give a freed buffer's handle to the next buffer.
	key uint64
}

func newSlots(params []spec.Param) []slot {
	slots := make([]slot, len(params))
	for i, p := range params {
		slots[i] = slot{class: classOf(p.Kind), size: p.Size}
	}
	return slots
}

// changes notes key, and reports whether it is new.
func (s *slot) changes(key uint64) bool {
	same := s.valid && s.key == key
	s.valid, s.key = true, key
	return !same
}

// forget is for when the driver has not been given all that bind noted.
func (in *instance) forget() {
	in.launcher.Discard()
	in.followed = in.followed[:0]
	for i := range in.slots {
		in.slots[i].valid = false
	}
}

// bind checks the arguments, and gives those that changed to the launcher.
func (in *instance) bind(q *queueState, args []Arg) error {
	slots, launcher := in.slots, in.launcher
	if len(args) != len(slots) {
		return badArgument("takes %d arguments, but was given %d", len(slots), len(args))
	}
	localFree := q.device.info.Memory.Local - in.info.LocalMemory
	for i := range args {
		arg, slot := &args[i], &slots[i]
		var err error
		switch {
		case arg.class != slot.class:
			err = badArgument("takes %s, but was given %s", slot.class, arg.class)
		case arg.class == valueArg && arg.size == 4 && slot.size == 4 && arg.pointer != nil: // most of all arguments
			if word := uint64(binary.NativeEndian.Uint32((*[4]byte)(arg.pointer)[:])); slot.changes(word) {
				launcher.SetWord(i, 4, word)
			}
		case arg.class == valueArg:
			err = in.bindValue(i, arg)
		case arg.class == localArg:
			err = in.bindLocal(i, arg, &localFree)
		case arg.pointer == nil:
			err = badArgument("%s is nil", [...]string{bufferArg: "buffer", imageArg: "image", samplerArg: "sampler"}[arg.class])
		case arg.class == samplerArg:
			sampler := (*ref[*samplerState])(arg.pointer).state
			if err = in.borrow(q, &sampler.resource); err == nil && slot.changes(sampler.id) {
				launcher.SetWord(i, handleSize, uint64(sampler.handle))
			}
		default:
			m := (*ref[*memory])(arg.pointer).state
			if m.closed() || m.owner != q.owner || m.commands != nil {
				err = in.borrow(q, &m.resource)
			}
			if err == nil && slot.changes(m.id) {
				launcher.SetWord(i, handleSize, uint64(m.handle))
				if m.access != spec.ReadWrite || m.shape != in.params[i].Kind {
					err = m.suits(&in.params[i], q.device)
				}
			}
		}
		if err != nil {
			return in.blame(i, err)
		}
	}
	runtime.KeepAlive(args) // or the collector could close a buffer before it is borrowed
	if localFree < 0 {
		return badArgument("declares %d bytes of local memory, but %s has %d", in.info.LocalMemory, q.device, q.device.info.Memory.Local)
	}
	return nil
}

const handleSize = int(unsafe.Sizeof(uintptr(0)))

// borrow refuses a resource that a launch on q cannot use. One that passes
// lives until q's launch lock is released.
func (in *instance) borrow(q *queueState, r *resource) error {
	switch {
	case r.closed():
		return r.errClosed()
	case r.owner != q.owner && r.owner != nil:
		return foreign(r.kind)
	case r.commands != nil:
		in.followed = append(in.followed, r)
	}
	return nil
}

func (in *instance) bindValue(i int, arg *Arg) error {
	slot := &in.slots[i]
	if arg.pointer == nil || arg.size == 0 {
		return badArgument("value is nil, has no size, or holds a pointer, int or uint")
	}
	// PoCL takes a value of any size, and reads past a short one.
	if arg.size != slot.size {
		return badArgument("takes a value of %d bytes, but was given %d", slot.size, arg.size)
	}
	if value := unsafe.Slice((*byte)(arg.pointer), arg.size); slot.changes(0) || !bytes.Equal(in.launcher.Bytes(i), value) {
		in.launcher.SetBytes(i, value)
	}
	return nil
}

func (in *instance) bindLocal(i int, arg *Arg, free *int) error {
	if arg.count < 0 || arg.size == 0 {
		return badArgument("%d elements of %d bytes is no size for local memory", arg.count, arg.size)
	}
	count := max(arg.count, 1) // Drivers refuse a size of zero.
	if count > *free/arg.size {
		return badArgument("%d elements of %d bytes exceed the %d bytes of local memory left", arg.count, arg.size, max(*free, 0))
	}
	size := count * arg.size
	*free -= size
	if in.slots[i].changes(uint64(size)) {
		in.launcher.SetLocal(i, size)
	}
	return nil
}

// suits refuses memory that a parameter of its class cannot take.
func (m *memory) suits(p *spec.Param, d *Device) error {
	isBuffer := m.shape == spec.Global
	reads := p.Access == spec.ReadOnly || p.Kind == spec.Constant
	switch {
	case !isBuffer && m.shape != p.Kind:
		return badArgument("the image has the wrong shape")
	case m.access == spec.ReadOnly && !reads:
		return badArgument("the %s is read-only, but the kernel may write to it", m.kind)
	case m.access == spec.WriteOnly && (reads || !isBuffer && p.Access == spec.ReadWrite):
		return badArgument("the %s is write-only, but the kernel reads it", m.kind)
	case p.Kind == spec.Constant && m.size > d.info.Memory.MaxConstant && d.info.Memory.MaxConstant > 0:
		return badArgument("the buffer has %d bytes, but %s allows %d in constant memory", m.size, d, d.info.Memory.MaxConstant)
	}
	return nil
}
