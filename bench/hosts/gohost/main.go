// Gohost is the benchmark's host program for generated bindings. Package bench
// describes what it reads and prints.
package main

//go:generate go tool clbindgen kernels.cl

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/clbindgen/clbindgen/rt"
)

// A job repeats one operation, and returns the time taken.
type job func(q *rt.Queue, size, count int) time.Duration

var jobs = map[string]job{
	"four": launchFour, "four-same": launchSame, "thirty": launchThirty, "window": launchWindow,
	"four-using": launchUsing, "gather": launchGather, "round-trip": roundTrip, "threads": threads,
	"threads-shared": threadsShared, "pipeline": runPipeline,
	"write": write, "read": read, "write-pinned": writePinned, "read-pinned": readPinned,
	"vec-add": vecAdd, "allocate": allocateFresh, "allocate-pooled": allocatePooled, "scratch": scratch,
}

func main() {
	q := must(rt.Open())
	fmt.Println(slices.Index(must(rt.Devices()), q.Device()), q.Device().Info().Name)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var name string
		var size, count int
		must(fmt.Sscan(lines.Text(), &name, &size, &count))
		fmt.Println(jobs[name](q, size, count).Nanoseconds())
	}
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "gohost:", err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect[T comparable](got, want T) {
	if got != want {
		check(fmt.Errorf("wrong result: got %v, want %v", got, want))
	}
}

// finish waits for q, and returns the time since start.
func finish(q *rt.Queue, start time.Time) time.Duration {
	check(q.Finish(context.Background()))
	return time.Since(start)
}
