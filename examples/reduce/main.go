// Reduce adds up a million numbers in two passes, through local memory.
//
//	reduce [-n COUNT]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

const (
	groups        = 128 // in the first pass
	preferredSize = 256 // of a group, where the device allows it
)

func main() {
	count := flag.Uint("n", 1_000_003, "how many numbers to add, up to 5 million")
	flag.Parse()
	if err := run(int(*count)); err != nil {
		log.Fatal(err)
	}
}

func run(count int) error {
	// A float32 holds whole numbers exactly up to 2^24, and the total stays below that.
	if count > 5_000_000 {
		return fmt.Errorf("%d numbers are too many to add exactly", count)
	}
	numbers := make([]float32, count)
	want := 0
	for i := range numbers {
		numbers[i] = float32(i % 7)
		want += i % 7
	}

	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	size, err := groupSize(q)
	if err != nil {
		return err
	}
	var got float32
	err = q.Do(context.Background(), func(q *rt.Queue) (err error) {
		got, err = sum(q, numbers, size)
		return err
	})
	if err != nil {
		return err
	}

	if got != float32(want) {
		return fmt.Errorf("got %.0f, want %d", got, want)
	}
	fmt.Printf("in groups of %d, %d numbers add up to %.0f, which is right\n", size, count, got)
	return nil
}

// groupSize returns a group size that the kernel can run with on q's device.
// It is a power of two, because the kernel halves the group at each step.
func groupSize(q *rt.Queue) (int, error) {
	info, err := kernels.ReduceProgram.Kernel("partial_sums").Info(q)
	if err != nil {
		return 0, err
	}
	size := preferredSize
	for size > info.MaxGroupSize {
		size /= 2
	}
	return size, nil
}

// sum adds up the numbers on the device, in groups of size work-items. q is a job's,
// so its buffers need no closing.
func sum(q *rt.Queue, numbers []float32, size int) (float32, error) {
	x, err := rt.Upload(q, numbers, rt.ReadOnly())
	if err != nil {
		return 0, err
	}
	partial, err := rt.NewBuffer[float32](q, groups)
	if err != nil {
		return 0, err
	}
	total, err := rt.NewBuffer[float32](q, 1)
	if err != nil {
		return 0, err
	}

	// Each work-item of a group needs one element of local memory.
	scratch := rt.Local[float32](size)

	// Many groups each add up a share of x. Then one group adds up their sums.
	manyGroups := q.Over(groups * size).Group(size)
	if err := kernels.PartialSums(manyGroups, partial, x, int32(x.Len()), scratch); err != nil {
		return 0, err
	}
	oneGroup := q.Over(size).Group(size)
	if err := kernels.PartialSums(oneGroup, total, partial, groups, scratch); err != nil {
		return 0, err
	}

	result, err := rt.Download(q, total)
	if err != nil {
		return 0, err
	}
	return result[0], nil
}
