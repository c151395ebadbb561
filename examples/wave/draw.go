package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
)

const (
	shades = 15 // above the level of still water, and as many below it
	gap    = 8  // pixels between panels
)

// newPicture returns a white picture with room for some square panels in a row.
func newPicture(panels, size int) *image.Paletted {
	colors := color.Palette{color.White}
	for shade := -shades; shade <= shades; shade++ {
		light := float64(shade+shades) / (2 * shades)
		colors = append(colors, color.RGBA{R: uint8(240 * light * light * light), G: uint8(15 + 240*light*light), B: uint8(50 + 205*light), A: 255})
	}
	return image.NewPaletted(image.Rect(0, 0, panels*(size+gap)-gap, size), colors)
}

// drawPanel draws troughs dark and crests light.
func drawPanel[T float](picture *image.Paletted, panel int, heights []T, peak T) {
	size := picture.Rect.Dy()
	for i, height := range heights {
		shade := math.Round(shades * math.Tanh(2.5*float64(height/peak)))
		picture.SetColorIndex(panel*(size+gap)+i%size, i/size, uint8(1+shades+shade))
	}
}

// save writes a PNG file.
func save(name string, picture image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o666)
}
