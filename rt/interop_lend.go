package rt

import (
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/order"
)

// WithQueue lends the driver's queue to f, so that another library can queue
// commands as if they were one of this package's: they start after the events
// that t waits for, and the event that t records follows them all. It returns
// f's error, wrapped. f must not keep or release the handle.
func WithQueue(t Target, f func(cl.Queue) error) (err error) {
	defer errs.Annotate(&err, "use raw queue")
	if f == nil {
		return errs.BadArgument("the function is nil")
	}
	return lend(t, func(q cl.Queue, _ []cl.Mem) error { return f(q) }, nil)
}

// WithBuffers is [WithQueue], but also lends f the driver's handle for each of the
// buffers, in their order. That of an empty buffer is 0. f may use them only in commands
// on the queue that it is given, which need not have ended when it returns. Those count as
// writing all the buffers. Until f returns, commands on other queues that use one of them wait.
//
// Unlike [Buffer.Export], it leaves a buffer in its [Pool]. The handle of such a buffer
// may be for more bytes than the buffer's Size.
//
// If a buffer's contents come from a launch with a fault, and that has ended when f returns,
// WithBuffers returns the [AccessError]. Otherwise the fault passes to all the buffers.
func WithBuffers(t Target, f func(cl.Queue, []cl.Mem) error, buffers ...Mem) (err error) {
	defer errs.Annotate(&err, "use raw buffers")
	if f == nil {
		return errs.BadArgument("the function is nil")
	}
	return lend(t, f, buffers)
}

// lend makes the commands that f queues the work of one submission on t.
func lend(t Target, f func(cl.Queue, []cl.Mem) error, buffers []Mem) error {
	s, err := begin(t)
	if err != nil {
		return err
	}
	defer s.end()
	handles, lent := make([]cl.Mem, len(buffers)), make([]command.Memory, len(buffers))
	for i, b := range buffers {
		if b == nil {
			b = (*Buffer[byte])(nil)
		}
		m, err := s.useMemory(b.buffer(), "buffer", toWrite)
		if err != nil {
			return fmt.Errorf("buffer %d: %w", i+1, err)
		}
		handles[i], lent[i] = m.handle, m
	}
	if err := s.takeTurn(order.Lending, false); err != nil {
		return err
	}
	if err := s.lendTo(func(q cl.Queue) error { return f(q, handles) }, lent); err != nil {
		return err
	}
	return command.Deliver(s.ctx, lent...)
}

// lendTo calls f between the commands that give the library's own their place. s has taken its turn.
func (s *submission) lendTo(f func(cl.Queue) error, lent []command.Memory) (err error) {
	record := s.record
	s.record = nil
	onHost := s.queue.device.quirks.IgnoresBarriers && !s.queue.InOrder() && !s.turn.IsHeld()
	if onHost {
		if err := s.waitOnHost(); err != nil {
			return err
		}
	}
	if len(s.waits) > 0 {
		if err := s.enqueue(command.Command{Kind: command.Barrier}); err != nil {
			return err
		}
	}
	command.Mix(lent)
	defer func() { // Even if f fails or panics, it may have queued commands.
		s.waits = emptied(s.waits)
		if onHost {
			err = errors.Join(err, s.queue.Drain(s.ctx))
		}
		if s.record != nil || s.turn.NeedsEvent() {
			err = errors.Join(err, s.enqueue(command.Command{Kind: command.Marker}))
		} else {
			s.noteQueued(nil)
		}
	}()
	if err = s.queue.Lend(f); err == nil {
		s.record = record
	}
	return err
}
