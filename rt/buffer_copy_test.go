package rt_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func checkFill[T comparable](t *testing.T, q *rt.Queue, value T, n int) {
	t.Helper()
	b := zeroed[T](t, q, n+2)
	var done rt.Event
	require.NoError(t, b.FillAt(q.Record(&done), value, 1, n))
	var zero T
	want := slices.Concat([]T{zero}, slices.Repeat([]T{value}, n), []T{zero})
	require.True(t, slices.Equal(want, download(t, q.After(&done), b)), "%d of %T", n, value)
}

// Drivers only fill with patterns whose size is a power of two up to 128.
func TestFillWithAnyElement(t *testing.T) {
	for _, q := range []*rt.Queue{open(t), open(t, rt.OutOfOrder())} {
		for _, n := range []int{0, 1, 7, 30011} {
			checkFill(t, q, byte(7), n)
			checkFill(t, q, rt.Vec4[float32]{X: 1, W: 4}, n)
			checkFill(t, q, [3]int32{1, 2, 3}, n)
			checkFill(t, q, [3]int32{5, 5, 5}, n)
			checkFill(t, q, [64]int32{0: 1, 63: 2}, n)
		}
	}
}

func TestCopy(t *testing.T) {
	q := open(t)
	a, b := upload(t, q, count(1, 4)), zeroed[int32](t, q, 6)
	require.NoError(t, rt.Copy(q, b, a))
	require.NoError(t, rt.CopyAt(q, b, 4, b, 1, 2))
	require.Equal(t, []int32{1, 2, 3, 4, 2, 3}, download(t, q, b))
	refused(t, rt.Copy(q, a, b), rt.ErrArgument, "out of range")
	refused(t, rt.CopyAt(q, b, 1, b, 0, 2), rt.ErrArgument, "overlap")
}

// cells lists a box's indexes, or nil if it leaves its grid or the buffer.
func cells(g rt.Grid, size [3]int, length int) (indexes []int) {
	for z := g.Origin[2]; z < g.Origin[2]+size[2]; z++ {
		for y := g.Origin[1]; y < g.Origin[1]+size[1]; y++ {
			for x := g.Origin[0]; x < g.Origin[0]+size[0]; x++ {
				i := (z*g.Height+y)*g.Width + x
				if x >= g.Width || y >= g.Height && g.Height > 0 || z > 0 && g.Height == 0 || i >= length {
					return nil
				}
				indexes = append(indexes, i)
			}
		}
	}
	return indexes
}

// copyRandomRect copies a box, and checks all of dst. It reports false if the box
// was one to refuse.
func copyRandomRect(t *testing.T, q *rt.Queue, random *rand.Rand, dst, src *rt.Buffer[int32]) bool {
	t.Helper()
	grid := func() rt.Grid {
		return rt.Grid{Width: 3 + random.IntN(5), Height: random.IntN(7), Origin: [3]int{random.IntN(3), random.IntN(3), random.IntN(2)}}
	}
	from, to, size := grid(), grid(), [3]int{1 + random.IntN(3), 1 + random.IntN(3), 1 + random.IntN(2)}
	if dst == src {
		to.Width, to.Height = from.Width, from.Height
	}
	source, want := download(t, q, src), download(t, q, dst)
	read, written := cells(from, size, src.Len()), cells(to, size, dst.Len())
	overlap := dst == src && slices.ContainsFunc(read, func(i int) bool { return slices.Contains(written, i) })
	err := rt.CopyRect(q, dst, to, src, from, size)
	if read == nil || written == nil || overlap {
		refused(t, err, rt.ErrArgument)
		return false
	}
	require.NoError(t, err, "%v to %v, %v", from, to, size)
	for k, i := range written {
		want[i] = source[read[k]]
	}
	require.Equal(t, want, download(t, q, dst), "%v to %v, %v", from, to, size)
	return true
}

func TestCopyRectAgainstModel(t *testing.T) {
	const length = 101
	q, random := open(t), rand.New(rand.NewPCG(1, 2))
	src, other := upload(t, q, count(1000, length)), zeroed[int32](t, q, length)
	copied := 0
	for i := range 600 {
		dst := other
		if i%3 == 0 {
			dst = src
		}
		if copyRandomRect(t, q, random, dst, src) {
			copied++
		}
	}
	require.Greater(t, copied, 50)

	for _, g := range []rt.Grid{{}, {Width: math.MaxInt}, {Width: 4, Height: -1}, {Width: 4, Origin: [3]int{0, math.MaxInt}}, {Width: 4, Origin: [3]int{-1}}} {
		refused(t, rt.CopyRect(q, other, g, src, rt.Grid{Width: 4}, [3]int{1, 1, 1}), rt.ErrArgument, "destination")
	}
	refused(t, rt.CopyRect(q, other, rt.Grid{Width: 4}, src, rt.Grid{Width: 4}, [3]int{-1, 1, 1}), rt.ErrArgument)
}
