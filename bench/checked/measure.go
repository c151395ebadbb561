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

// A row holds one kernel's times.
type row struct {
	name, size string
	micros     [2][]float64 // of one launch, for each queue and turn
}

// ratios returns the second queue's time over the plain one's, for each pair of turns.
func (r row) ratios() []float64 {
	ratios := slices.Clone(r.micros[1])
	for i, plain := range r.micros[0] {
		ratios[i] /= plain
	}
	return ratios
}

// measure has the queues take turns, in which each goes first as often.
func measure(w workload, queues []*rt.Queue, s settings) (_ row, err error) {
	data := newData(queues[0], s.scale)
	defer func() { err = errors.Join(err, data.close()) }()
	j := w.prepare(data)
	if data.err != nil {
		return row{}, data.err
	}
	if err := j.compareResults(queues); err != nil {
		return row{}, err
	}
	count, err := j.launchesToFill(queues[0], s.turn)
	if err != nil {
		return row{}, err
	}
	r := row{name: w.name, size: j.size}
	for round := range s.rounds {
		for i := range queues {
			side := (round + i) % len(queues)
			elapsed, err := j.time(queues[side], count)
			if err != nil {
				return row{}, err
			}
			r.micros[side] = append(r.micros[side], elapsed.Seconds()*1e6/float64(count))
		}
	}
	return r, nil
}

// time returns how long count launches and a Finish take.
func (j job) time(q *rt.Queue, count int) (time.Duration, error) {
	start := time.Now()
	for range count {
		if err := j.launch(q); err != nil {
			return 0, err
		}
	}
	err := q.Finish(context.Background())
	return time.Since(start), err
}

func (j job) launchesToFill(q *rt.Queue, turn time.Duration) (int, error) {
	for count := 1; ; count *= 2 {
		if elapsed, err := j.time(q, count); err != nil || elapsed >= turn {
			return count, err
		}
	}
}

// compareResults launches once on each queue, which also builds the kernel.
func (j job) compareResults(queues []*rt.Queue) error {
	var want []float32
	for i, q := range queues {
		if j.out == nil {
			if _, err := j.time(q, 1); err != nil {
				return err
			}
			continue
		}
		got, err := j.result(q)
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
func (j job) result(q *rt.Queue) ([]float32, error) {
	if err := errors.Join(j.out.clear(q), j.launch(q)); err != nil {
		return nil, err
	}
	return j.out.read(q)
}

// compare allows for a compiler that rounds the two builds differently.
func compare(got, want []float32) error {
	largest := float64(slices.Max(want))
	if !(largest > 0) {
		return errors.New("the plain kernel gave no result")
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*largest) {
			return fmt.Errorf("element %d is %v, but %v on the plain queue", i, got[i], want[i])
		}
	}
	return nil
}
