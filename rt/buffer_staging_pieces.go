package rt

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

// hostTransfer is a transfer between the device and the caller's slice. That is seen as planes
// of rows. For a buffer there is one plane, and each byte is a row.
type hostTransfer struct {
	dir               direction
	whole             command.Command
	host              []byte
	rowSize, rowPitch int // in bytes
	rowsInPlane, rows int
}

func bufferTransfer(dir direction, at span, host []byte) hostTransfer {
	whole := dir.bufferCommand(at.place(), command.Place{Host: host})
	return hostTransfer{dir: dir, whole: whole, host: host, rowSize: 1, rowPitch: 1, rowsInPlane: len(host), rows: len(host)}
}

// piece is some rows of one plane, or some whole planes.
type piece struct{ firstRow, rows int }

// cut returns how many pieces of at most size bytes t has, and the one of some index. size is at least a row's.
func (t *hostTransfer) cut(size, index int) (count int, p piece) {
	fit := size / t.rowSize
	band := max(fit/t.rowsInPlane, 1) * t.rowsInPlane // the rows of one plane, or of those that fit
	piecesInBand := (band + fit - 1) / fit
	start := index % piecesInBand * fit
	first := index/piecesInBand*band + start
	return (t.rows + band - 1) / band * piecesInBand, piece{first, min(fit, band-start, t.rows-first)}
}

// commandFor returns the command that moves a piece between the device and a block.
func (t *hostTransfer) commandFor(p piece, block []byte) command.Command {
	c, device := t.whole, t.whole.Dst
	if t.dir == toHost {
		device = c.Src
	}
	if c.Kind == t.dir.bufferKind() {
		device.Origin[0], c.Size[0] = device.Origin[0]+p.firstRow, p.rows
	} else {
		device.Origin[1], c.Size[1] = device.Origin[1]+p.firstRow%t.rowsInPlane, min(p.rows, t.rowsInPlane)
		device.Origin[2], c.Size[2] = device.Origin[2]+p.firstRow/t.rowsInPlane, max(p.rows/t.rowsInPlane, 1)
	}
	c.Src, c.Dst = t.dir.order(device, command.Place{Host: block[:p.rows*t.rowSize]})
	return c
}

// copyPiece copies a piece between the caller's slice and a block, where its rows have no gaps.
func (t *hostTransfer) copyPiece(p piece, block []byte) {
	runs, size := p.rows, t.rowSize
	if t.rowPitch == t.rowSize {
		runs, size = 1, p.rows*t.rowSize
	}
	for i := range runs {
		inHost, inBlock := t.host[(p.firstRow+i)*t.rowPitch:][:size], block[i*size:][:size]
		if t.dir == toHost {
			copy(inHost, inBlock)
		} else {
			copy(inBlock, inHost)
		}
	}
}

// stagedTransfer is a transfer that goroutines share. Each takes the next piece until none is
// left, and moves it through one of its own pinned blocks.
type stagedTransfer struct {
	hostTransfer
	ctx       context.Context
	queue     *queueState
	pieceSize int
	taken     atomic.Int64 // counts pieces
}

// stagingSlot is a pinned block, and the piece that is passing through it.
type stagingSlot struct {
	block []byte
	piece piece
	done  *event.Event // of the piece's command, or nil if the block is free
}

// run deals the blocks out to so many goroutines, and waits for them. Even if it fails, no
// command is using a block when it returns, unless t.ctx has ended.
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
	if err := errors.Join(failures...); err == nil || t.ctx.Err() == nil {
		return err
	}
	return t.ctx.Err() // once, and not for each piece
}

// work moves pieces through the slots in turn. With two, it copies one piece while the device
// transfers another.
func (t *stagedTransfer) work(slots []stagingSlot) (err error) {
	for turn := 0; err == nil; turn++ {
		slot := &slots[turn%len(slots)]
		if err = t.finishPiece(slot); err != nil {
			break
		}
		index := int(t.taken.Add(1)) - 1
		count, next := t.cut(t.pieceSize, index)
		if index >= count {
			break
		}
		if err = t.startPiece(slot, next); err == nil && len(slots) > 1 {
			err = slot.done.Flush() // A driver may otherwise hold the command back until it is waited for.
		}
	}
	for i := range slots {
		err = errors.Join(err, t.finishPiece(&slots[i]))
	}
	return err
}

// startPiece queues the command for a piece. slot is free.
func (t *stagedTransfer) startPiece(slot *stagingSlot, p piece) (err error) {
	if err := t.ctx.Err(); err != nil {
		return err
	}
	if slot.piece = p; t.dir == toDevice {
		t.copyPiece(p, slot.block)
	}
	c := t.commandFor(p, slot.block)
	c.Src.Of, c.Dst.Of = nil, nil // Faults follow the whole transfer.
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
	if err := errors.Join(t.queue.AwaitEnd(t.ctx, done), done.ReleaseChecked()); err != nil {
		return err
	}
	if t.dir == toHost {
		t.copyPiece(slot.piece, slot.block)
	}
	return nil
}
