// Filter blurs a picture with an image kernel and a sampler:
//
//	filter IN.png OUT.png
package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"log"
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
	data, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	sharp, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	soft, err := blur(sharp)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := errors.Join(verify(soft, sharp), png.Encode(&encoded, soft)); err != nil {
		return err
	}
	fmt.Printf("blurred %v pixels, which is right\n", soft.Bounds().Size())
	return os.WriteFile(out, encoded.Bytes(), 0o666)
}

func blur(picture image.Image) (image.Image, error) {
	q, err := rt.Open()
	if err != nil {
		return nil, err
	}
	size := picture.Bounds().Size()
	src, errSrc := imaging.Upload(q, picture, rt.RGBA8, imaging.Premultiplied())
	dst, errDst := rt.NewImage2D(q, rt.RGBA8, size.X, size.Y)
	edges, errEdges := rt.NewSampler(q, rt.Sampling{Address: rt.AddressClampToEdge})
	if err := errors.Join(errSrc, errDst, errEdges); err != nil {
		return nil, err
	}
	if err := kernels.Blur(q, dst, src, edges, radius, int32(size.X), int32(size.Y)); err != nil {
		return nil, err
	}
	return imaging.Download(q, dst, imaging.Premultiplied())
}

// verify blurs the red along a diagonal in Go, and compares.
func verify(soft, sharp image.Image) error {
	const side = 2*radius + 1
	size := sharp.Bounds().Size()
	for at := range min(size.X, size.Y) {
		sum := 0
		for i := range side * side {
			r, _, _, _ := sharp.At(min(max(at+i%side-radius, 0), size.X-1), min(max(at+i/side-radius, 0), size.Y-1)).RGBA()
			sum += int(r)
		}
		got, _, _, _ := soft.At(at, at).RGBA()
		if want := sum / (side * side); max(int(got)-want, want-int(got)) > 2*0x101 {
			return fmt.Errorf("pixel (%d, %d) has red %d, want %d", at, at, got, want)
		}
	}
	return nil
}
