package event

import (
	"sync"
	"time"
)

// Gate lets one goroutine at a time make a short call into a driver. Many threads that contend for
// the driver's own lock get much less done than one does.
//
// To wake a goroutine takes longer than such a call. So, unlike a mutex, a gate prefers those that
// are running, and lets the others in one by one.
type Gate struct{ held, waiting sync.Mutex }

// gateSpin is how long a running goroutine keeps trying. It was tuned with bench/service.
const gateSpin = 40 * time.Microsecond

// Lock waits for the gate.
func (g *Gate) Lock() {
	if g.held.TryLock() {
		return
	}
	for start := time.Now(); time.Since(start) < gateSpin; {
		if g.held.TryLock() {
			return
		}
	}
	g.waiting.Lock()
	defer g.waiting.Unlock()
	g.held.Lock()
}

// Unlock lets the next one in.
func (g *Gate) Unlock() { g.held.Unlock() }
