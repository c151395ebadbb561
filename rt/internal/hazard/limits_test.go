package hazard

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

type allocation uint64

func (a allocation) Extent() command.Extent {
	return command.Extent{Handle: 1, Allocation: uint64(a), Size: 1 << 30}
}

// workloads give the fill that is command i of a program that never waits.
var workloads = map[string]struct {
	outOfOrder bool
	at         func(i int) command.Place
}{
	"one range":             {false, func(int) command.Place { return command.Place{Of: allocation(1)} }},
	"new ranges":            {false, func(i int) command.Place { return command.Place{Of: allocation(1)}.Plus(i) }},
	"new buffers":           {false, func(i int) command.Place { return command.Place{Of: allocation(i)} }},
	"new ranges, unordered": {true, func(i int) command.Place { return command.Place{Of: allocation(1)}.Plus(i) }},
}

func fill(t testing.TB, m *monitor, at command.Place) {
	queued := func(*command.Command) (*event.Event, error) { return nil, nil }
	if _, err := m.Submit(&command.Command{Kind: command.FillBuffer, Dst: at, Size: [3]int{1}}, queued); err != nil {
		t.Fatal(err)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for name, w := range workloads {
		m := &monitor{tracker: trackerOf(new(event.Context)), outOfOrder: w.outOfOrder}
		for i := range 3*maxAge - 1 {
			fill(t, m, w.at(i))
		}
		kept := 0
		for _, history := range m.tracker.histories {
			require.LessOrEqual(t, len(history), maxHistory, name)
			kept += len(history)
		}
		require.LessOrEqual(t, kept, 2*maxAge, name)
		for range 100 {
			m.Lend()() // Each adds a gate.
		}
		require.LessOrEqual(t, len(m.all.gates), maxGates, name)
		require.LessOrEqual(t, len(m.tracker.timeline.chains), maxChains, name)
	}
}

func BenchmarkSubmit(b *testing.B) {
	for name, w := range workloads {
		b.Run(name, func(b *testing.B) {
			m := &monitor{tracker: trackerOf(new(event.Context)), outOfOrder: w.outOfOrder}
			for i := 0; b.Loop(); i++ {
				fill(b, m, w.at(i))
			}
		})
	}
}

func TestRegionsAgreeWithListingTheirPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomBox := func() (r region, places []int) {
		start, size := random.IntN(40), [3]int{1 + random.IntN(4), 1 + random.IntN(4), 1 + random.IntN(3)}
		row := size[0] + random.IntN(8)
		plane := row * (size[1] + random.IntN(3))
		for i := range volume(size) {
			places = append(places, start+i%size[0]+i/size[0]%size[1]*row+i/(size[0]*size[1])*plane)
		}
		return box(start, size, row, plane), places
	}
	for range 20_000 {
		a, inA := randomBox()
		b, inB := randomBox()
		both := slices.DeleteFunc(inA, func(place int) bool { return !slices.Contains(inB, place) })
		first, overlap := firstInBoth(a, b)
		require.Equal(t, len(both) > 0, overlap, "%v and %v", a, b)
		if overlap {
			require.Equal(t, both[0], first, "%v and %v", a, b)
		}
		if a.covers(b) {
			require.Equal(t, inB, both, "%v and %v", a, b)
		}
	}
}
