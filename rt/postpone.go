package rt

import (
	"fmt"
	"log/slog"
)

// postpone keeps a failure to free something, which no caller is waiting to
// hear of, for the next Finish or Close of one of c's queues. If c is nil or
// gone, or keeps one already, it goes to the log. err may be nil.
func (c *contextState) postpone(err error) {
	if err == nil {
		return
	}
	kept := fmt.Errorf("an earlier clean-up failed: %w", err)
	if c == nil || c.state.Load() == closedBit || !c.postponed.CompareAndSwap(nil, &kept) {
		warn(err)
	}
}

func (c *contextState) takePostponed() error {
	if err := c.postponed.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// warn logs a failure to free something. err may be nil.
func warn(err error) {
	if err != nil {
		slog.Warn("clbindgen: a clean-up failed", "error", err)
	}
}
