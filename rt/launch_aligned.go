package rt

import (
	"cmp"
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Another library may make a buffer over host memory at any address, and a driver may hand that
// address to a kernel. A compiler takes each buffer to be aligned, so no check on the device can help.
// A launch whose kernel needs more alignment than such a buffer has works on a copy instead.

// findMisalignment sets that of an imported buffer, which must be a root.
func (m *memory) findMisalignment() (err error) {
	var flags cl.MemFlag
	property(&err, m.handle, cl.MemFlags, &flags)
	if flags&cl.MemUseHostPtr != 0 && slices.ContainsFunc(m.owner.devices, (*Device).sharesHostMemory) {
		var address uintptr
		property(&err, m.handle, cl.MemHostPtr, &address)
		m.misalignment = int(address % reading.BufferAlignment)
		m.plain = m.plain && m.misalignment == 0
	}
	return err
}

// isAlignedTo reports whether a kernel finds m at a multiple of so many bytes.
func (m *memory) isAlignedTo(bytes int) bool { return (m.root.misalignment+m.offset)%bytes == 0 }

// isMisaligned reports whether the bound buffer of a parameter has less alignment than the kernel needs.
func (o *kernelObject) isMisaligned(param int) bool {
	m := o.memoryAt(param)
	if m.size == 0 || m.root.misalignment == 0 || o.Facts == nil || param >= len(o.Facts.Objects) {
		return false
	}
	object := &o.Facts.Objects[param]
	return (object.Reads || object.Writes) && !m.isAlignedTo(cmp.Or(object.Alignment, reading.BufferAlignment))
}

// alignedCopies is the memory that one launch works on in the place of some of its arguments.
type alignedCopies struct {
	command.Copies
	// byParam holds what stands for each of those arguments, and views those that are to be closed.
	byParam map[int]*memory
	views   []*memory
}

// useCopies adds what a launch does to the copies of its arguments, which all queues share, to the
// uses of s.
func (o *kernelObject) useCopies(s *submission) error {
	for i := range o.args {
		if o.args[i].class == bufferArg && o.isMisaligned(i) {
			whole, err := o.memoryAt(i).root.findAlignedCopy()
			if err != nil {
				return err
			}
			s.addUse(whole.span, toWrite)
		}
	}
	return nil
}

// submitOnCopies queues a launch, which has been bound, that has misaligned buffers.
func (o *kernelObject) submitOnCopies(q *queueState, s *submission, args []Arg) (err error) {
	c := &alignedCopies{byParam: map[int]*memory{}}
	defer func() {
		o.forgetArgs()
		o.command.Copies, o.command.Waits, o.command.WantsEvent = nil, nil, false
		for _, m := range c.views { // They live on for the commands that use them.
			err = errors.Join(err, m.Close())
		}
	}()
	for i := range o.args {
		if o.args[i].class == bufferArg && c.byParam[i] == nil && o.isMisaligned(i) {
			if err := c.add(o, o.memoryAt(i).root); err != nil {
				return err
			}
		}
	}
	if err := o.bindCopies(q, args, c); err != nil {
		return err
	}
	o.command.Copies, o.command.WantsEvent = &c.Copies, true
	_, err = s.submit(&o.command)
	return err
}

// add has one copy stand for all the arguments that lie in a root, so that they overlap as they did.
func (c *alignedCopies) add(o *kernelObject, root *memory) error {
	whole, err := root.findAlignedCopy()
	if err != nil {
		return err
	}
	for _, i := range o.uses.params {
		m, part := o.memoryAt(i), whole
		if o.args[i].class != bufferArg || m.size == 0 || m.root.handle != root.handle { // It may have been imported twice.
			continue
		}
		if m.size < whole.size {
			if part, err = whole.cut(m.offset, m.size, spec.ReadWrite); err != nil {
				return err
			}
			part.placeIn(whole, m.offset)
			c.views = append(c.views, part)
		}
		c.byParam[i] = part
		own, copied := span{m, 0}.forCopy().place(), span{part, 0}.forCopy().place()
		c.Before = append(c.Before, copyCommand(own, copied, m.size))
		if o.Facts.Objects[i].Writes && m.access != spec.ReadOnly {
			c.After = append(c.After, copyCommand(copied, own, m.size))
		}
	}
	return nil
}

// findAlignedCopy returns a buffer of the size of m, which is a root. It lives as long as m does.
func (m *memory) findAlignedCopy() (*memory, error) {
	if m.alignedCopy.Load() == nil {
		// The launch lock is held, so it is for the launch to collect garbage if the device is full.
		handle, err := m.owner.handle.CreateBuffer(cl.MemReadWrite, m.size, nil)
		if err != nil {
			return nil, err
		}
		made := newMemory(m.owner, spec.Global, handle, m.size, spec.ReadWrite)
		if !m.alignedCopy.CompareAndSwap(nil, made) { // Another queue came first.
			err = made.Close()
		}
		return m.alignedCopy.Load(), err
	}
	return m.alignedCopy.Load(), nil
}

// bindCopies binds the arguments again, but gives the launcher the copies. All else that the launch
// keeps, such as where its faults go, is still about the user's own buffers.
func (o *kernelObject) bindCopies(q *queueState, args []Arg, c *alignedCopies) error {
	o.forgetArgs()
	for i, m := range c.byParam {
		o.args[i].set = true
		o.Launcher.SetWord(i, handleSize, uint64(m.handle))
	}
	if err := o.bind(q, args); err != nil {
		return err
	}
	o.setExtraArgs()
	return nil
}
