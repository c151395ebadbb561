package rt

import (
	"errors"
	"math/bits"
	"runtime"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/order"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Pool keeps the memory of closed buffers for new ones of about the same size,
// which is cheaper than allocating. Pass [Pooled] to [NewBuffer] or [Upload], and
// close the buffer as usual.
//
// If a buffer was used on only one in-order queue, a new buffer on that queue gets its
// memory at once, even while those commands are still to run. Otherwise the memory is
// reused once they have ended. Either way, every queue can use the new buffer.
type Pool struct{ ref *lifetime.Ref[*poolState] }

type poolState struct {
	lifetime.Resource
	owner *contextState
	limit int

	// Closing the pool empties it under mu. So whoever holds mu and finds the pool open may
	// add a block, and need not count as a user.
	mu       sync.Mutex
	idle     map[poolClass]*idleList
	recent   *idleList // the one that was asked for last, or nil
	bytes    int       // in idle
	returned uint64    // counts the blocks that have come back
}

// poolClass is what a buffer asks of a block. There are at most a few hundred.
type poolClass struct {
	flags cl.MemFlag
	size  int
}

// idleList holds the unused blocks of one class, oldest first.
type idleList struct {
	class  poolClass
	blocks []*block
}

// NewPool returns a pool for the queues of q's context that keeps at most
// limit bytes unused, and frees the oldest first.
func NewPool(q *Queue, limit int) (_ *Pool, err error) {
	defer errs.Annotate(&err, "create pool")
	if limit < 0 {
		return nil, errs.BadArgument("negative limit %d", limit)
	}
	state, err := q.acquire()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	return newPool(state.owner, limit), nil
}

// newPool is for a caller that is using owner.
func newPool(owner *contextState, limit int) *Pool {
	p := &poolState{owner: owner, limit: limit, idle: map[poolClass]*idleList{}}
	p.Init("pool", &owner.Scope, p.free)
	owner.mu.Lock()
	defer owner.mu.Unlock()
	owner.pools[p] = struct{}{}
	return &Pool{lifetime.NewRef(p)}
}

// Pooled takes a buffer's memory from p, and gives it back at Close.
func Pooled(p *Pool) MemOption { return MemOption{bits: pooled, pool: p} }

func poolOf(options []MemOption) (p *Pool) {
	for _, o := range options {
		if o.bits.has(pooled) {
			p = o.pool
		}
	}
	return p
}

func (p *Pool) reference() *lifetime.Ref[*poolState] {
	if p == nil {
		return nil
	}
	return p.ref
}

// Unused returns the number of bytes that p keeps for reuse.
func (p *Pool) Unused() int {
	if p.reference() == nil {
		return 0
	}
	return p.ref.State.unused()
}

func (p *poolState) unused() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bytes
}

// Close frees the unused memory. Buffers from p keep working.
func (p *Pool) Close() error { return p.reference().Close() }

// classSize rounds a size up by at most an eighth.
func classSize(size int) int {
	return worksize.RoundUp(size, 1<<max(bits.Len(uint(size))-4, 0))
}

// take returns a block of at least size bytes, for a new buffer on q.
func (p *Pool) take(q *queueState, flags cl.MemFlag, size int) (*block, error) {
	if p.reference() == nil {
		return nil, errs.BadArgument("pool is nil")
	}
	state := p.ref.State
	if state.Closed() {
		return nil, errs.Closed("pool")
	}
	if err := state.CheckScope(&q.owner.Scope); err != nil {
		return nil, err
	}
	// own is the queue whose commands need not have ended. Were that held up by a user
	// event, other queues that use the new buffer could wait for ever.
	var own *order.Line
	if q.InOrder() && !q.MayBeHeld() {
		own = &q.Line
	}
	class := poolClass{flags, min(classSize(size), q.device.info.Memory.MaxBuffer)}
	b, home, err := state.reuse(class, own)
	runtime.KeepAlive(p) // The collector must not empty the pool first.
	if b != nil || err != nil {
		return b, err
	}
	handle, err := create(q, func() (cl.Mem, error) { return q.owner.handle.CreateBuffer(flags, class.size, nil) })
	if err != nil {
		return nil, err
	}
	return newBlock(state, class, home, handle), nil
}

// maxSearch limits the search for a queue's own block among those of other queues.
const maxSearch = 64

// reuse returns a block that no queue but own can still be using, or nil, and the list for
// its class. It takes the newest that is known to be free. Otherwise it has a marker follow
// the oldest, so that this comes to be known.
func (p *poolState) reuse(class poolClass, own *order.Line) (*block, *idleList, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.recent == nil || p.recent.class != class {
		p.recent = p.listFor(class)
	}
	list := p.recent
	count := len(list.blocks)
	if count == 0 {
		return nil, list, nil
	}
	for i := count - 1; i >= max(count-maxSearch, 0); i-- {
		if b := list.blocks[i]; b.span.History().HandTo(own) {
			p.remove(list, i)
			return b, list, nil
		}
	}
	if free, err := list.blocks[0].span.History().Poll(own); !free {
		return nil, list, err
	}
	return p.removeOldest(list), list, nil
}

func (p *poolState) listFor(class poolClass) *idleList {
	if p.idle[class] == nil {
		p.idle[class] = &idleList{class: class}
	}
	return p.idle[class]
}

// remove takes a block out of a list. It is mostly the last, for which the calls in slices.Delete
// would show in make bench.
func (p *poolState) remove(list *idleList, i int) {
	last := len(list.blocks) - 1
	for ; i < last; i++ {
		list.blocks[i] = list.blocks[i+1]
	}
	list.blocks[last] = nil
	list.blocks, p.bytes = list.blocks[:last], p.bytes-list.class.size
}

func (p *poolState) removeOldest(list *idleList) *block {
	oldest := list.blocks[0]
	list.blocks[0] = nil
	list.blocks, p.bytes = list.blocks[1:], p.bytes-oldest.class.size
	return oldest
}

// put keeps or frees a block whose buffer is closed.
func (p *poolState) put(b *block) error {
	if b.class.size > p.limit || b.details.isShared { // Commands on an exported handle cannot be known.
		return b.free()
	}
	p.mu.Lock()
	if p.Closed() {
		p.mu.Unlock()
		return b.free()
	}
	p.returned++
	b.age = p.returned
	b.home.blocks, p.bytes = append(b.home.blocks, b), p.bytes+b.class.size
	err := p.trim(p.limit)
	p.mu.Unlock()
	return err
}

// trim frees the oldest blocks until limit bytes are left. The caller holds p.mu.
func (p *poolState) trim(limit int) (err error) {
	for p.bytes > limit {
		var oldest *block
		for _, list := range p.idle {
			if len(list.blocks) > 0 && (oldest == nil || list.blocks[0].age < oldest.age) {
				oldest = list.blocks[0]
			}
		}
		err = errors.Join(err, p.removeOldest(oldest.home).free())
	}
	return err
}

func (p *poolState) free() error {
	p.owner.mu.Lock()
	delete(p.owner.pools, p)
	p.owner.mu.Unlock()
	return p.empty()
}

func (p *poolState) empty() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.trim(0)
}
