package rt

import (
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/order"
)

// sharedHistories holds the history of each allocation of a context that has been exported or
// imported. So the commands on all the imports of one handle are in order with each other, and
// with those on the buffer that it came from.
type sharedHistories struct {
	mu       sync.Mutex
	byHandle map[cl.Mem]*sharedHistory
}

type sharedHistory struct {
	*order.History
	roots int // that have it, and have not been freed
}

// share gives a root the history that its handle has. If there is none yet, the root's own serves.
func (s *sharedHistories) share(root *memory) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if root.isShared {
		return
	}
	shared := s.byHandle[root.handle]
	if shared == nil {
		if s.byHandle == nil {
			s.byHandle = map[cl.Mem]*sharedHistory{}
		}
		shared = &sharedHistory{History: root.span.History()}
		s.byHandle[root.handle] = shared
	}
	if shared.History != root.span.History() { // It has just been imported, so no command has used it.
		root.span = shared.Whole()
	}
	shared.roots++
	root.isShared = true
}

// closeHistory is for the details of a root, before its handle is released.
func (d *memoryDetails) closeHistory(owner *contextState, handle cl.Mem, h *order.History) {
	if d.isShared {
		s := &owner.histories
		s.mu.Lock()
		defer s.mu.Unlock()
		shared := s.byHandle[handle]
		if shared.roots--; shared.roots > 0 {
			return
		}
		delete(s.byHandle, handle)
	}
	h.Close()
}
