// Package hazard finds commands that touch the same memory with no order between them,
// as Vulkan's synchronization validation does.
//
// Each command gets a vector [clock], which says what it surely follows: by its queue,
// and by the events that it waits for. What the host has waited for precedes every
// later command. A [tracker] keeps the accesses of the commands that may still be
// running in a context, and compares each new command with those.
//
// Wherever order may exist that cannot be seen, and wherever a limit is reached, it
// assumes more order. So it may miss a race, but does not invent one.
package hazard

import (
	"context"
	"errors"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Attach adds the monitor to a new queue, unless it has one.
func Attach(q *command.Queue) {
	if !q.FollowsOrder() {
		q.AddMonitor(&monitor{tracker: trackerOf(q.Events()), outOfOrder: !q.InOrder(), meters: meters{}})
	}
}

// monitor watches one queue. The tracker's lock guards its other fields.
type monitor struct {
	tracker    *tracker
	outOfOrder bool
	meters     meters // guarded by the queue's launch lock instead

	// barrier is what the next command follows in any case, and all is every command so
	// far. On an in-order queue they are the same.
	barrier, all clock
	// borrowers counts the libraries that may be using the driver's queue. While there is
	// one, commands are not compared.
	borrowers int
}

// Submit implements [command.Monitor].
func (m *monitor) Submit(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	accesses, order, err := m.admit(c)
	if err != nil {
		return nil, err
	}
	done, err := next(c)
	if err != nil {
		m.tracker.withdraw(accesses)
	}
	if done != nil {
		done.SetOrder(order)
	}
	return done, err
}

// Announce implements [command.OrderMonitor].
func (m *monitor) Announce(c *command.Command) (end func(), err error) {
	_, order, err := m.admit(c)
	if err != nil {
		return nil, err
	}
	return order.Escaped, nil
}

// admit refuses c if it races, and otherwise notes it as the queue's latest command.
func (m *monitor) admit(c *command.Command) ([]*access, *commandOrder, error) {
	if c.Kind == command.Launch {
		if err := checkDimensions(c.Kernel); err != nil {
			return nil, nil, err
		}
	}
	accesses := accessesOf(c, m)
	t := m.tracker
	waits := make([]clock, len(c.Waits))
	for i, e := range c.Waits {
		var err error
		if waits[i], err = clockOf(e); err != nil {
			return nil, nil, err
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	follows := m.barrier
	if len(waits) == 0 && (c.Kind == command.Marker || c.Kind == command.Barrier) {
		follows = m.all
	}
	follows = follows.join(waits...)
	if c.Kind == command.Unmap {
		t.closeMapping(accesses)
	}
	if m.borrowers > 0 {
		t.timeline.finish(follows)
		return nil, &commandOrder{t, follows.join(behind(new(gate)))}, nil
	}
	// An unmap is never refused, as that would leave the memory mapped.
	if c.Kind != command.Unmap {
		if err := t.findRace(accesses, follows); err != nil {
			return nil, nil, err
		}
	}
	follows = t.record(accesses, follows)
	m.all = m.all.join(follows)
	if !m.outOfOrder || c.Kind == command.Barrier {
		m.barrier = follows
	}
	return accesses, &commandOrder{t, follows}, nil
}

// Wait implements [command.Monitor].
func (m *monitor) Wait(done *event.Event, wait func() error) error {
	var order event.Order
	if done != nil {
		order = done.Order()
	} else {
		m.tracker.mu.Lock()
		order = &commandOrder{m.tracker, m.all}
		m.tracker.mu.Unlock()
	}
	err := wait()
	gaveUp := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	if order != nil && !gaveUp {
		order.Ended(err != nil)
	}
	return err
}

// Lend implements [command.OrderMonitor]. The library may wait for the commands so far,
// and may make later ones wait for anything.
func (m *monitor) Lend() (end func()) {
	t := m.tracker
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timeline.finish(m.all)
	m.borrowers++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		m.borrowers--
		m.barrier = m.barrier.join(behind(new(gate)))
		m.all = m.all.join(m.barrier)
	}
}

// Close implements [command.Monitor]. Closing a queue does not wait for its commands.
func (*monitor) Close() error { return nil }

// commandOrder is the [event.Order] of a command on a queue with the monitor.
type commandOrder struct {
	tracker *tracker
	clock   clock // includes the command itself
}

// Ended implements [event.Order].
func (o *commandOrder) Ended(failed bool) {
	o.Escaped()
	for _, g := range o.clock.gates {
		g.Ended(failed)
	}
}

// Escaped implements [event.Order].
func (o *commandOrder) Escaped() {
	o.tracker.mu.Lock()
	defer o.tracker.mu.Unlock()
	o.tracker.timeline.finish(o.clock)
}

// clockOf returns what a command follows by waiting for e.
func clockOf(e *event.Event) (clock, error) {
	if e.Order() == nil {
		e.SetOrder(new(gate))
	}
	if order, ok := e.Order().(*commandOrder); ok {
		return order.clock, nil
	}
	g := e.Order().(*gate)
	ended, err := e.Poll()
	if !ended {
		return behind(g), err
	}
	g.Ended(err != nil)
	return behind(g), nil
}
