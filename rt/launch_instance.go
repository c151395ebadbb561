package rt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/load"
)

// instance is the driver's object for a kernel in one build of its program.
type instance struct {
	// serves holds the objects that a launch on it may leave in doubt. It checks them, unless
	// no build can.
	serves bounds.ObjectSet
	// variant says which launches it is for. tooLarge lists the groups that it has failed in, for
	// lack of registers.
	variant  load.Variant
	tooLarge [][3]int
	// unchecked, build and checked are those of command.Kernel.
	unchecked      []string
	build, checked string
	// extras has an entry for each parameter that it checks.
	extras   []extraArg
	checks   *command.Checks // nil if it has none
	launcher *cl.Launcher
	handle   cl.Kernel
}

// extraArg is the argument that tells a kernel's checks the size of one of its parameters.
type extraArg struct {
	param, index int
	// key is the size of the buffer, or else the key of the parameter's boundArg, when the
	// argument was set.
	key uint64
	set bool
}

// recordArgs counts the arguments that say where a kernel's checks report a fault.
const recordArgs = 2

// newInstance takes over a kernel object from a build.
func (o *kernelObject) newInstance(handle cl.Kernel, b *load.Build) *instance {
	checked, hasChecks := b.Checks.Kernels[o.Spec.Name]
	in := &instance{serves: checked, handle: handle, unchecked: o.Loaded.Unchecked(o.Spec.Name), build: b.Name()}
	args := len(o.args)
	if hasChecks {
		in.checks = &command.Checks{RecordsIndex: args, Explain: explainer(o.Facts, &b.Checks)}
		in.checked = strings.Join(o.Facts.Names(checked), ", ")
		args += recordArgs
	}
	for i := range o.args {
		if checked.Has(i) || hasChecks && o.args[i].class == samplerArg {
			in.extras, args = append(in.extras, extraArg{param: i, index: args}), args+1
		}
	}
	in.launcher = cl.NewLauncher(handle, args)
	return in
}

// addedArgs counts the arguments that its checks add to those of the kernel.
func (in *instance) addedArgs() int {
	if in.checks == nil {
		return 0
	}
	return recordArgs + len(in.extras)
}

// explainer returns the function for command.Checks.Explain.
func explainer(facts *reading.Kernel, checks *reading.Checks) func(*reading.Record, int) error {
	return func(r *reading.Record, dims int) error {
		fault, ok := checks.Fault(facts, r)
		if !ok {
			return fmt.Errorf("kernel %s: a stray write has damaged the results of its checks", facts.Name)
		}
		return newAccessError(facts.Name, dims, true, fault)
	}
}

// missingInstance is the error of a launch for which its queue has no instance yet.
type missingInstance struct {
	object  *kernelObject
	checked bounds.ObjectSet
	variant load.Variant
}

func (*missingInstance) Error() string { return "the launch needs another build" }

// chooseInstance makes the launch, which has been bound, run the instance with the fewest checks
// among those that suit its arguments and check the objects in doubt.
func (o *kernelObject) chooseInstance(q *queueState, args []Arg, doubts bounds.ObjectSet) error {
	wanted := load.Variant{InPlace: o.isInPlace, Values: o.findValueSet()}
	loneImage, hasLoneImage := o.findLoneImage()
	if hasLoneImage {
		doubts = withObject(doubts, loneImage)
	}
	wanted.Unrolled = len(doubts) == 0 && !wanted.InPlace && o.paysToUnroll(q.device)
	for _, in := range o.instances {
		if in.variant.InPlace != wanted.InPlace || in.variant.Values != wanted.Values || in.variant.Unrolled != wanted.Unrolled {
			continue
		}
		if !in.serves.Contains(doubts) || !in.serves.Contains(o.unprovable) {
			continue
		}
		if local := &o.Launcher.Work.Local; in.variant.Group[0] != 0 && in.variant.Group != *local {
			continue
		} else if slices.Contains(in.tooLarge, *local) {
			wanted.Group = *local
			continue
		}
		if hasLoneImage && in.checks == nil {
			return o.loneImageError(loneImage, q.device)
		}
		if in != o.current {
			o.switchTo(in)
			if err := o.bind(q, args); err != nil {
				return err
			}
		}
		o.setExtraArgs()
		return nil
	}
	return &missingInstance{o, doubts.Union(o.unprovable), wanted}
}

// blameChecks is for a launch that the driver has refused for its group. Checks take registers,
// so the kernel may run in that group without them. It returns the error that has the launch
// try a build for that group, or nil if there is no such hope.
func (o *kernelObject) blameChecks() error {
	in, group := o.current, o.Launcher.Work.Local
	if in.checks == nil || in.variant.Group[0] != 0 || group[0] == 0 {
		return nil
	}
	limit, err := cl.Value[int](in.handle.On(o.Loaded.Device().Handle), cl.KernelWorkGroupSize)
	if err != nil || group[0]*group[1]*group[2] <= limit {
		return err
	}
	in.tooLarge = append(in.tooLarge, group)
	missing := &missingInstance{o, in.serves, in.variant}
	missing.variant.Group = group
	return missing
}

// switchTo makes launches run an instance. Their arguments must be bound again.
func (o *kernelObject) switchTo(in *instance) {
	if o.current != nil {
		o.forgetArgs()
		in.launcher.Work = o.Launcher.Work
	}
	o.current, o.Launcher, o.Checks = in, in.launcher, in.checks
	o.Unchecked, o.Build, o.Checked = in.unchecked, in.build, in.checked
	o.runsPlain = in == o.instances[0] && in.checks == nil && len(o.unprovable) == 0 &&
		o.valueSets == nil && !o.canUnroll && !o.mayHaveLoneImage
}

// setExtraArgs gives the launcher those that have changed.
func (o *kernelObject) setExtraArgs() {
	for i := range o.current.extras {
		extra := &o.current.extras[i]
		bound := &o.args[extra.param]
		key := bound.key
		if bound.class == bufferArg {
			key = uint64(o.numbers.Size(extra.param))
		}
		if extra.set && extra.key == key {
			continue
		}
		extra.set, extra.key = true, key
		if bound.class == imageArg {
			o.Launcher.SetBytes(extra.index, o.numbers.Image(extra.param))
		} else {
			o.Launcher.SetWord(extra.index, 8, uint64(o.numbers.Size(extra.param)))
		}
	}
}

// addInstanceWithin is addInstance, until the context of the queue's job ends.
func (k *Kernel) addInstanceWithin(queue *lifetime.Ref[*queueState], missing *missingInstance) error {
	kernel := *k // k may be on the launch's stack.
	return await(queue.State.jobOf(queue).context(), func() error { return kernel.addInstance(&Queue{queue}, missing) })
}

// addInstance makes the instance that a launch lacked. It may have to compile, so the caller
// holds no lock.
func (k *Kernel) addInstance(queue *Queue, missing *missingInstance) error {
	program, q, err := k.program.acquireOn(queue)
	if err != nil {
		return err
	}
	defer program.Release()
	defer q.Release()
	o := missing.object
	b, err := o.Loaded.BuildFor(o.Spec.Name, missing.checked, missing.variant)
	if err != nil {
		return err
	}
	handle, err := b.CreateKernel(o.Spec.Name)
	if err != nil {
		return err
	}
	in := o.newInstance(handle, b)
	in.serves, in.variant = in.serves.Union(missing.checked), missing.variant

	q.launchLock.Lock()
	defer q.launchLock.Unlock()
	isSame := func(other *instance) bool {
		return other.variant == in.variant && slices.Equal(other.serves, in.serves)
	}
	if q.kernels.find(k.state) != o || slices.ContainsFunc(o.instances, isSame) { // Another goroutine came first.
		return handle.Release()
	}
	o.instances = append(o.instances, in)
	return nil
}

// release frees the driver's objects.
func (o *kernelObject) release() (err error) {
	for _, in := range o.instances {
		err = errors.Join(err, in.handle.Release())
	}
	return err
}
