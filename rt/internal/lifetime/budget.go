package lifetime

import "sync"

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
