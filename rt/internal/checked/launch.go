package checked

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// object is what checked mode keeps beside one of a queue's kernel objects. The queue's
// launch lock guards it, apart from kernel.
type object struct {
	*command.Kernel
	kernel atomic.Pointer[kernel] // nil until its source has been read

	plain     *cl.Launcher
	instances map[*variant]instance
	// refusedGroups lists the groups that only the plain kernel can run with.
	refusedGroups [][3]int

	// These are for the launch under way. The slices have an entry for each of kernel.Objects.
	meter      *bounds.Meter
	footprints []bounds.Footprint
	needsCheck []bool
}

// instance is the driver's kernel object for a variant.
type instance struct {
	handle   cl.Kernel
	launcher *cl.Launcher
}

// Close frees the kernel objects of the variants.
func (o *object) Close() (err error) {
	for _, i := range o.instances {
		err = errors.Join(err, i.handle.Release())
	}
	return err
}

func (m *monitor) launch(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	if c.Kernel.Attached == nil {
		c.Kernel.Attached = &object{Kernel: c.Kernel, plain: c.Kernel.Launcher, instances: map[*variant]instance{}}
	}
	o := c.Kernel.Attached.(*object)
	k := o.kernel.Load()
	if k == nil {
		return nil, &command.Again{Prepare: func() { m.readSource(o) }}
	}
	if k.Kernel == nil {
		return next(c)
	}
	work := o.Launcher.Work
	if work.Dims < k.Dims && work.Dims != o.Spec.Dims { // A binding's own size is what its author meant.
		return nil, errs.BadArgument("it is written for %d dimensions, but the launch has %d; use Over%[1]dD, if need be with a size of 1", k.Dims, work.Dims)
	}
	o.measure(k)
	if isProved := !k.AlwaysChecks && !slices.Contains(o.needsCheck, true); isProved || slices.Contains(o.refusedGroups, work.Local) {
		return o.launchPlain(c, next)
	}

	v := k.findVariant(o.needsCheck)
	if v == nil {
		needsCheck := slices.Clone(o.needsCheck)
		return nil, &command.Again{Prepare: func() { k.buildVariant(needsCheck) }}
	}
	if v.loaded == nil {
		return nil, m.fallBack(o, v.failure)
	}
	launcher, err := o.launcherFor(v)
	if errors.Is(err, cl.InvalidKernelName) { // as from a driver that lacks a function that it needs
		return nil, m.fallBack(o, k.notChecked("the driver refuses it with checks"))
	} else if err != nil {
		return nil, err
	}
	if o.Launcher != launcher {
		return nil, o.switchTo(launcher)
	}
	done, err := m.records.launch(c, k, next)
	if errors.Is(err, cl.OutOfResources) || errors.Is(err, cl.InvalidWorkGroupSize) { // The checks need registers.
		reason := fmt.Sprintf("with checks it cannot run in groups of %s", worksize.Format(work.Local, work.Dims))
		return nil, m.fallBack(o, k.notChecked(reason))
	}
	if refused := new(command.ArgumentError); errors.As(err, &refused) && refused.Index >= len(o.Spec.Params) {
		return done, fmt.Errorf("an argument of checked mode: %w", refused.Err)
	}
	return done, err
}

func (m *monitor) readSource(o *object) {
	k := programOf(o.Kernel).kernel(o.Spec)
	if o.kernel.CompareAndSwap(nil, k) {
		for _, message := range k.unchecked {
			m.tell(k.program, message)
		}
	}
}

func (m *monitor) tell(p *program, message string) {
	if m.Unchecked == nil {
		p.logOnce(message)
	} else if _, isOld := m.told.LoadOrStore(message, true); !isOld {
		m.Unchecked(message)
	}
}

// fallBack makes launches like this one run the plain kernel, and says so.
func (m *monitor) fallBack(o *object, message string) error {
	o.refusedGroups = append(o.refusedGroups, o.Launcher.Work.Local)
	return &command.Again{Prepare: func() { m.tell(o.kernel.Load().program, message) }}
}

func (o *object) launchPlain(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	if o.Launcher != o.plain {
		return nil, o.switchTo(o.plain)
	}
	return next(c)
}

// switchTo has the runtime give the arguments to another launcher, for this launch and
// the following ones.
func (o *object) switchTo(launcher *cl.Launcher) error {
	o.Launcher.Discard()
	o.Launcher = launcher
	return &command.Again{}
}

func (o *object) launcherFor(v *variant) (*cl.Launcher, error) {
	if _, ok := o.instances[v]; !ok {
		handle, err := v.loaded.CreateKernel(o.Spec.Name)
		if err != nil {
			return nil, err
		}
		// It takes a buffer, the number of a record, and at most one number for each parameter.
		o.instances[v] = instance{handle, cl.NewLauncher(handle, 2+2*len(o.Spec.Params))}
	}
	return o.instances[v].launcher, nil
}

// measure finds what the launch may touch, and so which objects need checks.
func (o *object) measure(k *kernel) {
	if o.footprints == nil {
		o.footprints, o.needsCheck = make([]bounds.Footprint, len(k.Objects)), make([]bool, len(k.Objects))
		o.Footprints = make([]command.Footprint, len(o.Spec.Params))
		if k.Accesses != nil {
			o.meter = bounds.NewMeter(k.Accesses, o.Numbers)
		}
	}
	clear(o.footprints)
	if o.meter != nil {
		o.Numbers.SetRange((*bounds.Range)(&o.Launcher.Work))
		o.meter.Measure(o.footprints)
	}
	for i, object := range k.Objects {
		f, size := o.footprints[i], object.Size
		isKnown := object.IsMemory && object.IsComplete && o.meter != nil
		if i < len(o.Spec.Params) {
			size = o.Numbers.Size(i)
			o.Footprints[i] = footprintOf(&o.Spec.Params[i], f, isKnown)
		}
		isProved := isKnown && f.Reads.Within(size) && f.Writes.Within(size)
		o.needsCheck[i] = object.IsMemory && !isProved
	}
}

// footprintOf returns the bytes of an argument that a launch may read and write: those that
// the bounds check measured, if isKnown, and otherwise all that the parameter's type allows.
func footprintOf(p *spec.Param, measured bounds.Footprint, isKnown bool) command.Footprint {
	if isKnown {
		inBuffer := func(b bounds.Bytes) command.ByteRange {
			return command.ByteRange{From: max(b.From, 0), To: max(b.To, 0)}
		}
		return command.Footprint{Reads: inBuffer(measured.Reads), Writes: inBuffer(measured.Writes)}
	}
	var f command.Footprint
	if command.AccessOf(p) != spec.WriteOnly {
		f.Reads.To = math.MaxInt
	}
	if command.AccessOf(p) != spec.ReadOnly {
		f.Writes.To = math.MaxInt
	}
	return f
}
