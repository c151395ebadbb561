package command

import (
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
)

// This file tells package fault what a launch does. Each call here shows in make bench.

// kernelUses is what a kernel may do to memory, in the form that [fault.Flow.Launch] takes.
type kernelUses struct {
	list    []fault.Use // nil until a launch needs it
	params  []int       // the parameter of each use
	outputs int
	flow    fault.Flow // reused by every launch
}

// listUses finds the parameters through which k may read or write, with those that write first.
func (k *Kernel) listUses() {
	u := &k.used
	u.list = []fault.Use{}
	for _, isOutput := range []bool{true, false} {
		u.outputs = len(u.list)
		for i, m := range k.Memory {
			if m == nil {
				continue
			}
			if reads, writes := k.uses(i); writes == isOutput && (reads || writes) {
				u.list, u.params = append(u.list, fault.Use{Reads: reads}), append(u.params, i)
			}
		}
	}
}

// locateUses points k's uses at its arguments, and returns a hash of the memory that it writes.
func (k *Kernel) locateUses() (outputs uint64) {
	u := &k.used
	if u.list == nil {
		k.listUses()
	}
	for i, param := range u.params {
		e := k.Memory[param].Extent()
		if e.Size == 0 {
			u.list[i].Trail = nil
			continue
		}
		u.list[i].Range = fault.Range{Trail: e.Faults, From: e.Offset, To: e.Offset + e.Size}
		if i < u.outputs {
			const prime = 1099511628211 // as in FNV
			outputs = ((outputs^e.Allocation)*prime ^ uint64(e.Offset)) * prime
		}
	}
	return outputs
}

// follow carries marks along a launch without checks, which has been queued.
func (k *Kernel) follow() {
	k.locateUses()
	k.used.flow.Launch(k.used.list, k.used.outputs, fault.Ticket{})
}

// submitChecked queues a launch with checks. isPlain says that it needs no more than the driver's
// call, and isHeld that it may wait for a user event.
func (q *Queue) submitChecked(c *Command, isPlain, isHeld bool) (*event.Event, error) {
	k, isRecorded := c.Kernel, c.WantsEvent
	checks := k.Checks
	launch := fault.Launch{Checks: checks, Dims: k.Launcher.Work.Dims, Outputs: k.locateUses()}
	at, err := q.records.Begin(isHeld, isRecorded)
	if err != nil {
		return nil, err
	}
	if checks.batch != at.Batch {
		checks.batch = at.Batch
		k.Launcher.SetWord(checks.RecordsIndex, int(unsafe.Sizeof(at.Buffer)), uint64(at.Buffer))
	}
	k.Launcher.SetWord(checks.RecordsIndex+1, 4, uint64(at.Record))

	var done, recorded *event.Event
	if isPlain && !at.NeedsEvent {
		err = launchError(k.Launcher.Enqueue(q.handle, cl.Sync{}))
	} else {
		c.WantsEvent = at.NeedsEvent
		done, err = q.submitThroughMonitors(c)
		c.WantsEvent = isRecorded
	}
	if err != nil {
		q.records.Cancel()
		checks.batch = 0
		return nil, err
	}
	if isRecorded {
		recorded = done.Retain()
	}
	ticket := q.records.End(launch, done)
	if isRecorded {
		ticket.ReportTo(recorded)
	}
	k.used.flow.Launch(k.used.list, k.used.outputs, ticket)
	return recorded, nil
}
