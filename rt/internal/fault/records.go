package fault

import (
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// Queue is what [Records] needs of its queue.
type Queue interface {
	Events() *event.Context
	InOrder() bool
	// MayBeHeld reports whether a command may be waiting for a user event.
	MayBeHeld() bool
	// ReadLater queues a read of the runtime's own, after an event unless that is nil.
	ReadLater(from cl.Mem, to []byte, after *event.Event) (*event.Event, error)
}

// Allocator gives [Records] its memory. It is called under a launch lock.
type Allocator interface {
	// Zeros returns a buffer of zeros.
	Zeros(size int) (cl.Mem, error)
	// Pinned returns host memory to read into. A driver may block in a read to any other.
	Pinned(size int) (bytes []byte, free func() error, err error)
}

// Config changes how the faults of one queue are reported.
type Config struct {
	// Lost is given the faults that no call has returned when their queue is closed, in place of
	// Close and the log.
	Lost func(error)
	// Once makes a fault stop following all memory when the program has been told of it.
	Once bool
}

// Records gives each of a queue's launches with checks a record, and reads it back.
//
// Launches share a buffer of records, and one read of it, until their batch is sealed. That
// happens before anything through which the program could learn that they have ended. So the read
// is never behind a later command than the one that was waited for, and no buffer is ever used by
// two commands at once.
type Records struct {
	// Config is set before the queue is used.
	Config
	queue     Queue
	allocator Allocator

	unread   atomic.Int32  // counts the launches whose records have not been read
	isOpen   atomic.Bool   // open is not nil
	sealed   atomic.Uint64 // the number of the last batch that was sealed
	isShared atomic.Bool   // see Share
	wasLent  atomic.Bool   // another library has had the queue, and may have held it up

	// submitMu is held to queue a launch with checks, a read of records, or a command that may
	// wait for a user event. So none of the last kind comes between a launch and its read.
	submitMu sync.Mutex
	open     *batch // takes more launches
	group    *group // has a free slot, or is nil

	// mu is never held while the driver blocks.
	mu      sync.Mutex
	pending batchList // sealed, and not yet collected
	scanAt  int32     // the value of unread at which to poll all of them
	stock   stock
	untold  []*fault
}

// Launch describes a launch with checks.
type Launch struct {
	Checks Checks
	Dims   int
	// Outputs is a hash of the memory that it may write.
	Outputs uint64
	// IsHeld says that it may wait for a user event, and IsRecorded that the program gets its event.
	IsHeld, IsRecorded bool
}

// Init readies r. The zero value will do for a queue that has no launches.
func (r *Records) Init(queue Queue, allocator Allocator) { r.queue, r.allocator = queue, allocator }

// HasUnread reports whether a launch's record has yet to be read.
func (r *Records) HasUnread() bool { return r.unread.Load() > 0 }

// Lend is called before another library uses the queue for a while.
func (r *Records) Lend() {
	r.wasLent.Store(true)
	r.Seal()
}

// Share says that another library may wait for the queue, or hold it up, at any time. Each launch
// then has a batch of its own.
func (r *Records) Share() {
	r.isShared.Store(true)
	r.Lend()
}

// Place is where a launch reports a fault.
type Place struct {
	Buffer cl.Mem
	Record int
	// Batch is never 0. Launches of one queue that have the same have the same Buffer.
	Batch uint64
}

// Submit calls enqueue to queue a launch. That returns the launch's event if needEvent is set, and
// Submit returns it if the launch is recorded.
func (r *Records) Submit(l Launch, enqueue func(at Place, needEvent bool) (*event.Event, error)) (Ticket, *event.Event, error) {
	r.submitMu.Lock()
	defer r.submitMu.Unlock()
	if l.IsHeld {
		r.seal()
	}
	isLast := l.IsRecorded || !r.queue.InOrder() || r.isShared.Load()
	b := r.open
	if b == nil {
		var err error
		if b, err = r.newBatch(isLast); err != nil {
			return Ticket{}, nil, err
		}
	}
	done, err := enqueue(Place{b.buffer, b.count, r.sealed.Load() + 1}, isLast)
	if err != nil {
		if b != r.open {
			r.putBack(b)
		}
		return Ticket{}, nil, err
	}
	ticket := r.note(b, l)
	b.last = done
	if l.IsRecorded {
		done.Retain().SetFaults(ticket.group, ticket.number)
	} else {
		done = nil
	}
	if isLast || b.group.used == groupSize {
		r.seal()
	}
	return ticket, done, nil
}

// note gives a launch that has been queued the next slot.
func (r *Records) note(b *batch, l Launch) Ticket {
	if r.open == nil {
		r.open = b
		r.isOpen.Store(true)
	}
	g := b.group
	slot := g.used
	g.page.launches[slot] = l
	g.used++
	b.count++
	if r.unread.Add(1) == 1 {
		r.queue.Events().Doubts.Add(1)
	}
	return Ticket{g, g.generation.Load()*groupSize + uint64(slot), g.version()}
}

// SubmitHeld calls enqueue to queue any other command that may wait for a user event.
func (r *Records) SubmitHeld(enqueue func() (*event.Event, error)) (*event.Event, error) {
	r.submitMu.Lock()
	defer r.submitMu.Unlock()
	r.seal()
	return enqueue()
}

// Seal queues the read of the records so far. It returns a number for [Records.Collect].
func (r *Records) Seal() uint64 {
	if r.isOpen.Load() {
		r.submitMu.Lock()
		defer r.submitMu.Unlock()
		r.seal()
	}
	return r.sealed.Load()
}

func (r *Records) seal() {
	b := r.open
	if b == nil {
		return
	}
	if b.group.used == groupSize {
		r.group = nil
	}
	var after *event.Event
	if !r.queue.InOrder() {
		after = b.last
	}
	var err error
	b.read, err = r.queue.ReadLater(b.buffer, b.bytes(), after)

	r.mu.Lock()
	defer r.mu.Unlock()
	b.number = r.sealed.Add(1)
	if err == nil {
		r.pending.push(b)
	} else {
		r.lose(b, err)
	}
	r.open = nil
	r.isOpen.Store(false)
}
