package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/tunefile"
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
	"github.com/clbindgen/clbindgen/rt/tune/internal/search"
)

const (
	// batchSize is how many candidates are built at once. With more, the search would pick
	// too many before it learns from any.
	batchSize = 4
	// finalists is how many leaders are measured again.
	finalists = 5
)

// tuner is the state of one search.
type tuner struct {
	*bench
	program spec.Program
	device  rt.DeviceInfo
	entry   tunefile.Entry // all but the outcome
	space   *space
	journal *journal
	report  reporter
	began   time.Time

	// points and trials list what has been tried. The first is the default.
	points []search.Point
	trials []Trial
	leader time.Duration
	// reference is the first candidate that passed. After a failure, it tells whether the
	// device and the inputs are still sound.
	reference *candidate
}

func newTuner(b *bench) (t *tuner, err error) {
	t = &tuner{bench: b, program: rthook.Spec(b.Program), device: b.queue.Device().Info(), began: time.Now()}
	t.report = newReporter(b.Output, &t.program)
	if t.space, err = newSpace(&t.program); err != nil {
		return nil, err
	}
	d := &t.device
	target := binfile.NewTarget(d.Platform.Name, d.Name, d.DriverVersion, d.Platform.Version, d.Version)
	t.entry = tunefile.Entry{
		Key:      tunefile.Key{Program: t.program.Name, Platform: target.Platform, Device: target.Device},
		Identity: binfile.Identify(t.program), Driver: target.Driver,
	}
	if t.File == "" {
		return t, nil
	}
	entries, err := tunefile.Read(t.File) // A damaged file is better known before the search.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, e := range entries {
		if err := e.Stale(&t.program); err != nil && e.Program == t.program.Name {
			t.report.printf("%s: the entry for %s is stale, as %v\n", e.Position, e.Key, err)
		}
	}
	stem := fmt.Sprintf("%s.%.8s", t.File, binfile.Hash([]string{t.entry.String()}))
	space := fmt.Sprint(t.program.Tunables, t.program.Where)
	t.journal, err = openJournal(stem, binfile.Hash([]string{t.entry.Identity.Key(target), space}))
	return t, err
}

func (t *tuner) run(ctx context.Context) (_ *Result, err error) {
	if err := t.checkTheCheck(ctx); err != nil {
		return nil, err
	}
	if err := t.findReference(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.reference.program.Close()) }()
	t.space.addGroups(t.reference.launches, &t.device)
	axes := t.space.axes()
	if axes.Size() == 1 {
		return nil, errors.Join(t.journal.remove(), errs.BadArgument(
			"%s has nothing to tune: no macro with a choice of values, and Run launches no kernel whose group the runtime picks", t.program.Name))
	}
	t.resume()
	if err := t.explore(ctx, axes); err != nil {
		return nil, err
	}
	result := &Result{Trials: t.trials, Candidates: axes.Size()}
	if err := t.decide(ctx, result); err != nil {
		return nil, err
	}
	t.report.table(result, t.entry.Key)
	if err := t.save(result); err != nil {
		return nil, errors.Join(err, result.Program.Close())
	}
	return result, nil
}

// budget returns how many of so many candidates to try.
func (t *tuner) budget(candidates int) int {
	return min(cmp.Or(t.MaxTrials, min(max(candidates/4, 32), 256)), candidates)
}

func (t *tuner) isOutOfTime() bool { return t.MaxTime > 0 && time.Since(t.began) >= t.MaxTime }

// findReference tries the default and then, while all fail, other macros.
func (t *tuner) findReference(ctx context.Context) error {
	axes := t.space.axes()
	others, next := search.New(axes, t.Seed), []search.Point{{0}}
	for {
		if err := t.try(ctx, next, 0); err != nil {
			return err
		}
		if t.reference != nil {
			return nil
		}
		others.Record(next[0], math.Inf(1))
		if len(t.trials) == t.budget(axes.Size()) || t.isOutOfTime() {
			return errors.Join(t.journal.remove(), t.noneWorks(t.trials[0].Err))
		}
		next = others.Next(1)
	}
}

func (t *tuner) noneWorks(example error) error {
	return fmt.Errorf("none of the %d candidates tried for %s works; one failed with: %w", len(t.trials), t.program.Name, example)
}

// workOf identifies the kernels and sizes of some launches.
func workOf(launches []rt.Span) string {
	var parts []string
	for _, s := range launches {
		parts = append(parts, fmt.Sprint(s.Name, s.Size))
	}
	return binfile.Hash(parts)[:16]
}

// resume takes over the trials that earlier processes made of the same work.
func (t *tuner) resume() {
	known := map[string]bool{}
	for _, p := range t.points {
		known[fmt.Sprint(t.space.padded(p))] = true
	}
	before, isSameWork := len(t.trials), false
	for _, r := range t.journal.outcomes() {
		if r.Work != "" { // Each process records its reference before its other trials.
			isSameWork = r.Work == workOf(t.reference.launches)
		}
		if !isSameWork || !t.space.holds(r.Point) || known[fmt.Sprint(t.space.padded(r.Point))] {
			continue
		}
		known[fmt.Sprint(t.space.padded(r.Point))] = true
		trial := t.space.trial(r.Point)
		trial.Groups, trial.Time = r.Groups, r.Time
		if r.Err != "" {
			trial.Err = errors.New(r.Err)
		}
		t.add(r.Point, trial)
	}
	if len(t.trials) > before {
		t.report.printf("resuming after %d trials\n", len(t.trials))
	}
}

func (t *tuner) add(p search.Point, trial Trial) {
	t.points, t.trials = append(t.points, p), append(t.trials, trial)
	if trial.Err == nil && (t.leader == 0 || trial.Time < t.leader) {
		t.leader = trial.Time
	}
}

// explore tries candidates until the budget is spent.
func (t *tuner) explore(ctx context.Context, axes search.Space) error {
	s, budget, batch := search.New(axes, t.Seed), t.budget(axes.Size()), batchSize
	if budget == axes.Size() { // The order does not matter.
		batch = max(batch, runtime.GOMAXPROCS(0))
	}
	for recorded := 0; len(t.trials) < budget && !t.isOutOfTime(); {
		for ; recorded < len(t.trials); recorded++ {
			s.Record(t.space.padded(t.points[recorded]), cmp.Or(float64(t.trials[recorded].Time), math.Inf(1)))
		}
		next := s.Next(min(batch, budget-len(t.trials)))
		if len(next) == 0 {
			break
		}
		if err := t.try(ctx, next, budget); err != nil {
			return err
		}
	}
	return nil
}

// try makes the trials at some points. budget is for the report, and is 0 if not yet known.
func (t *tuner) try(ctx context.Context, points []search.Point, budget int) (err error) {
	candidates, err := t.buildOnRecord(ctx, points)
	defer func() {
		err = errors.Join(err, closeAll(slices.DeleteFunc(candidates, func(c *candidate) bool { return c == t.reference })))
	}()
	if err != nil {
		return err
	}
	for i, c := range candidates {
		if i > 0 && t.isOutOfTime() {
			break
		}
		wasBuilt := c.Err == nil
		if err := t.measureOnRecord(ctx, points[i], c); err != nil {
			return err
		}
		t.add(points[i], c.Trial)
		t.report.trial(c.Trial, len(t.trials), budget, t.leader)
		if wasBuilt && c.Err != nil && t.reference != nil {
			if err := t.verify(ctx, t.reference); err != nil {
				return fmt.Errorf("after %s failed, so does a candidate that had passed; the device or the inputs are spoilt, so search again in a new process: %w",
					t.report.describe(c.Trial), err)
			}
		}
	}
	return nil
}

// decide measures the leaders and the default again, and completes the result.
func (t *tuner) decide(ctx context.Context, result *Result) (err error) {
	byTime := func(a, b Trial) int { return cmp.Compare(a.Time, b.Time) }
	ranked := slices.DeleteFunc(slices.Clone(t.trials[1:]), func(trial Trial) bool { return trial.Err != nil || sameChoice(trial, t.trials[0]) })
	slices.SortStableFunc(ranked, byTime)
	result.Default = t.trials[0]
	var failure error
	// If all the finalists fail this time, the next fastest take their places.
	for isFirst := true; result.Program == nil && (isFirst || len(ranked) > 0); isFirst = false {
		entrants := slices.Clone(ranked[:min(finalists, len(ranked))])
		ranked = ranked[len(entrants):]
		hasDefault := result.Default.Err == nil
		if hasDefault {
			entrants = append(entrants, result.Default)
		}
		candidates := t.build(ctx, entrants)
		t.race(ctx, candidates)
		var best *candidate
		for _, c := range candidates {
			if c.Err != nil {
				failure = c.Err
				t.report.printf("%s failed when measured again: %s\n", t.report.describe(c.Trial), firstLine(c.Err))
			} else if best == nil || c.Time < best.Time {
				best = c
			}
		}
		if hasDefault {
			result.Default = candidates[len(candidates)-1].Trial
		}
		if best != nil && ctx.Err() == nil {
			result.Best, result.Program, best.program = best.Trial, best.program, nil
		}
		if err := errors.Join(ctx.Err(), closeAll(candidates)); err != nil {
			return err
		}
	}
	if result.Program == nil {
		return t.noneWorks(failure)
	}
	return nil
}

func (t *tuner) save(result *Result) error {
	if t.File == "" {
		return nil
	}
	e := t.entry
	e.Macros, e.Groups = result.Best.Macros, result.Best.Groups
	e.Nanoseconds, e.DefaultNanoseconds = result.Best.Time.Nanoseconds(), result.Default.Time.Nanoseconds()
	if err := tunefile.Merge(t.File, e); err != nil {
		return err
	}
	t.report.printf("saved in %s\n", t.File)
	return t.journal.remove()
}
