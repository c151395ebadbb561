package device

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// Every item runs once, and none past the end, though no group divides the sizes.
func TestGuards(t *testing.T) {
	q := open(t)
	for name, c := range map[string]struct {
		items  int
		launch func(hits *rt.Buffer[int32]) error
	}{
		"1-D":           {1009, func(b *rt.Buffer[int32]) error { return Count1(q, b, 1009) }},
		"2-D":           {37 * 11, func(b *rt.Buffer[int32]) error { return Count2(q, b, 37, 11) }},
		"3-D":           {19 * 5 * 7, func(b *rt.Buffer[int32]) error { return Count3(q, b, 19, 5, 7) }},
		"given group":   {13, func(b *rt.Buffer[int32]) error { return Count1(q.Group(8), b, 13) }},
		"caller's size": {8, func(b *rt.Buffer[int32]) error { return Count1(q.Over(8).Offset(0).Group(8), b, 1009) }},
		"narrow id":     {251, func(b *rt.Buffer[int32]) error { return CountSmall(q.Group(8), b, 251) }},
		"empty":         {0, func(b *rt.Buffer[int32]) error { return Count2(q, b, 37, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			hits := upload(t, q, make([]int32, 2000)...)
			require.NoError(t, c.launch(hits))
			want := append(slices.Repeat([]int32{1}, c.items), make([]int32, 2000-c.items)...)
			require.Equal(t, want, download(t, q, hits))
		})
	}
	hits := upload(t, q, make([]int32, 300)...)
	require.ErrorIs(t, Count1(q, hits, -1), rt.ErrArgument)
	require.ErrorIs(t, Count3(q, hits, 1, 1, math.MaxUint64), rt.ErrArgument)
	require.ErrorContains(t, CountSmall(q.Group(100), hits, 251), "overflows the type of the kernel's id")
}

func TestDirectives(t *testing.T) {
	q := open(t)
	out := upload[int32](t, q, 0, 0, 0, 0)
	require.NoError(t, Tiled(q, out, 9, 3))
	require.Equal(t, []int32{12, 6, Tile, 2}, download(t, q, out))
	require.NoError(t, Tiled(q.Over2D(2, 5).Group(2, 1), out, 9, 3))
	require.Equal(t, []int32{2, 5, 2, 1}, download(t, q, out))
	require.NoError(t, Required(q.Over2D(4, 9), out))
	require.Equal(t, []int32{4, 9, 2, 3}, download(t, q, out))
	require.NoError(t, Product(q.Group(1), out, 6, 7, 2, 0.1))
	require.Equal(t, []int32{21, 1, 1, 1}, download(t, q, out))

	for want, err := range map[string]error{
		"requires len(out) >= 4":                      Tiled(q, upload[int32](t, q, 0), 9, 3),
		"requires w > 0 && 100 / w > 1":               Tiled(q, out, 0, 3),
		"requires limit <= 0.1":                       Product(q, out, 1, 1, 1, float32(math.NaN())),
		"cannot compute the work size: c is 0":        Product(q, out, 1, 1, 0, 0),
		"the work size: b does not fit in a long":     Product(q, out, 1, math.MaxUint64, 1, 0),
		"the work size: a * b does not fit in a long": Product(q, out, 1<<32, 1<<32, 1, 0),
	} {
		require.ErrorIs(t, err, rt.ErrArgument)
		require.ErrorContains(t, err, want)
	}
}

func TestDirectivesMixTypes(t *testing.T) {
	q := open(t)
	out := upload[int32](t, q, 0, 0, 0, 0)
	require.NoError(t, MixedNumbers(q.Group(1), out, 0.25, 0.5, 1, math.MaxUint64))
	require.Equal(t, []int32{2, 16, 1, 1}, download(t, q, out))

	for want, err := range map[string]error{
		"f < d":               MixedNumbers(q, out, 0.5, 0.5, 1, 6),
		"n * d >= 1.0 / 2":    MixedNumbers(q, out, 0.25, 0.49, 1, 6),
		"f < 1e300 && -f < 0": MixedNumbers(q, out, 0, 0.5, 1, 6),
		"big > 5":             MixedNumbers(q, out, 0.25, 0.5, 1, 5),
	} {
		require.ErrorContains(t, err, "requires "+want)
	}
}

func TestLaunchesAllocateNothing(t *testing.T) {
	q := open(t)
	ints, bodies := upload(t, q, make([]int32, 16)...), upload(t, q, make([]Body, 4)...)
	floats, rows := upload[float32](t, q, 1, 2, 3, 4), upload(t, q, make([][4]float32, 4)...)
	sums := upload(t, q, make([]float32, 4)...)
	args := RecordsArgs{C: upload(t, q, Cell{}, Cell{}), W: upload(t, q, Wire{}, Wire{}), U: upload(t, q, Word{}, Word{})}
	var event rt.Event
	defer func() { require.NoError(t, event.Close()) }()
	require.NoError(t, Count1(q.Record(&event), ints, 1))
	n := int32(0)
	for name, launch := range map[string]func() error{
		"guard":      func() error { n++; return Count1(q, ints, 8+n%2) },
		"waiting":    func() error { return Count1(q.After(&event).Group(8), ints, 16) },
		"directives": func() error { return Tiled(q, ints, 9, 3) },
		"local":      func() error { return Mirror(q.Over(4).Group(2), bodies, 2) },
		"void":       func() error { return Pointers(q, sums, rows, floats, ints, floats) },
		"named":      func() error { args.B.Tag++; return args.Launch(q.Group(1)) },
	} {
		var err error
		allocations := testing.AllocsPerRun(50, func() {
			if err == nil {
				err = launch()
			}
		})
		require.NoError(t, err, name)
		require.Zero(t, allocations, name)
	}
	require.NoError(t, q.Finish(t.Context()))
}
