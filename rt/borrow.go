package rt

import (
	"sync"
	"sync/atomic"
)

// launchLock is held for the length of a launch on one queue. Counting each
// argument's users would cost a launch more than all its other checks, so a
// launch only borrows: under this lock it sees that a resource is not closed,
// and Close leaves the resource with every lock that is held at that moment.
type launchLock struct {
	mu sync.Mutex

	owes atomic.Bool // lent is not empty
	lent struct {
		sync.Mutex
		resources []*resource
	}
}

func (l *launchLock) lock() { l.mu.Lock() }

func (l *launchLock) unlock() {
	l.mu.Unlock()
	if l.owes.Load() {
		l.repay()
	}
}

// repay releases what was lent, unless another holder has come, who will.
func (l *launchLock) repay() {
	for l.owes.Load() && l.mu.TryLock() {
		l.lent.Lock()
		resources := l.lent.resources
		l.lent.resources = nil
		l.owes.Store(false)
		l.lent.Unlock()
		l.mu.Unlock()
		for _, r := range resources {
			r.release()
		}
	}
}

// lend keeps r, which the caller holds, until the launch under way has ended.
// It never waits for that, as the driver may be blocking the launch.
func (l *launchLock) lend(r *resource) {
	if l.mu.TryLock() {
		l.unlock()
		return
	}
	r.hold()
	l.lent.Lock()
	l.lent.resources = append(l.lent.resources, r)
	l.owes.Store(true)
	l.lent.Unlock()
	l.repay()
}

// lendToLaunches is called once r is closed, so that no new launch takes it.
func (r *resource) lendToLaunches() {
	for _, q := range r.owner.liveQueues() {
		q.launching.lend(r)
	}
}
