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
	// ramp is the bytes of host over which pieces grow to that size, or 0.
	ramp  int
	taken atomic.Int64 // bytes of host
}

// stagingSlot is a pinned block, and the piece that is passing through it.
type stagingSlot struct {
	block []byte
	piece []byte       // of the transfer's host memory
	done  *event.Event // of the piece's command, or nil if the block is free
}

// run deals the blocks out to so many goroutines, and waits for them. Even if it fails, no
// command is using a block when it returns.
func (t *stagedTransfer) run(workers int, blocks [][]byte) error {
	if len(blocks) == blocksPerWorker*workers {
		t.ramp = workers * t.pieceSize
	}
	var group sync.WaitGroup
	failures := make([]error, min(workers, len(blocks)))
	for worker := range failures {
		group.Go(func() {
			slots := make([]stagingSlot, 0, blocksPerWorker)
			for i := worker; i < len(blocks); i += workers {
				slots = append(slots, stagingSlot{block: blocks[i]})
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
		size := t.sizeOfPiece(int(t.taken.Load()))
		start := int(t.taken.Add(int64(size))) - size
		if start >= len(t.host) {
			break
		}
		if err = t.startPiece(slot, start, size); err == nil && len(slots) > 1 {
			err = slot.done.Flush() // A driver may otherwise hold the command back until it is waited for.
		}
	}
	for i := range slots {
		err = errors.Join(err, t.finishPiece(&slots[i]))
	}
	return err
}

// sizeOfPiece returns that of a piece near some byte of t.host. The bus is idle while the first
// pieces of a write are copied, or the last of a read, so those are smaller.
func (t *stagedTransfer) sizeOfPiece(at int) int {
	if t.dir == toHost {
		at = len(t.host) - at
	}
	if t.ramp == 0 || at >= t.ramp {
		return t.pieceSize
	}
	const steps = 8
	step := 1 + steps*max(at, 0)/t.ramp
	return max(t.pieceSize*step/steps, 1)
}

// startPiece queues the command for some bytes of t.host. slot is free.
func (t *stagedTransfer) startPiece(slot *stagingSlot, start, size int) (err error) {
	slot.piece = t.host[start:min(start+size, len(t.host))]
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
