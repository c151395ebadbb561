package order

import (
	"slices"
	"sync/atomic"
)

// claim says that the commands of an in-order queue may make a use of some memory, up to an epoch.
// Unless it is revoked, no other queue has a command in conflict with it that the queue does not
// follow already. The queue may then extend it to a later epoch without a lock.
type claim struct {
	// state is the epoch times two, plus revokedBit. With an epoch of 0, it has no command to stand for.
	state atomic.Uint64
	line  *Line
	Use
	// isWide is set if it stands for several spans, and for the gaps between them.
	isWide bool
}

const (
	revokedBit = 1
	// maxClaims limits the spans of one allocation for which a queue has claims of their own.
	maxClaims = 16
)

// revoke returns c's last epoch.
func (c *claim) revoke() uint64 { return c.state.Or(revokedBit) >> 1 }

func (c *claim) isRevoked() bool { return c.state.Load()&revokedBit != 0 }

func (c *claim) epoch() uint64 { return c.state.Load() >> 1 }

// extend makes c last to an epoch, unless it is revoked.
func (c *claim) extend(epoch uint64) bool {
	state := c.state.Load()
	return state == epoch<<1 || state&revokedBit == 0 && c.state.CompareAndSwap(state, epoch<<1)
}

// revokeIfEnded revokes c if its commands are known to have ended, and reports whether they are.
func (c *claim) revokeIfEnded() bool {
	state := c.state.Load()
	c.line.poll(state >> 1)
	return c.line.hasPassed(state>>1) && c.state.CompareAndSwap(state, state|revokedBit)
}

// grant gives l a claim for u that lasts at least to an epoch. The caller holds l.mu and h.mu.
func (h *History) grant(l *Line, u *Use, epoch uint64) {
	var found *claim
	others := 0
	for _, c := range h.claims {
		switch {
		case c.line != l || c.Writes != u.Writes:
		case !c.isWide && c.equals(&u.Span), c.isWide && !c.isRevoked() && c.covers(&u.Span):
			found = c
		case !c.isRevoked():
			others++
		}
	}
	if found == nil {
		h.sweepClaims()
		found = h.newClaim(l, u)
		if others >= maxClaims {
			h.merge(found)
		}
	}
	found.state.Store(max(found.epoch(), epoch) << 1)
	*l.placeOf(&u.Span, u.Writes) = found
}

func (h *History) newClaim(l *Line, u *Use) (c *claim) {
	if h.firstUsed < len(h.first) {
		c = &h.first[h.firstUsed]
		h.firstUsed++
	} else {
		c = new(claim)
	}
	c.line, c.Use = l.retain(), *u
	h.claims = append(h.claims, c)
	return c
}

// merge has a new claim stand for its queue's others of the same kind. If another queue is using
// the memory between them, the allocation gets records instead.
func (h *History) merge(wide *claim) {
	hull, last := wide.Use, uint64(0)
	var merged []*claim
	for _, c := range h.claims {
		if c != wide && c.line == wide.line && c.Writes == wide.Writes && !c.isRevoked() {
			hull.widen(&c.Span)
			last, merged = max(last, c.revoke()), append(merged, c)
		}
	}
	if h.isContested(&hull, wide.line) {
		h.recording = recordedCommands
		return
	}
	wide.Use, wide.isWide = hull, true
	wide.state.Store(last << 1)
	for _, c := range merged {
		c.state.Store(revokedBit)
	}
}

// isContested reports whether a claim of l for u could conflict with anybody else.
func (h *History) isContested(u *Use, l *Line) bool {
	return slices.ContainsFunc(h.claims, func(c *claim) bool { return c.line != l && c.conflicts(u) && !c.revokeIfEnded() }) ||
		slices.ContainsFunc(h.records, func(r record) bool { return r.line != l && r.conflicts(u) }) ||
		slices.ContainsFunc(h.turns, func(t place) bool { return (t.turn.line != l || t.turn.kind == Mapping) && t.conflicts(u) })
}

// sweepClaims drops, now and then, the claims that are of no more use.
func (h *History) sweepClaims() {
	if len(h.claims) < h.sweepClaimsAt {
		return
	}
	h.claims = slices.DeleteFunc(h.claims, func(c *claim) bool {
		if !c.isRevoked() && !c.line.isClosed.Load() {
			return false
		}
		if !c.revokeIfEnded() {
			return false
		}
		c.line.release()
		return true
	})
	h.sweepClaimsAt = nextSweep(len(h.claims))
}
