// Matmul multiplies matrices with the float and double variants of one tiled
// kernel, and times each by the device's clock.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

const m, n, k = 300, 200, 250 // none is a whole number of tiles

func main() {
	q, err := rt.Open(rt.Profiling())
	if err == nil {
		err = multiply(q, func(q rt.Target, c, a, b *rt.Buffer[float32]) error {
			return kernels.MatMulF32Args{C: c, A: a, B: b, M: m, N: n, K: k}.Launch(q)
		})
	}
	if err == nil && q.Device().Supports("cl_khr_fp64") {
		err = multiply(q, func(q rt.Target, c, a, b *rt.Buffer[float64]) error {
			return kernels.MatMulF64(q, c, a, b, m, n, k)
		})
	}
	if err != nil {
		log.Fatal(err)
	}
}

// matrix holds small whole numbers, so that products are exact.
func matrix[T float32 | float64](rows, columns int) []T {
	cells := make([]T, rows*columns)
	for i := range cells {
		cells[i] = T(i*i%11 - 5)
	}
	return cells
}

func multiply[T float32 | float64](q *rt.Queue, launch func(q rt.Target, c, a, b *rt.Buffer[T]) error) error {
	left, right := matrix[T](m, k), matrix[T](k, n)
	a, errA := rt.Upload(q, left)
	b, errB := rt.Upload(q, right)
	c, errC := rt.NewBuffer[T](q, m*n)
	if err := errors.Join(errA, errB, errC); err != nil {
		return err
	}
	var done rt.Event
	for range 2 { // Some drivers finish compiling during the first launch.
		if err := launch(q.Record(&done), c, a, b); err != nil {
			return err
		}
	}
	profile, errProfile := done.Profile()
	product, err := rt.Download(q, c)
	if err := errors.Join(errProfile, err); err != nil {
		return err
	}

	for cell, got := range product {
		var want T
		for i := range k {
			want += left[cell/n*k+i] * right[i*n+cell%n]
		}
		if got != want {
			return fmt.Errorf("row %d, column %d: got %v, want %v", cell/n, cell%n, got, want)
		}
	}
	fmt.Printf("%T: %d×%d times %d×%d in %v, which is right\n", product[0], m, k, k, n, profile.Run)
	return nil
}
