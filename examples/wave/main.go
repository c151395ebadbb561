// Wave drops a stone into two ponds, one of which has a shallow, and draws the
// ripples. One generic function runs it in float32 and in float64, and each result
// is checked against Go. It uses a grid-stride kernel, an optional buffer, a
// reduction and a pool. The code that launches kernels is in simulate.go.
//
//	wave [-size POINTS] [OUT.png]
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"math"

	"github.com/clbindgen/clbindgen/rt"
)

func main() {
	size := flag.Int("size", 240, "points along each side of a pond, from 8 to 1000")
	flag.Parse()
	if err := run(*size, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(size int, output string) error {
	if size < 8 || size > 1000 {
		return fmt.Errorf("a size of %d is not from 8 to 1000", size)
	}
	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	pool, err := rt.NewPool(q, 64<<20)
	if err != nil {
		return err
	}
	defer pool.Close()

	picture, err := runIn[float32](q, pool, size, 1e-3)
	if err != nil {
		return err
	}
	if !q.Device().Info().Double.Supported {
		fmt.Printf("float64: %s does not have it\n", q.Device())
	} else if picture, err = runIn[float64](q, pool, size, 1e-11); err != nil {
		return err
	}
	if output == "" {
		return nil
	}
	return save(output, picture)
}

// runIn simulates both ponds in one precision, and returns a picture of them.
// No height may differ from Go's by more than tolerance times the peak.
func runIn[T float](q *rt.Queue, pool *rt.Pool, size int, tolerance float64) (*image.Paletted, error) {
	picture := newPicture(2, size)
	for panel, withShallow := range []bool{false, true} {
		heights, peak, err := simulate(q, pool, newPond[T](size, withShallow))
		if err != nil {
			return nil, err
		}

		var wantPeak, worst float64
		for i, want := range simulateInGo(newPond[float64](size, withShallow)) {
			wantPeak = max(wantPeak, math.Abs(want))
			worst = max(worst, math.Abs(float64(heights[i])-want))
		}
		worst = max(worst, math.Abs(float64(peak)-wantPeak))
		right := worst <= tolerance*wantPeak // false if there is a NaN
		if !right {
			return nil, fmt.Errorf("%T: a height is off by %g; the peak is %g, and should be %g", peak, worst, peak, wantPeak)
		}
		fmt.Printf("%T: pond %d peaks at %.4f, and is within %.1g of Go, which is right\n", peak, panel+1, peak, worst)
		drawPanel(picture, panel, heights, peak)
	}
	return picture, nil
}
