package rt

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Launch queues the kernel over q's work size, building its program first if
// this is its first use on the device.
func (k *Kernel) Launch(q Launch, args ...Arg) error { return k.launch(&q, nil, args) }

// LaunchSized is Launch for generated functions that know the work size, which
// applies unless q has one of its own.
func (k *Kernel) LaunchSized(q Target, size [3]int, args ...Arg) error {
	l := resolve(q)
	return k.launch(&l, &size, args)
}

func (k *Kernel) launch(l *Launch, known *[3]int, args []Arg) (err error) {
	defer k.annotate(&err)
	s, err := l.command.begin()
	if err != nil {
		return err
	}
	defer s.end()
	in, err := s.queue.lockInstance(k)
	if err != nil {
		return err
	}
	defer s.queue.launching.Unlock()
	defer runtime.KeepAlive(k.program)

	var work cl.NDRange
	if err := in.plan(&work, &k.state.spec, s.queue.device, l, known); err != nil {
		return err
	}
	if err = in.bind(s, args); err == nil && work.Dims > 0 {
		err = s.enqueue(func(q cl.Queue, events cl.Sync) error { return in.enqueue(q, &work, events) })
		if err == nil {
			return nil
		}
	}
	// The driver does not have all that bind noted.
	in.launcher.Discard()
	for i := range in.set {
		in.set[i].valid = false
	}
	if err != nil {
		return err
	}
	return s.nothing()
}

func (in *instance) enqueue(q cl.Queue, work *cl.NDRange, events cl.Sync) error {
	refused, err := in.launcher.Enqueue(q, work, events)
	switch {
	case err == nil:
		return nil
	case refused >= 0:
		return in.blame(refused, err)
	case work.Local[0]*max(work.Local[1], 1)*max(work.Local[2], 1) > in.info.MaxGroupSize &&
		(errors.Is(err, cl.OutOfResources) || errors.Is(err, cl.InvalidWorkGroupSize)):
		return fmt.Errorf("%w: group %s is too large; the driver promises %d work-items: %w", ErrArgument, sizeText(work.Local, work.Dims), in.info.MaxGroupSize, err)
	}
	return err
}

func (in *instance) blame(index int, err error) error {
	if name := in.params[index].Name; name != "" {
		return fmt.Errorf("parameter %s: %w", name, err)
	}
	return fmt.Errorf("parameter %d: %w", index+1, err)
}

// setArg is what a kernel object holds for one parameter, so that an argument
// that has not changed need not be set again.
type setArg struct {
	valid bool
	// key is a resource's id, or a size of local memory. It is never a handle:
	// drivers give a freed buffer's handle to the next buffer.
	key   uint64
	value []byte
}

// changes notes key, and reports whether it is new.
func (s *setArg) changes(key uint64) bool {
	same := s.valid && s.key == key
	s.valid, s.key = true, key
	return !same
}

// bind checks the arguments, and gives those that changed to the launcher.
func (in *instance) bind(s *submission, args []Arg) error {
	if len(args) != len(in.params) {
		return badArgument("takes %d arguments, but was given %d", len(in.params), len(args))
	}
	localFree := s.queue.device.info.Memory.Local - in.info.LocalMemory
	for i := range args {
		arg, param := &args[i], &in.params[i]
		var err error
		switch want := classOf(param.Kind); {
		case arg.class != want:
			err = badArgument("takes %s, but was given %s", want, arg.class)
		case want == valueArg:
			err = in.bindValue(i, arg)
		case want == localArg:
			err = in.bindLocal(i, arg, &localFree)
		case want == samplerArg:
			err = in.bindSampler(s, i, arg)
		default:
			err = in.bindMemory(s, i, arg)
		}
		if err != nil {
			return in.blame(i, err)
		}
	}
	if localFree < 0 {
		return badArgument("declares %d bytes of local memory, but %s has %d", in.info.LocalMemory, s.queue.device, s.queue.device.info.Memory.Local)
	}
	return nil
}

func (in *instance) bindValue(i int, arg *Arg) error {
	if arg.pointer == nil || arg.size == 0 {
		return badArgument("value is nil, has no size, or holds a pointer, int or uint")
	}
	// PoCL takes a value of any size, and reads past a short one.
	if want := in.params[i].Size; want != arg.size {
		return badArgument("takes a value of %d bytes, but was given %d", want, arg.size)
	}
	value, set := unsafe.Slice((*byte)(arg.pointer), arg.size), &in.set[i]
	if !set.valid || !bytes.Equal(set.value, value) {
		set.valid, set.value = true, append(set.value[:0], value...)
		in.launcher.SetArg(i, value)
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
	if in.set[i].changes(uint64(size)) {
		in.launcher.SetLocal(i, size)
	}
	return nil
}

func (in *instance) bindSampler(s *submission, i int, arg *Arg) error {
	sampler, err := use(s, (*ref[*samplerState])(arg.pointer), "sampler")
	if err == nil {
		in.bindHandle(i, sampler.id, uintptr(sampler.handle))
	}
	return err
}

func (in *instance) bindMemory(s *submission, i int, arg *Arg) error {
	kind := "buffer"
	if arg.class == imageArg {
		kind = "image"
	}
	m, err := use(s, (*ref[*memory])(arg.pointer), kind)
	if err != nil {
		return err
	}
	if err := m.suits(&in.params[i], s.queue.device); err != nil {
		return err
	}
	in.bindHandle(i, m.id, uintptr(m.handle))
	return nil
}

func (in *instance) bindHandle(i int, id uint64, handle uintptr) {
	if in.set[i].changes(id) {
		in.launcher.SetArg(i, unsafe.Slice((*byte)(unsafe.Pointer(&handle)), unsafe.Sizeof(handle)))
	}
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
