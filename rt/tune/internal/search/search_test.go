package search

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// grid has so many axes, each of evenly spaced settings.
func grid(axes, settings int) Space {
	var axis Axis
	for i := range settings {
		axis.Coordinates = append(axis.Coordinates, []float64{float64(i) / float64(settings-1)})
	}
	return slices.Repeat(Space{axis}, axes)
}

// valley is 1 at its best, and fails in one corner.
func valley(at []float64) float64 {
	if at[0]+at[1] > 1.7 {
		return math.Inf(1)
	}
	time := 1 + 4*(at[0]-at[1])*(at[0]-at[1])
	for _, x := range at {
		time += 2 * (x - 2.0/3) * (x - 2.0/3)
	}
	return time
}

// explore returns the best time among some points, and how many were different.
func explore(space Space, seed uint64, trials int) (best float64, distinct int) {
	s, seen, best := New(space, seed), map[string]bool{}, math.Inf(1)
	for range trials / 4 {
		for _, p := range s.Next(4) {
			time := valley(space.coordinates(p))
			s.Record(p, time)
			seen[p.key()], best = true, min(best, time)
		}
	}
	return best, len(seen)
}

func TestFindsTheBestInAQuarterOfTheSpace(t *testing.T) {
	for seed := range uint64(10) {
		best, distinct := explore(grid(4, 4), seed, 64)
		require.InDelta(t, 1, best, 1e-9, "seed %d", seed)
		require.Equal(t, 64, distinct)
	}
}

func TestSpaceThatIsTooLargeToList(t *testing.T) {
	best, _ := explore(grid(8, 7), 1, 200)
	require.Less(t, best, 1.2)
	require.Equal(t, math.MaxInt, grid(40, 7).Size())
}

func TestEndsWhenAllAreTried(t *testing.T) {
	_, distinct := explore(grid(2, 5), 1, 40)
	require.Equal(t, 25, distinct)
}
