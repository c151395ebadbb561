package rt

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// resource counts the users of a driver object, which is destroyed once it is
// closed and the last of them has left. So Close never blocks, and never pulls
// an object from under a call.
type resource struct {
	state   atomic.Int64 // users*oneUser, plus closedBit
	kind    string       // for messages: "buffer"
	id      uint64       // never reused, unlike the driver's handles
	owner   *contextState
	destroy func() error
	// commands, if not nil, follows the queued commands that use it: see outlastCommands.
	commands *watchList
	// borrowed is set if launches use it without counting: see launchLock.
	borrowed bool
}

const (
	closedBit = 1
	oneUser   = 2
)

var lastID atomic.Uint64

// init readies r. Its owner, which the caller is using, lives as long as r.
func (r *resource) init(kind string, owner *contextState, destroy func() error) {
	r.kind, r.id, r.owner, r.destroy = kind, lastID.Add(1), owner, destroy
	if owner != nil {
		owner.hold()
	}
}

// acquire adds a user, unless r is closed.
func (r *resource) acquire() error {
	for {
		state := r.state.Load()
		if state&closedBit != 0 {
			return r.errClosed()
		}
		if r.state.CompareAndSwap(state, state+oneUser) {
			return nil
		}
	}
}

func (r *resource) closed() bool { return r.state.Load()&closedBit != 0 }

func (r *resource) errClosed() error { return fmt.Errorf("%s is %w", r.kind, ErrClosed) }

// usableIn refuses a resource of another context. One with no owner suits all.
func (r *resource) usableIn(c *contextState) error {
	if r.owner != c && r.owner != nil {
		return errs.OtherContext(r.kind)
	}
	return nil
}

// hold adds a user on behalf of one that r already has, closed or not.
func (r *resource) hold() { r.state.Add(oneUser) }

// release is leave for a caller whose own work stands even if freeing r fails.
func (r *resource) release() { r.owner.postpone(r.leave()) }

func (r *resource) leave() error {
	if r.state.Add(-oneUser) != closedBit {
		return nil
	}
	return r.finish()
}

func (r *resource) close() error {
	if r.acquire() != nil {
		return nil
	}
	if r.state.Or(closedBit)&closedBit == 0 && r.borrowed {
		r.lendToLaunches()
	}
	return r.leave()
}

func (r *resource) finish() (err error) {
	defer errs.Annotate(&err, "close "+r.kind)
	if r.owner != nil {
		defer func() { err = errors.Join(err, r.owner.leave()) }()
	}
	return r.destroy()
}

func (r *resource) base() *resource { return r }

// managed is a pointer to a struct that embeds resource.
type managed interface {
	comparable
	base() *resource
}

// ref is the user's reference to a resource. When the collector finds it
// unreachable the resource is closed, so the runtime's own structures point to
// the state and never to the ref.
type ref[S managed] struct{ state S }

func newRef[S managed](state S) *ref[S] {
	r := &ref[S]{state}
	runtime.AddCleanup(r, closeForgotten, state.base())
	return r
}

func closeForgotten(r *resource) { r.owner.postpone(r.close()) }

// acquire adds a user, whom the caller releases. A nil ref is refused as a
// missing kind.
func (r *ref[S]) acquire(kind string) (S, error) {
	var none S
	if r == nil {
		return none, errs.BadArgument("%s is nil", kind)
	}
	err := r.state.base().acquire()
	runtime.KeepAlive(r)
	if err != nil {
		return none, err
	}
	return r.state, nil
}

func (r *ref[S]) close() error {
	if r == nil {
		return nil
	}
	defer runtime.KeepAlive(r)
	return r.state.base().close()
}
