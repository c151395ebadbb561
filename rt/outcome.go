package rt

import (
	"context"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// outcome is the result of a blocking driver call made in another goroutine,
// so that those who wait for it can give up.
type outcome struct {
	done chan struct{}
	err  error
}

func newOutcome() *outcome { return &outcome{done: make(chan struct{})} }

func (o *outcome) settle(err error) {
	o.err = err
	close(o.done)
}

func (o *outcome) wait(ctx context.Context) error {
	select {
	case <-o.done:
		return o.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// checkContext refuses a context that is nil or already done.
func checkContext(ctx context.Context) error {
	if ctx == nil {
		return errs.BadArgument("context.Context is nil")
	}
	return ctx.Err()
}
