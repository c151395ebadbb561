package fault

import (
	"errors"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

const (
	recordSize = int(unsafe.Sizeof(reading.Record{}))
	// recordsOffset is where the records start in their buffer.
	recordsOffset = reading.FirstRecord * recordSize
)

// page is what a group needs until all its records have been read.
type page struct {
	records  []reading.Record // in pinned memory
	free     func() error
	launches [groupSize]Launch
	batches  [groupSize]*batch // nil unless pending; the records' mu guards it
}

// batch is consecutive launches of a group that share a buffer of records.
type batch struct {
	buffer   cl.Mem
	free     func() error
	isSingle bool // the buffer has room for one record, and not for a group's

	group        *group
	first, count int // of the group's slots
	number       uint64
	// read is the event of the read. last is that of the last launch, or nil.
	read, last     *event.Event
	previous, next *batch
}

func (b *batch) records() []reading.Record { return b.group.page.records[b.first:][:b.count] }

func (b *batch) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&b.records()[0])), b.count*recordSize)
}

// batchList holds the batches whose reads are under way, oldest first.
type batchList struct{ oldest, newest *batch }

func (l *batchList) push(b *batch) {
	if b.previous = l.newest; l.newest == nil {
		l.oldest = b
	} else {
		l.newest.next = b
	}
	l.newest = b
	for i := range b.count {
		b.group.page.batches[b.first+i] = b
	}
}

func (l *batchList) remove(b *batch) {
	if b.previous == nil {
		l.oldest = b.next
	} else {
		b.previous.next = b.next
	}
	if b.next == nil {
		l.newest = b.previous
	} else {
		b.next.previous = b.previous
	}
	clear(b.group.page.batches[b.first:][:b.count])
}

// stock keeps what has served for later launches, so that they allocate nothing.
type stock struct {
	groups         []*group
	singles, large []*batch // with buffers of zeros
}

func (s *stock) batches(isSingle bool) *[]*batch {
	if isSingle {
		return &s.singles
	}
	return &s.large
}

func pop[T any](list *[]*T) *T {
	n := len(*list)
	if n == 0 {
		return nil
	}
	last := (*list)[n-1]
	(*list)[n-1], *list = nil, (*list)[:n-1]
	return last
}

// putBatch takes over a batch whose buffer holds zeros.
func (s *stock) putBatch(b *batch) error {
	list := s.batches(b.isSingle)
	if len(*list) > maxUnread {
		return b.free()
	}
	*b = batch{buffer: b.buffer, free: b.free, isSingle: b.isSingle}
	*list = append(*list, b)
	return nil
}

// putGroup takes over a group whose records have all been read.
func (s *stock) putGroup(g *group) {
	page := g.page
	clear(page.launches[:])
	if g.faults != nil {
		g.page, g = nil, &group{records: g.records, page: page}
	}
	g.reset()
	s.groups = append(s.groups, g)
}

// free frees all that s holds.
func (s *stock) free() (err error) {
	for _, g := range s.groups {
		err = errors.Join(err, g.page.free())
		g.page = nil
	}
	for _, b := range append(s.singles, s.large...) {
		err = errors.Join(err, b.free())
	}
	return err
}

// newBatch returns an empty batch at the next free slot. The caller holds submitMu.
func (r *Records) newBatch(isSingle bool) (b *batch, err error) {
	r.mu.Lock()
	if r.group == nil {
		r.group = pop(&r.stock.groups)
	}
	b = pop(r.stock.batches(isSingle))
	r.mu.Unlock()
	if b == nil {
		size := groupSize * recordSize
		if isSingle {
			size = recordSize
		}
		b = &batch{isSingle: isSingle}
		if b.buffer, b.free, err = r.allocator.Zeros(recordsOffset + size); err != nil {
			return nil, err
		}
	}
	if r.group == nil {
		if r.group, err = r.newGroup(); err != nil {
			r.putBack(b)
			return nil, err
		}
	}
	b.group, b.first = r.group, r.group.used
	return b, nil
}

func (r *Records) newGroup() (*group, error) {
	bytes, free, err := r.allocator.Pinned(groupSize * recordSize)
	if err != nil {
		return nil, err
	}
	clear(bytes)
	g := &group{records: r, page: &page{records: unsafe.Slice((*reading.Record)(unsafe.Pointer(&bytes[0])), groupSize), free: free}}
	g.reset()
	return g, nil
}

// putBack is for a new batch that got no launch.
func (r *Records) putBack(b *batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue.Events().Scope.Postpone(r.stock.putBatch(b))
}
