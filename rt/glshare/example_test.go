package glshare_test

import (
	"log"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/glshare"
)

func Example() {
	// These come from the program's OpenGL binding.
	var context, display uintptr
	var name uint32
	const glTexture2D = 0x0DE1

	q, err := glshare.Open(glshare.GLX(context, display))
	if err != nil {
		log.Fatal(err)
	}
	screen, err := glshare.Texture[*rt.Image2D](q, glTexture2D, name, 0, glshare.WriteOnly)
	if err != nil {
		log.Fatal(err)
	}
	// For each frame, after glFinish:
	err = glshare.With(q, func() error { return screen.Fill(q, rt.Color{B: 1, A: 1}) }, screen)
	if err != nil {
		log.Fatal(err)
	}
}
