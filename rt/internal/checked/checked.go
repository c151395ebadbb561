// Package checked is checked mode.
package checked

import (
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/hazard"
)

// Config says where the news goes that no call can return. What is nil goes to log/slog.
type Config struct {
	// Lost is given each finding that no wait has returned when its queue is closed.
	Lost func(error)
	// Unchecked is told once about each program, kernel or access that cannot be checked.
	Unchecked func(message string)
}

// Option returns the queue option that calls [Attach].
func Option(cfg Config) command.Option {
	return command.NewOption(0, func(q *command.Queue) { Attach(q, cfg) })
}

// Attach puts a new queue in checked mode, unless it is in it already.
func Attach(q *command.Queue, _ Config) { hazard.Attach(q) }
