// Devices draws part of the Mandelbrot set on every device at once. Each takes
// the next band of rows when it is free, so faster ones draw more.
//
//	devices [-width POINTS] [-height POINTS] [OUT.png]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

const (
	bandRows = 8            // rows that a device draws at a time
	pitch    = 1.0 / 131072 // the distance between neighbouring points
)

// corner is the first point of the picture.
var corner = rt.Vec2[float32]{X: -0.7492, Y: 0.1118}

// A picture holds, row by row, the steps that each point takes to escape.
type picture struct {
	width, height int
	steps         []uint16
}

func main() {
	width := flag.Uint("width", 880, "points in a row")
	height := flag.Uint("height", 240, "points in a column")
	flag.Parse()
	if err := run(int(*width), int(*height), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(width, height int, out string) error {
	p := picture{width: width, height: height, steps: make([]uint16, width*height)}
	if err := drawEverywhere(p); err != nil {
		return err
	}
	if err := verify(p); err != nil {
		return err
	}
	fmt.Printf("drew %d×%d points, which is right\n", width, height)
	if out == "" {
		return nil
	}
	return save(out, p)
}

// drawEverywhere draws p with one goroutine for each device, and returns the
// errors of all that fail.
func drawEverywhere(p picture) error {
	devices, err := rt.Devices()
	if err != nil {
		return err
	}

	// Device i starts with band i, and the bands after those go to whichever
	// device asks first.
	var lastTaken atomic.Int32
	lastTaken.Store(int32(len(devices) - 1))
	nextBand := func() int { return int(lastTaken.Add(1)) }

	errs := make([]error, len(devices))
	var group sync.WaitGroup
	for i, d := range devices {
		group.Go(func() {
			drawn, err := draw(d, p, i, nextBand)
			if err != nil {
				errs[i] = fmt.Errorf("device %d: %w", i, err)
				return
			}
			fmt.Printf("device %d, %s, drew %d bands\n", i, d, drawn)
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// draw draws bands of p on one device until none is left, and returns how many
// it drew.
func draw(d *rt.Device, p picture, firstBand int, nextBand func() int) (int, error) {
	q, err := d.Open()
	if err != nil {
		return 0, err
	}
	defer q.Close()

	buffer, err := rt.NewBuffer[uint16](q, p.width*bandRows)
	if err != nil {
		return 0, err
	}
	defer buffer.Close()

	drawn := 0
	for band := firstBand; band*bandRows < p.height; band = nextBand() {
		top := band * bandRows
		rows := min(bandRows, p.height-top)
		if err := kernels.Mandelbrot(q, buffer, corner, pitch, int32(top), int32(p.width), int32(rows)); err != nil {
			return 0, err
		}
		if err := buffer.Read(q, p.steps[top*p.width:(top+rows)*p.width]); err != nil {
			return 0, err
		}
		drawn++
	}
	return drawn, nil
}

// verify works out every 97th point in Go, and compares.
func verify(p picture) error {
	for i := 0; i < len(p.steps); i += 97 {
		x, y := i%p.width, i/p.width
		want := stepsToEscape(corner.X+pitch*float32(x), corner.Y+pitch*float32(y))
		if p.steps[i] != want {
			return fmt.Errorf("pixel (%d, %d) took %d steps, want %d", x, y, p.steps[i], want)
		}
	}
	return nil
}

// stepsToEscape counts in Go what the kernel counts on the device. The
// conversions keep the compiler from fusing a multiplication with an addition,
// which would round differently.
func stepsToEscape(cx, cy float32) uint16 {
	var x, y float32
	for step := range uint16(kernels.MaxSteps) {
		xx, yy := float32(x*x), float32(y*y)
		if xx+yy > 4 {
			return step
		}
		x, y = xx-yy+cx, float32(2*x*y)+cy
	}
	return kernels.MaxSteps
}
