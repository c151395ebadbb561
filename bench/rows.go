package main

import (
	"fmt"
	"time"
)

// A row compares the time of one job with another's.
type row struct {
	name, against     string
	subject, baseline side
	ratios            []float64
}

// A side is one host's job, and its times for one operation.
type side struct {
	host, job string
	size      int
	micros    []float64
}

func rows() []*row {
	versusC := func(name, host, job string, size int) *row {
		return &row{name: name, against: "C", subject: side{host: host, job: job, size: size}, baseline: side{host: cHost, job: job, size: size}}
	}
	const prime, power = 16_777_213, 16_777_216
	oddSize := func(name, host string) *row {
		return &row{name: name, against: "16,777,216 items", subject: side{host: host, job: "vec-add", size: prime}, baseline: side{host: host, job: "vec-add", size: power}}
	}
	all := []*row{
		versusC("launch, 4 arguments", goHost, "four", 0),
		versusC("launch, 30 arguments", goHost, "thirty", 0),
		versusC("launch, 2-D with loops", goHost, "window", 0),
		{name: "launch, Using a program", against: "plain launch",
			subject: side{host: goHost, job: "four-using"}, baseline: side{host: goHost, job: "four"}},
		{name: "launch, checks on the device", against: "proved launch",
			subject: side{host: goHost, job: "gather"}, baseline: side{host: goHost, job: "four"}},
		versusC("launch, no cgo, 4 unchanged", pureHost, "four-same", 0),
		versusC("launch, no cgo, 4 arguments", pureHost, "four", 0),
		versusC("launch, no cgo, 30 arguments", pureHost, "thirty", 0),
		versusC("launch and Finish", goHost, "round-trip", 0),
		versusC("launch on each of 8 queues", goHost, "threads", 8),
		{name: "8 queues read the same weights", against: "a copy each",
			subject: side{host: goHost, job: "threads-shared", size: 8}, baseline: side{host: goHost, job: "threads", size: 8}},
		versusC("pipeline, 16 pieces of 256 KiB", goHost, "pipeline", 256<<10),
		versusC("pipeline, 16 pieces of 4 MiB", goHost, "pipeline", 4<<20),
		versusC("PyOpenCL launch, 4 arguments", pythonHost, "four", 0),
		versusC("PyOpenCL launch, 30 arguments", pythonHost, "thirty", 0),
		versusC("PyOpenCL launch and finish", pythonHost, "round-trip", 0),
		oddSize("guarded kernel, 16,777,213 items", goHost),
		oddSize("guarded kernel in C, no group", cHost),
		{name: "launch on a pooled buffer, 4 MiB", against: "C's launch",
			subject: side{host: goHost, job: "scratch", size: 4 << 20}, baseline: side{host: cHost, job: "four"}},
		{name: "pooled buffer, 16 MiB", against: "new buffer",
			subject: side{host: goHost, job: "allocate-pooled", size: 16 << 20}, baseline: side{host: goHost, job: "allocate", size: 16 << 20}},
	}
	for _, way := range []string{"write", "read"} {
		all = append(all, versusC(way+" pinned, 256 MiB", goHost, way+"-pinned", 256<<20))
		for _, size := range []int{4 << 10, 64 << 10, 1 << 20, 2 << 20, 4 << 20, 8 << 20, 16 << 20, 64 << 20, 256 << 20} {
			all = append(all, versusC(fmt.Sprintf("%s slice, %s", way, sizeText(size)), goHost, way, size))
		}
	}
	return all
}

func sizeText(bytes int) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}

// measure adds pairs of turns, in which each side goes first as often.
func (r *row) measure(h *hosts, rounds int, turn time.Duration) error {
	count, err := r.warmUp(h, turn)
	if err != nil {
		return err
	}
	sides := [2]*side{&r.subject, &r.baseline}
	for range rounds {
		n := len(r.ratios)
		for i := range sides {
			s := sides[(n+i)%2]
			elapsed, err := h.time(s, count)
			if err != nil {
				return err
			}
			s.micros = append(s.micros, float64(elapsed.Nanoseconds())/1e3/float64(count))
		}
		r.ratios = append(r.ratios, r.subject.micros[n]/r.baseline.micros[n])
	}
	return nil
}

// warmUp runs both sides, and returns how many operations fill the slower one's turn.
func (r *row) warmUp(h *hosts, turn time.Duration) (int, error) {
	for count, warm := 1, false; ; warm = true {
		var slowest time.Duration
		for _, s := range []*side{&r.subject, &r.baseline} {
			elapsed, err := h.time(s, count)
			if err != nil {
				return 0, err
			}
			slowest = max(slowest, elapsed)
		}
		if warm && slowest >= turn {
			return count, nil
		}
		if warm {
			count *= 2
		}
	}
}
