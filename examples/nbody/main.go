// Nbody lets a cloud of bodies fall together, and checks that it keeps its
// energy. It passes a Go type of its own in a buffer and a generated struct by
// value, and reduces through local memory. The code that launches kernels is in
// simulate.go.
//
//	nbody [-bodies COUNT]
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/examples/nbody/space"
	"github.com/clbindgen/clbindgen/rt"
)

const steps = 100

func main() {
	count := flag.Uint("bodies", 500, "how many bodies there are")
	flag.Parse()
	if err := run(int(*count)); err != nil {
		log.Fatal(err)
	}
}

func run(count int) error {
	q, err := rt.Open()
	if err != nil {
		return err
	}
	defer q.Close()

	size, err := energyGroupSize(q)
	if err != nil {
		return err
	}
	physics := kernels.Physics{Dt: 0.002, Softening: 0.01}
	bodies := cloud(count)

	before, err := totalEnergy(q, bodies, physics, size)
	if err != nil {
		return err
	}
	bodies, err = simulate(q, bodies, physics, steps)
	if err != nil {
		return err
	}
	after, err := totalEnergy(q, bodies, physics, size)
	if err != nil {
		return err
	}

	// The bodies started at rest, so their kinetic energy must have come out of
	// the potential energy, and left the total nearly as it was.
	kinetic := kineticEnergy(bodies)
	drift := float32(math.Abs(float64(after - before)))
	conserved := drift < kinetic/20 // false if nothing moved, or if either is NaN
	if !conserved {
		return fmt.Errorf("the energy went from %g to %g, of which %g is kinetic", before, after, kinetic)
	}
	fmt.Printf("%d bodies gained %.4f of kinetic energy; added up in a group of %d, the total went from %.4f to %.4f, which is right\n",
		count, kinetic, size, before, after)
	return nil
}

// cloud returns bodies at rest in a unit cube, with a total mass of 1.
func cloud(count int) []space.Body {
	random := rand.New(rand.NewPCG(1, 2))
	bodies := make([]space.Body, count)
	for i := range bodies {
		bodies[i] = space.Body{
			Position: space.Vec{X: random.Float32(), Y: random.Float32(), Z: random.Float32()},
			Mass:     1 / float32(count),
		}
	}
	return bodies
}

func kineticEnergy(bodies []space.Body) float32 {
	var sum float32
	for _, b := range bodies {
		sum += b.KineticEnergy()
	}
	return sum
}
