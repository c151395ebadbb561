package command

import (
	"context"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
)

// This file tells package fault what the commands do.

// AllowChecks readies a new queue for launches with checks.
func (q *Queue) AllowChecks(allocator fault.Allocator) { q.records.Init(q, allocator) }

// FaultOption returns the queue option that changes how faults are reported.
func FaultOption(cfg fault.Config) Option {
	return NewOption(0, func(q *Queue) { q.records.Config = cfg })
}

// TakeFaults returns those that no call has. It is for a queue whose last command was a
// [Queue.Run] that has returned no error.
func (q *Queue) TakeFaults() error {
	if !q.hasDoubts() {
		return nil
	}
	return q.records.TakeUntold()
}

// ReportLost is [fault.Records.ReportLost].
func (q *Queue) ReportLost(faults error, when string) { q.records.ReportLost(faults, when) }

// ReadLater implements [fault.Queue].
func (q *Queue) ReadLater(from cl.Mem, offset int, to []byte, after *event.Event) (*event.Event, error) {
	c := Command{Kind: ReadBuffer, WantsEvent: true, Src: At(from, offset), Dst: Place{Host: to}}
	if after != nil {
		c.Waits = []*event.Event{after}
	}
	return q.SubmitOwn(&c)
}

// ErrorFor implements [fault.Checks].
func (c *Checks) ErrorFor(r *reading.Record, dims int) error { return c.Explain(r, dims) }

// hasDoubts reports whether any memory of q's context may be marked.
func (q *Queue) hasDoubts() bool { return q.events.Doubts.Load() != 0 }

// follow carries marks along a command without checks, which has been queued. done may be nil.
func (c *Command) follow(done *event.Event) {
	if c.Kind == Launch {
		c.Kernel.follow()
		return
	}
	isMarked := false
	for a := range c.Accesses {
		isMarked = isMarked || a.Memory.Faults.IsMarked()
	}
	if !isMarked {
		return
	}
	flow := fault.NewFlow()
	defer flow.Release()
	c.describeTo(flow)
	flow.Commit()
	if c.Kind == ReadBuffer && c.Dst.Of != nil && done != nil {
		flow.DeliverLater(done, c.Src.Of.Extent().whole(), c.Dst.Of.Extent().Faults)
	}
}

// describeTo tells flow what c, which is not a launch, reads and writes.
func (c *Command) describeTo(flow *fault.Flow) {
	for a := range c.Accesses {
		switch {
		case a.Reads:
			flow.Read(a.bytes())
		case a.Overwrites:
			flow.Write(a.bytes(), fault.Overwrite)
		default:
			flow.Write(a.bytes(), fault.Update)
		}
	}
}

func (a *Access) bytes() fault.Range {
	return fault.Range{Trail: a.Memory.Faults, From: a.From, To: a.To}
}

func (e Extent) whole() fault.Range {
	return fault.Range{Trail: e.Faults, From: e.Offset, To: e.Offset + e.Size}
}

// deliver returns the faults in what a transfer has brought to the host. sealed is from before it.
func (q *Queue) deliver(ctx context.Context, c *Command, sealed uint64) (err error) {
	if q.InOrder() {
		if err := q.records.Collect(ctx, sealed); err != nil {
			return err
		}
	}
	for a := range c.Accesses {
		if a.Reads && a.Memory.Faults.IsMarked() {
			flow := fault.NewFlow()
			flow.Read(a.bytes())
			err = flow.Deliver(ctx)
			flow.Clear(a.Memory.whole())
			flow.Release()
		}
	}
	return err
}

// RunInPieces is [Queue.Run] for a transfer that run makes of other commands, which name no
// memory of the user's. It waits for them all.
func (q *Queue) RunInPieces(ctx context.Context, whole *Command, run func() error) error {
	sealed := q.records.Seal()
	if err := run(); err != nil || !q.hasDoubts() {
		return err
	}
	whole.follow(nil)
	return q.deliver(ctx, whole, sealed)
}

// Deliver returns the faults in memory that the program is given in another way than by a
// transfer. It does not wait for launches that are still running.
func Deliver(ctx context.Context, memory ...Memory) error {
	flow := fault.NewFlow()
	defer flow.Release()
	for _, m := range memory {
		flow.Read(m.Extent().whole())
	}
	err := flow.Deliver(ctx)
	for _, m := range memory {
		flow.Clear(m.Extent().whole())
	}
	return err
}

// Mix is for commands of another library, which may compute any of the memory from any other.
func Mix(memory []Memory) {
	flow := fault.NewFlow()
	defer flow.Release()
	for _, m := range memory {
		whole := m.Extent().whole()
		flow.Read(whole)
		flow.Write(whole, fault.Update)
	}
	flow.Commit()
}
