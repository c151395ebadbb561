// Package fault collects what the checks on the device have found, and returns it from the next wait.
package fault

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Config says where the news goes that no call can return. What is nil goes to log/slog.
type Config struct {
	// Lost is given the findings that no wait has returned when their queue is closed. Close
	// waits for them, unless a user event could hold it up; then they come later.
	Lost func(error)
}

// Option returns the queue option that calls [Attach].
func Option(cfg Config) command.Option {
	return command.NewOption(0, func(q *command.Queue) { Attach(q, cfg) })
}

// Attach puts a new queue in checked mode. If it is in it already, cfg fills what that lacks.
func Attach(q *command.Queue, cfg Config) {
	i := slices.IndexFunc(q.Monitors(), func(m command.Monitor) bool { _, ok := m.(*monitor); return ok })
	if i < 0 {
		q.AddMonitor(&monitor{Config: cfg, records: records{inOrder: q.Flags()&cl.QueueOutOfOrder == 0}})
	} else if m := q.Monitors()[i].(*monitor); m.Lost == nil {
		m.Config = cfg
	}
}

type monitor struct {
	Config
	records records
}

// Submit implements [command.Monitor].
func (m *monitor) Submit(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	if c.WantsEvent {
		m.records.seal() // A wait for this command must find all that came before.
	}
	if c.Kind != command.Launch || c.Kernel.Checks == nil {
		return next(c)
	}
	return m.records.launch(c, next)
}

// Wait implements [command.Monitor].
func (m *monitor) Wait(done *event.Event, wait func() error) error {
	if done == nil {
		m.records.seal()
	}
	err := wait()
	if found := m.records.take(); found != nil {
		return errors.Join(found, err)
	}
	return err
}

// Close implements [command.Monitor].
func (m *monitor) Close() error {
	if m.records.mayWaitForUser() {
		go func() { _ = m.reportLost() }() // It has gone where it can.
		return nil
	}
	found := m.reportLost()
	if m.Lost != nil {
		return nil
	}
	return found
}

func (m *monitor) reportLost() error {
	found := m.records.close()
	switch {
	case found == nil:
	case m.Lost != nil:
		m.Lost(found)
	default: // Few programs look at what Close returns.
		slog.Error("clbindgen: checked mode found a fault that no wait has reported", "error", found)
	}
	return found
}
