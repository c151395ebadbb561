// Nbody lets a cloud of bodies fall together, and checks that it keeps its
// energy. It passes structs in a buffer and by value, and reduces through local
// memory. All of its OpenCL host code is in simulate.go.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	bodies := make([]kernels.Body, 500)
	for i := range bodies {
		at := rt.Vec3[float32]{X: random.Float32(), Y: random.Float32(), Z: random.Float32()}
		bodies[i] = kernels.Body{Position: at, Mass: 1 / float32(len(bodies))}
	}
	physics := kernels.Physics{Dt: 0.002, Softening: 0.01}

	q, err := rt.Open()
	if err != nil {
		log.Fatal(err)
	}
	before, errBefore := simulate(q, bodies, physics, 0)
	after, err := simulate(q, bodies, physics, 100)
	if err := errors.Join(errBefore, err); err != nil {
		log.Fatal(err)
	}

	var kinetic float32
	for _, b := range bodies {
		v := b.Velocity
		kinetic += b.Mass * (v.X*v.X + v.Y*v.Y + v.Z*v.Z) / 2
	}
	// They started at rest, so the motion must have come out of the potential.
	if drift := float32(math.Abs(float64(after - before))); !(kinetic > 0 && drift < kinetic/20) {
		log.Fatalf("the energy went from %g to %g, of which %g is kinetic", before, after, kinetic)
	}
	fmt.Printf("%d bodies gained %.4f of kinetic energy, and the total went from %.4f to %.4f, which is right\n", len(bodies), kinetic, before, after)
}
