package rt

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Launch queues the kernel over q's work size, building its program first if
// this is its first use on the device.
func (k *Kernel) Launch(q Launch, args ...Arg) error { return k.launch(&q, nil, args) }

// LaunchSized is Launch for generated functions that know the work size, which
// applies unless q has one of its own.
func (k *Kernel) LaunchSized(q Target, size [3]int, args ...Arg) error {
	var l Launch
	l.setTo(q)
	return k.launch(&l, &size, args)
}

// launch is the path of every launch. computed is the work size that the binding
// computed, or nil.
func (k *Kernel) launch(l *Launch, computed *[3]int, args []Arg) (err error) {
	// The launch lock keeps the queue and the arguments alive, so a submission is
	// needed only to hold events.
	var s *submission
	if l.command.hasEvents() {
		if s, err = l.command.begin(); err != nil {
			return k.annotate(err)
		}
		defer s.end()
	}
	q, o, err := k.lockObject(l.command.queue)
	if err != nil {
		return k.annotate(err)
	}
	err = o.planner.Plan(&o.Launcher.Work, &l.work, &l.command.group, computed)
	if err == nil {
		err = o.bind(q, args)
	}
	if err == nil {
		err = o.submit(q, s)
	}
	if err != nil {
		o.forgetArgs()
		err = k.annotate(err)
	}
	q.launchLock.Unlock()
	runtime.KeepAlive(k) // It keeps its program from being collected.
	return err
}

// submit queues the launch that has been planned and bound. s may be nil.
func (o *kernelObject) submit(q *queueState, s *submission) (err error) {
	if o.Launcher.Work.Dims == 0 {
		o.forgetArgs()
		if s == nil {
			return nil
		}
		return s.enqueueNothing()
	}
	o.command.Waits, o.command.WantsEvent = nil, false
	if s == nil {
		_, err = q.Submit(&o.command)
	} else {
		_, err = s.submit(&o.command)
	}
	if err != nil {
		return o.explain(err)
	}
	return nil
}

// explain adds what is known to the driver's refusal of a launch.
func (o *kernelObject) explain(err error) error {
	var refused *command.ArgumentError
	if errors.As(err, &refused) {
		return o.paramError(refused.Index, refused.Err)
	}
	work := &o.Launcher.Work
	groupSize := work.Local[0] * max(work.Local[1], 1) * max(work.Local[2], 1)
	mayBeTheGroup := errors.Is(err, cl.OutOfResources) || errors.Is(err, cl.InvalidWorkGroupSize)
	if mayBeTheGroup && groupSize > o.info.MaxGroupSize {
		return fmt.Errorf("%w: group %s is too large; the driver promises %d work-items: %w",
			ErrArgument, worksize.Format(work.Local, work.Dims), o.info.MaxGroupSize, err)
	}
	return err
}

// paramError puts the name of a parameter before err.
func (o *kernelObject) paramError(index int, err error) error {
	if name := o.Spec.Params[index].Name; name != "" {
		return fmt.Errorf("parameter %s: %w", name, err)
	}
	return fmt.Errorf("parameter %d: %w", index+1, err)
}
