package hazard

import (
	"slices"
	"sync/atomic"
)

// The limits that keep a clock small.
const (
	maxChains = 256
	maxGates  = 8
)

// timeline sorts the commands of a context into chains, in which each follows the one
// before it. An in-order queue needs one chain, and an out-of-order queue one for each
// command that may run beside the others.
type timeline struct {
	chains []chain
	count  uint64 // of all commands so far, which are numbered from 1
}

// chain holds the numbers of its last command, and of the last one that counts as finished.
type chain struct{ last, finished uint64 }

// position names a command.
type position struct {
	chain  int
	number uint64
}

// clock is a set of commands, with all that those follow. It is never changed.
type clock struct {
	latest []uint64 // for each chain, the number of the last command in the set
	gates  []*gate  // that some of the commands wait for
}

// gate is an event that ends at a time which the detector does not control: a user
// event, or one from an unchecked queue or another library. Until it has ended, the
// program may yet wait for any command first, and so order that before those behind it.
type gate struct{ open atomic.Bool }

// Ended implements [event.Order]. The commands behind a failed event never run, so
// that gate stays shut.
func (g *gate) Ended(failed bool) {
	if !failed {
		g.open.Store(true)
	}
}

// Escaped implements [event.Order].
func (*gate) Escaped() {}

// behind returns the clock of waiting for g.
func behind(g *gate) clock { return clock{gates: []*gate{g}} }

func (c clock) has(p position) bool { return p.chain < len(c.latest) && p.number <= c.latest[p.chain] }

// join returns the union of c and the others, without the gates that are open.
func (c clock) join(others ...clock) clock {
	var union clock
	union.include(c)
	for _, other := range others {
		union.include(other)
	}
	return union
}

// include is for a clock that is still being made.
func (c *clock) include(other clock) {
	c.widen(len(other.latest))
	for i, number := range other.latest {
		c.latest[i] = max(c.latest[i], number)
	}
	for _, g := range other.gates {
		if !g.open.Load() && !slices.Contains(c.gates, g) {
			c.gates = append(c.gates, g)
		}
	}
	if len(c.gates) > maxGates {
		// One stands for them all, and opens when the host has waited for a command behind it.
		c.gates = []*gate{new(gate)}
	}
}

func (c *clock) widen(chains int) {
	c.latest = append(c.latest, make([]uint64, max(chains-len(c.latest), 0))...)
}

// sameGates reports whether two commands wait for the same shut gates. If not, the
// program can still order them, by waiting for one before it opens a gate of the other.
func sameGates(a, b []*gate) bool {
	shutOnlyIn := func(a, b []*gate) bool {
		return slices.ContainsFunc(a, func(g *gate) bool { return !g.open.Load() && !slices.Contains(b, g) })
	}
	return !shutOnlyIn(a, b) && !shutOnlyIn(b, a)
}

// add places a new command. It returns the command's position, and follows with that added.
func (t *timeline) add(follows clock) (position, clock) {
	t.count++
	p := position{t.chainAfter(follows), t.count}
	t.chains[p.chain].last = p.number
	with := follows.join()
	with.widen(p.chain + 1)
	with.latest[p.chain] = p.number
	return p, with
}

// chainAfter returns a chain that a new command can continue.
func (t *timeline) chainAfter(follows clock) int {
	stalest := 0
	for i, c := range t.chains {
		if t.precedes(position{i, c.last}, follows) {
			return i
		}
		if c.last < t.chains[stalest].last {
			stalest = i
		}
	}
	if len(t.chains) < maxChains {
		t.chains = append(t.chains, chain{})
		return len(t.chains) - 1
	}
	t.chains[stalest].finished = t.chains[stalest].last
	return stalest
}

// precedes reports whether the command at p surely ends before a new one starts.
func (t *timeline) precedes(p position, follows clock) bool { return t.isFinished(p) || follows.has(p) }

func (t *timeline) isFinished(p position) bool { return p.number <= t.chains[p.chain].finished }

// finish makes the commands of c precede all later ones.
func (t *timeline) finish(c clock) {
	for i, number := range c.latest {
		t.chains[i].finished = max(t.chains[i].finished, number)
	}
}
