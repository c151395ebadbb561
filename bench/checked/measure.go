package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

// A side is one way to launch the kernels.
type side struct {
	name   string
	queue  *rt.Queue
	target rt.Target
}

// A row holds one kernel's times.
type row struct {
	workload
	size   string
	micros [2][]float64 // of one launch, for each side and turn
}

// measure has the sides take turns, in which each goes first as often.
func measure(w workload, sides []side, s settings) (_ row, err error) {
	data := newData(sides[0].queue, s.scale)
	defer func() { err = errors.Join(err, data.close()) }()
	j := w.prepare(data)
	if data.err != nil {
		return row{}, data.err
	}
	if err := j.compareResults(sides); err != nil {
		return row{}, err
	}
	count, err := j.launchesToFill(sides[0], s.turn)
	if err != nil {
		return row{}, err
	}
	r := row{workload: w, size: j.size}
	for round := range s.rounds {
		for i := range sides {
			k := (round + i) % len(sides)
			elapsed, err := j.time(sides[k], count)
			if err != nil {
				return row{}, err
			}
			r.micros[k] = append(r.micros[k], elapsed.Seconds()*1e6/float64(count))
		}
	}
	return r, nil
}

// time returns how long count launches and a Finish take.
func (j job) time(on side, count int) (time.Duration, error) {
	start := time.Now()
	for range count {
		if err := j.launch(on.target); err != nil {
			return 0, err
		}
	}
	err := on.queue.Finish(context.Background())
	return time.Since(start), err
}

func (j job) launchesToFill(on side, turn time.Duration) (int, error) {
	for count := 1; ; count *= 2 {
		if elapsed, err := j.time(on, count); err != nil || elapsed >= turn {
			return count, err
		}
	}
}

// compareResults launches once on each side, which also builds the kernel.
func (j job) compareResults(sides []side) error {
	var want []float32
	for i, on := range sides {
		if j.out == nil {
			if _, err := j.time(on, 1); err != nil {
				return err
			}
			continue
		}
		got, err := j.result(on)
		if err != nil {
			return err
		}
		if i == 0 {
			want = got
		}
		if err := compare(got, want); err != nil {
			return err
		}
	}
	return nil
}

// result returns what one launch makes of an output that is zero.
func (j job) result(on side) ([]float32, error) {
	if err := errors.Join(j.out.clear(on.queue), j.launch(on.target)); err != nil {
		return nil, err
	}
	return j.out.read(on.queue)
}

// compare demands the same bits.
func compare(got, want []float32) error {
	if !(slices.Max(want) > 0) {
		return errors.New("the kernel gave no result")
	}
	for i := range want {
		if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
			return fmt.Errorf("element %d is %v, but %v on the first side", i, got[i], want[i])
		}
	}
	return nil
}
