package lifetime

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Scope is a resource that others belong to, and that outlives them: a context.
type Scope struct {
	Resource
	postponed atomic.Pointer[error]

	mu    sync.Mutex
	locks map[*BorrowLock]struct{}
	// lockList holds the keys of locks, or is nil. It is replaced under mu and never changed,
	// so Close reads it without a lock.
	lockList atomic.Pointer[[]*BorrowLock]
}

// Postpone keeps a failure to free something, which no caller is waiting to hear
// of, for TakePostponed. The failure is logged instead if s is nil or destroyed,
// or keeps one already. err may be nil.
func (s *Scope) Postpone(err error) {
	if err == nil {
		return
	}
	kept := fmt.Errorf("an earlier clean-up failed: %w", err)
	if s == nil || s.destroyed() || !s.postponed.CompareAndSwap(nil, &kept) {
		Warn(err)
	}
}

func (s *Scope) destroyed() bool { return s.state.Load() == closedBit }

// TakePostponed returns the failure that s keeps, if any, and forgets it.
func (s *Scope) TakePostponed() error {
	if err := s.postponed.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// Warn logs a failure to free something. err may be nil.
func Warn(err error) {
	if err != nil {
		slog.Warn("clbindgen: a clean-up failed", "error", err)
	}
}

// AddLock lets the holders of l borrow the resources of s.
func (s *Scope) AddLock(l *BorrowLock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks == nil {
		s.locks = map[*BorrowLock]struct{}{}
	}
	s.locks[l] = struct{}{}
	s.lockList.Store(nil)
}

// RemoveLock undoes AddLock.
func (s *Scope) RemoveLock(l *BorrowLock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.locks, l)
	s.lockList.Store(nil)
}

func (s *Scope) borrowLocks() []*BorrowLock {
	if list := s.lockList.Load(); list != nil {
		return *list
	}
	return s.listLocks()
}

func (s *Scope) listLocks() []*BorrowLock {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := slices.Collect(maps.Keys(s.locks))
	s.lockList.Store(&list)
	return list
}
