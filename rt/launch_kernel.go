package rt

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Kernel is one kernel of a [Program]. Generated functions launch it with
// arguments of the right types; its own methods check them at run time.
type Kernel struct {
	program *Program // keeps the program from being collected
	state   *kernelState
}

type kernelState struct {
	program *programState
	spec    spec.Kernel
	// declared is false if only the driver knows the kernel's parameters.
	declared bool
}

// instance is a kernel object. Each queue has its own, because setting
// arguments is not thread-safe.
type instance struct {
	handle   cl.Kernel
	launcher *cl.Launcher
	epoch    uint64 // the program's, when it was built
	slots    []slot
	// followed lists the launch's arguments that need its event.
	followed []*resource
	// localRoom is the local memory there is for arguments, and localFree what
	// the launch under way has left of it.
	localRoom, localFree int

	kernel  *kernelState
	planner worksize.Planner
	info    KernelInfo
}

// KernelInfo describes a kernel as built for one device.
type KernelInfo struct {
	MaxGroupSize  int    // work-items in a group, as the driver reports it
	GroupMultiple int    // the group sizes that run best are multiples of this
	RequiredGroup [3]int // from reqd_work_group_size, or zeros
	LocalMemory   int    // bytes that it declares, besides its arguments
	PrivateMemory int    // bytes for each work-item
}

// Info builds the kernel for q's device if need be, and describes it.
func (k *Kernel) Info(q *Queue) (_ KernelInfo, err error) {
	defer k.annotate(&err)
	state, in, err := lockInstance(q.reference(), k)
	if err != nil {
		return KernelInfo{}, err
	}
	defer state.launching.unlock()
	return in.info, nil
}

// Unmet returns the error for a launch whose arguments break a condition.
// Generated code calls it for //clbindgen:require.
func (k *Kernel) Unmet(condition string) error {
	return k.named(errs.BadArgument("requires %s", condition))
}

func (k *Kernel) annotate(err *error) {
	if *err != nil && k != nil && k.state != nil {
		errs.Annotate(err, "kernel "+k.state.spec.Name)
	}
}

// lockInstance returns an open queue and its instance of k. Unless it fails,
// the caller holds the queue's launch lock.
func lockInstance(queue *ref[*queueState], k *Kernel) (*queueState, *instance, error) {
	if k == nil || k.state == nil {
		return nil, nil, errs.BadArgument("kernel is nil")
	}
	for {
		if queue != nil {
			q := queue.state
			q.launching.lock()
			if in := q.instances[k.state]; in != nil && in.current(q) {
				runtime.KeepAlive(queue)
				return q, in, nil
			}
			q.launching.unlock() // A build is slow, and other kernels need not wait for it.
		}
		if err := addInstance(queue, k); err != nil {
			return nil, nil, err
		}
	}
}

func (in *instance) current(q *queueState) bool {
	return !q.closed() && in.epoch == in.kernel.program.epoch.Load()
}

func addInstance(queue *ref[*queueState], k *Kernel) error {
	q, err := queue.acquire("queue")
	if err != nil {
		return err
	}
	defer q.release()
	program, err := k.program.acquire()
	if err != nil {
		return err
	}
	defer program.release()
	in, err := q.newInstance(k.state)
	if err != nil {
		return err
	}
	q.launching.lock()
	defer q.launching.unlock()
	if old := q.instances[k.state]; old != nil {
		q.owner.postpone(old.handle.Release()) // The launch can go ahead either way.
	}
	q.instances[k.state] = in
	return nil
}

func (q *queueState) newInstance(k *kernelState) (*instance, error) {
	epoch := k.program.epoch.Load()
	built, err := k.program.built(context.Background(), q)
	if err != nil {
		return nil, err
	}
	handle, err := built.handle.CreateKernel(k.spec.Name)
	if errors.Is(err, cl.InvalidKernelName) {
		return nil, k.missing(q.device, err)
	}
	if err != nil {
		return nil, err
	}
	in := &instance{handle: handle, epoch: epoch}
	if err := in.describe(k, q.device, !built.unproved()); err != nil {
		return nil, errors.Join(err, handle.Release())
	}
	return in, nil
}

func (k *kernelState) missing(d *Device, cause error) error {
	if k.declared {
		return fmt.Errorf("program %s leaves it out on %s, whose macros or extensions differ: %w", k.program.spec.Name, d, cause)
	}
	return fmt.Errorf("program %s has no such kernel on %s: %w", k.program.spec.Name, d, cause)
}

func (in *instance) describe(k *kernelState, d *Device, guardHolds bool) error {
	if err := k.checkParams(in.handle, d); err != nil {
		return err
	}
	in.slots, in.launcher = newSlots(k.spec.Params), cl.NewLauncher(in.handle, len(k.spec.Params))
	q := &propertyReader{object: in.handle.On(d.id)}
	required, err := cl.Value[[3]int](q.object, cl.KernelCompileWorkGroupSize)
	q.keepError(err)
	in.info = KernelInfo{
		MaxGroupSize:  q.uint64(cl.KernelWorkGroupSize),
		GroupMultiple: q.uint64(cl.KernelPreferredWorkGroupSizeMultiple),
		RequiredGroup: required,
		LocalMemory:   q.uint64(cl.KernelLocalMemSize),
		PrivateMemory: q.uint64(cl.KernelPrivateMemSize),
	}
	in.kernel = k
	in.planner = worksize.NewPlanner(&k.spec, d.limitsFor(&in.info), guardHolds)
	if in.localRoom = d.info.Memory.Local - in.info.LocalMemory; in.localRoom < 0 && q.err == nil {
		return errs.BadArgument("declares %d bytes of local memory, but %s has %d", in.info.LocalMemory, d, d.info.Memory.Local)
	}
	return q.err
}

// dropInstances frees q's instances of a program's kernels, or of all if p is nil.
func (q *queueState) dropInstances(p *programState) (err error) {
	q.launching.lock()
	defer q.launching.unlock()
	for k, in := range q.instances {
		if p == nil || k.program == p {
			delete(q.instances, k)
			err = errors.Join(err, in.handle.Release())
		}
	}
	return err
}

// limitsFor returns the work sizes that d allows a kernel.
func (d *Device) limitsFor(kernel *KernelInfo) worksize.Limits {
	limits := worksize.Limits{
		Device:        d,
		AddressBits:   d.info.AddressBits,
		MaxGroupSizes: d.info.MaxGroupSizes,
		MaxGroup:      kernel.MaxGroupSize,
		SafeGroup:     kernel.MaxGroupSize,
		RequiredGroup: kernel.RequiredGroup,
	}
	if limits.MaxGroup == 0 || d.quirks.UnderreportsGroupLimit {
		limits.MaxGroup = d.info.MaxGroupSize
	}
	return limits
}
