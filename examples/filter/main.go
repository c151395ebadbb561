// Filter blurs a picture with an image kernel and a sampler:
//
//	filter IN.png OUT.png
package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log"
	"math"
	"os"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/imaging"
)

const radius = 3

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: filter IN.png OUT.png")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(in, out string) error {
	sharp, err := load(in)
	if err != nil {
		return err
	}

	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	soft, err := blur(q, sharp)
	if err != nil {
		return err
	}
	if err := verify(soft, sharp); err != nil {
		return err
	}
	fmt.Printf("blurred %v pixels, which is right\n", soft.Bounds().Size())
	return save(out, soft)
}

// blur blurs a picture on the device. Colors are multiplied by their alpha
// there, so that a transparent pixel does not tint its neighbours.
func blur(q *rt.Queue, picture image.Image) (image.Image, error) {
	src, err := imaging.Upload(q, picture, rt.RGBA8, imaging.Premultiplied())
	if err != nil {
		return nil, err
	}
	defer src.Close()

	size := picture.Bounds().Size()
	dst, err := rt.NewImage2D(q, rt.RGBA8, size.X, size.Y)
	if err != nil {
		return nil, err
	}
	defer dst.Close()

	edges, err := rt.NewSampler(q, rt.Sampling{Address: rt.AddressClampToEdge})
	if err != nil {
		return nil, err
	}
	defer edges.Close()

	if err := kernels.Blur(q, dst, src, edges, radius, int32(size.X), int32(size.Y)); err != nil {
		return nil, err
	}
	return imaging.Download(q, dst, imaging.Premultiplied())
}

// verify blurs the red channel along a diagonal in Go, and compares.
func verify(soft, sharp image.Image) error {
	// Go's colors have 16 bits, and the device's 8. Allow two of its steps.
	const tolerance = 2 * 0x101

	size := sharp.Bounds().Size()
	for i := range min(size.X, size.Y) {
		got := red(soft, i, i)
		want := averageRed(sharp, i, i)
		if math.Abs(got-want) > tolerance {
			return fmt.Errorf("pixel (%d, %d) has red %.0f, want %.0f", i, i, got, want)
		}
	}
	return nil
}

// averageRed averages the square of pixels within radius of (x, y).
func averageRed(picture image.Image, x, y int) float64 {
	const side = 2*radius + 1
	var sum float64
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			sum += red(picture, x+dx, y+dy)
		}
	}
	return sum / (side * side)
}

// red returns a pixel's red. Like the sampler, it clamps x and y to the edges.
func red(picture image.Image, x, y int) float64 {
	size := picture.Bounds().Size()
	x = min(max(x, 0), size.X-1)
	y = min(max(y, 0), size.Y-1)
	r, _, _, _ := picture.At(x, y).RGBA()
	return float64(r)
}

func load(name string) (image.Image, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	picture, err := png.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return picture, nil
}

func save(name string, picture image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o666)
}
