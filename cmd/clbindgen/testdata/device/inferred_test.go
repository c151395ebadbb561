package device

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

type hitter func(q rt.Target, hits *rt.Buffer[int32]) error

// hitsOf returns what a launch adds to so many zeros.
func hitsOf(t *testing.T, q *rt.Queue, target rt.Target, length int, launch hitter) []int32 {
	t.Helper()
	hits := upload(t, q, make([]int32, length)...)
	require.NoError(t, launch(target, hits))
	return download(t, q, hits)
}

func sum(values []int32) (total int) {
	for _, v := range values {
		total += int(v)
	}
	return total
}

// An inferred size, in any group, has the result of a size that is surely large enough.
func TestInferredSizes(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	var r Region
	r.SetSize(rt.Vec2[int32]{X: 1, Y: 37})
	line, plane, box := q.Over(1200), q.Over2D(40, 12), q.Over3D(20, 6, 8)
	for name, c := range map[string]struct {
		items    int
		explicit rt.Launch
		launch   hitter
	}{
		"groups":        {19 * 5 * 7, box, func(q rt.Target, b hits) error { return FromGroups(q, b, 19, 5, 7) }},
		"negative":      {0, line, func(q rt.Target, b hits) error { return OverArea(q, b, 19, -5) }},
		"loop":          {1009, q.Over(7), func(q rt.Target, b hits) error { return Striding(q, b, 1009) }},
		"empty loop":    {0, q.Over(7), func(q rt.Target, b hits) error { return Striding(q, b, 0) }},
		"narrow loop":   {231, q.Over(3), func(q rt.Target, b hits) error { return StridingNarrowly(q, b, 230) }},
		"product":       {37 * 11, line, func(q rt.Target, b hits) error { return OverArea(q, b, 37, 11) }},
		"two negatives": {37 * 11, line, func(q rt.Target, b hits) error { return OverArea(q, b, -37, -11) }},
		"difference":    {1008, line, func(q rt.Target, b hits) error { return AllButLast(q, b, 1009) }},
		"first guard":   {169, line, func(q rt.Target, b hits) error { return InParts(q, b, 1009, 3, 999) }},
		"second guard":  {50, line, func(q rt.Target, b hits) error { return InParts(q, b, 1009, 3, 99) }},
		"just id 0":     {1, line, func(q rt.Target, b hits) error { return InParts(q, b, -2, 3, 99) }},
		"fields":        {37 * 11, plane, func(q rt.Target, b hits) error { return OverFields(q, b, r, rt.Vec8[uint16]{5: 11}) }},
		"shift":         {512, line, func(q rt.Target, b hits) error { return PowerOfTwo(q, b, 9) }},
		"rest of a row": {1009 - 300, line, func(q rt.Target, b hits) error { return AfterPivot(q, b, 299, 1009) }},
		"one item":      {1, line, func(q rt.Target, b hits) error { return OnlyAt(q, b, 700) }},
		"longer arm":    {1009, line, func(q rt.Target, b hits) error { return EitherLength(q, b, 1, 1009, 5) }},
		"shorter arm":   {5, line, func(q rt.Target, b hits) error { return EitherLength(q, b, 0, 1009, 5) }},
		"conditional":   {1009, line, func(q rt.Target, b hits) error { return OptionallyBiased(q, 1009, b) }},
	} {
		t.Run(name, func(t *testing.T) {
			want := hitsOf(t, q, c.explicit, 1200, c.launch)
			require.Equal(t, c.items, sum(want))
			require.Equal(t, want, hitsOf(t, q, q, 1200, c.launch))
			require.Equal(t, want, hitsOf(t, q, q.Group(6), 1200, c.launch))
		})
	}
}

func TestInferredSizesOfImages(t *testing.T) {
	q := open(t)
	format := rt.RGBA8
	picture, err := rt.NewImage2D(q, format, 37, 11)
	require.NoError(t, err)
	defer func() { require.NoError(t, picture.Close()) }()
	layers, err := rt.NewImage1DArray(q, format, 9, 5)
	require.NoError(t, err)
	defer func() { require.NoError(t, layers.Close()) }()

	got := hitsOf(t, q, q, 500, func(q rt.Target, b *rt.Buffer[int32]) error { return OverImage(q, b, picture) })
	require.Equal(t, append(slices.Repeat([]int32{1}, 37*11), make([]int32, 500-37*11)...), got)
	got = hitsOf(t, q, q, 7, func(q rt.Target, b *rt.Buffer[int32]) error { return OverLayers(q, b, layers) })
	require.Equal(t, []int32{1, 1, 1, 1, 1, 0, 0}, got)
	require.ErrorContains(t, OverImage(q, upload[int32](t, q, 0), nil), "image is nil")
}

func TestInferredSizesThatAreRefused(t *testing.T) {
	q := open(t)
	hits := upload(t, q, make([]int32, 300)...)
	for want, err := range map[string]error{
		"w * h does not fit in an int":             OverArea(q, hits, 1<<16, 1<<16),
		"n - 1 does not fit in a uint":             AllButLast(q, hits, 0),
		"part is 0":                                InParts(q, hits, 1, 0, 1),
		"bits is not from 0 to 31":                 PowerOfTwo(q, hits, 32),
		"overflows the type of the kernel's index": StridingNarrowly(q, hits, math.MaxUint8),
		"arithmetic on its group's id":             FromGroups(q.Group(1), hits, 1, 1<<23+1, 1),
		"not a multiple of group":                  ReadingFirst(q.Group(8), hits, 299),
	} {
		require.ErrorIs(t, err, rt.ErrArgument, want)
		require.ErrorContains(t, err, want)
	}
	require.Zero(t, sum(download(t, q, hits)))
	require.NoError(t, ReadingFirst(q, hits, 300))
	require.Equal(t, 300, sum(download(t, q, hits)))
}

func TestInferredLaunchesAllocateNothing(t *testing.T) {
	q := open(t)
	hits := upload(t, q, make([]int32, 64)...)
	for name, launch := range map[string]func() error{
		"groups":  func() error { return FromGroups(q, hits, 4, 4, 4) },
		"loop":    func() error { return Striding(q, hits, 64) },
		"product": func() error { return OverArea(q, hits, 8, 8) },
		"no size": func() error { return AllButLast(q.Over(8), hits, 0) },
	} {
		err := launch()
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

// guardedKernel is the binding of a random kernel that has a work size.
type guardedKernel = func(q rt.Target, hits *rt.Buffer[int32], c int8, s uint16, i int32, u uint32, l int64, ul uint64) error

// withRandomArguments returns a launch of a kernel, and its arguments. Most are small.
func withRandomArguments(random *rand.Rand, kernel guardedKernel) (hitter, []int64) {
	number := func() int64 {
		edges := []int64{-1, -7, math.MaxInt32, math.MinInt32, math.MaxUint32, 1 << 32, math.MaxInt64, 255}
		if random.IntN(6) == 0 {
			return edges[random.IntN(len(edges))]
		}
		return random.Int64N(40)
	}
	c, s, i, u, l, ul := int8(number()), uint16(number()), int32(number()), uint32(number()), number(), uint64(number())
	launch := func(q rt.Target, hits *rt.Buffer[int32]) error { return kernel(q, hits, c, s, i, u, l, ul) }
	return launch, []int64{int64(c), int64(s), int64(i), int64(u), l, int64(ul)}
}

type randomGuard struct {
	launch guardedKernel
	text   string
}

// The size that Go computes leaves out no work-item that the device's own arithmetic
// lets through. Groups of one keep rounding from hiding a size that is too small.
func TestRandomGuards(t *testing.T) {
	q := open(t)
	random := rand.New(rand.NewPCG(1, 2))
	launched := 0
	for _, guard := range randomGuards {
		for range 30 {
			launch, args := withRandomArguments(random, guard.launch)
			hits := upload(t, q, make([]int32, 64)...)
			if err := launch(q.Group(1), hits); err != nil {
				require.ErrorContains(t, err, "work size", guard.text)
				continue
			}
			launched++
			require.Equal(t, hitsOf(t, q, q.Over(64).Group(1), 64, launch), download(t, q, hits), "%s with %v", guard.text, args)
		}
	}
	require.Greater(t, launched, 10*len(randomGuards))
}

type randomShape struct {
	launch guardedKernel
	dims   int
	text   string
}

// Whatever the shape of a guard, its size has the result of a size that is surely large enough.
func TestRandomShapes(t *testing.T) {
	const side = 48
	q := open(t)
	random := rand.New(rand.NewPCG(1, 3))
	worked := 0
	for _, shape := range randomShapes {
		own, all := q.Group(1), q.Over(side).Group(1)
		if shape.dims == 2 {
			own, all = q.Group(1, 1), q.Over2D(side, side).Group(1, 1)
		}
		for range 30 {
			launch, args := withRandomArguments(random, shape.launch)
			hits := upload(t, q, make([]int32, side*side)...)
			if err := launch(own, hits); err != nil {
				require.ErrorContains(t, err, "work size", shape.text)
				continue
			}
			want := hitsOf(t, q, all, side*side, launch)
			require.Equal(t, want, download(t, q, hits), "%s with %v", shape.text, args)
			worked += min(sum(want), 1)
		}
	}
	t.Logf("%d launches of %d kernels did some work", worked, len(randomShapes))
	require.Greater(t, worked, 2*len(randomShapes))
}
