package rt

import (
	"container/list"
	"errors"
	"math/bits"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Pool keeps the memory of closed buffers for new ones of about the same size,
// which is cheaper than allocating. Pass [Pooled] to [NewBuffer]
// or [Upload], and close the buffer as usual. Memory is reused only once the
// commands that were queued in its context before that Close have ended.
type Pool struct{ ref *lifetime.Ref[*poolState] }

type poolState struct {
	lifetime.Resource
	owner *contextState
	limit int

	mu      sync.Mutex
	bytes   int
	byAge   list.List                // of *idleBlock, oldest first
	byClass map[poolClass]*list.List // likewise
}

type poolClass struct {
	flags cl.MemFlag
	size  int
}

type idleBlock struct {
	poolClass
	handle         cl.Mem
	fences         []*event.Event // a marker on each queue, from when the block came back
	inAge, inClass *list.Element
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
	p := &poolState{owner: state.owner, limit: limit, byClass: map[poolClass]*list.List{}}
	p.Init("pool", &state.owner.Scope, func() error { return p.trim(0) })
	return &Pool{lifetime.NewRef(p)}, nil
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
	p.ref.State.mu.Lock()
	defer p.ref.State.mu.Unlock()
	return p.ref.State.bytes
}

// Close frees the unused memory. Buffers from p keep working.
func (p *Pool) Close() error { return p.reference().Close() }

// classSize rounds a size up by at most an eighth.
func classSize(size int) int {
	return worksize.RoundUp(size, 1<<max(bits.Len(uint(size))-4, 0))
}

// take returns memory of at least size bytes, and the way to give it back.
func (p *Pool) take(q *queueState, flags cl.MemFlag, size int) (handle cl.Mem, giveBack func() error, err error) {
	state, err := p.reference().Acquire("pool")
	if err != nil {
		return 0, nil, err
	}
	defer state.Release()
	if err := state.CheckScope(&q.owner.Scope); err != nil {
		return 0, nil, err
	}
	class := poolClass{flags, min(classSize(size), q.device.info.Memory.MaxBuffer)}
	if handle, err = state.reuse(class); handle == 0 && err == nil {
		handle, err = q.owner.createBuffer(flags, class.size, nil)
	}
	closedQueues := q.owner.closedQueueCount()
	return handle, func() error { return state.put(&idleBlock{poolClass: class, handle: handle}, closedQueues) }, err
}

// reuse returns the oldest block of a class if nothing can still be using it, or 0.
func (p *poolState) reuse(class poolClass) (cl.Mem, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byClass[class] == nil {
		return 0, nil
	}
	b := p.byClass[class].Front().Value.(*idleBlock)
	for _, fence := range b.fences {
		ended, err := fence.Poll()
		if !ended {
			return 0, err
		}
		if err != nil { // It may have failed ahead of the commands before it.
			p.remove(b)
			return 0, b.free()
		}
	}
	p.remove(b)
	if err := b.releaseFences(); err != nil {
		return 0, errors.Join(err, b.free())
	}
	return b.handle, nil
}

// put keeps or frees b. closedQueues is the context's count from when b was taken.
func (p *poolState) put(b *idleBlock, closedQueues int) error {
	if b.size > p.limit || p.Acquire() != nil {
		return b.free()
	}
	defer p.Release()
	if fenced, err := b.fence(p.owner, closedQueues); !fenced {
		return errors.Join(err, b.free())
	}
	p.mu.Lock()
	if p.byClass[b.poolClass] == nil {
		p.byClass[b.poolClass] = list.New()
	}
	b.inAge, b.inClass = p.byAge.PushBack(b), p.byClass[b.poolClass].PushBack(b)
	p.bytes += b.size
	p.mu.Unlock()
	return p.trim(p.limit)
}

func (p *poolState) trim(limit int) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.bytes > limit {
		b := p.byAge.Front().Value.(*idleBlock)
		p.remove(b)
		err = errors.Join(err, b.free())
	}
	return err
}

func (p *poolState) remove(b *idleBlock) {
	p.bytes -= b.size
	p.byAge.Remove(b.inAge)
	class := p.byClass[b.poolClass]
	if class.Remove(b.inClass); class.Len() == 0 {
		delete(p.byClass, b.poolClass)
	}
}

// fence puts a marker on every queue that may have used b. That is impossible
// if one has been closed, although its commands may still be running.
func (b *idleBlock) fence(c *contextState, closedQueues int) (fenced bool, err error) {
	queues, now := c.liveQueues()
	if now != closedQueues {
		return false, nil
	}
	for _, q := range queues {
		if q.Acquire() != nil {
			return false, nil
		}
		err := b.fenceQueue(q)
		q.Release()
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (b *idleBlock) fenceQueue(q *queueState) error {
	fence, err := q.Submit(&command.Command{Kind: command.Marker, WantsEvent: true})
	if err != nil {
		return err
	}
	b.fences = append(b.fences, fence)
	return fence.Flush()
}

func (b *idleBlock) releaseFences() (err error) {
	for _, fence := range b.fences {
		err = errors.Join(err, fence.ReleaseChecked())
	}
	b.fences = nil
	return err
}

func (b *idleBlock) free() error { return errors.Join(b.releaseFences(), b.handle.Release()) }
