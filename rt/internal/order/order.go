// Package order makes commands that share memory, where one of them writes, run in the order of
// their calls, on any queues of a context.
//
// Each allocation has a [History] of the commands that may still be using it, and each queue has
// a [Line]. A command takes a [Turn] at the memory that it uses, which gives it the events to wait
// for, and then enters it in the histories. It is entered in one of two ways:
//
//   - A claim says that an in-order queue has used some memory, up to one of its epochs. It needs
//     no event. While it lasts, launches on that queue need no turn, and touch nothing that another
//     queue does: see [Line.Enter]. A command that conflicts with the claim revokes it, and waits
//     for a marker at the end of that queue.
//   - A record holds the command's own event. Such a marker also follows whatever else its queue
//     has been given since, so memory that has lately moved between queues gets records. So does
//     the memory of an out-of-order queue, and of one that a user event may hold up.
//
// A command waits only for those that the driver has already, and a turn only for turns that were
// taken before it. So neither kind of wait can form a cycle.
//
// Locks are taken in this order: Line.mu, History.mu by rising id, and Line.fencesMu.
package order

import (
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Queue is what a [Line] needs of its queue.
type Queue interface {
	Events() *event.Context
	InOrder() bool
	// MayBeHeld is [Line.MayBeHeld].
	MayBeHeld() bool
	// HasFailure reports whether the queue may have a failed command that it has yet to report.
	HasFailure() bool
	// Seal is called before anything through which others could learn that the commands so far
	// have ended.
	Seal()
	// Mark queues and starts a marker, which follows waits or, if there are none, all commands so far.
	Mark(waits []*event.Event) (*event.Event, error)
}

// Span is the bytes of an allocation in [from, to). The zero value is no memory.
type Span struct {
	history  *History
	from, to int
	hash     uint64 // picks a place among a line's claims
}

// Whole returns the span of all of h's allocation.
func (h *History) Whole() *Span { return &h.whole }

// Part returns the span of size bytes, from an offset in the allocation of s.
func (s *Span) Part(offset, size int) Span {
	if size == 0 {
		return Span{}
	}
	const golden = 0x9E3779B97F4A7C15 // spreads offsets that are multiples of a power of two
	return Span{s.history, offset, offset + size, s.history.id + uint64(offset+size)*golden>>40}
}

// History returns that of the allocation, or nil for no memory.
func (s *Span) History() *History { return s.history }

// Use is what a command may do to a span.
type Use struct {
	Span
	Writes bool
}

func (s *Span) covers(other *Span) bool { return s.from <= other.from && other.to <= s.to }

func (s *Span) equals(other *Span) bool { return s.from == other.from && s.to == other.to }

// widen makes s cover other too.
func (s *Span) widen(other *Span) { s.from, s.to = min(s.from, other.from), max(s.to, other.to) }

// conflicts reports whether two uses of one allocation need an order.
func (u *Use) conflicts(other *Use) bool {
	return (u.Writes || other.Writes) && u.from < other.to && other.from < u.to
}

// Launch holds the uses of a kernel's arguments, from one launch on a queue to the next.
type Launch struct {
	// claimedIn is an epoch for which the queue has claimed all the arguments, or 0.
	claimedIn uint64
	args      []argument
}

// argument is a [Use] that is quick to change.
type argument struct {
	span   *Span
	writes bool
}

// Add adds an argument, and returns its index.
func (l *Launch) Add(writes bool) int {
	l.args = append(l.args, argument{writes: writes})
	return len(l.args) - 1
}

// Set gives an argument its memory. The span never changes.
func (l *Launch) Set(index int, span *Span) {
	if arg := &l.args[index]; arg.span != span {
		arg.span, l.claimedIn = span, 0
	}
}

// AppendUses appends those of the arguments, which have all been set.
func (l *Launch) AppendUses(uses []Use) []Use {
	for _, arg := range l.args {
		uses = append(uses, Use{*arg.span, arg.writes})
	}
	return uses
}
