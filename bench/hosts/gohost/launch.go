package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

// A lane is a queue with two sets of buffers, for launches to alternate between.
type lane struct {
	q       *rt.Queue
	out, in [2]*rt.Buffer[int32]
}

var lanes []*lane

// openLanes returns n lanes, which are kept for later jobs.
func openLanes(q *rt.Queue, n int) []*lane {
	for len(lanes) < n {
		l := &lane{q: q}
		if len(lanes) > 0 {
			l.q = must(q.Device().Open())
		}
		for k := range 2 {
			l.out[k], l.in[k] = must(rt.NewBuffer[int32](l.q, 2)), must(rt.NewBuffer[int32](l.q, 2))
		}
		lanes = append(lanes, l)
	}
	return lanes[:n]
}

// verify checks the sum of the steps that have run, and starts it again.
func (l *lane) verify(sum int) {
	expect(must(rt.Download(l.q, l.out[0]))[0]+must(rt.Download(l.q, l.out[1]))[0], int32(sum))
	check(errors.Join(l.out[0].Fill(l.q, 0), l.out[1].Fill(l.q, 0), l.q.Finish(context.Background())))
}

func (l *lane) four(i int) {
	k := i & 1
	check(Four(l.q, l.out[k], l.in[k], int32(k+1), int32(k+1)))
}

func launchFour(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(count + count/2)
	start := time.Now()
	for i := range count {
		l.four(i)
	}
	return finish(q, start)
}

func launchGather(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(count + count/2)
	start := time.Now()
	for i := range count {
		k := i & 1
		check(Gather(l.q, l.out[k], l.in[k], int32(k+1), int32(k+1)))
	}
	return finish(q, start)
}

var withOption = must(KernelsProgram.With("-DUNUSED=1"))

func launchUsing(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(count + count/2)
	start := time.Now()
	for i := range count {
		k := i & 1
		check(Four(l.q.Using(withOption), l.out[k], l.in[k], int32(k+1), int32(k+1)))
	}
	return finish(q, start)
}

func launchSame(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(2 * count)
	start := time.Now()
	for range count {
		l.four(1)
	}
	return finish(q, start)
}

func launchThirty(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(count + count/2)
	start := time.Now()
	for i := range count {
		k := i & 1
		p, f, n := l.in[k], float32(k), int32(k+1)
		check(Thirty(q, l.out[k], p, p, p, p, p, p, p, p, p, f, f, f, f, f, f, f, f, f, f, n, n, n, n, n, n, n, n, n, n))
	}
	return finish(q, start)
}

// launchWindow alternates between images of 1 × 2 and 2 × 1 pixels.
func launchWindow(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(count + count/2)
	start := time.Now()
	for i := range count {
		k := int32(i & 1)
		check(Window(q, l.out[k], l.in[k], k+1, k, k+1, 2-k))
	}
	return finish(q, start)
}

func roundTrip(q *rt.Queue, _, count int) time.Duration {
	l := openLanes(q, 1)[0]
	defer l.verify(count + count/2)
	start := time.Now()
	for i := range count {
		l.four(i)
		check(q.Finish(context.Background()))
	}
	return time.Since(start)
}

func threads(q *rt.Queue, size, count int) time.Duration {
	return launchOnEach(openLanes(q, size), count)
}

// threadsShared is threads, but all the queues read the same input.
func threadsShared(q *rt.Queue, size, count int) time.Duration {
	var sharing []*lane
	for _, l := range openLanes(q, size) {
		sharing = append(sharing, &lane{q: l.q, out: l.out, in: lanes[0].in})
	}
	return launchOnEach(sharing, count)
}

func launchOnEach(all []*lane, count int) time.Duration {
	var group sync.WaitGroup
	start := time.Now()
	for _, l := range all {
		defer l.verify(count + count/2)
		group.Go(func() {
			for i := range count {
				l.four(i)
			}
			finish(l.q, start)
		})
	}
	group.Wait()
	return time.Since(start)
}

func vecAdd(q *rt.Queue, size, count int) time.Duration {
	a, b := must(rt.NewBuffer[float32](q, size)), must(rt.NewBuffer[float32](q, size))
	check(errors.Join(b.Fill(q, 1), VecAdd(q, a, b, int32(size)), q.Finish(context.Background())))
	start := time.Now()
	for range count {
		check(VecAdd(q, a, b, int32(size)))
	}
	elapsed, last := finish(q, start), make([]float32, 1)
	check(errors.Join(a.ReadAt(q, last, size-1), a.Close(), b.Close()))
	expect(last[0], float32(count+1))
	return elapsed
}
