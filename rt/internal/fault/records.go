package fault

import (
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/internal/reading"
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
	ReadLater(from cl.Mem, offset int, to []byte, after *event.Event) (*event.Event, error)
}

// Allocator gives [Records] its memory. It is called under a launch lock.
type Allocator interface {
	// Zeros returns a buffer of zeros.
	Zeros(size int) (buffer cl.Mem, free func() error, err error)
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

	unread   atomic.Int32  // counts the launches whose records have not been read; open counts as one
	isOpen   atomic.Bool   // open is not nil, or is being made
	sealed   atomic.Uint64 // the number of the last batch that was sealed
	isShared atomic.Bool   // see Share
	wasLent  atomic.Bool   // another library has had the queue, and may have held it up

	// submitMu is held to queue a launch with checks, a read of records, or a command that may
	// wait for a user event. So none of the last kind comes between a launch and its read.
	submitMu sync.Mutex
	open     *batch // takes more launches; it is empty only during the first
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
	// NeedsEvent says that the launch is the last of its batch, and that End takes its event.
	NeedsEvent bool
}

// Begin finds a place for a launch. Unless it fails, the caller queues the launch, and then calls
// End or Cancel. isHeld says that the launch may wait for a user event, and isRecorded that the
// program gets its event.
func (r *Records) Begin(isHeld, isRecorded bool) (Place, error) {
	r.submitMu.Lock()
	isLast := isRecorded
	if isHeld {
		r.seal()
	}
	if r.open == nil {
		r.makeRoom()
		r.isOpen.Store(true) // From here on, Share waits for this launch and seals it.
		isLast = isLast || !r.queue.InOrder() || r.isShared.Load()
		var err error
		if r.open, err = r.newBatch(isLast); err != nil {
			r.Cancel()
			return Place{}, err
		}
	}
	return Place{r.open.buffer, reading.FirstRecord + r.open.count, r.sealed.Load() + 1, isLast}, nil
}

// Cancel is for a launch that could not be queued.
func (r *Records) Cancel() {
	if r.open != nil && r.open.count == 0 {
		r.putBack(r.open)
		r.open = nil
	}
	r.isOpen.Store(r.open != nil)
	r.submitMu.Unlock()
}

// End gives a launch that has been queued the next slot. It takes over done, which is nil unless
// the launch's place needs an event.
func (r *Records) End(l Launch, done *event.Event) Ticket {
	b := r.open
	g := b.group
	ticket := Ticket{g, g.generation.Load()*groupSize + uint64(g.used), g.version()}
	g.page.launches[g.used] = l
	g.used++
	if b.count++; b.count == 1 && r.unread.Add(1) == 1 {
		r.queue.Events().Doubts.Add(1)
	}
	if done != nil || g.used == groupSize {
		b.last = done
		r.seal()
	}
	r.submitMu.Unlock()
	return ticket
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
	b.read, err = r.queue.ReadLater(b.buffer, recordsOffset, b.bytes(), after)

	r.mu.Lock()
	defer r.mu.Unlock()
	b.number = r.sealed.Add(1)
	r.unread.Add(int32(b.count - 1))
	if err == nil {
		r.pending.push(b)
	} else {
		r.lose(b, err)
	}
	r.open = nil
	r.isOpen.Store(false)
}
