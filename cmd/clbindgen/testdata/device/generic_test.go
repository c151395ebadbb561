package device

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

type number interface{ float32 | float64 | int16 }

func TestGeneric(t *testing.T) {
	t.Run("float32", testGeneric[float32])
	t.Run("float64", testGeneric[float64])
	t.Run("int16", testGeneric[int16])
}

func testGeneric[T number](t *testing.T) {
	q := open(t)
	x, y := upload[T](t, q, 1, 2, 3, 4), upload[T](t, q, 10, 20, 30, 40)
	require.NoError(t, Axpy(q, y, x, 2, 1, 4))
	require.NoError(t, AxpyArgs[T]{Y: y, X: x, A: -1, N: 3}.Launch(q))
	require.Equal(t, []T{12, 23, 34, 49}, download(t, q, y))
	require.ErrorIs(t, Axpy(q, y, x, 2, 1, 5), rt.ErrOutOfBounds)
	require.ErrorContains(t, Axpy(q, y, nil, 2, 1, 4), "parameter x: buffer is nil")

	info, err := GenericProgram[T]().Kernel("total").Info(q)
	require.NoError(t, err)
	require.GreaterOrEqual(t, info.MaxGroupSize, 2)
	require.NoError(t, Total(q.Over(4).Group(2), y, x, 2))
	require.Equal(t, []T{3, 7, 34, 49}, download(t, q, y))

	size := upload[int32](t, q, 0)
	require.NoError(t, SizeOfReal[T](q, size))
	require.Equal(t, []int32{int32(unsafe.Sizeof(T(0)))}, download(t, q, size))

	spring := Spring[T]{Stiffness: 4, Rest: rt.Vec4[T]{Y: 5}}
	spring.SetBytes([2]uint8{0, 3})
	springs := upload(t, q, spring, spring)
	by := Particle[T]{Kind: 2, Position: rt.Vec4[T]{X: 1, W: 2}, Mass: 7}
	require.NoError(t, Stretch(q, springs, by, rt.Vec4[T]{X: 3, W: 4}))
	spring.Ends = [2]Particle[T]{{Kind: 5}, {Position: rt.Vec4[T]{X: 3, Y: 5, W: 8}, Mass: 11}}
	same(t, []Spring[T]{spring, spring}, download(t, q, springs))

	allocations := testing.AllocsPerRun(20, func() {
		err = Stretch(q, springs, by, rt.Vec4[T]{X: 1000})
		if err == nil {
			err = AxpyArgs[T]{Y: y, X: x, A: 1000, N: 4}.Launch(q.Group(2))
		}
		if err == nil {
			err = Total(q.Over(4).Group(2), y, x, 2)
		}
	})
	require.NoError(t, err)
	require.Zero(t, allocations)
}

func TestGenericSharesBuffersWithVariants(t *testing.T) {
	q := open(t)
	springs := upload(t, q, SpringF64{})
	require.NoError(t, StretchF64(q, springs, Particle[float64]{Mass: 1}, rt.Vec4[float64]{}))
	require.NoError(t, Stretch(q, springs, ParticleF64{Mass: 0x1p-40}, rt.Vec4[float64]{}))
	require.Equal(t, 1+0x1p-40, download(t, q, springs)[0].Ends[1].Mass)
	require.Same(t, GenericF64Program, GenericProgram[float64]())
}

// BenchmarkGeneric compares a generic function with the variant that it calls. A launch
// of no work-items never reaches the driver, and so shows the difference best.
func BenchmarkGeneric(b *testing.B) {
	q, err := rt.Open()
	require.NoError(b, err)
	defer q.Close()
	x, err := rt.Upload(q, make([]float64, 64))
	require.NoError(b, err)
	defer x.Close()
	for _, c := range []struct {
		name   string
		launch func() error
	}{
		{"empty/variant", func() error { return AxpyF64(q, x, x, 0, 0, 0) }},
		{"empty/generic", func() error { return Axpy(q, x, x, 0, 0, 0) }},
		{"launch/variant", func() error { return AxpyF64(q, x, x, 0, 0, 64) }},
		{"launch/generic", func() error { return Axpy(q, x, x, 0, 0, 64) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			require.NoError(b, c.launch())
			for b.Loop() {
				if err := c.launch(); err != nil {
					b.Fatal(err)
				}
			}
			require.NoError(b, q.Finish(b.Context()))
		})
	}
}
