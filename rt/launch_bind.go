package rt

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// slot is what a parameter takes, and what the kernel object holds for it, so
// that an argument that has not changed need not be set again.
type slot struct {
	class  argClass
	global bool // it is a global pointer, which any read-write buffer suits
	valid  bool
	size   int // of a value
	// key is a small value, a size of local memory, or a resource's id. It is
	// never a handle: drivers give a freed buffer's handle to the next buffer.
	key uint64
}

func newSlots(params []spec.Param) []slot {
	slots := make([]slot, len(params))
	for i, p := range params {
		slots[i] = slot{class: classOf(p.Kind), global: p.Kind == spec.Global, size: p.Size}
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
//
// The driver's work evicts this code from the processor's caches between
// launches, so the loop holds only the two commonest cases.
func (in *instance) bind(q *queueState, args []Arg) error {
	slots := in.slots
	if len(args) != len(slots) {
		return in.miscounted(len(args))
	}
	in.localFree = in.localRoom
	for i := range args {
		arg, slot := &args[i], &slots[i]
		if arg.class == slot.class && arg.pointer != nil {
			if arg.size == 4 && slot.size == 4 { // Only a value has a size and a pointer.
				if word := uint64(binary.NativeEndian.Uint32((*[4]byte)(arg.pointer)[:])); slot.changes(word) {
					in.launcher.SetWord(i, 4, word)
				}
				continue
			}
			if slot.global {
				if m := (*ref[*memory])(arg.pointer).state; !m.closed() && m.owner == q.owner && m.access == spec.ReadWrite {
					if slot.changes(m.id) {
						in.launcher.SetWord(i, handleSize, uint64(m.handle))
					}
					continue
				}
			}
		}
		if err := in.bindOther(q, i, arg); err != nil {
			return in.blame(i, err)
		}
	}
	runtime.KeepAlive(args) // or the collector could close a buffer before it is borrowed
	return nil
}

//go:noinline
func (in *instance) miscounted(given int) error {
	return errs.BadArgument("takes %d arguments, but was given %d", len(in.slots), given)
}

func (in *instance) bindOther(q *queueState, i int, arg *Arg) error {
	slot := &in.slots[i]
	switch {
	case arg.class != slot.class:
		return errs.BadArgument("takes %s, but was given %s", slot.class, arg.class)
	case arg.class == valueArg:
		return in.bindValue(i, arg)
	case arg.class == localArg:
		return in.bindLocal(i, arg)
	case arg.pointer == nil:
		return errs.BadArgument("%s is nil", [...]string{bufferArg: "buffer", imageArg: "image", samplerArg: "sampler"}[arg.class])
	case arg.class == samplerArg:
		sampler := (*ref[*samplerState])(arg.pointer).state
		return in.bindHandle(q, i, &sampler.resource, uintptr(sampler.handle))
	}
	m := (*ref[*memory])(arg.pointer).state
	if err := in.bindHandle(q, i, &m.resource, uintptr(m.handle)); err != nil {
		return err
	}
	return m.suits(&in.kernel.spec.Params[i], q.device)
}

const handleSize = int(unsafe.Sizeof(uintptr(0)))

// bindHandle borrows r, which then lives until q's launch lock is released.
func (in *instance) bindHandle(q *queueState, i int, r *resource, handle uintptr) error {
	if r.closed() {
		return r.errClosed()
	}
	if err := r.usableIn(q.owner); err != nil {
		return err
	}
	if r.commands != nil {
		in.followed = append(in.followed, r)
	}
	if in.slots[i].changes(r.id) {
		in.launcher.SetWord(i, handleSize, uint64(handle))
	}
	return nil
}

func (in *instance) bindValue(i int, arg *Arg) error {
	slot := &in.slots[i]
	if arg.pointer == nil || arg.size == 0 {
		return errs.BadArgument("value is nil, has no size, or holds a pointer, int or uint")
	}
	// PoCL takes a value of any size, and reads past a short one.
	if arg.size != slot.size {
		return errs.BadArgument("takes a value of %d bytes, but was given %d", slot.size, arg.size)
	}
	if value := unsafe.Slice((*byte)(arg.pointer), arg.size); slot.changes(0) || !bytes.Equal(in.launcher.Bytes(i), value) {
		in.launcher.SetBytes(i, value)
	}
	return nil
}

func (in *instance) bindLocal(i int, arg *Arg) error {
	if arg.count < 0 || arg.size == 0 {
		return errs.BadArgument("%d elements of %d bytes is no size for local memory", arg.count, arg.size)
	}
	count := max(arg.count, 1) // Drivers refuse a size of zero.
	if count > in.localFree/arg.size {
		return errs.BadArgument("%d elements of %d bytes exceed the %d bytes of local memory left", arg.count, arg.size, in.localFree)
	}
	size := count * arg.size
	in.localFree -= size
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
		return errs.BadArgument("the image has the wrong shape")
	case m.access == spec.ReadOnly && !reads:
		return errs.BadArgument("the %s is read-only, but the kernel may write to it", m.kind)
	case m.access == spec.WriteOnly && (reads || !isBuffer && p.Access == spec.ReadWrite):
		return errs.BadArgument("the %s is write-only, but the kernel reads it", m.kind)
	case p.Kind == spec.Constant && m.size > d.info.Memory.MaxConstant && d.info.Memory.MaxConstant > 0:
		return errs.BadArgument("the buffer has %d bytes, but %s allows %d in constant memory", m.size, d, d.info.Memory.MaxConstant)
	}
	return nil
}
