package tune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
	"github.com/clbindgen/clbindgen/rt/spec"
)

const (
	// A candidate is timed at least minRuns times, and goes on until maxRuns or enoughTime.
	minRuns, maxRuns = 3, 7
	enoughTime       = 50 * time.Millisecond
	// hopeless is how many times slower than the leader a run must be for one to be enough.
	hopeless = 3
)

// bench builds, checks and times candidates.
type bench struct {
	*Config
	queue *rt.Queue

	mu       sync.Mutex
	launches []rt.Span // since the start of the last run
}

func openBench(q *rt.Queue, cfg *Config) (b *bench, err error) {
	b = &bench{Config: cfg}
	// One candidate's fault must not stay in memory that Reset leaves alone, and fail the next.
	faults := rt.QueueOption(command.FaultOption(fault.Config{Once: true}))
	b.queue, err = q.Context().Open(q.Device(), faults, rt.Observe(func(s rt.Span) {
		if s.Kind == rt.SpanLaunch {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.launches = append(b.launches, s)
		}
	}))
	return b, err
}

// close closes b's queue. A cancelled search may have left a launch there, on the caller's
// buffers, so then the caller's queue is made to wait for it.
func (b *bench) close(ctx context.Context, callers *rt.Queue) error {
	if ctx.Err() == nil {
		return b.queue.Close()
	}
	var idle rt.Event
	err := rt.Marker(b.queue.Record(&idle))
	if err == nil {
		err = rt.Barrier(callers.After(&idle))
	}
	return errors.Join(err, idle.Close(), b.queue.Close())
}

func (b *bench) takeLaunches() []rt.Span {
	b.mu.Lock()
	defer b.mu.Unlock()
	launches := b.launches
	b.launches = nil
	return launches
}

// candidate is a trial with its program, which is nil if the choice was refused.
type candidate struct {
	Trial
	program *rt.Program
	// launches lists those of its checked run.
	launches []rt.Span
}

// build builds all the trials at once, and waits for them: a compiler that runs beside a
// measurement would take a CPU device's cores. The caller closes the result.
func (b *bench) build(ctx context.Context, trials []Trial) []*candidate {
	candidates := make([]*candidate, len(trials))
	var builds sync.WaitGroup
	for i, t := range trials {
		c := &candidate{Trial: Trial{Macros: t.Macros, Groups: t.Groups}}
		candidates[i] = c
		builds.Go(func() { b.buildOne(ctx, c) })
	}
	builds.Wait()
	return candidates
}

// buildOne sets the program of c, and its Err if that does not build.
func (b *bench) buildOne(ctx context.Context, c *candidate) {
	if c.program, c.Err = rthook.WithChoice(b.Program, spec.Choice{Macros: c.Macros, Groups: c.Groups}); c.Err == nil {
		c.Err = c.program.Build(ctx, b.queue)
	}
}

func closeAll(candidates []*candidate) (err error) {
	for _, c := range candidates {
		err = errors.Join(err, c.program.Close())
	}
	return err
}

func (b *bench) reset(ctx context.Context) error {
	if err := errors.Join(b.Reset(b.queue), b.queue.Finish(ctx)); err != nil {
		return fmt.Errorf("reset: %w", err)
	}
	return nil
}

// checkTheCheck refuses functions that would pass a candidate which does nothing.
func (b *bench) checkTheCheck(ctx context.Context) error {
	if err := b.reset(ctx); err != nil {
		return err
	}
	if b.checkResults(ctx) == nil {
		return errs.BadArgument("Check passes after Reset alone, so it would pass a wrong candidate; have Reset overwrite the outputs")
	}
	return ctx.Err()
}

// run returns the launches of one run, and the sum of their times.
func (b *bench) run(ctx context.Context, c *candidate) (launches []rt.Span, total time.Duration, err error) {
	if err := b.reset(ctx); err != nil {
		return nil, 0, err
	}
	b.takeLaunches()
	if err := errors.Join(b.Run(b.queue.Using(c.program)), b.queue.Finish(ctx)); err != nil {
		return nil, 0, err
	}
	launches = b.takeLaunches()
	if len(launches) == 0 {
		return nil, 0, errs.BadArgument("Run launched nothing on the target that it was given")
	}
	for _, s := range launches {
		total, err = total+s.Duration, errors.Join(err, s.Err)
	}
	return launches, max(total, 1), err
}

// verify runs c once and checks its results. That also warms it up.
func (b *bench) verify(ctx context.Context, c *candidate) (err error) {
	if c.launches, _, err = b.run(ctx, c); err != nil {
		return err
	}
	// A group that Run has overridden is not checked, and must not be saved.
	c.Groups = maps.Clone(c.Groups)
	maps.DeleteFunc(c.Groups, func(kernel string, group [3]int) bool {
		return !slices.ContainsFunc(c.launches, func(s rt.Span) bool { return s.Name == kernel && s.Group == group })
	})
	return b.checkResults(ctx)
}

// checkResults also waits for what Check has launched, whose faults belong to this run.
func (b *bench) checkResults(ctx context.Context) error {
	if err := errors.Join(b.Check(b.queue), b.queue.Finish(ctx)); err != nil {
		return fmt.Errorf("wrong result: %w", err)
	}
	return nil
}

// measure sets the Time or the Err of a candidate that has been built. leader is the best
// time so far, or 0.
func (b *bench) measure(ctx context.Context, c *candidate, leader time.Duration) {
	if c.Err = b.verify(ctx, c); c.Err != nil {
		return
	}
	var times []time.Duration
	for spent := time.Duration(0); len(times) < minRuns || len(times) < maxRuns && spent < enoughTime; {
		var took time.Duration
		if _, took, c.Err = b.run(ctx, c); c.Err != nil {
			return
		}
		times, spent = append(times, took), spent+took
		if leader > 0 && slices.Min(times) > hopeless*leader {
			break
		}
	}
	c.Time = median(times)
}

// rounds is how often each finalist is timed.
const rounds = 11

// race times the candidates in turns, so that a change in the device's speed hits all alike.
// It checks every run, since a wrong result may be rare.
func (b *bench) race(ctx context.Context, candidates []*candidate) {
	times := make([][]time.Duration, len(candidates))
	for round := range 1 + rounds {
		for i, c := range candidates {
			if c.Err != nil {
				continue
			}
			var took time.Duration
			if _, took, c.Err = b.run(ctx, c); c.Err == nil {
				c.Err = b.checkResults(ctx)
			}
			if round > 0 { // The first warms up.
				times[i] = append(times[i], took)
			}
		}
	}
	for i, c := range candidates {
		if c.Err == nil {
			c.Time = median(times[i])
		}
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
