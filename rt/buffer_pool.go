package rt

import (
	"container/list"
	"errors"
	"math/bits"
	"sync"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Pool keeps the memory of closed buffers for new ones of about the same size,
// which is cheaper than allocating. Pass [Pooled] to [NewBuffer]
// or [Upload], and close the buffer as usual. Memory is reused only once the
// commands that were queued in its context before that Close have ended.
type Pool struct{ ref *ref[*poolState] }

type poolState struct {
	resource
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
	fences         []*mark // the ends of the queues when it came back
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
	defer state.release()
	p := &poolState{limit: limit, byClass: map[poolClass]*list.List{}}
	p.init("pool", state.owner, func() error { return p.trim(0) })
	return &Pool{newRef(p)}, nil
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

func (p *Pool) reference() *ref[*poolState] {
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
	p.ref.state.mu.Lock()
	defer p.ref.state.mu.Unlock()
	return p.ref.state.bytes
}

// Close frees the unused memory. Buffers from p keep working.
func (p *Pool) Close() error { return p.reference().close() }

// classSize rounds a size up by at most an eighth.
func classSize(size int) int {
	return worksize.RoundUp(size, 1<<max(bits.Len(uint(size))-4, 0))
}

// take returns memory of at least size bytes, and the way to give it back.
func (p *Pool) take(q *queueState, flags cl.MemFlag, size int) (handle cl.Mem, recycle func() error, err error) {
	state, err := p.reference().acquire("pool")
	if err != nil {
		return 0, nil, err
	}
	defer state.release()
	if err := state.usableIn(q.owner); err != nil {
		return 0, nil, err
	}
	class := poolClass{flags, min(classSize(size), q.device.info.Memory.MaxBuffer)}
	if handle, err = state.reuse(class); handle == 0 && err == nil {
		handle, err = q.owner.handle.CreateBuffer(flags, class.size, nil)
	}
	departed := q.owner.departures()
	return handle, func() error { return state.put(&idleBlock{poolClass: class, handle: handle}, departed) }, err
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
		ended, err := fence.poll()
		if !ended {
			return 0, err
		}
		if err != nil { // It may have failed ahead of the commands before it.
			p.remove(b)
			return 0, b.free()
		}
	}
	p.remove(b)
	if err := b.unfence(); err != nil {
		return 0, errors.Join(err, b.free())
	}
	return b.handle, nil
}

// put keeps or frees b. When b was taken, so many queues had departed.
func (p *poolState) put(b *idleBlock, departed int) error {
	if b.size > p.limit || p.acquire() != nil {
		return b.free()
	}
	defer p.release()
	if fenced, err := b.fence(p.owner, departed); !fenced {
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

// fence marks the end of every queue that may have used b. That is impossible
// if one has been closed, although its commands may still be running.
func (b *idleBlock) fence(c *contextState, departed int) (fenced bool, err error) {
	queues, now := c.census()
	if now != departed {
		return false, nil
	}
	for _, q := range queues {
		if q.acquire() != nil {
			return false, nil
		}
		var m *mark
		if m, err = q.enqueueOwn(cl.Queue.Marker); err == nil {
			b.fences, err = append(b.fences, m), m.flush()
		}
		if q.release(); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (b *idleBlock) unfence() (err error) {
	for _, fence := range b.fences {
		err = errors.Join(err, fence.close())
	}
	b.fences = nil
	return err
}

func (b *idleBlock) free() error { return errors.Join(b.unfence(), b.handle.Release()) }
