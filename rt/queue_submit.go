package rt

import (
	"cmp"
	"context"
	"sync"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/order"
)

// submission is one call of the user's on its way to the driver, as one or more
// commands. It keeps the queue, the events and whatever else the call uses from
// being destroyed until end.
type submission struct {
	queue    *queueState
	job      *job            // nil unless the queue is a job's
	ctx      context.Context // that its waits obey
	record   *Event          // from Record, or nil
	waits    []*event.Event  // what the next command must wait for
	watchers []*event.WatchList

	// See queue_order.go.
	uses      []order.Use
	turn      *order.Turn  // nil until it is taken
	hasQueued bool         // a command is with the driver, and may not have ended
	last      *event.Event // that of the last such command, or nil
	// isCancelled is set if ctx has ended a wait for its commands, which may still be running.
	isCancelled bool

	// These are released by end.
	resources []*lifetime.Resource
	events    []*event.Event
}

var submissions = sync.Pool{New: func() any { return new(submission) }}

// begin starts a submission on t. The caller must call end.
func begin(t Target) (*submission, error) {
	var l Launch
	l.setTo(t)
	return l.command.begin()
}

func (c *Command) begin() (*submission, error) {
	q, j, err := acquireQueue(c.queue)
	if err != nil {
		return nil, err
	}
	s := newSubmission(q)
	s.record = c.record
	s.join(j)
	err = cmp.Or(s.addWaits(c.waits[:c.waitCount]), s.addWaits(c.moreWaits))
	if err == nil && c.record != nil {
		err = c.record.checkRecordable()
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

// newSubmission starts a submission for a caller that keeps q alive, and that calls free.
func newSubmission(q *queueState) *submission {
	s := submissions.Get().(*submission)
	s.queue, s.ctx = q, context.Background()
	return s
}

func (s *submission) addWaits(events []*Event) error {
	for _, wait := range events {
		e, err := wait.current()
		if err != nil {
			return err
		}
		if e == nil {
			continue // Nothing was recorded into it.
		}
		s.events, s.waits = append(s.events, e), append(s.waits, e)
		if e.Context() != s.queue.owner.events {
			return errs.OtherContext("event")
		}
		if e.Queue() != &s.queue.Queue {
			if err := e.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *submission) end() {
	q := s.queue
	s.free()
	q.Release()
}

func (s *submission) free() {
	s.endTurn()
	if s.job != nil {
		s.job.open.Add(-1)
	}
	for _, r := range s.resources {
		r.Release()
	}
	event.ReleaseAll(s.events)
	*s = submission{
		waits: emptied(s.waits), watchers: emptied(s.watchers), uses: emptied(s.uses),
		resources: emptied(s.resources), events: emptied(s.events),
	}
	submissions.Put(s)
}

// emptied returns s with no elements, but with its room.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// use keeps a resource of the queue's context alive until s ends.
func use[S lifetime.State](s *submission, r *lifetime.Ref[S], kind string) (S, error) {
	state, err := r.Acquire(kind)
	if err != nil {
		return state, err
	}
	resource := lifetime.ResourceOf(state)
	s.resources = append(s.resources, resource)
	return state, resource.CheckScope(&s.queue.owner.Scope)
}

// useMemory is use for a buffer or an image that a command will name.
func (s *submission) useMemory(r *lifetime.Ref[*memory], kind string, does intent) (*memory, error) {
	m, err := use(s, r, kind)
	if err != nil {
		return nil, err
	}
	if m.inUse != nil {
		s.watchers = append(s.watchers, m.inUse)
	}
	s.addUse(m.span, does)
	return m, nil
}

// enqueue queues one or more commands without waiting for them, and records the
// last. Each waits for the one before it, as the queue may be out of order.
func (s *submission) enqueue(commands ...command.Command) error {
	if err := s.takeTurn(order.Queuing, s.record != nil); err != nil {
		return err
	}
	last := len(commands) - 1
	for i := range commands[:last] {
		c := &commands[i]
		c.Waits, c.Watchers, c.WantsEvent = s.waits, s.watchers, true
		done, err := s.queue.submitRetrying(c)
		if err != nil {
			return err
		}
		s.events, s.waits = append(s.events, done), append(emptied(s.waits), done)
		s.noteQueued(done)
	}
	_, err := s.submitRetrying(&commands[last])
	return err
}

// submitRetrying is Submit, with a second try if the device's memory is full.
func (q *queueState) submitRetrying(c *command.Command) (*event.Event, error) {
	return retryIfFull(q, func() (*event.Event, error) { return q.Submit(c) })
}

// submitRetrying is submit, with a second try if the device's memory is full.
func (s *submission) submitRetrying(c *command.Command) (*event.Event, error) {
	return retryIfFull(s.queue, func() (*event.Event, error) { return s.submit(c) })
}

// submit queues c and records it. s has taken its turn, or needs none. If c.WantsEvent is set, the caller may
// use the event until s ends.
func (s *submission) submit(c *command.Command) (*event.Event, error) {
	c.Waits, c.Watchers = s.waits, append(c.Watchers, s.watchers...)
	c.WantsEvent = c.WantsEvent || s.record != nil || s.turn != nil && s.turn.NeedsEvent()
	done, err := s.queue.Submit(c)
	if err == nil {
		s.noteQueued(done)
	}
	s.keep(done)
	return done, err
}

// run is submit, but waits until the command is done.
func (s *submission) run(c *command.Command) error {
	if err := s.startBlocking(order.Blocking); err != nil {
		return err
	}
	c.Waits, c.WantsEvent = s.waits, s.record != nil
	steps := s.job.stepsAhead()
	// With an event, the command was queued, and the error may be an earlier one's.
	done, err := retryIfFull(s.queue, func() (*event.Event, error) { return s.queue.Run(s.ctx, c, s.turn) })
	s.waits = emptied(s.waits)
	if err == nil {
		s.job.settle(steps)
	} else if done != nil && s.ctx.Err() != nil {
		s.isCancelled, s.waits = true, append(s.waits, done)
	}
	s.keep(done)
	return err
}

// startBlocking waits for the events that the user has given, and takes the turn of s.
func (s *submission) startBlocking(kind order.Kind) error {
	if s.turn != nil {
		return nil
	}
	if err := s.waitOnHost(); err != nil {
		return err
	}
	return s.takeTurn(kind, true)
}

// keep takes over the event of the last command, if there is one, and records it.
func (s *submission) keep(done *event.Event) {
	if done == nil {
		return
	}
	s.events = append(s.events, done)
	if s.record != nil {
		s.record.set(done, s.job)
	}
}

// waitOnHost waits for the events that the command must follow, so that it no
// longer has to.
func (s *submission) waitOnHost() error {
	for _, e := range s.waits {
		if err := command.Await(s.ctx, e); err != nil {
			return command.WaitFailed(err)
		}
	}
	s.waits = emptied(s.waits)
	return nil
}

// enqueueNothing stands in for a command with no work, which drivers refuse, so
// that its events still count.
func (s *submission) enqueueNothing() error {
	if len(s.waits) == 0 && s.record == nil {
		return nil
	}
	s.uses = emptied(s.uses)
	return s.enqueue(command.Command{Kind: command.Marker})
}

// runNothing is run for a transfer of no bytes.
func (s *submission) runNothing() error {
	if err := s.waitOnHost(); err != nil {
		return err
	}
	return s.enqueueNothing()
}
