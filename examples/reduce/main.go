// Reduce adds up a million numbers in two passes, through local memory.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

func main() {
	x, want := make([]float32, 1_000_003), 0
	for i := range x {
		x[i], want = float32(i%7), want+i%7 // small enough for every sum to be exact
	}
	got, err := sum(x)
	if err != nil {
		log.Fatal(err)
	}
	if got != float32(want) {
		log.Fatalf("got %.0f, want %d", got, want)
	}
	fmt.Printf("%d numbers add up to %.0f, which is right\n", len(x), got)
}

func sum(numbers []float32) (float32, error) {
	const groups, size = 128, 64
	q, err := rt.Open()
	if err != nil {
		return 0, err
	}
	x, errX := rt.Upload(q, numbers, rt.ReadOnly())
	partial, errPartial := rt.NewBuffer[float32](q, groups)
	total, errTotal := rt.NewBuffer[float32](q, 1)
	if err := errors.Join(errX, errPartial, errTotal); err != nil {
		return 0, err
	}
	if err := kernels.PartialSums(q.Over(groups*size).Group(size), partial, x, int32(x.Len()), size); err != nil {
		return 0, err
	}
	if err := kernels.PartialSums(q.Over(size).Group(size), total, partial, groups, size); err != nil {
		return 0, err
	}
	result := make([]float32, 1)
	err = total.Read(q, result)
	return result[0], err
}
