package event

import "context"

// Future is the result of a blocking driver call that another goroutine makes,
// so that those who wait for it can give up.
type Future struct {
	done chan struct{}
	err  error
}

// NewFuture returns a Future whose result is not set.
func NewFuture() *Future { return &Future{done: make(chan struct{})} }

// Set gives f its result. It must be called only once.
func (f *Future) Set(err error) {
	f.err = err
	close(f.done)
}

// Poll reports whether the result is set, and returns it if so.
func (f *Future) Poll() (set bool, err error) {
	select {
	case <-f.done:
		return true, f.err
	default:
		return false, nil
	}
}

// Wait returns the result, or ctx's error if ctx ends first.
func (f *Future) Wait(ctx context.Context) error {
	select {
	case <-f.done:
		return f.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
