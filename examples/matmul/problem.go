package main

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/clbindgen/clbindgen/rt"
)

// A problem is two matrices of n by n cells on the device, and room for their product.
type problem struct {
	n       int
	a, b, c *rt.Buffer[float32]
	// Multiplying the matrices in Go would take long. So the product is checked by what it
	// makes of one random vector, which must be what a makes of what b makes of it.
	vector, want []float64
}

func newProblem(q *rt.Queue, n int) (*problem, error) {
	if n < 1 || n > 16384 {
		return nil, errors.New("the size must be from 1 to 16384")
	}
	a, b := wholeNumbers[float32](n*n, 4), wholeNumbers[float32](n*n, 4)
	p := &problem{n: n, vector: wholeNumbers[float64](n, 1000)}
	p.want = apply(a, apply(b, p.vector))

	var errA, errB, errC error
	p.a, errA = rt.Upload(q, a)
	p.b, errB = rt.Upload(q, b)
	p.c, errC = rt.NewBuffer[float32](q, n*n)
	if err := errors.Join(errA, errB, errC); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *problem) Close() error { return errors.Join(p.a.Close(), p.b.Close(), p.c.Close()) }

// wholeNumbers returns random ones from 1 to most, whose sums and products are exact.
func wholeNumbers[T float32 | float64](count, most int) []T {
	numbers := make([]T, count)
	for i := range numbers {
		numbers[i] = T(1 + rand.IntN(most))
	}
	return numbers
}

// apply returns a square matrix times a vector.
func apply(matrix []float32, vector []float64) []float64 {
	result := make([]float64, len(vector))
	for row := range result {
		for column, x := range vector {
			result[row] += float64(matrix[row*len(vector)+column]) * x
		}
	}
	return result
}

// check returns an error unless c holds the product.
func (p *problem) check(q *rt.Queue) error {
	product, err := rt.Download(q, p.c)
	if err != nil {
		return err
	}
	for row, got := range apply(product, p.vector) {
		if got != p.want[row] {
			return fmt.Errorf("row %d of the product is wrong", row)
		}
	}
	return nil
}
