// Package search picks the points of a discrete space that are worth measuring next. It
// knows nothing of kernels, and calls no driver.
package search

import (
	"encoding/binary"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

// Axis is a list of settings that are tried together.
type Axis struct {
	// Coordinates has numbers from 0 to 1 for each setting, equally many for all. Settings
	// with close numbers are expected to take similar times.
	Coordinates [][]float64
}

// Space is every combination of one setting from each axis.
type Space []Axis

// Point has the index of a setting for each axis.
type Point []int

// Size returns the number of points, or math.MaxInt if that is less.
func (s Space) Size() int {
	size := 1
	for _, axis := range s {
		if size > math.MaxInt/len(axis.Coordinates) {
			return math.MaxInt
		}
		size *= len(axis.Coordinates)
	}
	return size
}

func (p Point) key() string {
	var b []byte
	for _, i := range p {
		b = binary.AppendUvarint(b, uint64(i))
	}
	return string(b)
}

func (s Space) coordinates(p Point) (all []float64) {
	for i, axis := range s {
		all = append(all, axis.Coordinates[p[i]]...)
	}
	return all
}

// all returns every point, in order.
func (s Space) all() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for n := range s.Size() {
			p := make(Point, len(s))
			for i, axis := range s {
				p[i], n = n%len(axis.Coordinates), n/len(axis.Coordinates)
			}
			if !yield(p) {
				return
			}
		}
	}
}

func (s Space) random(r *rand.Rand) Point {
	p := make(Point, len(s))
	for i, axis := range s {
		p[i] = r.IntN(len(axis.Coordinates))
	}
	return p
}

// neighbour returns p with another setting on one axis: the closest of a few random ones.
func (s Space) neighbour(p Point, r *rand.Rand) Point {
	i := r.IntN(len(s))
	settings := s[i].Coordinates
	moved, least := slices.Clone(p), math.Inf(1)
	for range 1 + min(len(settings)/16, 256) {
		j := r.IntN(len(settings))
		if d := distance(settings[p[i]], settings[j]); j != p[i] && d < least {
			moved[i], least = j, d
		}
	}
	return moved
}

func distance(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return math.Sqrt(sum)
}
