package simulator

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Watcher is the monitor that passes on the findings of one queue.
type Watcher struct {
	simulator *Simulator
	queue     cl.Queue
	// Each mistake goes to found once, however many work-items and launches make it, and
	// each reason for not checking something goes to unchecked once.
	found     func(error)
	unchecked func(message string)
	told      map[topic]bool
}

// topic is something about a kernel that a Watcher tells once.
type topic struct {
	kernel *spec.Kernel
	what   string
}

// launch holds what it takes to pass on the findings of a launch.
type launch struct {
	watcher   *Watcher
	kernel    *spec.Kernel
	positions buildlog.Map
	// unreliable says why findings about uninitialised values are dropped, or is "".
	unreliable string
	done       *event.Event // nil if the driver has refused it
}

// NewWatcher returns a Watcher for one queue.
func (s *Simulator) NewWatcher(found func(error), unchecked func(message string)) *Watcher {
	return &Watcher{simulator: s, found: found, unchecked: unchecked, told: map[topic]bool{}}
}

// Option attaches w. It should be a queue's last option, so that w sees what others add.
func (w *Watcher) Option() rt.QueueOption {
	return rt.QueueOption(command.NewOption(0, func(q *command.Queue) {
		own := *w // The queues of jobs get the same option.
		own.queue = q.Handle()
		q.AddMonitor(&own)
	}))
}

// Uninitialized implements [command.AllocationMonitor].
func (w *Watcher) Uninitialized(buffer command.Memory) error {
	s := w.simulator
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.userEvents) > 0 {
		return nil // Commands that are held up may still use a block from a pool.
	}
	return s.shadow.markUninitialized(buffer.Extent())
}

// Submit runs c before it returns, unless a user event may hold it up. Oclgrind would
// otherwise leave it to some later wait, which could be another test's.
func (w *Watcher) Submit(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	s := w.simulator
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.follow()()
	heldUp := s.mayBeHeldUp(c)
	if !heldUp {
		// What comes before c may have been held up. The program's own waits report failures.
		for _, e := range c.Waits {
			_ = e.Block()
		}
		_ = w.queue.Finish()
	}
	if err := s.readLog(); err != nil {
		return nil, err
	}
	l, err := w.prepare(c, heldUp)
	if err != nil {
		return nil, fmt.Errorf("prepare Oclgrind: %w", err)
	}

	if l != nil { // It may start to run before next returns.
		s.findingsMu.Lock()
		s.launches = append(s.launches, l)
		s.findingsMu.Unlock()
	}
	wantsEvent := c.WantsEvent
	c.WantsEvent = true
	done, err := next(c)
	c.WantsEvent = wantsEvent
	if err != nil {
		return nil, err
	}
	if l != nil {
		l.done = done.Retain()
	}
	if !heldUp {
		_ = done.Block()
		if err := s.readLog(); err != nil {
			w.found(err)
		}
	}
	if wantsEvent {
		return done, nil
	}
	done.Release()
	return nil, nil
}

// mayBeHeldUp reports whether c or an earlier command waits for a user event that is pending.
func (s *Simulator) mayBeHeldUp(c *command.Command) bool {
	pending, _ := event.PendingUserEvents(c.Waits) // If one of them has failed, c is refused.
	for _, e := range pending {
		s.userEvents = append(s.userEvents, e.Retain())
	}
	s.userEvents = slices.DeleteFunc(s.userEvents, releaseIfEnded)
	return len(s.userEvents) > 0
}

func releaseIfEnded(e *event.Event) bool {
	ended, _ := e.Poll()
	if ended {
		e.Release()
	}
	return ended
}

// prepare sees to the shadows of c's memory. It returns nil unless c is a launch.
func (w *Watcher) prepare(c *command.Command, heldUp bool) (*launch, error) {
	shadow := w.simulator.shadow
	if c.Kind != command.Launch {
		shadow.stopTracking(c.Dst.Of)
		return nil, nil
	}
	k := c.Kernel
	_, _, positions := k.Loaded.Text()
	l := &launch{watcher: w, kernel: k.Spec, positions: positions, unreliable: whyUnreliable(k)}
	if heldUp {
		l.unreliable = "a user event was pending at its launch"
	}
	if l.unreliable == "" {
		return l, shadow.prepare(k.Memory)
	}
	shadow.stopTracking(k.Memory...)
	w.simulator.findingsMu.Lock()
	defer w.simulator.findingsMu.Unlock()
	if w.isNew(topic{k.Spec, l.unreliable}) {
		w.unchecked(fmt.Sprintf("kernel %s is not checked for uninitialised values: %s", k.Spec.Name, l.unreliable))
	}
	return l, nil
}

func (w *Watcher) isNew(t topic) bool {
	told := w.told[t]
	w.told[t] = true
	return !told
}

// readLog passes on the log's new messages.
func (s *Simulator) readLog() error {
	s.findingsMu.Lock()
	defer s.findingsMu.Unlock()
	// Whatever has ended by now has written all its messages.
	current := slices.Clone(s.launches)
	s.launches = slices.DeleteFunc(s.launches, func(l *launch) bool { return l.done == nil || releaseIfEnded(l.done) })
	return s.log.read(passOnTo(current))
}

// passOnTo returns a function that gives each message to the launch that it is about.
func passOnTo(launches []*launch) func(*message) {
	unclaimed := map[string]bool{}
	return func(m *message) {
		i := slices.IndexFunc(launches, func(l *launch) bool { return l.kernel.Name == m.kernel })
		switch {
		case i >= 0:
			launches[i].report(m)
		case !m.isAboutUninitializedValue() && !unclaimed[m.kernel+m.places()]:
			unclaimed[m.kernel+m.places()] = true
			slog.Warn("clbindgen: Oclgrind found a fault on a queue that is not from rttest", "finding", m.describe(buildlog.Map{Name: "built text"}))
		}
	}
}

func (l *launch) report(m *message) {
	if m.isAboutUninitializedValue() && (l.unreliable != "" || m.isHarmlessCopy() || m.isInChecks()) {
		return
	}
	if l.watcher.isNew(topic{l.kernel, m.places()}) {
		l.watcher.found(errors.New(m.describe(l.positions)))
	}
}

// Wait passes on the findings of launches that were held up.
func (w *Watcher) Wait(_ *event.Event, wait func() error) error {
	defer w.simulator.follow()()
	return errors.Join(wait(), w.Flush())
}

// Close implements [command.Monitor]. Commands that were held up run after it.
func (w *Watcher) Close() error { return nil }

// Flush passes on the findings of all launches that have run.
func (w *Watcher) Flush() error {
	w.simulator.mu.Lock()
	defer w.simulator.mu.Unlock()
	return w.simulator.readLog()
}
