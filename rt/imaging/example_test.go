package imaging_test

import (
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/imaging"
)

func Example() {
	src := image.NewNRGBA(image.Rect(0, 0, 2, 1)) // or from png.Decode
	src.Set(0, 0, color.NRGBA{R: 200, A: 255})

	q, err := rt.Open()
	if err != nil {
		log.Fatal(err)
	}
	img, err := imaging.Upload(q, src, rt.RGBA8)
	if err != nil {
		log.Fatal(err)
	}
	// A kernel would run here.
	if err := img.FillAt(q, rt.Color{B: 1, A: 1}, rt.Box{X: 1, Width: 1, Height: 1}); err != nil {
		log.Fatal(err)
	}
	result, err := imaging.Download(q, img) // ready for png.Encode
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.At(0, 0), result.At(1, 0))
	// Output: {200 0 0 255} {0 0 255 255}
}
