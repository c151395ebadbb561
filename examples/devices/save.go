package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"

	"github.com/clbindgen/clbindgen/examples/kernels"
)

// shades is the number of colors for points that escape.
const shades = 255

// save writes p as a PNG file. Points that never escape are black.
func save(name string, p picture) error {
	img := image.NewPaletted(image.Rect(0, 0, p.width, p.height), palette())
	for i, steps := range p.steps {
		if steps < kernels.MaxSteps {
			img.Pix[i] = uint8(1 + int(steps)*shades/kernels.MaxSteps)
		}
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o666)
}

// palette returns black, and then shades whose red, green and blue rise and
// fall out of step with each other.
func palette() color.Palette {
	colors := color.Palette{color.Black}
	for i := range shades {
		angle := 0.75 * math.Sqrt(float64(i))
		colors = append(colors, color.RGBA{R: wave(angle - 2.4), G: wave(angle - 1.9), B: wave(angle - 1.2), A: 255})
	}
	return colors
}

// wave swings between 0 and 255 as the angle grows.
func wave(angle float64) uint8 {
	return uint8(127.5 - 127.5*math.Cos(angle))
}
