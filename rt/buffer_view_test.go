package rt_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

const viewSource = `typedef struct { short scale; uchar nibbles[16]; } block;
kernel void unpack(global int *out, global const block *in) {
    int i = get_global_id(0);
    out[i] = in[i].scale + in[i].nibbles[15];
}
kernel void conjugate(global float2 *z) { z[get_global_id(0)].y *= -1; }
`

// block is 18 bytes, as in a tensor of 4-bit numbers.
type block struct {
	Scale   int16
	Nibbles [16]uint8
}

func viewKernel(t *testing.T, name string) *rt.Kernel {
	p, err := source.Load(fstest.MapFS{"view.cl": {Data: []byte(viewSource)}}, source.Config{}, "view.cl")
	require.NoError(t, err)
	closeLater(t, p)
	return p.Kernel(name)
}

func view[T any](t testing.TB, m rt.Mem, byteOffset, n int) *rt.Buffer[T] {
	t.Helper()
	v, err := rt.View[T](m, byteOffset, n)
	require.NoError(t, err)
	closeLater(t, v)
	return v
}

func TestViewsCarveUpAnArena(t *testing.T) {
	q, unpack := open(t), viewKernel(t, "unpack")
	align := q.Device().Info().Memory.Alignment
	arena := zeroed[byte](t, q, 3*align+1)
	in, out := view[block](t, arena, align, 3), view[int32](t, arena, 2*align, 3)
	require.Equal(t, []int{3, 54}, []int{in.Len(), in.Size()})

	require.NoError(t, in.Fill(q, block{2, [16]uint8{15: 3}}))
	require.NoError(t, in.WriteAt(q, []block{{5, [16]uint8{15: 7}}}, 2))
	require.NoError(t, unpack.Launch(q.Over(3), rt.BufferArg(out), rt.BufferArg(in)))
	require.Equal(t, []int32{5, 5, 12}, download(t, q, out))
	require.NoError(t, in.Map(q, rt.MapRead, func(blocks []block) error {
		require.Equal(t, block{5, [16]uint8{15: 7}}, blocks[2])
		return nil
	}))

	want := make([]byte, arena.Len())
	for at, b := range map[int]byte{0: 2, 17: 3, 18: 2, 35: 3, 36: 5, 53: 7, align: 5, align + 4: 5, align + 8: 12} {
		want[align+at] = b
	}
	require.Equal(t, want, download(t, q, arena))

	// The arena has room for a fourth block, but the view does not.
	err := unpack.Launch(q.Over(4), rt.BufferArg(zeroed[int32](t, q, 4)), rt.BufferArg(in))
	refused(t, err, rt.ErrOutOfBounds, "view.cl:4", "in[3], but in has 3 elements")
}

func TestViewOfComplexNumbers(t *testing.T) {
	q := open(t)
	z := upload(t, q, []complex64{1 + 2i, 3 - 4i})
	pairs := view[rt.Vec2[float32]](t, z, 0, z.Len())
	require.NoError(t, viewKernel(t, "conjugate").Launch(q.Over(2), rt.BufferArg(pairs)))
	require.Equal(t, []complex64{1 - 2i, 3 + 4i}, download(t, q, z))
}

func TestViewOfAViewOutlivesBoth(t *testing.T) {
	q := open(t)
	align := q.Device().Info().Memory.Alignment
	whole := upload(t, q, count(0, align))
	middle := view[int16](t, whole, align, align)
	inner := view[int32](t, middle, align, 2)
	_, err := rt.View[int32](middle, align, align/4+1)
	require.ErrorIs(t, err, rt.ErrArgument, "it would fit in the whole buffer")

	require.NoError(t, whole.Close())
	require.NoError(t, middle.Close())
	require.Equal(t, count(align/2, 2), download(t, q, inner))
	_, err = rt.View[int32](middle, 0, 1)
	refused(t, err, rt.ErrClosed, "create view")
}

func TestViewKeepsAPooledBuffer(t *testing.T) {
	q := open(t)
	pool, err := rt.NewPool(q, 1<<20)
	require.NoError(t, err)
	closeLater(t, pool)
	pooled := upload(t, q, count(1, 1001), rt.Pooled(pool))
	_, err = rt.View[byte](pooled, 0, pooled.Size()+1)
	require.ErrorIs(t, err, rt.ErrArgument, "the pool's block is longer than the buffer")

	v := view[int32](t, pooled, 0, 4)
	require.NoError(t, pooled.Close())
	require.NoError(t, q.Finish(context.Background()))
	require.Zero(t, pool.Unused())
	zeroed[int32](t, q, 1001, rt.Pooled(pool))
	require.Equal(t, count(1, 4), download(t, q, v))

	require.NoError(t, v.Close())
	require.GreaterOrEqual(t, pool.Unused(), 4004)
}

func TestViewOfReadOnlyBufferIsReadOnly(t *testing.T) {
	q := open(t)
	v := view[int32](t, upload(t, q, []uint32{math.MaxUint32, 2}, rt.ReadOnly()), 0, 2)
	refused(t, put(q.Over(2), v, 1), rt.ErrArgument, "read-only")
	a := zeroed[int32](t, q, 2)
	require.NoError(t, add(q, a, v, 2))
	require.Equal(t, []int32{-1, 2}, download(t, q, a))
}

func TestBadViews(t *testing.T) {
	q := open(t)
	align := q.Device().Info().Memory.Alignment
	arena := zeroed[byte](t, q, 2*align)

	_, err := rt.View[block](arena, 18, 1)
	refused(t, err, rt.ErrArgument, "create view", fmt.Sprint("a multiple of ", align))
	for _, at := range [][2]int{{-align, 1}, {0, -1}, {align, align/18 + 1}, {3 * align, 0}, {0, math.MaxInt/9 + 1}, {math.MaxInt, 1}} {
		_, err = rt.View[block](arena, at[0], at[1])
		refused(t, err, rt.ErrArgument, "out of range", fmt.Sprint("multiples of ", align))
	}
	for _, missing := range []rt.Mem{nil, (*rt.Buffer[byte])(nil), new(rt.Buffer[byte])} {
		_, err = rt.View[block](missing, 0, 0)
		refused(t, err, rt.ErrArgument, "buffer is nil")
	}
	_, err = rt.View[*int32](arena, 0, 1)
	refused(t, err, rt.ErrArgument, "holds a pointer")
	_, err = rt.View[struct{}](arena, 0, 1)
	refused(t, err, rt.ErrArgument, "has no size")
	_, err = rt.View[block](rt.Null[byte](), 0, 1)
	refused(t, err, rt.ErrArgument, "out of range")

	// An empty view needs no memory, so it can be anywhere.
	require.Zero(t, view[block](t, arena, 1, 0).Len())
	require.Zero(t, view[block](t, rt.Null[byte](), 0, 0).Len())
	require.Len(t, slices.Compact(download(t, q, view[block](t, arena, align, align/18))), 1)
}

// One allocation holds tensors of two types.
func ExampleView() {
	q := orExit(rt.Open())
	align := q.Device().Info().Memory.Alignment
	arena := orExit(rt.NewBuffer[byte](q, 2*align))
	weights := orExit(rt.View[float32](arena, 0, 3))
	tokens := orExit(rt.View[uint16](arena, align, 2))
	exitOn(weights.Fill(q, 0.5))
	exitOn(tokens.Write(q, []uint16{7, 9}))
	fmt.Println(orExit(rt.Download(q, weights)), orExit(rt.Download(q, tokens)))
	// Output: [0.5 0.5 0.5] [7 9]
}

func TestOverlappingViewsCloseInAnyOrder(t *testing.T) {
	closeViewsInAnyOrder(t, func(q *rt.Queue, whole *rt.Buffer[int32]) []int32 { return download(t, q, whole) })
}

func closeViewsInAnyOrder(t *testing.T, read func(*rt.Queue, *rt.Buffer[int32]) []int32) {
	const parts = 6
	q, random := openApart(t), rand.New(rand.NewPCG(1, 2))
	step := q.Device().Info().Memory.Alignment / 4
	type view struct {
		*rt.Buffer[int32]
		start int
	}
	for round := range 40 {
		whole, want := zeroed[int32](t, q, parts*step), make([]int32, parts*step)
		target, complete := q.After(), func() error { return nil }
		if round >= 20 { // The launches then wait while their views are closed.
			user := userEvent(t, q)
			target, complete = q.After(&user.Event), user.Complete
		}
		var views []view
		for value := int32(1); value < 40 || len(views) > 0; value++ {
			switch action, i := random.IntN(3), random.IntN(max(len(views), 1)); {
			case value < 40 && (action == 0 || len(views) == 0):
				from := random.IntN(parts)
				views = append(views, view{subBuffer(t, whole, from*step, (1+random.IntN(parts-from))*step), from * step})
			case action == 1:
				require.NoError(t, views[i].Close())
				views = slices.Delete(views, i, i+1)
			default:
				require.NoError(t, put(target.Over(1), views[i].Buffer, value))
				want[views[i].start] = value
			}
		}
		require.NoError(t, complete())
		require.Equal(t, want, read(q, whole))
	}
}

// A pool gives each buffer the driver's buffer that the last one's views were cut from.
func TestViewsCloseWhileTheirPooledMemoryIsReused(t *testing.T) {
	q := open(t)
	pool, err := rt.NewPool(q, 1<<20)
	require.NoError(t, err)
	step := q.Device().Info().Memory.Alignment / 4
	for round := range int32(200) {
		whole, err := rt.NewBuffer[int32](q, 4*step, rt.Pooled(pool))
		require.NoError(t, err)
		for i := range 4 {
			part := subBuffer(t, whole, i*step, step)
			require.NoError(t, errors.Join(put(q.Over(1), part, round), part.Close()))
		}
		if round%10 == 9 {
			require.Equal(t, round, download(t, q, whole)[3*step])
		}
		require.NoError(t, whole.Close())
	}
	require.NoError(t, pool.Close())
}
