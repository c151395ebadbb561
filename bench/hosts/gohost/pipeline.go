package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

// A pipeline takes pieces of pinned memory through two pairs of buffers, with a queue for each of
// its three stages. It has no events, where the C host has one for each command.
type pipeline struct {
	up, compute, down *rt.Queue
	in, out           [2]*rt.Buffer[uint32]
	from, to          *rt.Pinned[uint32]
}

// pieces is how many pass through a pipeline in one operation.
const pieces = 16

var pipelines = map[int]*pipeline{}

// openPipeline returns one for pieces of n elements, which is kept for later jobs.
func openPipeline(q *rt.Queue, n int) *pipeline {
	if pipelines[n] != nil {
		return pipelines[n]
	}
	p := &pipeline{up: must(q.Device().Open()), compute: must(q.Device().Open()), down: must(q.Device().Open())}
	for k := range 2 {
		p.in[k], p.out[k] = must(rt.NewBuffer[uint32](q, n)), must(rt.NewBuffer[uint32](q, n))
	}
	p.from, p.to = must(rt.NewPinned[uint32](q, pieces*n)), must(rt.NewPinned[uint32](q, pieces*n))
	check(p.from.Access(context.Background(), func(from []uint32) error {
		for piece := range pieces {
			copy(from[piece*n:], slices.Repeat([]uint32{uint32(piece)}, n))
		}
		return nil
	}))
	pipelines[n] = p
	return p
}

func runPipeline(q *rt.Queue, size, count int) time.Duration {
	n, rounds := size/4, int32(1024)
	if q.Device().Info().Type == rt.CPU {
		rounds = 4
	}
	p := openPipeline(q, n)
	start := time.Now()
	for i := range count * pieces {
		k, at := i&1, i%pieces*n
		check(p.in[k].WriteAsync(p.up, 0, p.from, at, n))
		check(Churn(p.compute.Group(256), p.out[k], p.in[k], rounds, int32(n)))
		check(p.out[k].ReadAsync(p.down, 0, p.to, at, n))
	}
	elapsed := finish(p.down, start)
	check(errors.Join(p.up.Finish(context.Background()), p.compute.Finish(context.Background())))
	check(p.to.Access(context.Background(), func(to []uint32) error {
		for piece := range pieces {
			want := uint32(piece)
			for range rounds {
				want = want*want + 12345
			}
			for _, i := range []int{piece * n, piece*n + n - 1} {
				expect(to[i], want+uint32(piece))
				to[i] = 0
			}
		}
		return nil
	}))
	return elapsed
}
