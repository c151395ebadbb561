package rt

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
)

// job is one call of [Queue.Do]. Its queue serves one job after another, but its handle leads to
// that queue only until the job's function returns. A nil job stands for calls on any other queue.
type job struct {
	handle Queue
	ref    lifetime.Ref[*queueState] // the handle's
	queue  *queueState
	pool   *Pool
	ctx    context.Context
	stop   func() // frees ctx

	isRevoked atomic.Bool
	isShared  atomic.Bool  // others may still be using the queue, so no later job can have it
	uploads   atomic.Int32 // see canQueueUpload
	progress

	mu      sync.Mutex
	memory  []jobMemory
	pruneAt int            // the length of memory at which to look for closed entries
	paced   *event.Event   // the last marker of pace, or nil
	spares  []*pinnedBlock // that its commands use
	isFreed bool           // it takes no more memory and markers
}

func newJob(ctx context.Context, stop func(), q *queueState) *job {
	j := &job{queue: q, pool: q.lender.jobPool(), ctx: ctx, stop: stop, pruneAt: minPrune}
	j.ref.State, j.handle.ref = q, &j.ref
	q.job.Store(j)
	return j
}

var errJobEnded = errs.Closed("the job's queue")

// acquireQueue is Acquire for a handle that may be a job's. It returns that job, or nil.
func acquireQueue(ref *lifetime.Ref[*queueState]) (*queueState, *job, error) {
	q, err := ref.Acquire("queue")
	if err != nil || !q.isLent {
		return q, nil, err
	}
	j := q.jobOf(ref)
	switch {
	case j == nil:
		err = errJobEnded
	case !j.admits():
		err = j.pace()
	}
	if err != nil {
		q.Release()
		return nil, nil, err
	}
	return q, j, nil
}

// jobOf returns the job of a handle to q, or nil if it has none or that no longer has q.
func (q *queueState) jobOf(ref *lifetime.Ref[*queueState]) *job {
	if j := q.job.Load(); j != nil && &j.ref == ref && !j.isRevoked.Load() {
		return j
	}
	return nil
}

// job returns the one whose handle q is, while that runs. Otherwise it returns nil. q is not nil.
func (q *Queue) job() *job { return q.ref.State.jobOf(q.ref) }

// context returns the one that j's calls obey. j may be nil.
func (j *job) context() context.Context {
	if j == nil {
		return context.Background()
	}
	return j.ctx
}

// within returns a context that also ends with j's, if j is running. The caller calls stop.
func (j *job) within(ctx context.Context) (_ context.Context, stop func()) {
	switch {
	case j == nil || j.isRevoked.Load() || j.ctx.Done() == nil || j.ctx.Done() == ctx.Done():
		return ctx, func() {}
	case ctx.Done() == nil:
		return j.ctx, func() {}
	}
	inner, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(j.ctx, cancel)
	return innerContext{inner, j.ctx, cancel}, func() {
		unwatch()
		cancel()
	}
}

// innerContext is cancelled when outer ends, and then gives outer's reason.
type innerContext struct {
	context.Context
	outer  context.Context
	cancel func()
}

func (c innerContext) Err() error {
	outer := c.outer.Err()
	if outer != nil {
		c.cancel() // Done must be closed by now.
	}
	return cmp.Or(outer, c.Context.Err())
}

// await returns f's error, or ctx's if that ends first. f then goes on by itself.
func await(ctx context.Context, f func() error) error {
	if ctx.Done() == nil {
		return f()
	}
	result := event.NewFuture()
	go func() { result.Set(f()) }()
	return result.Wait(ctx)
}

// revoke makes later calls on j's handle fail.
func (j *job) revoke() {
	j.isRevoked.Store(true)
	// If another goroutine is still in a launch, its faults must not reach the next job.
	if lock := &j.queue.launchLock; lock.TryLock() {
		lock.Unlock()
	} else {
		j.isShared.Store(true)
	}
}

// abandon leaves it to a goroutine to wait for j's commands.
func (j *job) abandon() {
	q, open := j.queue, j.closeMemory()
	q.lender.noteAbandoned()
	go func() {
		err := q.finish(context.Background())
		if fault.Is(err) {
			q.ReportLost(err, "its job was abandoned")
		}
		releaseJobMemory(open)
		j.free(err == nil || fault.Is(err), true)
	}()
}

// free is called once j's commands have ended. isSound says that none of them has failed.
func (j *job) free(isSound, wasAbandoned bool) {
	releaseJobMemory(j.closeMemory())
	if j.paced != nil {
		j.paced.Release()
	}
	j.stop()
	q := j.queue
	q.owner.putSpares(j.spares...)
	q.job.Store(nil)
	if l := q.lender; isSound && !j.isShared.Load() {
		l.giveBack(q, wasAbandoned)
	} else {
		q.owner.Postpone(q.Close())
		l.giveBack(nil, wasAbandoned)
	}
}

// afterWork calls f on another goroutine, once the commands so far have ended. The caller is using q.
func (q *queueState) afterWork(f func()) {
	q.Retain()
	go func() {
		defer q.Release()
		_ = q.Drain(context.Background()) // The job reports a command's failure.
		f()
	}()
}
