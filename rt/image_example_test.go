package rt_test

import (
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/rt"
)

func ExampleUploadImage2D() {
	q, err := rt.Open()
	if err != nil {
		log.Fatal(err)
	}
	in, err := rt.UploadImage2D(q, rt.RGBAFloat, 2, 1, []float32{0.1, 0.2, 0.3, 1, 4, 5, 6, 1})
	if err != nil {
		log.Fatal(err)
	}
	out, err := rt.NewImage2D(q, rt.RGBAFloat, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	if err := twice(q.Over2D(2, 1), out, in); err != nil { // a kernel's binding
		log.Fatal(err)
	}
	fmt.Println(rt.DownloadImage[rt.Vec4[float32]](q, out))
	// Output: [{0.2 0.4 0.6 2} {8 10 12 2}] <nil>
}

func ExampleImageOf_FillAt() {
	q, err := rt.Open()
	if err != nil {
		log.Fatal(err)
	}
	img, err := rt.NewImage2D(q, rt.R8, 3, 2)
	if err != nil {
		log.Fatal(err)
	}
	if err := img.FillAt(q, rt.Color{R: 1}, rt.Box{X: 1, Y: 1, Width: 2, Height: 1}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rt.DownloadImage[byte](q, img))
	// Output: [0 0 0 0 255 255] <nil>
}
