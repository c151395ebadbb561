package lifetime

import (
	"runtime"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// State is a pointer to a struct that embeds [Resource].
type State interface {
	comparable
	resource() *Resource
}

// Ref is the program's reference to a resource. When the garbage collector finds
// it unreachable, the resource is closed. So the runtime's own structures point
// to the state, and never to the Ref.
type Ref[S State] struct {
	State  S
	anchor *anchor // of a charged resource, until it is closed
}

// NewRef returns the reference to state.
func NewRef[S State](state S) *Ref[S] {
	r := &Ref[S]{State: state}
	runtime.AddCleanup(r, closeForgotten, state.resource())
	return r
}

func closeForgotten(r *Resource) { r.scope.Postpone(r.Close()) }

// Acquire adds a user, whom the caller releases. If r is nil, the error calls
// the missing thing kind.
func (r *Ref[S]) Acquire(kind string) (S, error) {
	var none S
	if r == nil {
		return none, errs.BadArgument("%s is nil", kind)
	}
	err := r.State.resource().Acquire()
	runtime.KeepAlive(r)
	if err != nil {
		return none, err
	}
	return r.State, nil
}

// Close closes the resource. r may be nil.
func (r *Ref[S]) Close() error {
	if r == nil {
		return nil
	}
	resource := r.State.resource()
	if !resource.startClosing() {
		return nil
	}
	if resource.inSeries {
		resource.spare = r.anchor
	}
	r.anchor = nil
	return resource.finishClosing()
}

// ResourceOf returns the Resource that state embeds.
func ResourceOf[S State](state S) *Resource { return state.resource() }
