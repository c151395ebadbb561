package order

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Kind is what a turn is for.
type Kind uint8

// The kinds of turn.
const (
	// Queuing is for commands that are only queued.
	Queuing Kind = iota
	// Launching is Queuing for a launch, which gets claims even if it has an event.
	Launching
	// Blocking is for commands that the caller waits for.
	Blocking
	// Staging is Blocking for a transfer in pieces. Not even its own queue's commands may come between those.
	Staging
	// Mapping lasts for as long as the host has the memory. What conflicts with it is refused.
	Mapping
	// Lending lasts for as long as another library may queue commands.
	Lending
)

// Turn is one call's place in the order, from before its commands are queued until the histories
// know of them. Meanwhile, a call on another queue that conflicts with it waits.
//
// Its methods are called in this order: Wait, Start, Queued or Ended or both, and Release. A call
// may give up at any point. Those before Queued may be called again, and then do nothing.
type Turn struct {
	line      *Line
	kind      Kind
	uses      []Use
	histories []*History // each once, by rising id
	clocks    []uint64   // theirs at the start
	isPlaced  bool       // they list it

	// blockers are the earlier turns that it must wait for. wasBlocked never changes.
	blockers   []blocker
	wasBlocked bool
	// left is nil until another turn waits for this one. It is closed when that may go on.
	left atomic.Pointer[chan struct{}]

	isStarted    bool
	startErr     error
	dependencies []dependency
	waits        []*event.Event
	epoch        uint64 // that ended before its commands, or 0
	isHeld       bool   // a user event may hold them up
	holdsLine    bool   // through their own waits
	needsEvent   bool
}

type blocker struct {
	left       chan struct{}
	kind       Kind
	wasBlocked bool
}

var turns = sync.Pool{New: func() any { return new(Turn) }}

// Take returns a turn on l at some memory, which the caller releases.
func (l *Line) Take(kind Kind, uses []Use) (*Turn, error) {
	t := turns.Get().(*Turn)
	t.line, t.kind = l, kind
	for _, u := range uses {
		if u.history == nil {
			continue
		}
		t.uses = append(t.uses, u)
		if !slices.Contains(t.histories, u.history) {
			t.histories = append(t.histories, u.history)
		}
	}
	slices.SortFunc(t.histories, func(a, b *History) int { return cmp.Compare(a.id, b.id) })
	if err := t.place(); err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

// place puts t behind the other turns, in all its histories at once.
func (t *Turn) place() error {
	t.lock()
	defer t.unlock()
	for i := range t.uses {
		u := &t.uses[i]
		for _, other := range u.history.turns {
			switch {
			case !other.conflicts(u):
			case other.turn.kind == Mapping:
				return errs.BadArgument("the memory is in use by Map")
			case other.turn.kind == Lending && t.kind == Staging && other.turn.line == t.line && t.line.inOrder:
				// The caller may be the borrower.
			case !t.follows(other.turn.line) || other.turn.kind == Staging:
				t.blockers = append(t.blockers, other.turn.asBlocker())
			}
		}
	}
	for _, u := range t.uses {
		h := u.history
		h.turns = append(h.turns, place{u, t})
		if sole := h.sole.Load(); sole != nil && sole != t.line {
			h.sole.Store(nil)
		}
	}
	t.isPlaced, t.wasBlocked = true, len(t.blockers) > 0
	return nil
}

func (t *Turn) lock() {
	for _, h := range t.histories {
		h.mu.Lock()
	}
}

func (t *Turn) unlock() {
	for _, h := range t.histories {
		h.mu.Unlock()
	}
}

// follows reports whether t can leave it to the driver to order it with the commands of l. That
// is not enough if it must also keep later ones out.
func (t *Turn) follows(l *Line) bool { return l == t.line && l.inOrder && !t.keepsOut() }

func (t *Turn) keepsOut() bool { return t.kind == Mapping || t.kind == Staging }

// asBlocker is called under the lock of one of t's histories.
func (t *Turn) asBlocker() blocker {
	if t.left.Load() == nil {
		left := make(chan struct{})
		t.left.CompareAndSwap(nil, &left)
	}
	return blocker{*t.left.Load(), t.kind, t.wasBlocked}
}

// IsBlocked reports whether Wait has anything to wait for.
func (t *Turn) IsBlocked() bool { return len(t.blockers) > 0 }

// Wait waits for the earlier turns that t conflicts with, or until ctx ends. The caller holds no
// lock. isLending says that it has a turn of the kind Lending, which those may be waiting for.
func (t *Turn) Wait(ctx context.Context, isLending bool) error {
	for _, b := range t.blockers {
		if isLending && b.kind == Lending {
			return errs.BadArgument("the memory is in use by WithBuffers")
		}
		if isLending && b.wasBlocked {
			continue
		}
		select {
		case <-b.left:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	t.blockers = emptied(t.blockers)
	return nil
}

// Start adds the events that t's first command must wait for to its own waits. They are valid until
// t is released. hasEvent says that the last command will have an event in any case.
func (t *Turn) Start(waits []*event.Event, hasEvent bool) ([]*event.Event, error) {
	if !t.isStarted {
		t.isStarted = true
		waits, t.startErr = t.start(waits, hasEvent)
	}
	return waits, t.startErr
}

func (t *Turn) start(waits []*event.Event, hasEvent bool) ([]*event.Event, error) {
	isMoving, err := t.findDependencies()
	for _, d := range t.dependencies {
		done, failure := d.resolve(true)
		if done != nil {
			t.waits = append(t.waits, done)
		}
		err = cmp.Or(err, failure)
	}
	for _, e := range t.waits {
		if slices.Contains(waits, e) {
			continue
		}
		waits = append(waits, e)
		if q, _ := e.Queue().(Queue); q != t.line.queue {
			err = cmp.Or(err, e.Flush())
		}
	}
	if err != nil {
		return waits, err
	}

	l := t.line
	if t.keepsOut() { // Launches must look at their claims again.
		l.mu.Lock()
		t.epoch = l.endEpoch()
		l.mu.Unlock()
	}
	if t.holdsLine = l.MayHold(waits); t.holdsLine {
		if err := l.hold(); err != nil {
			return waits, err
		}
	}
	t.isHeld = t.holdsLine || l.MayBeHeld()
	t.needsEvent = len(t.uses) > 0 && (isMoving || t.isHeld || !l.inOrder)
	if t.epoch == 0 && (hasEvent || t.needsEvent || t.kind == Blocking) {
		t.epoch = l.tryEndEpoch()
	}
	return waits, nil
}

// findDependencies lists what t must wait for, and reports whether any of its memory is moving
// between queues.
func (t *Turn) findDependencies() (isMoving bool, err error) {
	mayFail := t.line.queue.Events().HasUserEvents()
	t.lock()
	defer t.unlock()
	for i := range t.uses {
		u := &t.uses[i]
		h, before := u.history, len(t.dependencies)
		for _, c := range h.claims {
			if t.follows(c.line) || !c.conflicts(u) {
				continue
			}
			if epoch := c.revoke(); c.line != t.line && !c.line.hasPassed(epoch) {
				t.dependencies = append(t.dependencies, dependency{line: c.line.retain(), epoch: epoch})
			}
		}
		isAhead := func(r *record) bool { return (r.line != t.line || !t.line.inOrder) && r.conflicts(u) }
		// To ask the driver costs more than a needless wait does. But it must not be given a failed event.
		isAsked := func(r *record) bool { return isAhead(r) && (mayFail || r.done.Completed()) }
		if failure := h.dropEnded(isAsked); failure != nil && !u.Writes {
			err = fmt.Errorf("an earlier write to the memory: %w", failure)
		}
		for j := range h.records {
			if r := &h.records[j]; isAhead(r) {
				t.dependencies = append(t.dependencies, dependency{done: r.done.Retain()})
			}
		}
		if len(t.dependencies) > before {
			h.recording = recordedCommands
		}
		isMoving = isMoving || h.recording > 0
		t.clocks = append(t.clocks, h.clock)
	}
	return isMoving, err
}

// NeedsEvent reports whether Queued needs the event of the last command.
func (t *Turn) NeedsEvent() bool { return t.needsEvent }

// IsHeld reports whether a user event may hold up t's commands.
func (t *Turn) IsHeld() bool { return t.isHeld }

// Queued enters the commands in the histories, and lets later turns go on. done follows them all,
// and is nil only if t needs no event. It does nothing for a mapping, or if it has been called.
func (t *Turn) Queued(done *event.Event) {
	if !t.isPlaced || t.kind == Mapping {
		return
	}
	l := t.line
	if t.holdsLine { // A Finish may have found the queue free since the start.
		l.queue.Events().Scope.Postpone(l.hold())
	}
	t.isHeld = t.isHeld || l.isHeld.Load()
	if done != nil && !t.isHeld {
		l.addFence(t.epoch, done)
	}
	getsClaims := len(t.uses) > 0 && (done == nil || t.kind == Launching && !t.needsEvent)
	var epoch uint64
	if getsClaims {
		l.mu.Lock()
		defer l.mu.Unlock()
		if done == nil {
			epoch = l.epoch
			l.claimed.Store(epoch)
		}
	}
	t.lock()
	for i := range t.uses {
		t.replaceEarlier(&t.uses[i], t.clocks[i])
	}
	for i := range t.uses {
		u := &t.uses[i]
		if getsClaims {
			u.history.grant(l, u, epoch)
		}
		if done != nil {
			u.history.add(u, l, done, t.isHeld)
			u.history.sweepRecords(l, u, t.isHeld)
		}
	}
	t.leave()
}

// Reopen is for a caller that has given up waiting for t's commands. It reports whether the
// histories have yet to learn of them, in which case it must call Queued, even for a mapping.
func (t *Turn) Reopen() bool {
	t.lock()
	defer t.unlock()
	t.kind = Queuing
	return t.isPlaced
}

// replaceEarlier forgets the commands for which t's can stand. clock is the history's at t's start.
func (t *Turn) replaceEarlier(u *Use, clock uint64) {
	h := u.history
	h.replace(t.isHeld, func(r *record) bool {
		return r.number < clock && u.covers(&r.Span) && (u.Writes || !r.Writes && t.follows(r.line))
	})
	if !u.Writes || t.isHeld {
		return
	}
	for _, c := range h.claims {
		if c.line != t.line && u.covers(&c.Span) {
			c.state.Store(revokedBit)
		}
	}
}

// Ended says that a command which was queued since the start has ended without failure.
func (t *Turn) Ended() {
	t.line.pass(t.epoch)
	if t.isPlaced {
		return
	}
	t.lock()
	defer t.unlock()
	for _, h := range t.histories { // Its records would keep their event for as long as the memory rests.
		h.replace(false, func(r *record) bool { return r.done.Completed() })
	}
}

// leave takes t out of its histories, and unlocks them.
func (t *Turn) leave() {
	for _, h := range t.histories {
		h.turns = slices.DeleteFunc(h.turns, func(p place) bool { return p.turn == t })
		h.recording = max(h.recording-1, 0)
	}
	t.unlock()
	t.isPlaced = false
	if left := t.left.Load(); left != nil {
		close(*left)
	}
}

// Release frees t. Unless it was Queued, its commands have ended, or it has none.
func (t *Turn) Release() {
	if t.isPlaced {
		t.lock()
		t.leave()
	}
	event.ReleaseAll(t.waits)
	*t = Turn{
		uses: emptied(t.uses), histories: emptied(t.histories), clocks: t.clocks[:0],
		blockers: emptied(t.blockers), dependencies: emptied(t.dependencies), waits: emptied(t.waits),
	}
	turns.Put(t)
}

// emptied returns s with no elements, but with its room.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
