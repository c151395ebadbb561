// Variants multiplies matrices with the float and double variants of one tiled
// kernel, and times each by the device's clock.
//
//	variants [-m ROWS] [-n COLUMNS] [-k TERMS]
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

// preferredTile is the side of a tile, where the device allows it.
const preferredTile = 16

type float interface{ float32 | float64 }

// A shape describes the product of an m×k matrix and a k×n matrix.
type shape struct{ m, n, k int }

// A launcher launches the variant of the kernel whose elements are T.
type launcher[T float] func(q rt.Target, c, a, b *rt.Buffer[T], s shape, tile int) error

func main() {
	// None of the defaults is a whole number of tiles.
	m := flag.Uint("m", 300, "rows in the product")
	n := flag.Uint("n", 200, "columns in the product")
	k := flag.Uint("k", 250, "terms in each cell of the product")
	flag.Parse()
	if err := run(shape{m: int(*m), n: int(*n), k: int(*k)}); err != nil {
		log.Fatal(err)
	}
}

func run(s shape) error {
	q, err := rt.Open(rt.Profiling())
	if err != nil {
		return err
	}
	defer q.Close()

	if err := multiply(q, kernels.MatmulF32Program, launchF32, s); err != nil {
		return err
	}
	if !q.Device().Supports("cl_khr_fp64") {
		fmt.Println("float64: skipped, as the device has no doubles")
		return nil
	}
	return multiply(q, kernels.MatmulF64Program, launchF64, s)
}

// launchF32 passes the arguments by name, so that m, n and k cannot be mixed up.
func launchF32(q rt.Target, c, a, b *rt.Buffer[float32], s shape, tile int) error {
	args := kernels.MatMulF32Args{
		C:     c,
		A:     a,
		B:     b,
		M:     int32(s.m),
		N:     int32(s.n),
		K:     int32(s.k),
		Tile:  int32(tile),
		TileA: rt.Local[float32](tile * tile),
		TileB: rt.Local[float32](tile * tile),
	}
	return args.Launch(q)
}

// launchF64 passes the same arguments by position.
func launchF64(q rt.Target, c, a, b *rt.Buffer[float64], s shape, tile int) error {
	cells := rt.Local[float64](tile * tile)
	return kernels.MatMulF64(q, c, a, b, int32(s.m), int32(s.n), int32(s.k), int32(tile), cells, cells)
}

// multiply runs one variant of the kernel, checks the product and prints the time.
func multiply[T float](q *rt.Queue, program *rt.Program, launch launcher[T], s shape) error {
	tile, err := tileSize(q, program)
	if err != nil {
		return err
	}

	left := matrix[T](s.m, s.k)
	a, err := rt.Upload(q, left)
	if err != nil {
		return err
	}
	defer a.Close()

	right := matrix[T](s.k, s.n)
	b, err := rt.Upload(q, right)
	if err != nil {
		return err
	}
	defer b.Close()

	c, err := rt.NewBuffer[T](q, s.m*s.n)
	if err != nil {
		return err
	}
	defer c.Close()

	// Some drivers finish compiling during the first launch, so time the second.
	inTiles := q.Group(tile, tile)
	if err := launch(inTiles, c, a, b, s, tile); err != nil {
		return err
	}
	var done rt.Event
	defer done.Close()
	if err := launch(inTiles.Record(&done), c, a, b, s, tile); err != nil {
		return err
	}
	profile, err := done.Profile()
	if err != nil {
		return err
	}

	product, err := rt.Download(q, c)
	if err != nil {
		return err
	}
	if err := verify(product, left, right, s); err != nil {
		return err
	}
	fmt.Printf("%T: %d×%d times %d×%d in tiles of %d took %v, and the product is right\n",
		T(0), s.m, s.k, s.k, s.n, tile, profile.Run)
	return nil
}

// tileSize returns the side of a square group that the program's kernel can
// run with on q's device.
func tileSize(q *rt.Queue, program *rt.Program) (int, error) {
	info, err := program.Kernel("matmul").Info(q)
	if err != nil {
		return 0, err
	}
	// The device limits each side of a group, and the kernel limits its area.
	sides := q.Device().Info().MaxGroupSizes
	tile := min(preferredTile, sides[0], sides[1])
	for tile*tile > info.MaxGroupSize {
		tile--
	}
	return tile, nil
}

// matrix returns a matrix of small whole numbers, so that products are exact.
func matrix[T float](rows, columns int) []T {
	cells := make([]T, rows*columns)
	for i := range cells {
		cells[i] = T(i*i%11 - 5)
	}
	return cells
}

// verify multiplies left and right in Go, and compares that with product.
func verify[T float](product, left, right []T, s shape) error {
	for row := range s.m {
		for column := range s.n {
			var want T
			for i := range s.k {
				want += left[row*s.k+i] * right[i*s.n+column]
			}
			got := product[row*s.n+column]
			if got != want {
				return fmt.Errorf("row %d, column %d: got %v, want %v", row, column, got, want)
			}
		}
	}
	return nil
}
