package rt

import (
	"slices"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Target says where and when a command runs. It is a [*Queue], a [Command] or
// a [Launch]. Commands other than launches ignore its group, size and program.
type Target interface {
	launch() Launch
}

// Command is a queue together with the events, group size and program of one command.
// It is a value: its methods return a changed copy, and run nothing.
type Command struct {
	queue     *lifetime.Ref[*queueState]
	record    *Event
	waits     [4]*Event // the first few, so that most commands allocate nothing
	moreWaits []*Event
	waitCount int // of waits in use
	group     worksize.Extent
	using     *Program
}

// Launch is a [Command] with a work size. Kernels whose size clbindgen does
// not know take a Launch, so that leaving the size out does not compile.
type Launch struct {
	command Command
	work    worksize.Request
	macros  *tunedMacros // see Kernel.Tuned
	isRetry bool         // see Kernel.retry
}

func (q *Queue) command() Command { return Command{queue: q.reference()} }

func (q *Queue) launch() Launch  { return Launch{command: q.command()} }
func (c Command) launch() Launch { return Launch{command: c} }
func (l Launch) launch() Launch  { return l }

// setTo makes l, which is zero, equal to t.launch(). For the usual types it does
// not call through the interface, which would move every Command and Launch to
// the heap. A nil t leaves l without a queue.
func (l *Launch) setTo(t Target) {
	switch t := t.(type) {
	case *Queue:
		l.command.queue = t.reference()
	case Command:
		l.command = t
	case Launch:
		*l = t
	case *Command:
		if t != nil {
			l.command = *t
		}
	case *Launch:
		if t != nil {
			*l = *t
		}
	case nil:
	default:
		*l = launchOfEmbedding(t)
	}
}

// launchOfEmbedding is t.launch() for a user's type that embeds one of ours. The
// method is ours and keeps nothing, so t may be hidden from escape analysis. What
// t points to is already known to escape, through the other cases of setTo.
func launchOfEmbedding(t Target) Launch {
	hidden := *(*[2]uintptr)(unsafe.Pointer(&t))
	return (*(*Target)(unsafe.Pointer(&hidden))).launch()
}

func (c *Command) hasEvents() bool { return c.waitCount > 0 || c.record != nil }

// After makes the command wait for the events, which may be from other queues
// of the same context. What counts is what each event holds when the command
// is queued; one that nothing was recorded into is already complete.
func (c Command) After(events ...*Event) Command {
	n := copy(c.waits[c.waitCount:], events)
	c.waitCount += n
	if n < len(events) {
		c.moreWaits = append(slices.Clip(c.moreWaits), events[n:]...)
	}
	return c
}

// Record makes e stand for the command, in place of whatever it held. If the
// command is refused, e stays as it was.
func (c Command) Record(e *Event) Command {
	c.record = e
	return c
}

// Group sets the size of a work-group, in up to three dimensions.
func (c Command) Group(x int, yz ...int) Command {
	c.group = worksize.NewExtent(x, yz, 1)
	return c
}

// Using makes a launch run p's kernel of the same name, in place of its own. p is from
// [Program.With], [Program.Linked], [LoadBinaries] or package source. A parameter whose type
// or layout differs is an error, and so is another value for a constant that the binding exports.
//
// If p has other source, the binding still computes the work size, and applies its directives
// other than roundup. The size is rounded up if p's kernel has the same guard. It is refused
// if p's kernel has a guard that lets more work-items through.
func (c Command) Using(p *Program) Command {
	if p == nil {
		p = new(Program) // The launch refuses it.
	}
	c.using = p
	return c
}

// Over runs exactly n work-items. A size that covers only part of the kernel's own is an
// error, unless it is zero or the launch has an [Launch.Offset].
func (c Command) Over(n int) Launch { return c.over(1, [3]int{n, 1, 1}) }

// Over2D runs exactly w × h work-items.
func (c Command) Over2D(w, h int) Launch { return c.over(2, [3]int{w, h, 1}) }

// Over3D runs exactly w × h × d work-items.
func (c Command) Over3D(w, h, d int) Launch { return c.over(3, [3]int{w, h, d}) }

func (c Command) over(dims int, size [3]int) Launch {
	return Launch{command: c, work: worksize.Request{Size: worksize.Extent{Values: size, Dims: dims}}}
}

// After is [Command.After].
func (q *Queue) After(events ...*Event) Command { return q.command().After(events...) }

// Record is [Command.Record].
func (q *Queue) Record(e *Event) Command { return q.command().Record(e) }

// Group is [Command.Group].
func (q *Queue) Group(x int, yz ...int) Command { return q.command().Group(x, yz...) }

// Using is [Command.Using].
func (q *Queue) Using(p *Program) Command { return q.command().Using(p) }

// Over is [Command.Over].
func (q *Queue) Over(n int) Launch { return q.command().Over(n) }

// Over2D is [Command.Over2D].
func (q *Queue) Over2D(w, h int) Launch { return q.command().Over2D(w, h) }

// Over3D is [Command.Over3D].
func (q *Queue) Over3D(w, h, d int) Launch { return q.command().Over3D(w, h, d) }

// After is [Command.After].
func (l Launch) After(events ...*Event) Launch {
	l.command = l.command.After(events...)
	return l
}

// Record is [Command.Record].
func (l Launch) Record(e *Event) Launch {
	l.command.record = e
	return l
}

// Group is [Command.Group].
func (l Launch) Group(x int, yz ...int) Launch {
	l.command = l.command.Group(x, yz...)
	return l
}

// Using is [Command.Using].
func (l Launch) Using(p *Program) Launch {
	l.command = l.command.Using(p)
	return l
}

// Offset sets the first global id in each dimension. Offset(0) says that a size which
// covers only part of the kernel's own is meant.
func (l Launch) Offset(x int, yz ...int) Launch {
	l.work.Offset = worksize.NewExtent(x, yz, 0)
	return l
}

// RoundUp lets the size grow to whole groups, and the runtime choose a group
// if none is given. The kernel must ignore the extra work-items.
func (l Launch) RoundUp() Launch {
	l.work.RoundUp = true
	return l
}
