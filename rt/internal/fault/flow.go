package fault

import (
	"context"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Flow carries marks from the memory that one command reads to the memory that it writes. The
// zero value is empty.
type Flow struct {
	marks   marks
	outputs []output
}

type output struct {
	Range
	how Write
}

var flows = sync.Pool{New: func() any { return new(Flow) }}

// NewFlow returns an empty flow, which the caller releases.
func NewFlow() *Flow { return flows.Get().(*Flow) }

// Release frees f.
func (f *Flow) Release() {
	f.Reset()
	flows.Put(f)
}

// Reset empties f for another command.
func (f *Flow) Reset() {
	f.marks.clear()
	clear(f.outputs)
	f.outputs = f.outputs[:0]
}

// Read adds the marks of memory that the command reads.
func (f *Flow) Read(r Range) {
	if !r.Trail.IsMarked() {
		return
	}
	if m := r.lockRecent(); m != nil {
		f.marks.add(m)
		r.Trail.mu.Unlock()
		return
	}
	r.visit(f.marks.add)
}

// Write is what a command does to the old contents of memory.
type Write uint8

// The kinds of write.
const (
	// Update keeps every mark.
	Update Write = iota
	// Recompute is by a launch that does not read the memory. It may leave bytes as they were, so
	// it ends only the faults that the program has been told of.
	Recompute
	// Overwrite replaces every byte, and so every mark.
	Overwrite
)

// Write notes memory that the command writes, for Commit.
func (f *Flow) Write(r Range, how Write) {
	if r.Trail != nil {
		f.outputs = append(f.outputs, output{r, how})
	}
}

// Commit marks the memory that the command writes. It is called once that has been queued.
func (f *Flow) Commit() {
	for _, out := range f.outputs {
		f.mark(out.Range, out.how)
	}
}

func (f *Flow) mark(r Range, how Write) {
	if f.marks.isEmpty() && (how == Update || !r.Trail.IsMarked()) {
		return
	}
	r.change(func(m *marks) {
		switch how {
		case Update:
		case Recompute:
			m.dropFaults(func(old *fault) bool { return old.told.Load() })
		case Overwrite:
			m.clear()
		}
		m.add(&f.marks)
	})
}

// Deliver is for a flow whose data has reached the host, and returns its faults.
func (f *Flow) Deliver(ctx context.Context) error {
	if err := f.marks.settle(ctx); err != nil {
		f.marks.clear()
		return err
	}
	return tell(f.marks.faults)
}

// Clear ends the faults that Deliver has returned, in the memory that the data came from.
func (f *Flow) Clear(r Range) {
	if len(f.marks.faults) == 0 || r.Trail == nil {
		return
	}
	// An older fault of the same check may have given way to one of f's: see addFault.
	isDelivered := func(old *fault) bool {
		return old.told.Load() && slices.ContainsFunc(f.marks.faults, func(told *fault) bool { return told.site == old.site })
	}
	for _, r := range append(r.Trail.takeSources(), r) {
		r.change(func(m *marks) { m.dropFaults(isDelivered) })
	}
}

// DeliverLater is for a flow from the buffer source to pinned memory. The command's event reports
// its faults, and so does a later flow from the pinned memory. Either clears source of them.
func (f *Flow) DeliverLater(done *event.Event, source Range, pinned *Trail) {
	if f.marks.isEmpty() {
		return
	}
	d := &delivery{source: source}
	d.marks.add(&f.marks)
	done.SetFaults(d, 0)
	pinned.addSource(source)
}

// delivery is an asynchronous read of marked memory.
type delivery struct {
	source Range
	marks  marks // never changed
	clear  sync.Once
}

// Report implements [event.Faults].
func (d *delivery) Report(ctx context.Context, _ uint64) error {
	f := NewFlow()
	defer f.Release()
	f.marks.add(&d.marks)
	err := f.Deliver(ctx)
	if Is(err) {
		d.clear.Do(func() { f.Clear(d.source) })
	}
	return err
}
