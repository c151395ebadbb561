package main

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

const largest = 256 << 20

// The memory for transfers is allocated and touched once.
var (
	device *rt.Buffer[byte]
	slice  []byte
	pinned *rt.Pinned[byte]
	pool   *rt.Pool
)

func timeTransfers(q *rt.Queue, count int, transfer func() error) time.Duration {
	if device == nil {
		device, pinned = must(rt.NewBuffer[byte](q, largest)), must(rt.NewPinned[byte](q, largest))
		slice = bytes.Repeat([]byte("12345678"), largest/8)
		check(device.Write(q, slice))
		expect(bytes.Equal(must(rt.Download(q, device)), slice), true)
	}
	start := time.Now()
	for range count {
		check(transfer())
	}
	return time.Since(start)
}

func write(q *rt.Queue, size, count int) time.Duration {
	return timeTransfers(q, count, func() error { return device.Write(q, slice[:size]) })
}

func read(q *rt.Queue, size, count int) time.Duration {
	return timeTransfers(q, count, func() error { return device.Read(q, slice[:size]) })
}

func writePinned(q *rt.Queue, size, count int) time.Duration {
	return timeTransfers(q, count, func() error {
		return errors.Join(device.WriteAsync(q, 0, pinned, 0, size), q.Finish(context.Background()))
	})
}

func readPinned(q *rt.Queue, size, count int) time.Duration {
	return timeTransfers(q, count, func() error {
		return errors.Join(device.ReadAsync(q, 0, pinned, 0, size), q.Finish(context.Background()))
	})
}

func allocateFresh(q *rt.Queue, size, count int) time.Duration {
	return allocate(q, size, count, rt.MemOption{})
}

func allocatePooled(q *rt.Queue, size, count int) time.Duration {
	if pool == nil {
		pool = must(rt.NewPool(q, largest))
	}
	return allocate(q, size, count, rt.Pooled(pool))
}

// allocate times creating a buffer, filling it and closing it.
func allocate(q *rt.Queue, size, count int, from rt.MemOption) time.Duration {
	start := time.Now()
	for range count {
		b := must(rt.NewBuffer[[4]int32](q, size/16, from, rt.Uninitialized()))
		check(errors.Join(b.Fill(q, [4]int32{1, 2, 3, 4}), b.Close(), q.Finish(context.Background())))
	}
	return time.Since(start)
}

var scratchPool *rt.Pool

// scratch times a step of a simulation: taking a buffer from a pool, a launch like that of
// launchFour which writes to it, and closing it.
func scratch(q *rt.Queue, size, count int) time.Duration {
	if scratchPool == nil {
		scratchPool = must(rt.NewPool(q, largest))
	}
	take := func(options ...rt.MemOption) *rt.Buffer[int32] {
		return must(rt.NewBuffer[int32](q, size/4, options...))
	}
	l, from := openLanes(q, 1)[0], rt.Pooled(scratchPool)
	check(errors.Join(take(from).Close(), q.Finish(context.Background()))) // It clears the block.
	start := time.Now()
	for i := range count {
		b, k := take(from, rt.Uninitialized()), i&1
		check(Four(q, b, l.in[k], int32(k+1), int32(k+1)))
		check(b.Close())
	}
	elapsed := finish(q, start)

	// Every step had the same block, so their sum is there.
	expect(scratchPool.Unused(), size)
	b, sum := take(from, rt.Uninitialized()), make([]int32, 1)
	check(errors.Join(b.Read(q, sum), b.Close()))
	expect(sum[0], int32(count+count/2))
	return elapsed
}
