package rt

import (
	"errors"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// subBuffers holds the driver's sub-buffers of one buffer, for the quirk FreesSubBuffersInOrder.
// One whose views are closed is released only after every newer one that overlaps it. Views of
// the same bytes share a sub-buffer, so that those which wait cannot pile up.
type subBuffers struct {
	mu   sync.Mutex
	list []*subBuffer // the oldest first
}

type subBuffer struct {
	handle       cl.Mem
	offset, size int
	views        int // that have not been freed
	newer        int // sub-buffers in the list that overlap it
}

func (s *subBuffer) overlaps(other *subBuffer) bool {
	return s.offset < other.offset+other.size && other.offset < s.offset+s.size
}

// acquire returns a sub-buffer of whole for one more view.
func (s *subBuffers) acquire(whole cl.Mem, offset, size int) (*subBuffer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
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

// release ends one view's use of sub, and releases the sub-buffers that need not wait any longer.
// With the last view of the buffer, that is all of them.
func (s *subBuffers) release(sub *subBuffer) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sub.views--
	for i := slices.Index(s.list, sub); i >= 0; i-- {
		if next := s.list[i]; next.views == 0 && next.newer == 0 {
			err = errors.Join(err, next.handle.Release())
			countAsNewer(next, s.list[:i], -1)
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
