package main

import (
	"math"
	"slices"
)

// courant is the distance, in points, that a wave in open water travels in one
// step. Above 1/√2 the simulation would be unstable.
const courant = 0.5

// pond is a square of water, and how long to watch it.
type pond[T float] struct {
	width, height int
	steps         int
	start         []T // the height of each point, row by row
	speed         []T // of waves at each point, or nil if all of it is open water
}

// newPond returns a pond into which a stone has just fallen. It may have a round
// shallow, where waves are slower, and which therefore focuses them like a lens.
func newPond[T float](size int, withShallow bool) pond[T] {
	p := pond[T]{width: size, height: size, steps: size * 3 / 2}
	for i := range size * size {
		x, y := float64(i%size)/float64(size), float64(i/size)/float64(size)

		r := math.Hypot(x-0.25, y-0.5)
		p.start = append(p.start, T(math.Cos(130*r)*math.Exp(-250*r*r)))

		if withShallow {
			depth := min(math.Hypot(x-0.58, y-0.5)/0.2, 1)
			p.speed = append(p.speed, T(0.6+0.4*depth*depth))
		}
	}
	return p
}

// simulateInGo does what the kernel does, in double precision.
func simulateInGo(p pond[float64]) []float64 {
	before, now := slices.Clone(p.start), slices.Clone(p.start)
	for range p.steps {
		next := make([]float64, len(now))
		for y := 1; y < p.height-1; y++ {
			for x := 1; x < p.width-1; x++ {
				i, c := y*p.width+x, courant
				if p.speed != nil {
					c *= p.speed[i]
				}
				curvature := now[i-1] + now[i+1] + now[i-p.width] + now[i+p.width] - 4*now[i]
				next[i] = 2*now[i] - before[i] + c*c*curvature
			}
		}
		before, now = now, next
	}
	return now
}
