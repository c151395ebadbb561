package trace

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// interval is the time between collections in the background.
const interval = 100 * time.Millisecond

// collector collects from all monitors, since the commands of one queue can outlive it, and
// can end because of a wait on another.
var collector collectorState

type collectorState struct {
	// collecting is held by the one goroutine that gathers the spans of ended commands. That
	// goroutine also calls the observers, so they run one at a time.
	collecting sync.Mutex
	clocks     map[cl.Device]*clock

	mu       sync.Mutex
	monitors []*Monitor // those with a backlog
	builds   []observedBuild
	ticking  bool // tick is due, or running
}

// An observedBuild is a build that an observer has yet to be given.
type observedBuild struct {
	observer *Observer
	span     Span
}

func (c *collectorState) list(m *Monitor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.monitors = append(c.monitors, m)
	c.startTicking()
}

func (c *collectorState) unlist(m *Monitor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.monitors = slices.DeleteFunc(c.monitors, func(listed *Monitor) bool { return listed == m })
}

func (c *collectorState) addBuilds(observers []*Observer, s Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range observers {
		c.builds = append(c.builds, observedBuild{o, s})
		c.startTicking()
	}
}

// startTicking is called under c.mu.
func (c *collectorState) startTicking() {
	if !c.ticking {
		c.ticking = true
		time.AfterFunc(interval, c.tick)
	}
}

// tick collects, and comes again for as long as anything is left.
func (c *collectorState) tick() {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.ticking = false
		if len(c.monitors)+len(c.builds) > 0 {
			c.startTicking()
		}
	}()
	c.collectIfIdle()
}

// collect returns once all that has ended so far has been passed on. Inside an observer it
// does nothing, as the collection that called the observer is not over.
func (c *collectorState) collect() {
	if !c.collecting.TryLock() {
		if insideObserver() {
			return
		}
		c.collecting.Lock()
	}
	defer c.collecting.Unlock()
	c.collectLocked()
}

func (c *collectorState) collectIfIdle() {
	if c.collecting.TryLock() {
		defer c.collecting.Unlock()
		c.collectLocked()
	}
}

func (c *collectorState) collectLocked() {
	c.mu.Lock()
	monitors, builds := slices.Clone(c.monitors), c.builds
	c.builds = nil
	c.mu.Unlock()
	for _, b := range builds {
		callObserver(*b.observer, b.span)
	}
	for _, m := range monitors {
		m.collect()
	}
}

// callObserver has a frame of its own for insideObserver to find.
//
//go:noinline
func callObserver(o Observer, s Span) { o(s) }

// insideObserver reports whether an observer has called it. Go has no other way to tell
// whether this goroutine is the one that holds a lock.
func insideObserver() bool {
	wanted := reflect.ValueOf(callObserver).Pointer()
	var callers [64]uintptr
	for skip := 0; ; skip += len(callers) {
		n := runtime.Callers(skip, callers[:])
		for _, returnAddress := range callers[:n] {
			if runtime.FuncForPC(returnAddress-1).Entry() == wanted {
				return true
			}
		}
		if n < len(callers) {
			return false
		}
	}
}
