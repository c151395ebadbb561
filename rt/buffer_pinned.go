package rt

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/order"
)

// pinnedBlock is host memory that the driver has locked in place, so that the
// device can reach it at the bus's full speed.
type pinnedBlock struct {
	service *service // whose queue mapped it
	handle  cl.Mem
	bytes   []byte
}

func (c *contextState) pin(d *Device, size int) (*pinnedBlock, error) {
	return c.pinWith(c.createBuffer, d, size)
}

func (c *contextState) pinWith(create func(cl.MemFlag, int, unsafe.Pointer) (cl.Mem, error), d *Device, size int) (*pinnedBlock, error) {
	service, err := c.service(d)
	if err != nil {
		return nil, err
	}
	p := &pinnedBlock{service: service}
	if p.handle, err = create(cl.MemReadWrite|cl.MemAllocHostPtr, size, nil); err != nil {
		return nil, err
	}
	mapping := mapCommand(command.At(p.handle, 0), cl.MapRead|cl.MapWrite, size)
	done, err := service.queue.Run(context.Background(), &mapping, nil)
	if done != nil {
		done.Release()
	}
	p.bytes = mapping.Dst.Host
	if err != nil {
		return nil, errors.Join(err, p.free())
	}
	return p, nil
}

func (p *pinnedBlock) free() error {
	if p.handle == 0 {
		return nil
	}
	var err error
	if p.bytes != nil {
		err = p.service.run(unmapCommand(command.At(p.handle, 0), cl.MapRead|cl.MapWrite, p.bytes))
	}
	return errors.Join(err, p.service.owner.releaseMemory(p.handle, len(p.bytes)))
}

// Pinned is an array of T in host memory that devices read and write directly.
// Transfers with it are the fastest, and return at once, so they can overlap
// kernels on another queue: see [Buffer.ReadAsync] and [Buffer.WriteAsync].
type Pinned[T any] struct {
	_   [0]*T
	ref *lifetime.Ref[*pinnedState]
}

type pinnedState struct {
	lifetime.Resource
	owner     *contextState
	block     *pinnedBlock
	transfers event.WatchList
	history   *order.History
	faults    fault.Trail

	mu       sync.Mutex
	accesses int // calls of Access under way
}

// NewPinned returns n zeros in pinned memory, for the queues of q's context.
func NewPinned[T any](q *Queue, n int) (_ *Pinned[T], err error) {
	defer errs.Annotate(&err, "create pinned memory")
	state, j, size, err := acquireToAllocate[T](q, n)
	if err != nil {
		return nil, err
	}
	defer state.Release()
	p := &pinnedState{owner: state.owner, block: new(pinnedBlock), history: order.NewHistory()}
	p.transfers.IsOrdered = true // They are queued under mu.
	if size > 0 {
		if p.block, err = state.pinWithin(j.context(), size); err != nil {
			return nil, err
		}
		clear(p.block.bytes)
	}
	p.Init("pinned memory", &state.owner.Scope, p.free)
	return &Pinned[T]{ref: lifetime.NewChargedRef(p, &state.device.budget, size)}, nil
}

// Extent implements [command.Memory].
func (p *pinnedState) Extent() command.Extent {
	return command.Extent{Allocation: p.ID(), Kind: p.Kind(), Size: len(p.block.bytes), Faults: &p.faults}
}

// free lets transfers under way end first, without making Close wait for them.
func (p *pinnedState) free() error {
	p.history.Close()
	return p.transfers.FreeWhenDone(&p.owner.Scope, p.block.free)
}

// waitForTransfers waits for the transfers queued so far.
func (p *pinnedState) waitForTransfers(ctx context.Context) (err error) {
	for _, e := range p.transfers.Pending() {
		err = cmp.Or(err, command.Await(ctx, e))
		e.Release()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return cmp.Or(p.transfers.TakeFailure(), err)
}

func (p *pinnedState) countAccess(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accesses += change
}

func (p *Pinned[T]) reference() *lifetime.Ref[*pinnedState] {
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
	return len(p.ref.State.block.bytes) / sizeOf[T]()
}

// Access waits for the transfers queued with p, reports one that failed, and
// otherwise lends p's elements to f, which must not keep the slice. Until f
// returns, new transfers with p are refused. If the elements come from a launch
// with a fault, f still runs, and Access also returns the [AccessError].
func (p *Pinned[T]) Access(ctx context.Context, f func([]T) error) (err error) {
	defer errs.Annotate(&err, "access pinned memory")
	if f == nil {
		return errs.BadArgument("the function is nil")
	}
	if err := checkContext(ctx); err != nil {
		return err
	}
	state, err := p.reference().Acquire("pinned memory")
	if err != nil {
		return err
	}
	defer state.Release()
	state.countAccess(1)
	defer state.countAccess(-1)
	if err := state.waitForTransfers(ctx); err != nil {
		return err
	}
	if err = command.Deliver(ctx, state); err != nil && !fault.Is(err) {
		return err
	}
	return withFaults(err, f(elementsOf[T](state.block.bytes)))
}

// Close frees the memory, once the transfers that use it are done.
func (p *Pinned[T]) Close() error { return p.reference().Close() }

// ReadAsync queues copying n elements from b at offset, to dst at dstOffset.
func (b *Buffer[T]) ReadAsync(q Target, offset int, dst *Pinned[T], dstOffset, n int) error {
	return b.transferAsync(q, toHost, offset, dst, dstOffset, n)
}

// WriteAsync queues copying n elements to b at offset, from src at srcOffset.
func (b *Buffer[T]) WriteAsync(q Target, offset int, src *Pinned[T], srcOffset, n int) error {
	return b.transferAsync(q, toDevice, offset, src, srcOffset, n)
}

func (b *Buffer[T]) transferAsync(t Target, dir direction, offset int, host *Pinned[T], hostOffset, n int) (err error) {
	defer errs.Annotate(&err, dir.bufferKind().String())
	s, m, err := b.beginOnRange(t, offset, n, dir.onDevice())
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
		return s.enqueueNothing()
	}
	each := sizeOf[T]()
	touched := p.history.Whole().Part(hostOffset*each, n*each)
	s.addUse(&touched, dir.onHost())
	if err := s.takeTurn(order.Queuing, true); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.accesses > 0 {
		return errs.BadArgument("the pinned memory is in use by Access")
	}
	pinned := command.Place{Of: p, Origin: [3]int{hostOffset * each}, Host: p.block.bytes[hostOffset*each:][:n*each]}
	c := dir.bufferCommand(span{m, offset * each}.place(), pinned)
	c.WantsEvent = true
	done, err := s.submitRetrying(&c)
	if err != nil {
		return err
	}
	p.transfers.Add(done)
	return done.Flush() // It can only overlap other work once it has started.
}
