package rttest

import (
	"fmt"
	"sync"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// requireChecks returns the option that calls found for each reason why a launch is not wholly checked.
func requireChecks(found func(error)) rt.QueueOption {
	return rt.QueueOption(command.NewOption(0, func(q *command.Queue) { q.AddMonitor(&uncheckedMonitor{found: found}) }))
}

// uncheckedMonitor is the [command.Monitor] behind requireChecks. Such a launch still runs.
type uncheckedMonitor struct {
	found func(error)
	told  sync.Map // has a key for each kernel's name and reason
}

func (m *uncheckedMonitor) Submit(c *command.Command, next command.SubmitFunc) (*event.Event, error) {
	if c.Kind != command.Launch {
		return next(c)
	}
	if err := checkDimensions(c.Kernel); err != nil {
		return nil, err
	}
	for _, reason := range c.Kernel.Unchecked {
		if _, isOld := m.told.LoadOrStore([2]string{c.Name(), reason}, true); !isOld {
			m.found(fmt.Errorf("kernel %s is not wholly checked: %s; if that is meant, mark it //clbindgen:unchecked", c.Name(), reason))
		}
	}
	return next(c)
}

// checkDimensions refuses a launch with fewer dimensions than its kernel is written for. The
// number that a binding computes is what its author meant.
func checkDimensions(k *command.Kernel) error {
	if k.Facts == nil {
		return nil
	}
	if dims := k.Launcher.Work.Dims; dims < k.Facts.Dims && dims != k.Spec.Dims {
		return errs.BadArgument("it is written for %d dimensions, but the launch has %d; use Over%[1]dD, if need be with a size of 1", k.Facts.Dims, dims)
	}
	return nil
}

func (*uncheckedMonitor) Wait(_ *event.Event, wait func() error) error { return wait() }

func (*uncheckedMonitor) Close() error { return nil }
