package rt

import (
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// ImportDevice returns the one of [Devices] that has that handle.
func ImportDevice(handle cl.Device) (*Device, error) {
	devices, err := allDevices()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(devices, func(d *Device) bool { return d.id == handle }); i >= 0 {
		return devices[i], nil
	}
	return nil, errs.BadArgument("device %#x is not among rt.Devices; sub-devices cannot be imported", handle)
}

// ImportContext returns a context that another library made. Like every import
// it takes a reference of its own, which Close releases, so the caller still
// owns the handle. A handle that is not live can crash the process.
//
// Import a context once: what belongs to one import is foreign to another.
func ImportContext(handle cl.Context) (_ *Context, err error) {
	defer errs.Annotate(&err, "import context")
	if handle == 0 {
		return nil, errNullHandle()
	}
	// Listing devices first keeps drivers that start up now from taking over signals.
	if _, err := allDevices(); err != nil {
		return nil, err
	}
	ids, err := cl.Slice[cl.Device](handle, cl.ContextDevices)
	if err != nil {
		return nil, err
	}
	devices := make([]*Device, len(ids))
	for i, id := range ids {
		if devices[i], err = ImportDevice(id); err != nil {
			return nil, err
		}
		if err := devices[i].checkSupported(); err != nil {
			return nil, err
		}
		if devices[i].quirks.NotThreadSafe { // Package cl serializes its calls from its first context on.
			if _, err := devices[i].sharedContext(); err != nil {
				return nil, err
			}
		}
	}
	if err := handle.Retain(); err != nil {
		return nil, err
	}
	return wrapContext(handle, devices), nil
}

func errNullHandle() error { return errs.BadArgument("the handle is 0") }

// retainImported takes a reference to another library's handle. First it checks
// that the handle's property p, its context, is c, and calls describe, which may
// be nil. If either fails, it takes none.
func retainImported[H counted](c *contextState, handle H, p cl.Param, describe func() error) error {
	if handle == 0 {
		return errNullHandle()
	}
	owner, err := cl.Value[cl.Context](handle, p)
	if err != nil {
		return err
	}
	if owner != c.handle {
		return errs.BadArgument("the handle belongs to another context; import that with rt.ImportContext")
	}
	if describe != nil {
		if err := describe(); err != nil {
			return err
		}
	}
	return handle.Retain()
}

// property stores one of an object's properties, unless an earlier one failed.
func property[T any](err *error, o cl.Object, p cl.Param, value *T) {
	if *err == nil {
		*value, *err = cl.Value[T](o, p)
	}
}

// ImportQueue returns a queue of c that another library made. See [ImportContext].
func ImportQueue(c *Context, handle cl.Queue) (_ *Queue, err error) {
	defer errs.Annotate(&err, "import queue")
	owner, err := c.acquire()
	if err != nil {
		return nil, err
	}
	defer owner.Release()
	var device *Device
	var flags cl.QueueFlag
	err = retainImported(owner, handle, cl.QueueContext, func() (err error) {
		var id cl.Device
		property(&err, handle, cl.QueueProperties, &flags)
		property(&err, handle, cl.QueueDevice, &id)
		if err == nil {
			device, err = ImportDevice(id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	q := c.wrapQueue(handle, device, flags, nil)
	q.Share()
	return q.newHandle(flags&(cl.QueueProfiling|cl.QueueOutOfOrder), nil), nil
}

// ImportBuffer returns a buffer of q's context that another library made. It
// must hold a whole number of T. See [ImportContext].
func ImportBuffer[T any](q *Queue, handle cl.Mem) (_ *Buffer[T], err error) {
	defer errs.Annotate(&err, "import buffer")
	if err := checkElement[T](); err != nil {
		return nil, err
	}
	state, err := q.acquire()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	m, err := state.owner.importBuffer(handle)
	if err != nil {
		return nil, err
	}
	if m.size%sizeOf[T]() != 0 {
		return nil, errors.Join(errs.BadArgument("%d bytes are no whole number of %d-byte elements", m.size, sizeOf[T]()), m.Close())
	}
	return &Buffer[T]{ref: lifetime.NewRef(m)}, nil
}

// importMemory wraps a buffer or an image, which must be of that type.
func (c *contextState) importMemory(handle cl.Mem, want *imageShape) (*memory, error) {
	var size int
	var flags cl.MemFlag
	err := retainImported(c, handle, cl.MemContext, func() (err error) {
		var object cl.MemObjectType
		property(&err, handle, cl.MemSize, &size)
		property(&err, handle, cl.MemFlags, &flags)
		property(&err, handle, cl.MemType, &object)
		if err == nil && object != want.object {
			return errs.BadArgument("the handle is no %s", want.name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	access := map[cl.MemFlag]spec.Access{cl.MemReadOnly: spec.ReadOnly, cl.MemWriteOnly: spec.WriteOnly}[flags&(cl.MemReadOnly|cl.MemWriteOnly)]
	m := newMemory(c, want.kind, handle, size, access)
	m.allocationBits = anyAllocation
	return m, nil
}

func (c *contextState) importBuffer(handle cl.Mem) (*memory, error) {
	m, err := c.importMemory(handle, &imageShape{name: "buffer", kind: spec.Global, object: cl.MemObjectBuffer})
	if err != nil {
		return nil, err
	}
	var parent cl.Mem
	property(&err, handle, cl.MemAssociatedMemobject, &parent)
	property(&err, handle, cl.MemOffset, &m.offset)
	if err == nil && parent != 0 {
		err = c.withBuffer(parent, func(root *memory) { m.placeIn(root, m.offset) })
	} else if err == nil {
		c.histories.share(m)
		err = m.findMisalignment()
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// withBuffer imports a buffer for f, which may hold it.
func (c *contextState) withBuffer(handle cl.Mem, f func(*memory)) error {
	m, err := c.importBuffer(handle)
	if err != nil {
		return err
	}
	f(m)
	return m.Close()
}

// ImportImage returns an image of q's context that another library made. It
// must be of type I, such as *Image2D. See [ImportContext].
func ImportImage[I ImageType](q *Queue, handle cl.Mem) (none I, err error) {
	defer errs.Annotate(&err, "import image")
	state, err := q.acquire()
	if err != nil {
		return none, err
	}
	defer state.Release()
	l := none.layout()
	m, err := state.owner.importMemory(handle, l.shape)
	if err != nil {
		return none, err
	}
	if err := m.describeImage(&l); err != nil {
		return none, errors.Join(err, m.Close())
	}
	return none.wrap(m, l).(I), nil
}

// describeImage completes l, and m if it lies in a buffer.
func (m *memory) describeImage(l *imageLayout) (err error) {
	image := m.handle.Image()
	params := []cl.Param{cl.ImageWidth, cl.ImageHeight, cl.ImageDepth}[:l.shape.dims]
	if l.shape.array {
		params[len(params)-1] = cl.ImageArraySize
	}
	l.size = [3]int{1, 1, 1}
	for d, p := range params {
		property(&err, image, p, &l.size[d])
	}
	var raw cl.Format
	var buffer cl.Mem
	property(&err, image, cl.ImageElementSize, &l.pixelSize)
	property(&err, image, cl.ImageFormat, &raw)
	if m.shape == spec.Image1DBuffer {
		property(&err, image, cl.ImageBuffer, &buffer)
	}
	var known bool
	switch l.format, known = formatFrom(raw); {
	case err != nil:
		return err
	case !known:
		return errs.BadArgument("its format, order %#x and type %#x, is not in the OpenCL standard", raw.Order, raw.Type)
	case l.format.Order().isDepth() != l.shape.depth:
		return errs.BadArgument("the handle is no %s: its format is %s", l.shape.name, l.format)
	case buffer != 0:
		if err := m.owner.withBuffer(buffer, m.viewOf); err != nil {
			return err
		}
		return m.pixels.checkHoldsPixels(l.pixelSize)
	}
	m.owner.histories.share(m)
	return nil
}

// ImportSampler returns a sampler of q's context that another library made.
// See [ImportContext].
func ImportSampler(q *Queue, handle cl.Sampler) (_ *Sampler, err error) {
	defer errs.Annotate(&err, "import sampler")
	state, err := q.acquire()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	if err := retainImported(state.owner, handle, cl.SamplerContext, nil); err != nil {
		return nil, err
	}
	mode, err := askSamplerMode(handle)
	if err != nil {
		return nil, errors.Join(err, handle.Release())
	}
	return wrapSampler(state.owner, handle, mode), nil
}

// ImportEvent returns an event of q's context that another library made. If its
// command is on a queue other than q, flush that queue before a command waits
// for it. See [ImportContext].
func ImportEvent(q *Queue, handle cl.Event) (_ *Event, err error) {
	defer errs.Annotate(&err, "import event")
	state, err := q.acquire()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	var on cl.Queue
	err = retainImported(state.owner, handle, cl.EventContext, func() (err error) {
		property(&err, handle, cl.EventCommandQueue, &on)
		return err
	})
	if err != nil {
		return nil, err
	}
	var imported *event.Event
	if on == state.Handle() {
		imported = state.owner.events.Wrap(handle, &state.Queue)
	} else {
		imported = state.owner.events.WrapForeign(handle)
	}
	defer imported.Release()
	e := new(Event)
	e.set(imported, nil)
	return e, nil
}
