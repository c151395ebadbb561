package rt

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/order"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Launch queues the kernel over q's work size, building its program first if
// this is its first use on the device. It refuses an argument of the wrong type.
func (k *Kernel) Launch(q Launch, args ...Arg) error { return k.launchOn(&q, nil, args) }

// LaunchSized is for generated code, and not for users. It is Launch with the work size
// that a binding has computed, which applies unless q has one of its own.
func (k *Kernel) LaunchSized(q Target, size [3]int, args ...Arg) error {
	return k.launch(q, nil, nil, &size, args)
}

// noSettings is what a bare queue says about a launch. Nothing writes to it.
var noSettings Launch

func (k *Kernel) launchOnTarget(t Target, computed *[3]int, args []Arg) error {
	var l Launch
	l.setTo(t)
	return k.launchOn(&l, computed, args)
}

// launchOn runs the program that l is Using, if any.
func (k *Kernel) launchOn(l *Launch, computed *[3]int, args []Arg) error {
	if l.command.using != nil {
		substitute, err := k.in(l.command.using)
		if err != nil {
			return k.annotate(err)
		}
		k = &substitute
	}
	if k != nil && k.state != nil && k.state.spec.Rules != nil {
		return k.launchByRules(l, computed, args)
	}
	return k.launchOwn(l, computed, args)
}

// launchOwn runs k itself. It holds l's events, if it has any, for the length of the launch.
func (k *Kernel) launchOwn(l *Launch, computed *[3]int, args []Arg) error {
	if !l.command.hasEvents() {
		return k.launch(nil, l, nil, computed, args)
	}
	s, err := l.command.begin()
	if err != nil {
		return k.annotate(err)
	}
	defer s.end()
	return k.launch(nil, l, s, computed, args)
}

// launch is the path of every launch. It takes the queue, the work size and the group
// from l, or from t if l is nil. s holds the launch's events, and is nil if there are
// none: the queue's launch lock is enough to keep the queue and the arguments alive.
// computed is the work size that the binding computed, or nil.
//
// The driver's work evicts this code from the processor's caches between launches,
// so each call and branch here shows in make bench. A call that is open while the
// driver runs costs most, which is why LaunchSized is short enough to be inlined.
func (k *Kernel) launch(t Target, l *Launch, s *submission, computed *[3]int, args []Arg) error {
	var queue *lifetime.Ref[*queueState]
	if l != nil {
		queue = l.command.queue
	} else if bare, ok := t.(*Queue); ok {
		queue, l = bare.reference(), &noSettings
	} else {
		return k.launchOnTarget(t, computed, args)
	}
	q, o, err := k.lockObject(queue)
	if err != nil {
		return k.annotate(err)
	}
	err = o.planner.Plan(&o.Launcher.Work, &l.work, &l.command.group, computed)
	if err == nil {
		err = o.bind(q, args)
	}
	if err == nil && o.planner.MayFallShort(&l.work) {
		err = o.checkCoverage(l, computed, args)
	}
	if err == nil && o.Launcher.Work.Dims > 0 {
		var doubts bounds.ObjectSet
		if o.picker != nil && o.Launcher.Work.Local[0] == 0 {
			doubts, err = o.pickGroupAndCheck()
		} else {
			doubts, err = o.checkBounds()
		}
		if err == nil && (len(doubts) > 0 || !o.runsPlain || o.isInPlace) {
			err = o.chooseInstance(q, args, doubts)
		}
	}
	if err == nil {
		if s == nil && o.Launcher.Work.Dims > 0 && !o.needsCopies && q.Line.Enter(&o.Order) {
			_, err = q.Submit(&o.command)
			q.Line.Leave()
		} else {
			err = o.submitTo(q, s, args)
		}
	}
	if err != nil {
		o.forgetArgs()
		err = k.annotate(o.explain(err))
	}
	q.launchLock.Unlock()
	runtime.KeepAlive(k) // It keeps its program from being collected.
	if err != nil {
		return k.retry(err, queue, *l, s, computed, args)
	}
	return nil
}

// retry starts a launch over once it has the build or the turn that it needs, or if it has found
// the device's memory full for the first time. Otherwise it returns the launch's error.
func (k *Kernel) retry(err error, queue *lifetime.Ref[*queueState], l Launch, s *submission, computed *[3]int, args []Arg) error {
	var missing *missingInstance
	var blocked *blockedLaunch
	switch {
	case errors.As(err, &blocked):
		if s == nil {
			s = blocked.submission
			s.join(queue.State.jobOf(queue))
			defer s.end()
		}
		if err := s.awaitTurn(); err != nil {
			return k.annotate(err)
		}
	case errors.As(err, &missing):
		if err := k.addInstanceWithin(queue, missing); err != nil {
			return k.annotate(err)
		}
	case !l.isRetry && isFull(err):
		queue.State.reclaim()
		l.isRetry = true
	default:
		return err
	}
	l.command.queue = queue
	return k.launch(nil, &l, s, computed, args)
}

// blockedLaunch is the error of a launch that has to wait for its turn, which it may not do under
// the launch lock. The submission holds the turn, and is a user of its queue.
type blockedLaunch struct{ submission *submission }

func (*blockedLaunch) Error() string { return "another call is using the memory" }

// submitTo queues a launch that has events, misaligned buffers or no work, or that needs a turn.
// s may be nil.
func (o *kernelObject) submitTo(q *queueState, s *submission, args []Arg) error {
	switch {
	case o.Launcher.Work.Dims == 0:
		o.forgetArgs()
		if s == nil {
			return nil
		}
		return s.enqueueNothing()
	case s == nil:
		return o.submitAlone(q, args)
	case s.turn == nil && !o.needsCopies && !q.Line.MayHold(s.waits) && q.Line.Enter(&o.Order):
		done, err := o.submitWith(s)
		q.Line.LeaveWith(done)
		return err
	}
	return o.submitInTurn(q, s, args)
}

// submitAlone is submitInTurn for a launch that has no events.
func (o *kernelObject) submitAlone(q *queueState, args []Arg) error {
	s := newSubmission(q)
	err := o.submitInTurn(q, s, args)
	if s.turn != nil && s.turn.IsBlocked() {
		q.Retain()
		return err
	}
	s.free()
	return err
}

// submitInTurn queues a launch that has work, and for which its queue's claims will not do.
func (o *kernelObject) submitInTurn(q *queueState, s *submission, args []Arg) (err error) {
	if s.turn == nil {
		s.uses = o.Order.AppendUses(s.uses[:0])
		if o.needsCopies {
			if err := o.useCopies(s); err != nil {
				return err
			}
		}
	}
	if err := s.takeTurn(order.Launching, s.record != nil); err != nil {
		return err
	}
	if o.needsCopies {
		err = o.submitOnCopies(q, s, args)
	} else {
		_, err = o.submitWith(s)
	}
	if err == nil { // The arguments are borrowed only until the launch lock is released.
		s.endTurn()
	}
	return err
}

func (o *kernelObject) submitWith(s *submission) (*event.Event, error) {
	done, err := s.submit(&o.command)
	o.command.Waits, o.command.WantsEvent = nil, false
	return done, err
}

// explain adds what is known to the driver's refusal of a launch, or has it try
// another build. Other errors stay as they are.
func (o *kernelObject) explain(err error) error {
	var refused *command.ArgumentError
	if errors.As(err, &refused) && refused.Index < len(o.args) {
		return o.paramError(refused.Index, refused.Err)
	}
	work := &o.Launcher.Work
	groupSize := work.Local[0] * max(work.Local[1], 1) * max(work.Local[2], 1)
	mayBeTheGroup := errors.Is(err, cl.OutOfResources) || errors.Is(err, cl.InvalidWorkGroupSize)
	if work.Dims == 0 || !mayBeTheGroup {
		return err
	}
	if missing := o.blameChecks(); missing != nil {
		return missing
	}
	if groupSize > o.info.MaxGroupSize {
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
