package lifetime

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// anchor is what the garbage collector watches, to notice that the program has forgotten a resource
// that holds device memory. While it serves a resource, only the program's Ref points to it.
type anchor struct{ watched *watched }

// watched is the resource that an anchor serves, or served last.
type watched struct {
	anchor   weak.Pointer[anchor]
	resource atomic.Pointer[Resource]
	once     sync.Once
}

// watches holds those whose anchor has not been collected.
var watches = struct {
	sync.Mutex
	live map[*watched]struct{}
}{live: map[*watched]struct{}{}}

func newAnchor() *anchor {
	a := &anchor{new(watched)}
	a.watched.anchor = weak.Make(a)
	runtime.AddCleanup(a, (*watched).close, a.watched)
	watches.Lock()
	defer watches.Unlock()
	watches.live[a.watched] = struct{}{}
	return a
}

// close closes the resource. If another call is doing so, it waits for that one.
func (w *watched) close() {
	w.once.Do(func() {
		closeForgotten(w.resource.Load())
		watches.Lock()
		defer watches.Unlock()
		delete(watches.live, w)
	})
}

// NewChargedRef is [NewRef] for a resource that holds device memory, or keeps
// another resource that does. Until it is destroyed, size bytes count against
// budget, which may be nil if size is 0.
func NewChargedRef[S State](state S, budget *Budget, size int) *Ref[S] {
	ref := new(Ref[S])
	ref.InitCharged(state, budget, size)
	return ref
}

// InitCharged is [NewChargedRef] in place.
func (r *Ref[S]) InitCharged(state S, budget *Budget, size int) {
	resource := state.resource()
	a := resource.spare
	if a == nil {
		a = newAnchor()
	}
	resource.budget, resource.charged, resource.spare = budget, size, nil
	if size > 0 {
		budget.add(size)
	}
	a.watched.resource.Store(resource)
	r.State, r.anchor = state, a
}

// CloseForgotten collects garbage, and closes the charged resources that the
// program can no longer reach. Unlike the collector's own cleanups, it has done so
// when it returns. The caller must hold no [BorrowLock].
func CloseForgotten() {
	runtime.GC()
	watches.Lock()
	all := slices.Collect(maps.Keys(watches.live))
	watches.Unlock()
	for _, w := range all {
		if w.anchor.Value() == nil {
			w.close()
		}
	}
}
