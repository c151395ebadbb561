package rt

import (
	"errors"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// subBuffers holds the driver's sub-buffers of one buffer, for the quirks FreesSubBuffersInOrder,
// ListsSubBuffersUnlocked and FreesGapsInUse. One whose views are closed waits until it is safe to
// release. Views of the same bytes share a sub-buffer, so that those which wait cannot pile up.
type subBuffers struct {
	mu   sync.Mutex
	list []*subBuffer // the oldest first
}

type subBuffer struct {
	handle       cl.Mem
	offset, size int
	views        int // that have not been freed
	newer        int // sub-buffers in the list that overlap it
	// isCover is set if it spans the buffer for the quirk FreesGapsInUse. It outlives all the others.
	isCover bool
	// uses follows the commands on its closed views, for the quirk FreesSubBuffersInOrder.
	uses []*event.Event
}

func (s *subBuffer) overlaps(other *subBuffer) bool {
	return s.offset < other.offset+other.size && other.offset < s.offset+s.size
}

// hasOneReference reports whether no command, nor anything else in the driver, holds s.
func (s *subBuffer) hasOneReference() (bool, error) {
	references, err := cl.Value[uint32](s.handle, cl.MemReferenceCount)
	return err == nil && references == 1, err
}

// isUnneeded reports whether the driver would free s at once, and in order.
func (s *subBuffer) isUnneeded() (bool, error) {
	if s.newer > 0 {
		return false, nil
	}
	s.forgetEndedUses()
	return len(s.uses) == 0, nil
}

func (s *subBuffer) forgetEndedUses() {
	s.uses = slices.DeleteFunc(s.uses, func(e *event.Event) bool {
		ended, _ := e.Poll() // The command's queue reports its failure.
		if ended {
			e.Release()
		}
		return ended
	})
}

// subBufferList returns the list for the driver's buffer of m, which is a root.
func (m *memory) subBufferList() *subBuffers {
	if m.block != nil {
		return &m.block.subBuffers
	}
	return &m.subBuffers
}

// needsCovers reports whether each buffer's first sub-buffer must span all of it.
func (c *contextState) needsCovers() bool {
	return !slices.ContainsFunc(c.devices, func(d *Device) bool { return !d.quirks.FreesGapsInUse })
}

// acquire returns a sub-buffer of whole for one more view.
func (s *subBuffers) acquire(whole cl.Mem, offset, size int, needsCover bool) (*subBuffer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if needsCover && len(s.list) == 0 {
		if err := s.addCover(whole); err != nil {
			return nil, err
		}
	}
	for _, sub := range s.list {
		if sub.offset == offset && sub.size == size {
			sub.views++
			return sub, nil
		}
	}
	handle, err := whole.CreateSubBuffer(0, offset, size)
	if err != nil {
		return nil, err
	}
	sub := &subBuffer{handle: handle, offset: offset, size: size, views: 1}
	countAsNewer(sub, s.list, 1)
	s.list = append(s.list, sub)
	return sub, nil
}

// addCover starts the list with a sub-buffer that spans whole, and has no views.
func (s *subBuffers) addCover(whole cl.Mem) error {
	size, err := cl.Value[int](whole, cl.MemSize) // A pool's block may be longer than its buffer.
	if err != nil {
		return err
	}
	handle, err := whole.CreateSubBuffer(0, 0, size)
	if err != nil {
		return err
	}
	s.list = append(s.list, &subBuffer{handle: handle, size: size, isCover: true})
	return nil
}

// release ends a view's use of its sub-buffer, and releases those that need not wait any longer.
func (s *subBuffers) release(view *memory) (err error) {
	sub, events := view.shared, view.owner.events
	var uses []*event.Event
	if events.Quirks.FreesSubBuffersInOrder {
		uses, err = view.span.Pending()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sub.views--
	if events.Quirks.FreesSubBuffersInOrder {
		sub.forgetEndedUses()
		sub.uses = append(sub.uses, uses...)
		return errors.Join(err, s.releaseUnused((*subBuffer).isUnneeded))
	}
	// What is passed over goes with a later view, or with the buffer.
	return events.Guard.BetweenEnqueues(func() error { return s.releaseUnused((*subBuffer).hasOneReference) })
}

// releaseBuffer is releaseMemory for a buffer that may have sub-buffers, but no views any more. It takes
// over the events of some commands. It first waits for those and the sub-buffers', in the background.
func (c *contextState) releaseBuffer(handle cl.Mem, size int, subs *subBuffers, uses []*event.Event) error {
	if len(subs.list) == 0 && len(uses) == 0 {
		return c.releaseMemory(handle, size)
	}
	for _, sub := range subs.list {
		uses = append(uses, sub.uses...)
	}
	pending := event.WatchList{IgnoresFailures: true}
	for _, e := range uses {
		pending.Add(e)
		e.Release()
	}
	return pending.FreeWhenDone(&c.Scope, func() error {
		return errors.Join(subs.releaseUnused(func(*subBuffer) (bool, error) { return true, nil }), c.releaseMemory(handle, size))
	})
}

// releaseUnused releases the sub-buffers without views that isSafe accepts, the newest first.
func (s *subBuffers) releaseUnused(isSafe func(*subBuffer) (bool, error)) (err error) {
	for i := len(s.list) - 1; i >= 0; i-- {
		sub := s.list[i]
		if sub.views > 0 || sub.isCover && sub.newer > 0 {
			continue
		}
		safe, failure := isSafe(sub)
		if err = errors.Join(err, failure); safe {
			err = errors.Join(err, sub.handle.Release())
			countAsNewer(sub, s.list[:i], -1)
			s.list = slices.Delete(s.list, i, i+1)
		}
	}
	return err
}

// countAsNewer adds change to the count of each older sub-buffer that sub overlaps.
func countAsNewer(sub *subBuffer, older []*subBuffer, change int) {
	for _, other := range older {
		if other.overlaps(sub) {
			other.newer += change
		}
	}
}
