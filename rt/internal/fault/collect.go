package fault

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/clbindgen/clbindgen/rt/internal/event"
)

const (
	// maxUnread is how far a queue's launches with checks may get ahead of the device. The next
	// waits for the oldest, so that memory stays flat in a program that never waits.
	maxUnread = 16 * groupSize
	// maxUntold limits the faults that are kept apart until the program is told. Past it, any
	// fault of the same check counts as a repeat.
	maxUntold = 64
	// patience is how long Close waits for a queue that another library may have held up.
	patience = time.Second
)

// Collect is for when the commands up to a call of [Records.Seal] have ended, and is given its result.
func (r *Records) Collect(ctx context.Context, sealed uint64) error {
	if !r.HasUnread() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for b := r.pending.oldest; b != nil && b.number <= sealed; b = r.pending.oldest {
		if err := r.await(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// settle reads the records of those of the launches that have ended.
func (r *Records) settle(ctx context.Context, launches *suspects) error {
	unread, _ := launches.status()
	if unread == (slotSet{}) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var running *batch
	for slot := range unread.all {
		if unread, _ := launches.status(); unread[slot/64]&(1<<(slot%64)) == 0 {
			continue
		}
		b := launches.group.page.batches[slot]
		if b == nil || b == running {
			continue // Nothing can have waited for a batch that is not sealed.
		}
		ended, err := b.hasEnded()
		if ended {
			err = r.await(ctx, b)
		} else {
			running = b
		}
		if err != nil {
			return err
		}
	}
	return r.collectEnded(ctx) // They may be repeats of the same fault.
}

// collectEnded collects batches up to the first whose launches have not ended. On an out-of-order
// queue, their reads may lag behind later commands.
func (r *Records) collectEnded(ctx context.Context) error {
	for b := r.pending.oldest; b != nil; b = r.pending.oldest {
		if ended, err := b.hasEnded(); !ended {
			return err
		}
		if err := r.await(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// hasEnded reports whether the launches have ended, so that only their read may be left to do.
func (b *batch) hasEnded() (bool, error) {
	evidence := b.last
	if evidence == nil {
		evidence = b.read
	}
	ended, err := evidence.Poll()
	if ended {
		return true, nil // The queue reports a command's failure.
	}
	return false, err
}

// await waits for the read of a pending batch, and collects it. It unlocks mu meanwhile.
func (r *Records) await(ctx context.Context, b *batch) error {
	if collected, err := r.collectIfRead(b); collected || err != nil {
		return err
	}
	read := b.read.Retain()
	defer read.Release()
	r.mu.Unlock()
	waitErr := read.Wait(ctx)
	r.mu.Lock()
	if b.read != read {
		return nil // Another goroutine has collected it.
	}
	ended, err := read.Poll()
	if ended {
		r.collect(b, err == nil)
		if err != nil || ctx.Err() != nil {
			return nil
		}
	}
	return errors.Join(waitErr, err)
}

func (r *Records) collectIfRead(b *batch) (bool, error) {
	ended, err := b.read.Poll()
	if !ended {
		return false, err
	}
	r.collect(b, err == nil)
	return true, nil
}

// collectOldest collects batches up to the first whose read has not ended.
func (r *Records) collectOldest() error {
	for r.pending.oldest != nil {
		if collected, err := r.collectIfRead(r.pending.oldest); !collected {
			return err
		}
	}
	return nil
}

// collectAll also looks behind that one, where an out-of-order queue may have gone on.
func (r *Records) collectAll() error {
	for b := r.pending.oldest; b != nil; {
		next := b.next
		if _, err := r.collectIfRead(b); err != nil {
			return err
		}
		b = next
	}
	return nil
}

// makeRoom collects what has been read, since a program need never wait.
func (r *Records) makeRoom() {
	if !r.HasUnread() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.collectOldest()
	unread := r.unread.Load()
	switch {
	case err != nil:
	case unread < maxUnread:
		r.scanAt = 0
	case !r.queue.Events().HasPendingUserEvents() && !r.wasLent.Load():
		err = r.await(context.Background(), r.pending.oldest)
	case unread >= r.scanAt: // The queue may be waiting for the caller.
		err = r.collectAll()
		r.scanAt = 2 * r.unread.Load()
	}
	if err != nil {
		r.newFault(readFailure(err), site{}, 0)
	}
}

func readFailure(err error) error {
	return fmt.Errorf("read the results of a kernel's checks: %w", err)
}

// collect looks at the records of a pending batch whose read has ended. A read fails because an
// earlier command has, which takes the batch's launches with it, and which the queue reports.
func (r *Records) collect(b *batch, hasSucceeded bool) {
	r.pending.remove(b)
	isClean := hasSucceeded
	records := b.records()
	for i := range records {
		if record := &records[i]; record.Site != 0 {
			l := &b.group.page.launches[b.first+i]
			b.group.setFault(b.first+i, r.newFault(l.Checks.ErrorFor(record, l.Dims), site{l.Checks, record.Site}, l.Outputs))
			record.Site, isClean = 0, false // A driver may drop a later read, and report success.
		}
	}
	r.retire(b, isClean)
}

// lose is for a batch whose read could not be queued. Unless its launch has failed, and so is the
// cause, nobody can vouch for its results.
func (r *Records) lose(b *batch, cause error) {
	hasFailed := false
	if b.last != nil {
		ended, err := b.last.Poll()
		hasFailed = ended && err != nil
	}
	if !hasFailed {
		f := r.newFault(readFailure(cause), site{}, 0)
		for i := range b.count {
			b.group.setFault(b.first+i, f)
		}
	}
	r.retire(b, false)
}

// retire frees a batch whose faults are known. isClean says that its buffer still holds zeros.
func (r *Records) retire(b *batch, isClean bool) {
	events, g := r.queue.Events(), b.group
	g.setRead(b.first, b.count)
	if r.unread.Add(-int32(b.count)) == 0 {
		events.Doubts.Add(-1)
	}
	for _, e := range []*event.Event{b.read, b.last} {
		if e != nil {
			e.Release()
		}
	}
	b.read, b.last = nil, nil
	if isClean {
		events.Scope.Postpone(r.stock.putBatch(b))
	} else {
		events.Scope.Postpone(b.free())
	}
	if g.ended == groupSize {
		r.stock.putGroup(g)
	}
}

// newFault returns a fault, which it keeps for [Records.TakeUntold] unless it is a repeat.
func (r *Records) newFault(err error, at site, outputs uint64) *fault {
	r.dropTold()
	for _, old := range r.untold {
		if old.site == at && (old.outputs == outputs || len(r.untold) >= maxUntold) {
			return &fault{err, old.notice}
		}
	}
	f := &fault{err, &notice{site: at, outputs: outputs, isOnce: r.Once}}
	r.untold = append(r.untold, f)
	doubts := &r.queue.Events().Doubts
	doubts.Add(1)
	runtime.AddCleanup(f.notice, func(doubts *atomic.Int64) { doubts.Add(-1) }, doubts)
	return f
}

func (r *Records) dropTold() {
	r.untold = slices.DeleteFunc(r.untold, func(f *fault) bool { return f.told.Load() })
}

// TakeUntold returns the faults that have been collected, and that no call has returned.
func (r *Records) TakeUntold() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropTold()
	return tell(r.untold)
}

// Close waits for the launches, frees everything, and returns the faults that no call has. If the
// queue may be waiting for the program, that is left to a goroutine, which only logs them.
func (r *Records) Close() error {
	if r.queue == nil {
		return nil
	}
	sealed := r.Seal()
	if !r.canWait(sealed) {
		scope := r.queue.Events().Scope
		scope.Retain()
		go func() {
			defer scope.Release()
			_, err := r.finish(sealed)
			scope.Postpone(err)
		}()
		return nil
	}
	lost, err := r.finish(sealed)
	if r.Lost != nil {
		return err
	}
	return errors.Join(lost, err)
}

// canWait reports whether the pending reads will end whatever the program does.
func (r *Records) canWait(sealed uint64) bool {
	limit := time.Duration(0)
	switch {
	case !r.HasUnread():
		return true
	case r.queue.Events().HasPendingUserEvents() && r.queue.MayBeHeld():
	case r.wasLent.Load():
		limit = patience
	default:
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return !errors.Is(r.Collect(ctx, sealed), context.DeadlineExceeded)
}

func (r *Records) finish(sealed uint64) (lost, err error) {
	if err = r.Collect(context.Background(), sealed); err != nil {
		err = errors.Join(readFailure(err), r.Collect(context.Background(), sealed))
	}
	if lost = r.TakeUntold(); lost != nil {
		r.ReportLost(lost, "its queue was closed") // Few programs look at what Close returns.
	}
	r.mu.Lock()
	g, unused := r.group, r.stock
	if g != nil && r.pending.oldest == nil { // Otherwise the driver may still write to its page.
		unused.groups = append(unused.groups, g)
	}
	r.group, r.untold, r.stock = nil, nil, stock{}
	r.mu.Unlock()
	return lost, errors.Join(err, unused.free())
}

// ReportLost is for faults that no call will return, because of what has happened.
func (r *Records) ReportLost(faults error, when string) {
	if r.Lost != nil {
		r.Lost(faults)
		return
	}
	slog.Error("clbindgen: a kernel had a fault that was still unreported when "+when, "error", faults)
}
