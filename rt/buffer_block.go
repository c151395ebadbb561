package rt

import (
	"errors"
	"slices"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// block is a pool's piece of device memory, which one buffer after another takes. It
// knows which commands may still be using it.
//
// A buffer can take a block whose earlier commands are still on the buffer's in-order
// queue. If it is then used on another queue, that one is made to wait for them.
type block struct {
	pool   *poolState
	class  poolClass
	home   *idleList // where it waits between buffers
	handle cl.Mem
	age    uint64 // when it last came back, by the pool's count

	subBuffers subBuffers // which may outlive the buffer that they were cut from

	// These serve each buffer in turn, so that taking a block allocates little.
	series  lifetime.Series
	details *memoryDetails

	// mu guards the rest while a buffer has the block. Otherwise the pool's lock does.
	mu sync.Mutex
	// fences follow the commands of earlier buffers.
	fences []command.Fence
	// users are the queues that the present buffer has been used on.
	users []*queueState
	// untraceable means that commands may use it for which no fence can be had.
	untraceable bool
}

func newBlock(pool *poolState, class poolClass, home *idleList, handle cl.Mem) *block {
	b := &block{pool: pool, class: class, home: home, handle: handle}
	b.series.Init("buffer", &pool.owner.Scope, func() error { return pool.put(b) })
	return b
}

// newMemory returns a buffer's memory in b. Closing it gives b back.
func (b *block) newMemory(size int, access spec.Access) *memory {
	if b.details == nil || !b.details.faults.IsUnused() { // An earlier buffer's faults are not this one's.
		b.details = &memoryDetails{block: b}
	}
	m := &memory{owner: b.pool.owner, handle: b.handle, size: size, access: access, shape: spec.Global, memoryDetails: b.details}
	m.root = m
	m.InitNext(&b.series)
	m.allocationBits = allocationBit(m.ID())
	if len(b.users) > 0 && access == spec.ReadWrite {
		m.plainOn = b.users[0].ID()
	}
	return m
}

// useOn is called before a command on q uses m.
func (m *memory) useOn(q *queueState) error {
	b := m.block
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.Contains(b.users, q) {
		return nil
	}
	for _, fence := range b.fences {
		if err := q.Follow(fence); err != nil {
			return err
		}
	}
	open := slices.DeleteFunc(b.users, (*queueState).Closed)
	b.untraceable = b.untraceable || len(open) < len(b.users)
	b.users = append(open, q)
	return nil
}

// useAnywhere is useOn for commands that the runtime will not see.
func (m *memory) useAnywhere() error {
	b := m.block
	if b == nil {
		return nil
	}
	b.mu.Lock()
	b.untraceable = true
	b.mu.Unlock()
	for _, fence := range b.fences { // They do not change while m is in use.
		done, err := fence.Event()
		if done != nil && err == nil {
			err = done.Block()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isFreeFor reports whether a new buffer on q can have b's memory at once: each command that
// used it has ended, or is ahead on q itself. q may be nil. It calls no driver.
func (b *block) isFreeFor(q *command.Queue) bool {
	return !slices.ContainsFunc(b.fences, func(f command.Fence) bool { return f.Queue() != q && !f.Finished() })
}

// poll is isFreeFor, but asks the driver. A block is lost if it will never be known to be free.
func (b *block) poll(q *command.Queue) (free, lost bool, err error) {
	for _, fence := range b.fences {
		if fence.Queue() == q {
			continue
		}
		done, err := fence.Event()
		if err != nil {
			return false, true, err
		}
		if done == nil {
			continue
		}
		ended, err := done.Poll()
		if !ended {
			return false, false, err
		}
		if err != nil {
			return false, true, nil // It may have failed ahead of the commands before it.
		}
	}
	return true, false, nil
}

// handTo readies a block that is free for q. It keeps only a fence that is on q.
func (b *block) handTo(q *queueState, own *command.Queue) (err error) {
	b.fences = slices.DeleteFunc(b.fences, func(f command.Fence) bool {
		if f.Queue() == own && !f.Finished() {
			b.users = append(b.users, q)
			return false
		}
		err = errors.Join(err, f.Release())
		return true
	})
	return err
}

// isBusy reports whether the commands of an earlier buffer may still be using a block that
// has just been taken.
func (b *block) isBusy() bool { return b != nil && len(b.fences) > 0 }

// runBehind queues commands on a busy block that has just been taken for q. They then count
// as an earlier buffer's.
func (b *block) runBehind(q *queueState, commands []command.Command) error {
	for i := range commands {
		if _, err := q.SubmitOwn(&commands[i]); err != nil {
			return err
		}
	}
	err := b.releaseFences()
	b.fences = append(b.fences, q.NewFence())
	return err
}

// fence is called when b's buffer is closed, and gives b a fence on each queue that used the
// buffer. It reports false if such a queue has been closed: its commands may still be running,
// but no fence can tell.
func (b *block) fence() (fenced bool, err error) {
	// A block that was taken busy has its fence on its first user.
	if len(b.fences) == 1 && len(b.users) == 1 && !b.untraceable && b.fences[0].Advance() {
		b.users[0], b.users = nil, b.users[:0]
		return true, nil
	}
	if err := b.releaseFences(); err != nil || b.untraceable {
		return false, err
	}
	for _, q := range b.users {
		if q.Acquire() != nil {
			return false, nil
		}
		fence := q.NewFence()
		b.fences = append(b.fences, fence)
		// Unless the block can go straight to its queue's next buffer, the sooner the better.
		if len(b.users) > 1 || !q.InOrder() {
			_, err = fence.Event()
		}
		q.Release()
		if err != nil {
			return false, err
		}
	}
	b.users = emptied(b.users)
	return true, nil
}

func (b *block) releaseFences() (err error) {
	for _, fence := range b.fences {
		err = errors.Join(err, fence.Release())
	}
	b.fences = emptied(b.fences)
	return err
}

func (b *block) free() error {
	return errors.Join(b.releaseFences(), b.subBuffers.releaseAll(), b.handle.Release(), b.series.End())
}
