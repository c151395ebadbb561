// Devices draws part of the Mandelbrot set on every device at once. Each takes
// the next band of rows when it is free, so faster ones draw more.
//
//	devices [OUT.png]
package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

const (
	width, height = 880, 240
	rows          = 8 // in a band
	pitch         = 1.0 / 131072
)

var corner = rt.Vec2[float32]{X: -0.7492, Y: 0.1118}

func main() {
	steps, err := drawEverywhere()
	if err == nil {
		err = verify(steps)
	}
	if err == nil && len(os.Args) > 1 {
		err = save(os.Args[1], steps)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func drawEverywhere() ([]uint16, error) {
	devices, err := rt.Devices()
	if err != nil {
		return nil, err
	}
	steps := make([]uint16, width*height)
	faults := make([]error, len(devices))
	var taken atomic.Int32 // Each device starts with a band of its own.
	taken.Store(int32(len(devices) - 1))
	var group sync.WaitGroup
	for i, d := range devices {
		group.Go(func() {
			if bands, err := draw(d, steps, int32(i), &taken); err != nil {
				faults[i] = fmt.Errorf("device %d: %w", i, err)
			} else {
				fmt.Printf("device %d, %s, drew %d bands\n", i, d, bands)
			}
		})
	}
	group.Wait()
	return steps, errors.Join(faults...)
}

func draw(d *rt.Device, steps []uint16, band int32, taken *atomic.Int32) (bands int, err error) {
	q, err := d.Open()
	if err != nil {
		return 0, err
	}
	buffer, err := rt.NewBuffer[uint16](q, width*rows)
	for ; err == nil && band < height/rows; band, bands = taken.Add(1), bands+1 {
		if err = kernels.Mandelbrot(q, buffer, corner, pitch, band*rows, width, rows); err == nil {
			err = buffer.Read(q, steps[band*rows*width:][:rows*width])
		}
	}
	return bands, errors.Join(err, buffer.Close(), q.Close())
}

// verify works out some points of every row in Go. The conversions keep the
// compiler from fusing operations.
func verify(steps []uint16) error {
	for i := 0; i < len(steps); i += 97 {
		cx, cy := corner.X+pitch*float32(i%width), corner.Y+pitch*float32(i/width)
		var x, y float32
		var want uint16
		for ; want < kernels.MaxSteps && float32(x*x)+float32(y*y) <= 4; want++ {
			x, y = float32(x*x)-float32(y*y)+cx, float32(2*x*y)+cy
		}
		if steps[i] != want {
			return fmt.Errorf("pixel (%d, %d) took %d steps, want %d", i%width, i/width, steps[i], want)
		}
	}
	fmt.Printf("drew %d×%d points, which is right\n", width, height)
	return nil
}

func save(name string, steps []uint16) error {
	palette := color.Palette{color.Black}
	for i := range 255 {
		wave := func(phase float64) uint8 { return uint8(127.5 - 127.5*math.Cos(math.Sqrt(float64(i))*0.75+phase)) }
		palette = append(palette, color.RGBA{wave(-2.4), wave(-1.9), wave(-1.2), 255})
	}
	picture := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	for i, n := range steps {
		if n < kernels.MaxSteps {
			picture.Pix[i] = uint8(1 + int(n)*255/kernels.MaxSteps)
		}
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o666)
}
