package rt

import (
	"cmp"
	"errors"
	"sync/atomic"
)

// progress says how far a job is ahead of the device.
type progress struct {
	// steps rises before any command is queued: for a launch under the launch lock, and otherwise
	// once open counts the command's submission.
	steps atomic.Int64
	open  atomic.Int32
	// pacedAt is the value of steps at the last call of pace, and settledAt one at which all the
	// commands are known to have ended.
	pacedAt, settledAt atomic.Int64
}

// stepsBetweenPaces keeps a job from getting more than twice so many commands ahead. That limits
// what it can abandon. A driver with a full queue would also block a launch, past any deadline.
const stepsBetweenPaces = 256

// admits counts a step, and reports whether it can go ahead without [job.pace]. j may be nil.
func (j *job) admits() bool {
	if j == nil {
		return false
	}
	steps := j.steps.Add(1)
	return j.ctx.Done() == nil || j.ctx.Err() == nil && steps-j.pacedAt.Load() <= stepsBetweenPaces && j.queue.owner.retired.batch.Load() == nil
}

// pace waits, within j's context, for what could make the driver block: memory that is being
// released, and the commands before the last call of pace.
func (j *job) pace() error {
	if err := cmp.Or(j.ctx.Err(), j.queue.owner.retired.awaitBatch(j.ctx)); err != nil {
		return err
	}
	j.pacedAt.Store(j.steps.Load())
	if j.queue.MayBeHeld() { // The caller may be the one to end a user event.
		return nil
	}
	marker, err := j.queue.Mark(nil)
	if err != nil {
		return err
	}
	j.mu.Lock()
	if !j.isFreed {
		j.paced, marker = marker, j.paced
	}
	j.mu.Unlock()
	if marker != nil {
		_ = marker.Wait(j.ctx) // The queue reports a command's failure.
		marker.Release()
	}
	return j.ctx.Err()
}

// join makes a new submission part of j, which may be nil.
func (s *submission) join(j *job) {
	if j != nil {
		s.job, s.ctx = j, j.ctx
		j.open.Add(1)
		j.steps.Add(1)
	}
}

// stepsAhead is for a submission that is about to queue a command and wait for it. It returns a number
// for [job.settle], or 0 if that command may not follow all the steps so far. j may be nil.
func (j *job) stepsAhead() int64 {
	if j == nil || !j.queue.InOrder() || !j.queue.launchLock.TryLock() {
		return 0
	}
	defer j.queue.launchLock.Unlock()
	if steps := j.steps.Load(); j.open.Load() == 1 {
		return steps
	}
	return 0
}

// settle notes that such a command has ended.
func (j *job) settle(steps int64) {
	if steps != 0 {
		j.settledAt.Store(steps)
	}
}

// finish waits for j's commands, and returns their failures and faults. It need not call the
// driver if the last of them was a transfer that has ended.
func (j *job) finish() error {
	q := j.queue
	switch {
	case j.ctx.Err() != nil:
		return j.ctx.Err()
	case j.settledAt.Load() == j.steps.Load() && !j.isShared.Load():
		return errors.Join(q.TakeFailure(), q.TakeFaults())
	}
	return q.finish(j.ctx)
}
