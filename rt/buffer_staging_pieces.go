package rt

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// stagedTransfer is a transfer that goroutines share. Each takes the next piece of host
// until none is left, and moves it through one of its own pinned blocks.
type stagedTransfer struct {
	queue     *queueState
	dir       direction
	at        span
	host      []byte
	pieceSize int
	taken     atomic.Int64 // bytes of host
}

// stagingSlot is a pinned block, and the piece that is passing through it.
type stagingSlot struct {
	block []byte
	piece []byte       // of the transfer's host memory
	done  *event.Event // of the piece's command, or nil if the block is free
}

// run deals the blocks out to so many goroutines, and waits for them. Even if it fails, no
// command is using a block when it returns.
func (t *stagedTransfer) run(workers int, blocks []*pinnedBlock) error {
	var group sync.WaitGroup
	failures := make([]error, min(workers, len(blocks)))
	for worker := range failures {
		group.Go(func() {
			slots := make([]stagingSlot, 0, blocksPerWorker)
			for i := worker; i < len(blocks); i += workers {
				slots = append(slots, stagingSlot{block: blocks[i].bytes})
			}
			failures[worker] = t.work(slots)
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// work moves pieces through the slots in turn. With two, it copies one piece while the device
// transfers another.
func (t *stagedTransfer) work(slots []stagingSlot) (err error) {
	for turn := 0; err == nil; turn++ {
		slot := &slots[turn%len(slots)]
		if err = t.finishPiece(slot); err != nil {
			break
		}
		start := int(t.taken.Add(int64(t.pieceSize))) - t.pieceSize
		if start >= len(t.host) {
			break
		}
		if err = t.startPiece(slot, start); err == nil && len(slots) > 1 {
			err = slot.done.Flush() // A driver may otherwise hold the command back until it is waited for.
		}
	}
	for i := range slots {
		err = errors.Join(err, t.finishPiece(&slots[i]))
	}
	return err
}

// startPiece queues the command for the piece that starts at a byte of t.host. slot is free.
func (t *stagedTransfer) startPiece(slot *stagingSlot, start int) (err error) {
	slot.piece = t.host[start:min(start+t.pieceSize, len(t.host))]
	block := slot.block[:len(slot.piece)]
	if t.dir == toDevice {
		copy(block, slot.piece)
	}
	c := t.dir.bufferCommand(command.At(t.at.buffer.handle, t.at.start+start), command.Place{Host: block})
	c.WantsEvent = true
	slot.done, err = t.queue.submitRetrying(&c)
	return err
}

// finishPiece waits for the piece in slot, if there is one, and leaves the slot free.
func (t *stagedTransfer) finishPiece(slot *stagingSlot) error {
	done := slot.done
	if done == nil {
		return nil
	}
	slot.done = nil
	if err := errors.Join(t.queue.AwaitEnd(done), done.ReleaseChecked()); err != nil {
		return err
	}
	if t.dir == toHost {
		copy(slot.piece, slot.block)
	}
	return nil
}
