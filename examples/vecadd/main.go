// Vecadd adds two vectors on the best device.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	// Do closes the buffers that add makes.
	return q.Do(context.Background(), add)
}

func add(q *rt.Queue) error {
	a, err := rt.Upload(q, []float32{1, 2, 3})
	if err != nil {
		return err
	}
	b, err := rt.Upload(q, []float32{4, 5, 6})
	if err != nil {
		return err
	}

	// The work size comes from the kernel's own test, i < n.
	if err := kernels.VecAdd(q, a, b, int32(a.Len())); err != nil {
		return err
	}
	sum, err := rt.Download(q, a)
	if err != nil {
		return err
	}

	want := []float32{5, 7, 9}
	if !slices.Equal(sum, want) {
		return fmt.Errorf("got %v, want %v", sum, want)
	}
	fmt.Printf("%s: [1 2 3] + [4 5 6] = %v, which is right\n", q.Device(), sum)
	return nil
}
