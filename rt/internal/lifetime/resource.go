// Package lifetime decides when a driver's object is destroyed. It calls no driver.
//
// A [Resource] counts its users, and is destroyed once it is closed and the last
// of them has left. So Close never blocks, and never frees an object that a call
// is using. A [Ref] closes a resource that the program has forgotten, a [Scope]
// is the context that resources belong to, and a [BorrowLock] lets a launch use
// resources without counting. A [Budget] makes the collector run when a device
// fills up, and a [Series] makes resources cheap that follow one another.
package lifetime

import (
	"errors"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Resource counts the users of one driver object. It is for embedding.
type Resource struct {
	state atomic.Int64 // users*oneUser, plus closedBit
	id    uint64
	scope *Scope // nil for a resource that suits every context
	*traits
}

// traits is the part of a resource that those of a [Series] share.
type traits struct {
	kind    string
	destroy func() error
	budget  *Budget // which counts so many bytes for it
	charged int
	// spare is a series' anchor, from when the program closes one resource until it gets the next.
	spare *anchor
	// borrower is nil, the only lock under which the resource has been borrowed, or manyLocks.
	borrower atomic.Pointer[BorrowLock]
	inSeries bool
}

const (
	closedBit = 1
	oneUser   = 2
)

var lastID atomic.Uint64

// Init readies r, which starts open and without users. kind names it in
// messages, as in "buffer". The caller must be using scope, which then lives as
// long as r. It may be nil.
func (r *Resource) Init(kind string, scope *Scope, destroy func() error) {
	r.id, r.scope, r.traits = lastID.Add(1), scope, &traits{kind: kind, destroy: destroy}
	if scope != nil {
		scope.Retain()
	}
}

// ID returns a number that no other resource has had. A driver's handle will
// not do for that, as drivers reuse them.
func (r *Resource) ID() uint64 { return r.id }

// Kind returns r's name in messages.
func (r *Resource) Kind() string { return r.kind }

// Closed reports whether Close has been called.
func (r *Resource) Closed() bool { return r.state.Load()&closedBit != 0 }

// OpenIn reports whether r is open and belongs to scope.
func (r *Resource) OpenIn(scope *Scope) bool { return !r.Closed() && r.scope == scope }

// CheckScope refuses a resource that belongs to another scope.
func (r *Resource) CheckScope(scope *Scope) error {
	if r.scope != scope && r.scope != nil {
		return errs.OtherContext(r.kind)
	}
	return nil
}

// Acquire adds a user, unless r is closed.
func (r *Resource) Acquire() error {
	for {
		state := r.state.Load()
		if state&closedBit != 0 {
			return errs.Closed(r.kind)
		}
		if r.state.CompareAndSwap(state, state+oneUser) {
			return nil
		}
	}
}

// Retain adds a user even if r is closed. The caller must be using r already.
func (r *Resource) Retain() { r.state.Add(oneUser) }

// Release removes a user. If that destroys r and destroying fails, the error is
// postponed, because the caller's own work has succeeded.
func (r *Resource) Release() { r.scope.Postpone(r.ReleaseChecked()) }

// ReleaseChecked is Release for a caller that reports the error itself.
func (r *Resource) ReleaseChecked() (err error) {
	if r.state.Add(-oneUser) != closedBit {
		return nil
	}
	if r.charged > 0 { // After destroy, the charge may be that of the next in a series.
		r.budget.add(-r.charged)
		r.charged = 0
	}
	err = r.destroy()
	if r.scope != nil && !r.inSeries {
		err = errors.Join(err, r.scope.ReleaseChecked())
	}
	if err != nil {
		errs.Annotate(&err, "close "+r.kind)
	}
	return err
}

// Close refuses new users, and destroys r now if it has none. Later calls do nothing.
func (r *Resource) Close() error {
	if !r.startClosing() {
		return nil
	}
	return r.finishClosing()
}

// startClosing marks r as closed, and adds a user for finishClosing to release. It reports false,
// having done nothing, if r was closed already.
func (r *Resource) startClosing() bool {
	for {
		state := r.state.Load()
		if state&closedBit != 0 {
			return false
		}
		if r.state.CompareAndSwap(state, state+oneUser+closedBit) {
			return true
		}
	}
}

func (r *Resource) finishClosing() error {
	switch borrower := r.borrower.Load(); {
	case borrower == nil || r.scope == nil:
	case borrower == manyLocks:
		for _, l := range r.scope.borrowLocks() {
			l.deferRelease(r)
		}
	default:
		borrower.deferRelease(r)
	}
	return r.ReleaseChecked()
}

func (r *Resource) resource() *Resource { return r }
