package order

import (
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// fence is an event that follows the commands of a line, up to an epoch.
type fence struct {
	epoch uint64
	done  *event.Event
}

// maxFences limits those that a line keeps. A later one can stand for any.
const maxFences = 16

func (l *Line) hasPassed(epoch uint64) bool { return epoch <= l.passed.Load() }

// pass notes that the commands up to an epoch have ended.
func (l *Line) pass(epoch uint64) {
	for old := l.passed.Load(); old < epoch; old = l.passed.Load() {
		if l.passed.CompareAndSwap(old, epoch) {
			l.dropFences(epoch)
		}
	}
}

func (l *Line) dropFences(upTo uint64) {
	l.fencesMu.Lock()
	defer l.fencesMu.Unlock()
	for len(l.fences) > 0 && l.fences[0].epoch <= upTo {
		l.dropOldestFence()
	}
}

func (l *Line) dropOldestFence() {
	l.fences[0].done.Release()
	l.fences = slices.Delete(l.fences, 0, 1)
}

// endEpoch returns the epoch that it has ended. The caller holds mu.
func (l *Line) endEpoch() uint64 {
	l.queue.Seal()
	l.epoch++
	return l.epoch - 1
}

// tryEndEpoch is for a caller that will wait for the commands so far, or have an event for them.
// It returns 0 if no claim needs that, or if a launch is being queued.
func (l *Line) tryEndEpoch() uint64 {
	if l.hasPassed(l.claimed.Load()) || !l.mu.TryLock() {
		return 0
	}
	defer l.mu.Unlock()
	return l.endEpoch()
}

// isFenced reports whether every claim has passed or has a fence. The caller holds fencesMu.
func (l *Line) isFenced() bool {
	claimed := l.claimed.Load()
	return l.hasPassed(claimed) || len(l.fences) > 0 && claimed <= l.fences[len(l.fences)-1].epoch
}

// addFence keeps the event of a command that was queued after an epoch, if a claim may need it.
func (l *Line) addFence(epoch uint64, done *event.Event) {
	l.fencesMu.Lock()
	defer l.fencesMu.Unlock()
	if l.hasPassed(epoch) || l.isFenced() || len(l.fences) > 0 && epoch <= l.fences[len(l.fences)-1].epoch {
		return
	}
	if len(l.fences) == maxFences {
		l.dropOldestFence()
	}
	l.fences = append(l.fences, fence{epoch, done.Retain()})
}

// fenceClaims queues a marker, unless the claims need none. The caller holds mu.
func (l *Line) fenceClaims() error {
	l.fencesMu.Lock()
	isFenced := l.isFenced()
	l.fencesMu.Unlock()
	if isFenced {
		return nil
	}
	epoch := l.endEpoch()
	marker, err := l.queue.Mark(nil)
	if err != nil {
		return err
	}
	l.addFence(epoch, marker)
	marker.Release()
	return nil
}

// findFence returns the first fence for an epoch, whose event the caller releases. It has none if
// the epoch has passed, or has no fence yet.
func (l *Line) findFence(epoch uint64) fence {
	l.fencesMu.Lock()
	defer l.fencesMu.Unlock()
	for _, f := range l.fences {
		if epoch <= f.epoch && !l.hasPassed(epoch) {
			f.done.Retain()
			return f
		}
	}
	return fence{}
}

// unlessEnded returns f's event. If that has ended, it releases it and returns nil.
func (l *Line) unlessEnded(f fence) *event.Event {
	if f.done == nil {
		return nil
	}
	if ended, _ := hasEnded(f.done); !ended { // The queue reports a command's failure.
		return f.done
	}
	f.done.Release()
	l.pass(f.epoch)
	return nil
}

// poll asks the driver whether an epoch that has a fence has passed.
func (l *Line) poll(epoch uint64) {
	if l.hasPassed(epoch) {
		return
	}
	if done := l.unlessEnded(l.findFence(epoch)); done != nil {
		done.Release()
	}
}

// fenceFor returns an event that follows the commands up to an epoch, which the caller releases.
// It returns nil if they have ended, or if a launch is being queued and mayWait is false.
func (l *Line) fenceFor(epoch uint64, mayWait bool) (*event.Event, error) {
	if f := l.findFence(epoch); f.done != nil || l.hasPassed(epoch) {
		return l.unlessEnded(f), nil
	}
	if mayWait {
		l.mu.Lock()
	} else if !l.mu.TryLock() {
		return nil, nil
	}
	defer l.mu.Unlock()
	if !l.isClosed.Load() {
		if err := l.fenceClaims(); err != nil {
			return nil, err
		}
	}
	f := l.findFence(epoch)
	if f.done == nil && !l.hasPassed(epoch) {
		return nil, errors.New("a queue that used the memory failed as it was closed")
	}
	return l.unlessEnded(f), nil
}
