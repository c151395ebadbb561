package lifetime

import "sync/atomic"

// Budget counts the memory in use on one device, and collects garbage when that
// has grown. Go's own collector would not: to it, a buffer is a few small structs.
type Budget struct {
	// Capacity is the device's memory in bytes, or 0 if that is not known.
	Capacity int

	used atomic.Int64
	// baseline is the least that has been in use since the last collection. Goroutines that
	// set it at once may leave it a little off, which only moves the next collection.
	baseline atomic.Int64
}

// Used returns the bytes in use.
func (b *Budget) Used() int { return int(b.used.Load()) }

// minGrowth keeps collections rare while little is in use.
const minGrowth = 256 << 20

// allowedGrowth returns how far the memory in use may rise above the baseline
// before the next collection. As with Go's heap it may double, but it takes at most
// half of what the device has left.
func (b *Budget) allowedGrowth(baseline int) int {
	growth := max(baseline, minGrowth)
	if b.Capacity > 0 {
		// The floor spares a program that really fills the device a collection for
		// every buffer.
		growth = min(growth, max((b.Capacity-baseline)/2, b.Capacity/64))
	}
	return growth
}

// MakeRoom is called before size bytes are allocated. It collects garbage if the
// memory in use has grown enough.
func (b *Budget) MakeRoom(size int) {
	used, baseline := int(b.used.Load()), int(b.baseline.Load())
	growth := used - baseline
	// One large buffer that is closed and made again leaves no garbage, so its size
	// alone causes no collection.
	if growth > b.allowedGrowth(baseline) || b.Capacity > 0 && growth > 0 && used+size > b.Capacity {
		CloseForgotten()
		b.baseline.Store(b.used.Load())
	}
}

func (b *Budget) add(size int) {
	if used := b.used.Add(int64(size)); used < b.baseline.Load() {
		b.baseline.Store(used)
	}
}
