// Vecadd adds two vectors on the best device.
package main

import (
	"fmt"
	"log"
	"slices"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

func main() {
	q, err := rt.Open()
	check(err)
	a, err := rt.Upload(q, []float32{1, 2, 3})
	check(err)
	b, err := rt.Upload(q, []float32{4, 5, 6})
	check(err)
	check(kernels.VecAdd(q, a, b, 3))
	sum, err := rt.Download(q, a)
	check(err)

	if want := []float32{5, 7, 9}; !slices.Equal(sum, want) {
		log.Fatalf("got %v, want %v", sum, want)
	}
	fmt.Printf("%s: [1 2 3] + [4 5 6] = %v, which is right\n", q.Device(), sum)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
