package order

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Line is one queue's share of the order. The commands of an in-order queue fall into epochs. One
// ends wherever the program can wait for the queue, and wherever another queue has to.
type Line struct {
	// mu is held to end an epoch, and from when a launch relies on claims until it has been queued.
	mu    sync.Mutex
	epoch uint64

	queue   Queue
	inOrder bool

	claimed  atomic.Uint64 // the last epoch that a claim lasts to
	passed   atomic.Uint64 // and the last whose commands are known to have ended
	isHeld   atomic.Bool   // see MayBeHeld
	isClosed atomic.Bool
	// users counts the queue while it is open, the claims, and the dependencies.
	users atomic.Int64

	fencesMu sync.Mutex
	fences   []fence // by rising epoch
	// holds counts the calls of hold. failures is how many of the context's user events had failed
	// before the one that set isHeld.
	holds, failures uint64

	// claims finds most of the line's claims with no lock but mu.
	claims [512]*claim
}

// Init readies l. The caller closes it.
func (l *Line) Init(q Queue) {
	l.queue, l.inOrder, l.epoch = q, q.InOrder(), 1
	l.users.Store(1)
}

func (l *Line) placeOf(s *Span, writes bool) **claim {
	hash := 2 * s.hash
	if writes {
		hash++
	}
	return &l.claims[hash%uint64(len(l.claims))]
}

// Enter reports whether the queue has claims for all that a launch uses. If so, the caller queues
// it, with no wait that a user event may hold up, and calls Leave. If not, it needs a [Turn].
//
// The driver's work evicts this code from the processor's caches between launches, so one that has
// the memory of the last only compares two numbers.
func (l *Line) Enter(launch *Launch) bool {
	l.mu.Lock()
	return launch.claimedIn == l.epoch || l.extendClaims(launch)
}

// extendClaims unlocks l if it fails.
func (l *Line) extendClaims(launch *Launch) bool {
	ok := !l.isHeld.Load()
	if ok && l.claimed.Load() != l.epoch && l.inOrder {
		l.claimed.Store(l.epoch)
	}
	for i := 0; ok && i < len(launch.args); i++ {
		if arg := launch.args[i]; arg.span.history != nil {
			c := *l.placeOf(arg.span, arg.writes)
			ok = c != nil && c.history == arg.span.history && c.covers(arg.span) && c.extend(l.epoch)
		}
	}
	if !ok {
		l.mu.Unlock()
		return false
	}
	launch.claimedIn = l.epoch
	return true
}

// Leave ends what Enter allowed.
func (l *Line) Leave() { l.mu.Unlock() }

// LeaveWith is Leave for a launch that has an event, unless done is nil.
func (l *Line) LeaveWith(done *event.Event) {
	if done != nil && l.inOrder {
		l.addFence(l.epoch, done)
		l.epoch++
	}
	l.mu.Unlock()
}

// MayBeHeld reports whether the queue may have a command that waits for a user event which is
// pending or has failed.
func (l *Line) MayBeHeld() bool { return l.isHeld.Load() && l.isStillHeld() }

func (l *Line) isStillHeld() bool {
	l.fencesMu.Lock()
	defer l.fencesMu.Unlock()
	if events := l.queue.Events(); !events.HasPendingUserEvents() && events.FailedUserEvents() == l.failures {
		l.isHeld.Store(false)
	}
	return l.isHeld.Load()
}

// MayHold reports whether a user event may hold up a command that waits for the events.
func (l *Line) MayHold(waits []*event.Event) bool {
	if len(waits) == 0 || !l.queue.Events().HasPendingUserEvents() {
		return false
	}
	for _, e := range waits {
		if q, isOurs := e.Queue().(Queue); isOurs && !q.MayBeHeld() {
			continue
		}
		if ended, _ := hasEnded(e); !ended {
			return true
		}
	}
	return false
}

// hold is called before a command that a user event may hold up. The claims get their marker now:
// behind that command, a wait for it could take for ever. No more are made until the queue is free.
func (l *Line) hold() error {
	if l.holdAgain() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.fenceClaims(); err != nil {
		return err
	}
	l.epoch++
	l.fencesMu.Lock()
	defer l.fencesMu.Unlock()
	l.holds++
	if !l.isHeld.Swap(true) {
		l.failures = l.queue.Events().FailedUserEvents()
	}
	return nil
}

func (l *Line) holdAgain() bool {
	l.fencesMu.Lock()
	defer l.fencesMu.Unlock()
	l.holds++
	return l.isHeld.Load()
}

// Finish calls finish, which waits for all the commands so far.
func (l *Line) Finish(finish func() error) error {
	epoch, wasHeld := l.tryEndEpoch(), l.isHeld.Load()
	var holds uint64
	if wasHeld {
		l.fencesMu.Lock()
		holds = l.holds
		l.fencesMu.Unlock()
	}
	if err := finish(); err != nil {
		return err
	}
	l.pass(epoch)
	if wasHeld {
		l.fencesMu.Lock()
		defer l.fencesMu.Unlock()
		if l.holds == holds {
			l.isHeld.Store(false)
		}
	}
	return nil
}

// Close is called while the driver's queue still takes commands. Its claims outlive it. If they
// cannot have a marker, it calls finish to wait for them.
func (l *Line) Close(finish func() error) error {
	defer l.release()
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if l.users.Load() > 1 {
		err = l.fenceClaims()
	}
	if err != nil && finish() == nil {
		l.pass(l.epoch)
	}
	l.isClosed.Store(true)
	clear(l.claims[:])
	return err
}

func (l *Line) retain() *Line {
	l.users.Add(1)
	return l
}

func (l *Line) release() {
	if l.users.Add(-1) == 0 {
		l.dropFences(math.MaxUint64)
	}
}
