package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/clbindgen/clbindgen/rt/tune/internal/search"
)

// A candidate can end the process, in the driver's compiler or in its kernel. So the journal is
// told when each stage of a trial begins and ends, and the next process sees which did not end.

// fatalCrashes is how often a stage must have ended the process for its candidate to fail. Once
// may be a user who kills a slow search.
const fatalCrashes = 2

// onRecord does one stage of c's trial, or fails c if that stage keeps ending the process. The
// error is the journal's.
func (t *tuner) onRecord(p search.Point, s stage, c *candidate, do func()) error {
	if t.journal.crashes(p, s) >= fatalCrashes {
		c.Err = fmt.Errorf("its %s ended the process twice", s)
		return nil
	}
	if err := t.journal.write(record{Point: p, Began: s}); err != nil {
		return err
	}
	do()
	return t.journal.write(record{Point: p, Ended: s})
}

// buildOnRecord is [bench.build] for the trials at some points. A crash leaves all the builds
// that were running under suspicion, so each of those is built alone. The caller closes the
// result, even after an error.
func (t *tuner) buildOnRecord(ctx context.Context, points []search.Point) ([]*candidate, error) {
	candidates, failures := make([]*candidate, len(points)), make([]error, len(points))
	var unsuspected []func()
	for i, p := range points {
		c := &candidate{Trial: t.space.trial(p)}
		candidates[i] = c
		build := func() { failures[i] = t.onRecord(p, building, c, func() { t.buildOne(ctx, c) }) }
		if t.journal.crashes(p, building) > 0 {
			build()
		} else {
			unsuspected = append(unsuspected, build)
		}
	}
	var builds sync.WaitGroup
	for _, build := range unsuspected {
		builds.Go(build)
	}
	builds.Wait()
	return candidates, errors.Join(failures...)
}

// measureOnRecord measures c, unless it has failed already, and records its outcome.
func (t *tuner) measureOnRecord(ctx context.Context, p search.Point, c *candidate) error {
	if c.Err == nil {
		if err := t.onRecord(p, running, c, func() { t.measure(ctx, c, t.leader) }); err != nil {
			return err
		}
	}
	r := record{Point: p, Groups: c.Groups, Time: c.Time}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case c.Err != nil:
		r.Err = cmp.Or(c.Err.Error(), "it failed")
	case t.reference == nil:
		t.reference, r.Work = c, workOf(c.launches)
	}
	return t.journal.write(r)
}
