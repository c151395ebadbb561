package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/stats"
	"github.com/clbindgen/clbindgen/rt"
)

// A side is one way to launch a kernel. Each has buffers of its own.
type side interface {
	// run gives the buffers their first contents, launches count times, and returns each
	// launch's time by the device's clock.
	run(count int) ([]time.Duration, error)
	// read returns what a parameter's buffer holds.
	read(param int) ([]byte, error)
}

// The indexes of the sides.
const (
	inC = iota
	byDefault
	specialized
	sideCount
)

var sideNames = [sideCount]string{"C", "default", "specialized"}

// A row is what was found for one workload.
type row struct {
	*workload
	goGroup    [3]int // on the default side; zeros if the driver picked it
	whyNotBare string // see binding.whyNotBare
	checked    string // on the default side; see rt.Span.Checked
	results    agreement
	// micros holds the time of one launch, for each side and round. It is empty after a failure.
	micros [sideCount][]float64
}

// measure returns an error if the workload fails, or if its results differ. In the second case
// the row is complete.
func measure(w *workload, q *rt.Queue, c *cHost, s settings) (r row, err error) {
	r.workload = w
	b, err := newBinding(w)
	if err != nil {
		return r, err
	}
	args, err := makeArguments(w, b.kernel.Params)
	if err != nil {
		return r, err
	}
	if err := b.computeSize(); err != nil {
		return r, err
	}
	plain, special := &goSide{queue: q, binding: b}, &goSide{queue: q, binding: b}
	defer func() { err = errors.Join(err, plain.close(), special.close()) }()
	if err := plain.load(nil, args); err != nil {
		return r, err
	}
	if err := special.load(b.paramsToSpecialize(), args); err != nil {
		return r, err
	}
	// Go launches first, so that a kernel which leaves its buffers never runs unchecked in C.
	launch, err := plain.observe()
	if err != nil {
		return r, err
	}
	r.goGroup, r.whyNotBare, r.checked = launch.Group, b.whyNotBare(), launch.Checked

	if err = c.load(w, args); err == nil {
		err = r.compareAndTime([sideCount]side{c, plain, special}, args, s)
	}
	if err != nil {
		c.stop() // It may have ended, or be in the middle of an answer.
	}
	return r, err
}

func (r *row) compareAndTime(sides [sideCount]side, args []argument, s settings) error {
	found, err := compareResults(sides, args)
	if err != nil {
		return err
	}
	count, err := warmUp(sides, s.turn)
	if err != nil {
		return err
	}
	var micros [sideCount][]float64
	for round := range s.rounds {
		for i := range sides {
			// Each side goes first as often, and follows each other side as often.
			k := (round + i*(1+round%2)) % sideCount
			median, err := takeTurn(sides, k, count)
			if err != nil {
				return err
			}
			micros[k] = append(micros[k], median)
		}
	}
	r.micros, r.results = micros, found.agreement
	return found.difference
}

// takeTurn returns the median time of count launches on side k, in microseconds. A mean would
// count the first launch, which finds another side's data in the device's caches.
func takeTurn(sides [sideCount]side, k, count int) (float64, error) {
	times, err := sides[k].run(count)
	if err != nil {
		return 0, fmt.Errorf("%s side: %w", sideNames[k], err)
	}
	micros := make([]float64, len(times))
	for i, t := range times {
		micros[i] = max(t.Seconds(), 1e-9) * 1e6 // A coarse clock can give zero.
	}
	return stats.Quantile(micros, 0.5), nil
}

// warmUp runs each side, and returns how many launches fill the slowest one's turn.
func warmUp(sides [sideCount]side, turn time.Duration) (int, error) {
	// A short kernel takes far longer to launch than to run.
	const mostLaunches = 101
	var slowest float64
	for k := range sides {
		micros, err := takeTurn(sides, k, 1)
		if err != nil {
			return 0, err
		}
		slowest = max(slowest, micros)
	}
	count := int(min(max(turn.Seconds()*1e6/slowest, 1), mostLaunches))
	return count | 1, nil // An odd number has a middle.
}
