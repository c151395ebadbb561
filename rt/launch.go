package rt

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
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

//go:noinline
func (k *Kernel) named(err error) error {
	k.annotate(&err)
	return err
}

func (k *Kernel) launch(l *Launch, known *[3]int, args []Arg) error {
	var s *submission // only for a launch with events
	var err error
	if l.command.count > 0 || l.command.record != nil {
		if s, err = l.command.begin(); err != nil {
			return k.named(err)
		}
	}
	q, in, err := lockInstance(l.command.queue, k)
	if err == nil {
		work := &in.launcher.Work
		if err = in.planner.Plan(work, &l.work, &l.command.group, known); err == nil {
			err = in.bind(q, args)
		}
		if s == nil && (len(in.followed) > 0 || q.owner.fragile.atRisk()) {
			q.hold()
			s = q.submission()
		}
		if err == nil {
			err = in.submit(q, s)
		}
		if err != nil || work.Dims == 0 {
			in.forget()
		}
		q.launching.unlock()
		runtime.KeepAlive(k.program)
	}
	if s != nil {
		s.end()
	}
	return k.named(err)
}

func (in *instance) submit(q *queueState, s *submission) error {
	switch work := &in.launcher.Work; {
	case s == nil && work.Dims == 0:
		return nil
	case s == nil:
		return in.enqueue(q.handle, cl.Sync{})
	case work.Dims == 0:
		return s.nothing()
	}
	for _, r := range in.followed {
		r.hold()
		s.held, s.follow = append(s.held, r), true
	}
	in.followed = in.followed[:0]
	return s.enqueue(in.enqueue)
}

func (in *instance) enqueue(q cl.Queue, events cl.Sync) error {
	if refused, err := in.launcher.Enqueue(q, events); err != nil {
		return in.explain(refused, err)
	}
	return nil
}

// explain adds what is known to the launcher's failure.
func (in *instance) explain(refused int, err error) error {
	switch work := &in.launcher.Work; {
	case refused >= 0:
		return in.blame(refused, err)
	case work.Local[0]*max(work.Local[1], 1)*max(work.Local[2], 1) > in.info.MaxGroupSize &&
		(errors.Is(err, cl.OutOfResources) || errors.Is(err, cl.InvalidWorkGroupSize)):
		return fmt.Errorf("%w: group %s is too large; the driver promises %d work-items: %w", ErrArgument, worksize.Format(work.Local, work.Dims), in.info.MaxGroupSize, err)
	}
	return err
}

func (in *instance) blame(index int, err error) error {
	if name := in.kernel.spec.Params[index].Name; name != "" {
		return fmt.Errorf("parameter %s: %w", name, err)
	}
	return fmt.Errorf("parameter %d: %w", index+1, err)
}
