package rt

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/load"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// kernelObject holds the driver's objects for one kernel. Each queue has its own,
// because setting arguments is not thread-safe. The queue's launch lock guards it.
type kernelObject struct {
	command.Kernel
	program    *programState
	generation uint64 // the program's, when the object was made
	args       []boundArg
	// localRoom is the local memory there is for arguments, and localFree what
	// the launch under way has left of it.
	localRoom, localFree int

	// checker is nil if launches are not checked for bounds. bind keeps the arguments
	// in numbers up to date for it.
	checker *bounds.Checker
	numbers bounds.Launch
	// hasPlainArgs is set if the launch under way has only plain buffers, and none that it
	// writes shares memory with another. Nothing in uses then needs a look.
	hasPlainArgs bool
	// needsCopies is set if it has a buffer that is not aligned for the kernel; see launch_aligned.go.
	needsCopies bool
	// isInPlace is set if the buffers of the launch under way overlap, and the usual build
	// assumes that they do not.
	isInPlace bool
	// runsPlain is set if the current instance is the right one for a launch that has no doubts
	// and is not in place, and needs no extra arguments.
	runsPlain bool
	picker    *groupPicker // nil if the driver may pick any group
	planner   worksize.Planner
	command   command.Command // reused by every launch

	// A proved launch reads none of the rest.

	uses memoryUses
	// unprovable holds the objects that every launch checks on the device.
	unprovable bounds.ObjectSet
	// mayHaveLoneImage is set if launches must be looked at for an image that would crash the
	// driver; see launch_lone_image.go.
	mayHaveLoneImage bool
	// instances starts with that of load.Program.FirstBuild. current is the one that has Launcher.
	instances []*instance
	current   *instance
	// valueSets is nil unless the kernel is specialized. values then has an entry for each such
	// parameter, and is reused by every launch.
	valueSets *load.ValueSets
	values    []reading.Value
	// canUnroll is set if some launches run an unrolled build; see launch_unrolled.go.
	canUnroll bool

	macros *tunedMacros
	info   KernelInfo
}

// lockObject returns an open queue and its object for k, which it makes if need
// be. Unless it fails, the caller holds the queue's launch lock.
func (k *Kernel) lockObject(queue *lifetime.Ref[*queueState]) (*queueState, *kernelObject, error) {
	if k == nil || k.state == nil {
		return nil, nil, errs.BadArgument("kernel is nil")
	}
	if queue == nil {
		return nil, nil, errs.BadArgument("queue is nil")
	}
	for q := queue.State; ; {
		q.launchLock.Lock()
		if o := q.kernels.find(k.state); o != nil && o.upToDate() && !q.Closed() && (!q.isLent || q.jobOf(queue).admits()) {
			runtime.KeepAlive(queue)
			return q, o, nil
		}
		q.launchLock.Unlock() // A build is slow, and other kernels need not wait for it.
		if err := k.addObject(queue); err != nil {
			return nil, nil, err
		}
	}
}

// lockObjectFor is lockObject for the kernel that a launch of k on l runs.
func (k *Kernel) lockObjectFor(l *Launch) (*queueState, *kernelObject, error) {
	if l.command.using == nil {
		return k.lockObject(l.command.queue)
	}
	substitute, err := k.in(l.command.using)
	if err != nil {
		return nil, nil, err
	}
	defer runtime.KeepAlive(substitute.program)
	return substitute.lockObject(l.command.queue)
}

func (o *kernelObject) upToDate() bool { return o.generation == o.program.generation.Load() }

// addObject gives a queue a new object for k, unless it has one that is up to date.
func (k *Kernel) addObject(queue *lifetime.Ref[*queueState]) error {
	q, j, err := acquireQueue(queue)
	if err != nil {
		return err
	}
	defer q.Release()
	q.launchLock.Lock()
	old := q.kernels.find(k.state)
	q.launchLock.Unlock()
	if old != nil && old.upToDate() { // The launch only had to wait for its job's pace.
		return nil
	}
	program, err := k.program.acquire()
	if err != nil {
		return err
	}
	defer program.Release()
	o, b, err := k.state.newObject(j.context(), q)
	if err != nil {
		return err
	}
	b.loaded.NoteLaunch(k.state.spec.Name)
	if !k.state.spec.HasGaps {
		b.loaded.LogGaps(k.state.spec.Name)
	}
	q.launchLock.Lock()
	defer q.launchLock.Unlock()
	if old := q.kernels.replace(k.state, o); old != nil {
		q.owner.Postpone(q.releaseObject(old)) // The launch can go ahead either way.
	}
	return nil
}

// newObject returns an object for k on q, and the build that it is from. The caller
// is using q and the program.
func (k *kernelState) newObject(ctx context.Context, q *queueState) (*kernelObject, *build, error) {
	generation := k.program.generation.Load()
	b, err := k.program.built(ctx, q)
	if err == nil && k.isForeign {
		err = b.compareConsts(k.binding)
	}
	if err != nil {
		return nil, nil, err
	}
	macros, group, err := k.tunedMacros(b)
	if err != nil {
		return nil, nil, err
	}
	first, err := b.loaded.FirstBuild(k.spec.Name)
	if err != nil {
		return nil, nil, err
	}
	handle, err := first.CreateKernel(k.spec.Name)
	if errors.Is(err, cl.InvalidKernelName) {
		return nil, nil, k.missingError(q.device, err)
	}
	if err != nil {
		return nil, nil, err
	}
	params := k.spec.Params
	o := &kernelObject{
		Kernel: command.Kernel{
			Spec: &k.spec, Memory: make([]command.Memory, len(params)),
			Program: &k.program.spec, Options: b.options(), Loaded: b.loaded, Facts: b.loaded.Facts(k.spec.Name),
		},
		program:    k.program,
		generation: generation,
		args:       newBoundArgs(params),
		macros:     macros,
	}
	for i := range o.args {
		if bound := &o.args[i]; bound.class == bufferArg || bound.class == imageArg {
			bound.use = o.OrderBy(i)
		}
	}
	o.mayHaveLoneImage = q.device.quirks.CrashesOnLoneBufferImage && slices.ContainsFunc(params, isBufferImage)
	o.command = command.Command{Kind: command.Launch, Kernel: &o.Kernel}
	o.instances = []*instance{o.newInstance(handle, first)}
	err = k.checkParams(o.instances[0], b.loaded)
	if err == nil {
		err = o.startBoundsChecks(q.device)
	}
	if err == nil {
		o.startSpecializing()
		o.canUnroll = b.loaded.CanUnroll(k.spec.Name)
		o.switchTo(o.instances[0])
		err = o.startPlanning(k, b, group)
	}
	if err != nil {
		return nil, nil, errors.Join(err, o.release())
	}
	return o, b, nil
}

// startPlanning finds the limits on o's launches, and sets up what picks their sizes. group is
// the kernel's default.
func (o *kernelObject) startPlanning(k *kernelState, b *build, group [3]int) (err error) {
	d := b.device
	if o.info, err = k.inspect(o.current.handle, d); err != nil {
		return err
	}
	o.localRoom = d.info.Memory.Local - o.info.LocalMemory
	planned, limits := k.spec, d.limitsFor(&o.info)
	planned.Group, limits.UnevenGroups = group, clopt.AllowsUnevenGroups(b.options())
	if b.choice != nil {
		limits.TunedGroup = b.choice.Groups[k.spec.Name]
	}
	fitsStack := true
	if o.Facts != nil {
		if fitsStack, err = d.fitStack(&limits, o.Facts.PrivateSize); err != nil {
			return err
		}
		o.info.MaxGroupSize = min(o.info.MaxGroupSize, limits.MaxGroup)
	}
	body := worksize.Body{Facts: o.Facts, IsForeign: k.isForeign}
	o.picker = o.newGroupPicker(limits, fitsStack)
	body.IgnoresGroup = o.checker != nil && o.picker == nil && !o.Facts.Synchronizes
	if body.IgnoresGroup {
		body.Walks = slices.DeleteFunc(o.uses.accesses.Walks(o.Facts.Restrict), func(w bounds.Walk) bool {
			return w.Param >= len(o.args) || o.args[w.Param].class != bufferArg
		})
	}
	o.planner = worksize.NewPlanner(&planned, limits, body)
	return nil
}

// missingError is for a kernel that the driver does not find in its program.
func (k *kernelState) missingError(d *Device, cause error) error {
	program := &k.program.spec
	switch {
	case k.isConditional():
		return fmt.Errorf("program %s leaves it out on %s, whose macros or extensions differ: %w", program.Name, d, cause)
	case k.declared && !k.program.hasSource():
		return fmt.Errorf("the binary of program %s has no such kernel on %s: %w", program.Name, d, cause)
	}
	return fmt.Errorf("program %s has no such kernel on %s: %w", program.Name, d, cause)
}

// isConditional reports whether a device's macros can leave the kernel out of its program.
func (k *kernelState) isConditional() bool {
	return slices.ContainsFunc(k.program.spec.Kernels, func(own spec.Kernel) bool { return own.Name == k.spec.Name && own.Conditional })
}

// inspect asks the driver about a kernel, and refuses one that d cannot run.
func (k *kernelState) inspect(handle cl.Kernel, d *Device) (KernelInfo, error) {
	r := &propertyReader{object: handle.On(d.id)}
	required, err := cl.Value[[3]int](r.object, cl.KernelCompileWorkGroupSize)
	r.keepError(err)
	info := KernelInfo{
		MaxGroupSize:  r.uint64(cl.KernelWorkGroupSize),
		GroupMultiple: r.uint64(cl.KernelPreferredWorkGroupSizeMultiple),
		RequiredGroup: required,
		LocalMemory:   r.uint64(cl.KernelLocalMemSize),
		PrivateMemory: r.uint64(cl.KernelPrivateMemSize),
	}
	if r.err == nil && info.LocalMemory > d.info.Memory.Local {
		return info, errs.BadArgument("declares %d bytes of local memory, but %s has %d", info.LocalMemory, d, d.info.Memory.Local)
	}
	return info, r.err
}

// limitsFor returns the work sizes that d allows a kernel.
func (d *Device) limitsFor(kernel *KernelInfo) worksize.Limits {
	limits := worksize.Limits{
		Device:        d,
		IsCPU:         d.info.Type == CPU,
		ComputeUnits:  d.info.ComputeUnits,
		AddressBits:   d.info.AddressBits,
		MaxGroupSizes: d.info.MaxGroupSizes,
		MaxGroup:      kernel.MaxGroupSize,
		SafeGroup:     kernel.MaxGroupSize,
		GroupMultiple: kernel.GroupMultiple,
		MaxGroups:     d.quirks.MaxGroups,
		Int32Offsets:  d.quirks.OffsetsAreInt32,
		RequiredGroup: kernel.RequiredGroup,
	}
	if limits.MaxGroup == 0 || d.quirks.UnderreportsGroupLimit {
		limits.MaxGroup = d.info.MaxGroupSize
	}
	return limits
}

// dropKernels frees q's objects for a program's kernels, or for all if p is nil.
func (q *queueState) dropKernels(p *programState) (err error) {
	q.launchLock.Lock()
	defer q.launchLock.Unlock()
	for i, o := range q.kernels {
		if o != nil && (p == nil || o.program == p) {
			q.kernels[i] = nil
			err = errors.Join(err, q.releaseObject(o))
		}
	}
	return err
}

// releaseObject frees a kernel object that q may have launched. The driver's program
// lives for as long as one of its kernel objects does.
func (q *queueState) releaseObject(o *kernelObject) error {
	if !q.device.quirks.FreesQueuedPrograms || !q.owner.events.HasUserEvents() {
		return o.release()
	}
	launched, err := q.SubmitOwn(&command.Command{Kind: command.Marker, WantsEvent: true})
	if launched == nil {
		return errors.Join(err, o.release())
	}
	go func() {
		defer launched.Release() // Until then, it keeps the context alive.
		_ = launched.Block()     // The queue reports a command's failure.
		q.owner.Postpone(o.release())
	}()
	return err
}
