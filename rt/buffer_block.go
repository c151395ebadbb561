package rt

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/order"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// block is a pool's piece of device memory, which one buffer after another takes. They share its
// history, so the commands of each follow those of the last.
type block struct {
	pool   *poolState
	class  poolClass
	home   *idleList // where it waits between buffers
	handle cl.Mem
	span   *order.Span
	age    uint64 // when it last came back, by the pool's count

	subBuffers subBuffers // which may outlive the buffer that they were cut from

	// These serve each buffer in turn, so that taking a block allocates little.
	series  lifetime.Series
	details *memoryDetails
}

func newBlock(pool *poolState, class poolClass, home *idleList, handle cl.Mem) *block {
	b := &block{pool: pool, class: class, home: home, handle: handle, span: order.NewHistory().Whole()}
	b.details = &memoryDetails{block: b}
	b.series.Init("buffer", &pool.owner.Scope, func() error {
		b.details.job = nil
		return pool.put(b)
	})
	return b
}

// newMemory returns a buffer's memory in b. Closing it gives b back.
func (b *block) newMemory(size int, access spec.Access) *memory {
	if !b.details.faults.IsUnused() { // An earlier buffer's faults are not this one's.
		b.details = &memoryDetails{block: b}
	}
	m := &memory{
		owner: b.pool.owner, handle: b.handle, size: size, access: access, shape: spec.Global,
		plain: access == spec.ReadWrite, span: b.span, memoryDetails: b.details,
	}
	m.root = m
	m.InitNext(&b.series)
	m.allocationBits = allocationBit(m.ID())
	return m
}

// isBusy reports whether the commands of an earlier buffer may still be using a block that
// has just been taken. b may be nil.
func (b *block) isBusy() bool { return b != nil && !b.span.History().IsIdle() }

func (b *block) free() error {
	b.details.closeHistory(b.pool.owner, b.handle, b.span.History())
	return errors.Join(b.pool.owner.releaseBuffer(b.handle, b.class.size, &b.subBuffers, nil), b.series.End())
}
