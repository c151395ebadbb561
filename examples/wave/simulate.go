package main

import (
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

// float is a precision that the kernels have a variant for.
type float interface{ float32 | float64 }

// simulate returns the pond's heights after its steps, and the largest of them.
func simulate[T float](q *rt.Queue, pool *rt.Pool, p pond[T]) (heights []T, peak T, err error) {
	var speed *rt.Buffer[T] // stays nil for open water, which the kernel sees as NULL
	if p.speed != nil {
		speed, err = rt.Upload(q, p.speed, rt.ReadOnly())
		if err != nil {
			return nil, 0, err
		}
		defer speed.Close()
	}

	// The water starts at rest, so it was the same one step before.
	var before, now *rt.Buffer[T]
	defer func() { _, _ = before.Close(), now.Close() }()
	if before, err = rt.Upload(q, p.start, rt.Pooled(pool)); err != nil {
		return nil, 0, err
	}
	if now, err = rt.Upload(q, p.start, rt.Pooled(pool)); err != nil {
		return nil, 0, err
	}

	for range p.steps {
		next, err := step(q, pool, p, now, before, speed)
		if err != nil {
			return nil, 0, err
		}
		oldest := before
		before, now = now, next
		if err := oldest.Close(); err != nil { // Its memory goes back to the pool, for a later step.
			return nil, 0, err
		}
	}

	if peak, err = findPeak(q, pool, now); err != nil {
		return nil, 0, err
	}
	heights, err = rt.Download(q, now)
	return heights, peak, err
}

// step returns a buffer from the pool, with the heights one step later.
func step[T float](q *rt.Queue, pool *rt.Pool, p pond[T], now, before, speed *rt.Buffer[T]) (*rt.Buffer[T], error) {
	next, err := rt.NewBuffer[T](q, now.Len(), rt.Pooled(pool), rt.Uninitialized())
	if err != nil {
		return nil, err
	}
	// The kernel is a grid-stride loop, so the runtime picks the work size.
	if err := kernels.Propagate(q, next, now, before, speed, courant, int32(p.width), int32(p.height)); err != nil {
		return nil, errors.Join(err, next.Close())
	}
	return next, nil
}

// findPeak returns the largest magnitude in x.
func findPeak[T float](q *rt.Queue, pool *rt.Pool, x *rt.Buffer[T]) (T, error) {
	const groups = 32
	info, err := kernels.WaveProgram[T]().Kernel("partial_peaks").Info(q)
	if err != nil {
		return 0, err
	}
	size := min(64, info.MaxGroupSize)

	peaks, err := rt.NewBuffer[T](q, groups, rt.Pooled(pool), rt.Uninitialized())
	if err != nil {
		return 0, err
	}
	defer peaks.Close()

	if err := kernels.PartialPeaks(q.Over(groups*size).Group(size), peaks, x, int32(x.Len()), rt.Local[T](size)); err != nil {
		return 0, err
	}
	result, err := rt.Download(q, peaks)
	if err != nil {
		return 0, err
	}
	return slices.Max(result), nil
}
