// App stands for a user's program that was written against a release.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/clbindgen/clbindgen/rt"
)

//go:generate go tool clbindgen -binaries binaries -variant F32 -DREAL=float -variant I32 -DREAL=int kernels.cl

// These stop compiling if a generated name or signature changes.
var (
	scale  func(rt.Target, *rt.Buffer[float32], float32, int32) error                   = ScaleF32
	scaleI func(ScaleI32Args, rt.Target) error                                          = ScaleI32Args.Launch
	push   func(rt.Target, *rt.Buffer[Particle], Particle, Pace) error                  = PushF32
	unpack func(rt.Launch, *rt.Buffer[int32], Word, Record) error                       = UnpackF32
	total  func(rt.Launch, *rt.Buffer[int32], *rt.Buffer[int32], rt.Local[int32]) error = TotalF32
	count  func(rt.Target, *rt.Buffer[int32], int32) error                              = CountF32

	_ func(rt.Launch, *rt.Image2D, *rt.Sampler, *rt.Buffer[rt.Vec4[float32]]) error = PickF32

	programs = []*rt.Program{KernelsF32Program, KernelsI32Program}
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	q := must(rt.Open())

	floats, ints := must(rt.Upload(q, []float32{1, 2})), must(rt.Upload(q, []int32{3, 4}))
	check(scale(q, floats, 1.5, 2))
	check(scaleI(ScaleI32Args{X: ints, By: Stride, N: 2}, q))
	fmt.Println("scale", must(rt.Download(q, floats)), must(rt.Download(q, ints)))

	particles := must(rt.NewBuffer[Particle](q, 2))
	check(push(q, particles, Particle{At: rt.Vec3[float32]{Z: 4}}, Fast))
	fmt.Println("push", must(rt.Download(q, particles))[1].At.Z)

	var w Word
	var r Record
	w.SetBits(7)
	r.SetCount(9)
	out := must(rt.NewBuffer[int32](q, 2))
	check(unpack(q.Over(1), out, w, r))
	fmt.Println("unpack", must(rt.Download(q, out)))

	check(total(q.Over(2).Group(2), out, ints, 2))
	check(count(q, out, 3))
	fmt.Println("total and count", must(rt.Download(q, out))[0])

	for _, p := range programs {
		check(p.Build(context.Background(), q))
		info := must(p.Info(q))
		fmt.Println("built from", info.Origin)
		for _, b := range info.Binaries {
			fmt.Println("binary for", b.Target, "used:", b.Used, "error:", b.Err)
		}
	}
}
