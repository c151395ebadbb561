package rt

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// direction is which way a transfer goes, and its name in errors.
type direction string

const (
	toHost   direction = "read buffer"
	toDevice direction = "write buffer"
)

func (d direction) enqueue(q cl.Queue, m cl.Mem, block bool, offset int, host []byte, events cl.Sync) error {
	if d == toHost {
		return q.ReadBuffer(m, block, offset, host, events)
	}
	return q.WriteBuffer(m, block, offset, host, events)
}

// transfer copies between a buffer and Go memory, and waits.
func (s *submission) transfer(way direction, m cl.Mem, offset int, host []byte) error {
	if len(host) == 0 {
		return s.completeNothing()
	}
	if workers := s.stagingWorkers(way, len(host)); workers > 0 {
		if staged, err := s.stage(way, m, offset, host, workers); staged {
			return err
		}
	}
	return s.direct(way, m, offset, host)
}

func (s *submission) direct(way direction, m cl.Mem, offset int, host []byte) error {
	return s.complete(func(q cl.Queue, block bool, events cl.Sync) error {
		return way.enqueue(q, m, block, offset, host, events)
	})
}

// Given ordinary memory, a discrete GPU's driver copies it through a pinned
// block of its own on one thread, which is several times slower than the bus.
// Several goroutines with a pinned block each come close to the bus's speed,
// and one alone beats the driver at reading. The sizes are from an NVIDIA H200.
const (
	soloReadMin, soloReadMax = 32 << 10, 1 << 20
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
func (s *submission) stagingWorkers(way direction, size int) int {
	if stagingAlways {
		return min((size+stagingChunk-1)/stagingChunk, maxWorkers)
	}
	if info := &s.queue.device.info; size < soloReadMin || info.Type == CPU || info.Memory.Unified {
		return 0
	}
	share := writeShare
	if way == toHost {
		if size <= soloReadMax {
			return 1
		}
		share = readShare
	}
	profiled := s.record != nil && s.queue.flags&cl.QueueProfiling != 0 // needs a single command
	if size/share < minWorkers || profiled || runtime.GOMAXPROCS(0) < minWorkers {
		return 0
	}
	return min(size/share, maxWorkers, runtime.GOMAXPROCS(0))
}

// stage transfers through pinned blocks. It reports false, having transferred
// nothing, if they are busy or cannot be had.
func (s *submission) stage(way direction, m cl.Mem, offset int, host []byte, workers int) (staged bool, err error) {
	if err := s.awaitEvents(); err != nil {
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

	if workers == 1 && way == toHost {
		block := pool.blocks[0].bytes[:len(host)]
		if err = s.direct(way, m, offset, block); err == nil {
			copy(host, block)
		}
		return true, err
	}

	var next atomic.Int64
	var group sync.WaitGroup
	faults := make([]error, workers)
	for w, block := range pool.blocks[:workers] {
		group.Go(func() {
			for size := min(len(block.bytes), (len(host)+workers-1)/workers); faults[w] == nil; {
				start := int(next.Add(int64(size))) - size
				if start >= len(host) {
					return
				}
				faults[w] = q.stagePiece(way, m, offset+start, host[start:min(start+size, len(host))], block.bytes)
			}
		})
	}
	group.Wait()
	if err := errors.Join(q.watched.failure(), errors.Join(faults...)); err != nil {
		return true, err
	}
	return true, s.nothing()
}

func (q *queueState) stagePiece(way direction, m cl.Mem, offset int, piece, block []byte) error {
	block = block[:len(piece)]
	if way == toDevice {
		copy(block, piece)
	}
	done, err := q.enqueueOwn(func(q cl.Queue, events cl.Sync) error { return way.enqueue(q, m, false, offset, block, events) })
	if err != nil {
		return err
	}
	if err := errors.Join(done.block(), done.close()); err != nil {
		return err
	}
	if way == toHost {
		copy(piece, block)
	}
	return nil
}
