package lifetime

import (
	"sync"
	"sync/atomic"
)

// BorrowLock is a mutex whose holder may use a borrowable resource without
// acquiring it: a resource that the holder has seen to be open, in or after
// [Resource.Borrow], is not destroyed before Unlock. A launch works this way, because counting the users of each
// argument would cost more than all its other checks.
//
// The work falls to Close instead, which adds a user to the resource for each
// lock that may have borrowed it, and is held at that moment.
type BorrowLock struct {
	mu sync.Mutex

	hasDeferred atomic.Bool // deferred is not empty
	deferredMu  sync.Mutex
	deferred    []*Resource // closed while mu was held; each has a user to release
}

// manyLocks stands for all those of a scope, as the borrower of a resource that has had several.
var manyLocks = new(BorrowLock)

// Borrow is called before the holders of l first use r, and reports whether r is open.
func (r *Resource) Borrow(l *BorrowLock) bool {
	if borrower := r.borrower.Load(); borrower != l && borrower != manyLocks && !r.borrower.CompareAndSwap(nil, l) {
		r.borrower.Store(manyLocks)
	}
	return !r.Closed()
}

// Lock locks l.
func (l *BorrowLock) Lock() { l.mu.Lock() }

// TryLock locks l, unless it is locked.
func (l *BorrowLock) TryLock() bool { return l.mu.TryLock() }

// Unlock unlocks l, and frees the resources that were closed while it was held.
func (l *BorrowLock) Unlock() {
	l.mu.Unlock()
	if l.hasDeferred.Load() {
		l.releaseDeferred()
	}
}

// deferRelease keeps r, which has just been closed, alive until the holder of l
// unlocks it. It never waits for that, as the driver may be blocking the holder.
func (l *BorrowLock) deferRelease(r *Resource) {
	if l.mu.TryLock() {
		l.Unlock() // Nobody held the lock, so nobody has borrowed r under it.
		return
	}
	r.Retain()
	l.deferredMu.Lock()
	l.deferred = append(l.deferred, r)
	l.hasDeferred.Store(true)
	l.deferredMu.Unlock()
	l.releaseDeferred() // The holder may have unlocked meanwhile.
}

// releaseDeferred frees the resources that were closed while l was held. If
// another goroutine holds l by now, its Unlock frees them.
func (l *BorrowLock) releaseDeferred() {
	for l.hasDeferred.Load() && l.mu.TryLock() {
		l.deferredMu.Lock()
		resources := l.deferred
		l.deferred = nil
		l.hasDeferred.Store(false)
		l.deferredMu.Unlock()
		l.mu.Unlock()
		for _, r := range resources {
			r.Release()
		}
	}
}
