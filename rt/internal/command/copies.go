package command

import (
	"slices"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Copies holds the commands that fill the memory on which a launch works in the place of its
// arguments, and those that bring its results back. Monitors see only the launch.
type Copies struct{ Before, After []Command }

// submitWithCopies queues a launch between its copies, and returns the event of the last command.
// Each waits for the one before it, as the queue may be out of order, and for all that the launch
// does, as a driver may not pass a failure along a chain.
func (q *Queue) submitWithCopies(c *Command) (done *event.Event, err error) {
	launch := Command{Kind: Launch, Kernel: c.Kernel}
	commands := slices.Concat(c.Copies.Before, []Command{launch}, c.Copies.After)
	waits := c.Waits
	for i := range commands {
		previous, next := done, &commands[i]
		next.Waits, next.Watchers, next.WantsEvent = waits, c.Watchers, true
		done, err = q.submitToDriver(next)
		if previous != nil {
			previous.Release()
		}
		if err != nil {
			return nil, err
		}
		waits = append(slices.Clip(c.Waits), done)
	}
	if !c.WantsEvent {
		done.Release()
		return nil, nil
	}
	return done, nil
}
