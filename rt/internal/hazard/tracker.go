package hazard

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// The limits on what is remembered of commands that the host has not waited for.
const (
	// maxHistory is for the accesses to one allocation. The oldest is forgotten first.
	maxHistory = 256
	// maxAge is how many accesses later one may be forgotten.
	maxAge = 1 << 14
)

// tracker holds what the checked queues of one context have in common.
type tracker struct {
	mu       sync.Mutex
	timeline timeline
	// histories holds the accesses that a new one may race with, by allocation, oldest first.
	histories map[uint64][]*access
	// mappings holds the accesses of maps that have not been unmapped, by allocation.
	mappings map[uint64][]*access

	sinceSweep int    // accesses recorded
	sweptAt    uint64 // the timeline's count at the last sweep
}

var trackers sync.Map // from a weak.Pointer[event.Context] to its *tracker

func trackerOf(c *event.Context) *tracker {
	key := weak.Make(c)
	t, loaded := trackers.LoadOrStore(key, &tracker{histories: map[uint64][]*access{}, mappings: map[uint64][]*access{}})
	if !loaded {
		runtime.AddCleanup(c, func(key weak.Pointer[event.Context]) { trackers.Delete(key) }, key)
	}
	return t.(*tracker)
}

// findRace compares the accesses of a new command with earlier ones. The caller holds t.mu.
func (t *tracker) findRace(accesses []*access, follows clock) error {
	for _, a := range accesses {
		races := func(earlier *access) bool { return sameGates(earlier.by.gates, follows.gates) && a.conflicts(earlier) }
		for _, mapping := range t.mappings[a.memory.Allocation] {
			if races(mapping) {
				return mappedError(mapping, a)
			}
		}
		for _, earlier := range slices.Backward(t.histories[a.memory.Allocation]) {
			if !t.timeline.precedes(earlier.by.position, follows) && races(earlier) {
				return raceError(earlier, a)
			}
		}
	}
	return nil
}

// record remembers the accesses of a new command, and returns the clock that includes
// it. The caller holds t.mu.
func (t *tracker) record(accesses []*access, follows clock) clock {
	if len(accesses) == 0 {
		return follows
	}
	by := accesses[0].by
	position, with := t.timeline.add(follows)
	by.position, by.gates = position, follows.gates
	for _, a := range accesses {
		id := a.memory.Allocation
		// What would race with an access that a follows and covers also races with a.
		history := slices.DeleteFunc(t.histories[id], func(earlier *access) bool {
			return t.timeline.isFinished(earlier.by.position) || follows.has(earlier.by.position) && a.covers(earlier)
		})
		if len(history) == maxHistory {
			history = slices.Delete(history, 0, 1)
		}
		t.histories[id] = append(history, a)
		if by.kind == command.MapBuffer {
			t.mappings[id] = append(t.mappings[id], a)
		}
	}
	if t.sinceSweep += len(accesses); t.sinceSweep >= maxAge {
		t.sweep()
	}
	return with
}

// sweep forgets the accesses that have finished, and those from before the last sweep.
// Without it, every buffer that was ever used would leave a history behind.
func (t *tracker) sweep() {
	for id := range t.histories {
		remove(t.histories, id, func(a *access) bool {
			return a.by.position.number <= t.sweptAt || t.timeline.isFinished(a.by.position)
		})
	}
	t.sinceSweep, t.sweptAt = 0, t.timeline.count
}

// closeMapping is given the accesses of an unmap. The caller holds t.mu.
func (t *tracker) closeMapping(accesses []*access) {
	for _, a := range accesses {
		mappings := t.mappings[a.memory.Allocation]
		if i := slices.IndexFunc(mappings, func(m *access) bool { return m.region == a.region && m.writes == a.writes }); i >= 0 {
			closed := mappings[i]
			remove(t.mappings, a.memory.Allocation, func(m *access) bool { return m == closed })
		}
	}
}

// withdraw forgets the accesses of a command that was not queued after all.
func (t *tracker) withdraw(accesses []*access) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, a := range accesses {
		isThis := func(other *access) bool { return other == a }
		remove(t.histories, a.memory.Allocation, isThis)
		remove(t.mappings, a.memory.Allocation, isThis)
	}
}

// remove deletes some accesses of an allocation, and its entry if none is left.
func remove(accesses map[uint64][]*access, allocation uint64, unwanted func(*access) bool) {
	if left := slices.DeleteFunc(accesses[allocation], unwanted); len(left) > 0 {
		accesses[allocation] = left
	} else {
		delete(accesses, allocation)
	}
}
