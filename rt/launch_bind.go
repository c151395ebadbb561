package rt

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// boundArg is what a parameter takes, and what the kernel object holds for it, so
// that an argument that has not changed need not be set again.
type boundArg struct {
	class   argClass
	global  bool   // it is a global pointer, which any read-write buffer suits
	set     bool   // the kernel object holds the argument that key stands for
	size    int    // of a value
	element goType // the last that has passed checkType
	// key is a small value, a size of local memory, or a resource's id. It is
	// never a handle: drivers give a freed buffer's handle to the next buffer.
	key uint64
	// ifWritten has all bits set if the kernel may write through the parameter, and otherwise none.
	ifWritten uint64
	// use is the index of its memory among those that order the launch, or -1.
	use int
}

func newBoundArgs(params []spec.Param) []boundArg {
	args := make([]boundArg, len(params))
	for i, p := range params {
		args[i] = boundArg{class: classOf(p.Kind), global: p.Kind == spec.Global, size: p.Size}
	}
	return args
}

// update notes key, and reports whether the argument has to be set.
func (b *boundArg) update(key uint64) bool {
	same := b.set && b.key == key
	b.set, b.key = true, key
	return !same
}

// forgetArgs makes the next launch set every argument. It is for when the driver
// has not been given all that bind noted.
func (o *kernelObject) forgetArgs() {
	o.Launcher.Discard()
	for i := range o.args {
		o.args[i].set = false
	}
	for i := range o.current.extras {
		o.current.extras[i].set = false
	}
}

// bind checks the arguments, and gives those that changed to the launcher. The
// resources among them are borrowed: they live until q's launch lock is released.
//
// The driver's work evicts this code from the processor's caches between
// launches, so the loop holds only the two commonest cases.
func (o *kernelObject) bind(q *queueState, args []Arg) error {
	if len(args) != len(o.args) {
		return wrongArgumentCount(len(o.args), len(args))
	}
	o.localFree = o.localRoom
	o.command.Watchers = o.command.Watchers[:0]
	scope := &q.owner.Scope
	// These are unions of memory.allocationBits.
	var seen, written, shared uint64
	o.hasPlainArgs, o.needsCopies = true, false
	for i := range args {
		arg, bound := &args[i], &o.args[i]
		if arg.element != bound.element {
			if err := o.checkType(i, arg); err != nil {
				return o.paramError(i, err)
			}
		}
		if arg.class == bound.class && arg.pointer != nil {
			// A value of four bytes. Only values have both a pointer and a size.
			if arg.size == 4 && bound.size == 4 {
				word := uint64(binary.NativeEndian.Uint32((*[4]byte)(arg.pointer)[:]))
				if bound.update(word) {
					o.Launcher.SetWord(i, 4, word)
					o.numbers.SetWord(i, word)
				}
				continue
			}
			// A plain buffer for a global pointer.
			if bound.global {
				if m := arg.memory(); m.OpenIn(scope) && m.plain {
					if bound.update(m.ID()) {
						if !m.Borrow(&q.launchLock) {
							return o.paramError(i, errs.Closed(m.Kind()))
						}
						o.setMemory(i, m)
					}
					bits := m.root.allocationBits
					shared |= bits & (written | seen&bound.ifWritten)
					seen, written = seen|bits, written|bits&bound.ifWritten
					continue
				}
			}
		}
		if err := o.bindOther(q, i, arg); err != nil {
			return o.paramError(i, err)
		}
	}
	o.hasPlainArgs = o.hasPlainArgs && shared == 0
	runtime.KeepAlive(args) // The collector must not close a buffer before it is borrowed.
	return nil
}

//go:noinline
func wrongArgumentCount(want, given int) error {
	return errs.BadArgument("takes %d arguments, but was given %d", want, given)
}

func (a *Arg) memory() *memory { return (*lifetime.Ref[*memory])(a.pointer).State }

// noMemory stands for a nil buffer. No real resource has its id, which is 0.
var noMemory = memory{span: noSpan, memoryDetails: new(memoryDetails)}

const handleSize = int(unsafe.Sizeof(uintptr(0)))

func (o *kernelObject) setMemory(i int, m *memory) {
	o.Memory[i] = m
	if use := o.args[i].use; use >= 0 {
		o.Order.Set(use, m.span)
	}
	o.numbers.SetWord(i, uint64(m.size))
	o.Launcher.SetWord(i, handleSize, uint64(m.handle))
}

func (o *kernelObject) bindOther(q *queueState, i int, arg *Arg) error {
	class := o.args[i].class
	switch {
	case arg.class != class:
		return errs.BadArgument("takes %s, but was given %s", class, arg.class)
	case class == valueArg:
		return o.bindValue(i, arg)
	case class == localArg:
		return o.bindLocal(i, arg)
	case arg.pointer == nil && class == bufferArg && o.Spec.Params[i].Optional:
		if o.args[i].update(noMemory.ID()) {
			o.setMemory(i, &noMemory)
		}
		return nil
	case arg.pointer == nil && class == bufferArg:
		return errs.BadArgument("buffer is nil; if the kernel takes NULL, add //clbindgen:optional %s", o.Spec.Params[i].Name)
	case arg.pointer == nil:
		return errs.BadArgument("%s is nil", [...]string{imageArg: "image", samplerArg: "sampler"}[class])
	case class == samplerArg:
		return o.bindSampler(q, i, (*lifetime.Ref[*samplerState])(arg.pointer).State)
	}
	m := arg.memory()
	o.hasPlainArgs = false
	if err := o.borrow(q, &m.Resource, m.inUse); err != nil {
		return err
	}
	if o.args[i].update(m.ID()) {
		o.setMemory(i, m)
		if arg.class == imageArg {
			o.numbers.SetImage(i, m.dimensions, m.channels)
		}
	}
	o.needsCopies = o.needsCopies || class == bufferArg && o.isMisaligned(i)
	return m.checkParam(&o.Spec.Params[i], q.device)
}

func (o *kernelObject) bindSampler(q *queueState, i int, s *samplerState) error {
	if err := o.borrow(q, &s.Resource, s.inUse); err != nil {
		return err
	}
	if o.args[i].update(s.ID()) {
		o.Launcher.SetWord(i, handleSize, uint64(s.handle))
		o.numbers.SetWord(i, uint64(s.mode))
	}
	return nil
}

// borrow checks that q can use r. Unless inUse is nil, it is given the launch's event.
func (o *kernelObject) borrow(q *queueState, r *lifetime.Resource, inUse *event.WatchList) error {
	if !r.Borrow(&q.launchLock) {
		return errs.Closed(r.Kind())
	}
	if inUse != nil {
		o.command.Watchers = append(o.command.Watchers, inUse)
	}
	return r.CheckScope(&q.owner.Scope)
}

func (o *kernelObject) bindValue(i int, arg *Arg) error {
	bound := &o.args[i]
	if arg.pointer == nil || arg.size == 0 {
		return errs.BadArgument("value is nil, has no size, or holds a pointer, int or uint")
	}
	// A driver may take a value of any size, and read past a short one.
	if arg.size != bound.size {
		return errs.BadArgument("takes a value of %d bytes, but was given %d", bound.size, arg.size)
	}
	// The value does not fit in a key, so it is compared with the launcher's copy.
	value := unsafe.Slice((*byte)(arg.pointer), arg.size)
	if !bound.set || !bytes.Equal(o.Launcher.Bytes(i), value) {
		bound.set = true
		o.Launcher.SetBytes(i, value)
		o.numbers.SetValue(i, value)
	}
	return nil
}

func (o *kernelObject) bindLocal(i int, arg *Arg) error {
	each := arg.element.size()
	if arg.size < 0 || each == 0 {
		return errs.BadArgument("%d elements of %d bytes is no size for local memory", arg.size, each)
	}
	count := max(arg.size, 1) // Drivers refuse a size of zero.
	if count > o.localFree/each {
		return errs.BadArgument("%d elements of %d bytes exceed the %d bytes of local memory left", arg.size, each, o.localFree)
	}
	size := count * each
	o.localFree -= size
	if o.args[i].update(uint64(size)) {
		o.Launcher.SetLocal(i, size)
		o.numbers.SetWord(i, uint64(size))
	}
	return nil
}

// checkParam refuses memory that a parameter of its class cannot take.
func (m *memory) checkParam(p *spec.Param, d *Device) error {
	isImage := m.shape != spec.Global
	access := command.AccessOf(p)
	// A pointer that is not const may be only for writing, but an image's qualifier is exact.
	surelyReads := access == spec.ReadOnly || isImage && access == spec.ReadWrite
	maxConstant := d.info.Memory.MaxConstant
	switch {
	case isImage && m.shape != p.Kind:
		return errs.BadArgument("the image has the wrong shape")
	case m.access == spec.ReadOnly && access != spec.ReadOnly:
		return errs.BadArgument("the %s is read-only, but the kernel may write to it", m.Kind())
	case m.access == spec.WriteOnly && surelyReads:
		return errs.BadArgument("the %s is write-only, but the kernel reads it", m.Kind())
	case p.Kind == spec.Constant && maxConstant > 0 && m.size > maxConstant:
		return errs.BadArgument("the buffer has %d bytes, but %s allows %d in constant memory", m.size, d, maxConstant)
	}
	return nil
}
