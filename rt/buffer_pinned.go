package rt

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// pinnedBlock is host memory that the driver has locked in place, so that the
// device can reach it at the bus's full speed.
type pinnedBlock struct {
	queue  cl.Queue // the service queue that mapped it
	handle cl.Mem
	bytes  []byte
}

func (c *contextState) pin(d *Device, size int) (*pinnedBlock, error) {
	service, err := c.service(d)
	if err != nil {
		return nil, err
	}
	p := &pinnedBlock{queue: service.queue}
	if p.handle, err = c.handle.CreateBuffer(cl.MemReadWrite|cl.MemAllocHostPtr, size, nil); err != nil {
		return nil, err
	}
	if p.bytes, err = p.queue.MapBuffer(p.handle, true, cl.MapRead|cl.MapWrite, 0, size, cl.Sync{}); err != nil {
		return nil, errors.Join(err, p.handle.Release())
	}
	return p, nil
}

func (p *pinnedBlock) free() error {
	if p.handle == 0 {
		return nil
	}
	return errors.Join(p.queue.Unmap(p.handle, p.bytes, cl.Sync{}), p.queue.Finish(), p.handle.Release())
}

// Pinned is an array of T in host memory that devices read and write directly.
// Transfers with it are the fastest, and return at once, so they can overlap
// kernels on another queue: see [Buffer.ReadAsync] and [Buffer.WriteAsync].
type Pinned[T any] struct {
	_   [0]*T
	ref *ref[*pinnedState]
}

type pinnedState struct {
	resource
	block     *pinnedBlock
	transfers watchList

	mu   sync.Mutex
	lent int // calls of Access under way
}

// NewPinned returns n zeros in pinned memory, for the queues of q's context.
func NewPinned[T any](q *Queue, n int) (_ *Pinned[T], err error) {
	defer errs.Annotate(&err, "create pinned memory")
	state, size, err := acquireToAllocate[T](q, n)
	if err != nil {
		return nil, err
	}
	defer state.release()
	p := &pinnedState{block: new(pinnedBlock)}
	if size > 0 {
		if p.block, err = state.owner.pin(state.device, size); err != nil {
			return nil, err
		}
		clear(p.block.bytes)
	}
	p.init("pinned memory", state.owner, p.free)
	return &Pinned[T]{ref: newRef(p)}, nil
}

// free lets transfers under way end first, without making Close wait for them.
func (p *pinnedState) free() error { return p.transfers.freeAfter(p.owner, p.block.free) }

// settle waits for the transfers queued so far.
func (p *pinnedState) settle(ctx context.Context) (err error) {
	for _, m := range p.transfers.pending() {
		err = cmp.Or(err, m.wait(ctx))
		m.release()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return cmp.Or(p.transfers.failure(), err)
}

func (p *pinnedState) lend(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent += change
}

func (p *Pinned[T]) reference() *ref[*pinnedState] {
	if p == nil {
		return nil
	}
	return p.ref
}

// Len returns the number of elements, or 0 if p is nil.
func (p *Pinned[T]) Len() int {
	if p.reference() == nil {
		return 0
	}
	return len(p.ref.state.block.bytes) / sizeOf[T]()
}

// Access waits for the transfers queued with p, reports one that failed, and
// otherwise lends p's elements to f, which must not keep the slice. Until f
// returns, new transfers with p are refused.
func (p *Pinned[T]) Access(ctx context.Context, f func([]T) error) (err error) {
	defer errs.Annotate(&err, "access pinned memory")
	if f == nil {
		return errs.BadArgument("the function is nil")
	}
	if err := checkContext(ctx); err != nil {
		return err
	}
	state, err := p.reference().acquire("pinned memory")
	if err != nil {
		return err
	}
	defer state.release()
	state.lend(1)
	defer state.lend(-1)
	if err := state.settle(ctx); err != nil {
		return err
	}
	return f(elementsOf[T](state.block.bytes))
}

// Close frees the memory, once the transfers that use it are done.
func (p *Pinned[T]) Close() error { return p.reference().close() }

// ReadAsync queues copying n elements from b at offset, to dst at dstOffset.
func (b *Buffer[T]) ReadAsync(q Target, offset int, dst *Pinned[T], dstOffset, n int) error {
	return b.transferAsync(q, toHost, offset, dst, dstOffset, n)
}

// WriteAsync queues copying n elements to b at offset, from src at srcOffset.
func (b *Buffer[T]) WriteAsync(q Target, offset int, src *Pinned[T], srcOffset, n int) error {
	return b.transferAsync(q, toDevice, offset, src, srcOffset, n)
}

func (b *Buffer[T]) transferAsync(t Target, way direction, offset int, host *Pinned[T], hostOffset, n int) (err error) {
	defer errs.Annotate(&err, string(way))
	s, m, err := b.beginOn(t, offset, n)
	if err != nil {
		return err
	}
	defer s.end()
	p, err := use(s, host.reference(), "pinned memory")
	if err != nil {
		return err
	}
	if err := checkRange(hostOffset, n, host.Len()); err != nil {
		return err
	}
	if n == 0 {
		return s.nothing()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lent > 0 {
		return errs.BadArgument("the pinned memory is in use by Access")
	}
	each := sizeOf[T]()
	done, err := s.enqueueMarked(func(q cl.Queue, events cl.Sync) error {
		return way.enqueue(q, m.handle, false, offset*each, p.block.bytes[hostOffset*each:][:n*each], events)
	})
	if err != nil {
		return err
	}
	p.transfers.add(done)
	return done.flush() // It can only overlap other work once it has started.
}
