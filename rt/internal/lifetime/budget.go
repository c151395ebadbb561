package lifetime

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"weak"
)

// Budget counts the memory in use on one device, and collects garbage when that
// has grown. Go's own collector would not: to it, a buffer is a few small structs.
type Budget struct {
	// Capacity is the device's memory in bytes, or 0 if that is not known.
	Capacity int

	mu   sync.Mutex
	used int
	// baseline is the least that has been in use since the last collection.
	baseline int
}

// minGrowth keeps collections rare while little is in use.
const minGrowth = 256 << 20

// allowedGrowth returns how far the memory in use may rise above the baseline
// before the next collection. As with Go's heap it may double, but it takes at most
// half of what the device has left.
func (b *Budget) allowedGrowth() int {
	growth := max(b.baseline, minGrowth)
	if b.Capacity > 0 {
		// The floor spares a program that really fills the device a collection for
		// every buffer.
		growth = min(growth, max((b.Capacity-b.baseline)/2, b.Capacity/64))
	}
	return growth
}

// MakeRoom is called before size bytes are allocated. It collects garbage if the
// memory in use has grown enough.
func (b *Budget) MakeRoom(size int) {
	b.mu.Lock()
	growth := b.used - b.baseline
	// One large buffer that is closed and made again leaves no garbage, so its size
	// alone causes no collection.
	due := growth > b.allowedGrowth() || b.Capacity > 0 && growth > 0 && b.used+size > b.Capacity
	b.mu.Unlock()
	if !due {
		return
	}
	CloseForgotten()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.baseline = b.used
}

func (b *Budget) add(size int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used += size
	b.baseline = min(b.baseline, b.used)
}

// charge is a resource's share of a budget.
type charge struct {
	budget *Budget
	size   int
	// forgotten reports whether the collector has found the Ref unreachable.
	forgotten func() bool
	// close closes the resource. If another call is doing so, it waits for that one.
	close func()
}

// charges holds those of all resources that have not been destroyed.
var charges = struct {
	sync.Mutex
	live map[*charge]struct{}
}{live: map[*charge]struct{}{}}

// NewChargedRef is [NewRef] for a resource that holds device memory, or keeps
// another resource that does. Until it is destroyed, size bytes count against
// budget, which may be nil if size is 0.
func NewChargedRef[S State](state S, budget *Budget, size int) *Ref[S] {
	ref, r := &Ref[S]{state}, state.resource()
	pointer := weak.Make(ref)
	r.charge = &charge{
		budget:    budget,
		size:      size,
		forgotten: func() bool { return pointer.Value() == nil },
		close:     sync.OnceFunc(func() { closeForgotten(r) }),
	}
	runtime.AddCleanup(ref, func(c *charge) { c.close() }, r.charge)
	if size > 0 {
		budget.add(size)
	}
	charges.Lock()
	defer charges.Unlock()
	charges.live[r.charge] = struct{}{}
	return ref
}

func (c *charge) refund() {
	if c.size > 0 {
		c.budget.add(-c.size)
	}
	charges.Lock()
	defer charges.Unlock()
	delete(charges.live, c)
}

// CloseForgotten collects garbage, and closes the charged resources that the
// program can no longer reach. Unlike the collector's own cleanups, it has done so
// when it returns. The caller must hold no [BorrowLock].
func CloseForgotten() {
	runtime.GC()
	charges.Lock()
	all := slices.Collect(maps.Keys(charges.live))
	charges.Unlock()
	for _, c := range all {
		if c.forgotten() {
			c.close()
		}
	}
}
