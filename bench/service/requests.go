package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/clbindgen/clbindgen/bench/internal/stats"
	"github.com/clbindgen/clbindgen/rt"
)

// way serves one request of some client.
type way struct {
	name   string
	byHand bool
	serve  func(client int) error
}

// request uploads some numbers, scales them by weights that all requests share, and downloads them.
type request struct {
	input   []float32
	weights *rt.Buffer[float32]
}

func (r *request) serve(q *rt.Queue, options ...rt.MemOption) (err error) {
	x, err := rt.Upload(q, r.input, options...)
	if err != nil {
		return err
	}
	defer closeInto(&err, x)
	if err := Scale(q, x, r.weights, int32(len(r.input))); err != nil {
		return err
	}
	output, err := rt.Download(q, x)
	if err == nil && (output[0] != 6 || output[len(output)-1] != 6) {
		return errors.New("a request has a wrong result")
	}
	return err
}

func (r *request) ways(q *rt.Queue, own []*rt.Queue, pool *rt.Pool) []way {
	job := func(q *rt.Queue) error { return r.serve(q) }
	return []way{
		{"a shared queue", true, func(int) error { return r.serve(q) }},
		{"a shared queue and a pool", true, func(int) error { return r.serve(q, rt.Pooled(pool)) }},
		{"a queue each and a pool", true, func(client int) error { return r.serve(own[client], rt.Pooled(pool)) }},
		{"Do", false, func(int) error { return q.Do(context.Background(), job) }},
		{"Do with a deadline", false, func(int) error {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			defer cancel()
			return q.Do(ctx, job)
		}},
	}
}

func timeRequests(out io.Writer, q *rt.Queue, cfg config, s size) (err error) {
	weights, err := rt.Upload(q, slices.Repeat([]float32{2}, s.floats))
	if err != nil {
		return err
	}
	defer closeInto(&err, weights)
	pool, err := rt.NewPool(q, 1<<30)
	if err != nil {
		return err
	}
	defer closeInto(&err, pool)
	own := make([]*rt.Queue, s.clients)
	for i := range own {
		if own[i], err = q.Device().Open(); err != nil {
			return err
		}
		defer closeInto(&err, own[i])
	}

	ways := (&request{slices.Repeat([]float32{3}, s.floats), weights}).ways(q, own, pool)
	rates := make([][]float64, len(ways))
	for round := range cfg.rounds + 1 {
		for i, w := range ways {
			rate, err := w.rate(s.clients, cfg.turn)
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			if round > 0 { // The first warms up.
				rates[i] = append(rates[i], rate)
			}
		}
	}
	return reportRates(out, s, ways, rates)
}

// rate returns the requests in a second, from so many goroutines.
func (w *way) rate(clients int, turn time.Duration) (float64, error) {
	var group sync.WaitGroup
	var served atomic.Int64
	failures, start := make([]error, clients), time.Now()
	for client := range clients {
		group.Go(func() {
			for more := true; more; more = failures[client] == nil && time.Since(start) < turn {
				failures[client] = w.serve(client)
				served.Add(1)
			}
		})
	}
	group.Wait()
	return float64(served.Load()) / time.Since(start).Seconds(), errors.Join(failures...)
}

func reportRates(out io.Writer, s size, ways []way, rates [][]float64) error {
	best := 0
	for i, w := range ways {
		if w.byHand && stats.Quantile(rates[i], 0.5) > stats.Quantile(rates[best], 0.5) {
			best = i
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%d FLOATS, FROM %d GOROUTINES\tREQUESTS A SECOND\tOF THE BEST BY HAND\n", s.floats, s.clients)
	for i, w := range ways {
		ratios := stats.Ratios(rates[i], rates[best])
		fmt.Fprintf(table, "%s\t%.0f\t%.2f (%.2f–%.2f)\n",
			w.name, stats.Quantile(rates[i], 0.5), stats.Quantile(ratios, 0.5), stats.Quantile(ratios, 0.25), stats.Quantile(ratios, 0.75))
	}
	return table.Flush()
}
