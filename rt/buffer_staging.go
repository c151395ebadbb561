package rt

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
)

// Given ordinary memory, a discrete GPU's driver copies it through a pinned
// block of its own on one thread, which is several times slower than the bus.
// Several goroutines with a pinned block each come close to the bus's speed,
// and one alone beats the driver at reading. The sizes were tuned with
// make bench, on the GPU that docs/performance.md names.
const (
	soloReadMin, soloReadMax = 32 << 10, 1 << 20  // reads that one goroutine stages
	readShare, writeShare    = 512 << 10, 1 << 20 // the least that is worth a goroutine
	minWorkers, maxWorkers   = 4, 12
)

// These are variables so that tests can stage on any device.
var (
	stagingChunk  = 2 << 20 // bytes in a block
	stagingAlways = false
)

// staging holds one device's pinned blocks, which one transfer uses at a time.
type staging struct {
	mu     sync.Mutex
	blocks []*pinnedBlock
}

func (s *staging) free() (err error) {
	for _, b := range s.blocks {
		err = errors.Join(err, b.free())
	}
	return err
}

// stagingWorkers returns how many goroutines should share a transfer, or 0 to
// leave it to the driver.
func (s *submission) stagingWorkers(dir direction, size int) int {
	if stagingAlways {
		return min((size+stagingChunk-1)/stagingChunk, maxWorkers)
	}
	if info := &s.queue.device.info; size < soloReadMin || info.Type == CPU || info.Memory.Unified {
		return 0
	}
	share := writeShare
	if dir == toHost {
		if size <= soloReadMax {
			return 1
		}
		share = readShare
	}
	profiled := s.record != nil && s.queue.Flags()&cl.QueueProfiling != 0 // needs a single command
	if size/share < minWorkers || profiled || runtime.GOMAXPROCS(0) < minWorkers {
		return 0
	}
	return min(size/share, maxWorkers, runtime.GOMAXPROCS(0))
}

// stage transfers through pinned blocks. It reports false, having transferred
// nothing, if they are busy or cannot be had.
func (s *submission) stage(dir direction, at span, host []byte, workers int) (staged bool, err error) {
	if err := s.waitOnHost(); err != nil {
		return true, err
	}
	q := s.queue
	service, err := q.owner.service(q.device)
	if err != nil || !service.staging.mu.TryLock() {
		return false, nil
	}
	pool := &service.staging
	defer pool.mu.Unlock()
	for len(pool.blocks) < workers {
		block, err := q.owner.pin(q.device, stagingChunk)
		if err != nil {
			return false, nil
		}
		pool.blocks = append(pool.blocks, block)
	}

	if workers == 1 && dir == toHost {
		block := pool.blocks[0].bytes[:len(host)]
		if err = s.transferDirectly(dir, at, block); err == nil || fault.Is(err) {
			copy(host, block)
		}
		return true, err
	}

	whole := dir.bufferCommand(at.place(), command.Place{Host: host})
	err = q.RunInPieces(&whole, func() error {
		stageErr := q.stageInParallel(dir, at, host, pool.blocks[:workers])
		return errors.Join(q.TakeFailure(), stageErr)
	})
	if err != nil && !fault.Is(err) {
		return true, err
	}
	return true, errors.Join(err, s.enqueueNothing())
}

// stageInParallel starts a goroutine for each block. They take the next piece of
// host until none is left.
func (q *queueState) stageInParallel(dir direction, at span, host []byte, blocks []*pinnedBlock) error {
	var taken atomic.Int64 // bytes of host
	var group sync.WaitGroup
	failures := make([]error, len(blocks))
	share := (len(host) + len(blocks) - 1) / len(blocks)
	for i, block := range blocks {
		size := min(len(block.bytes), share)
		group.Go(func() {
			for failures[i] == nil {
				start := int(taken.Add(int64(size))) - size
				if start >= len(host) {
					return
				}
				piece := host[start:min(start+size, len(host))]
				failures[i] = q.stagePiece(dir, command.At(at.buffer.handle, at.start+start), piece, block.bytes)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func (q *queueState) stagePiece(dir direction, at command.Place, piece, block []byte) error {
	block = block[:len(piece)]
	if dir == toDevice {
		copy(block, piece)
	}
	c := dir.bufferCommand(at, command.Place{Host: block})
	c.WantsEvent = true
	done, err := q.submitRetrying(&c)
	if err != nil {
		return err
	}
	if err := errors.Join(command.Await(context.Background(), done), done.ReleaseChecked()); err != nil {
		return err
	}
	if dir == toHost {
		copy(piece, block)
	}
	return nil
}
