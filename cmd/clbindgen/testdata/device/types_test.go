package device

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestScalars(t *testing.T) {
	q := open(t)
	ints, reals := upload(t, q, make([]int64, 9)...), upload(t, q, 0.0, 0.0)
	require.NoError(t, Scalars(q, ints, reals, math.MinInt8, math.MaxUint8, math.MinInt16, math.MaxUint16,
		math.MinInt32, math.MaxUint32, math.MinInt64, math.MaxUint64, 0.1, 0.1, Slow))
	require.Equal(t, []int64{
		math.MinInt8, math.MaxUint8, math.MinInt16, math.MaxUint16,
		math.MinInt32, math.MaxUint32, math.MinInt64, math.MaxInt64, 1,
	}, download(t, q, ints))
	require.Equal(t, []float64{float64(float32(0.1)), 0.1}, download(t, q, reals))
}

func TestVectors(t *testing.T) {
	q := open(t)
	a := upload(t, q, rt.Vec2[int8]{}, rt.Vec2[int8]{X: 1, Y: 2})
	b := upload(t, q, rt.Vec3[float32]{}, rt.Vec3[float32]{X: 1, Y: 2, Z: 3})
	c := upload(t, q, rt.Vec4[int32]{}, rt.Vec4[int32]{X: 1, W: 4})
	d := upload(t, q, rt.Vec8[uint32]{}, rt.Vec8[uint32]{0: 1, 7: 8})
	e := upload(t, q, rt.Vec16[float64]{}, rt.Vec16[float64]{0: 1, 15: 16})
	da, db, dc := rt.Vec2[int8]{X: -10, Y: 20}, rt.Vec3[float32]{X: 10, Y: 20, Z: 30}, rt.Vec4[int32]{Y: 20, Z: 30, W: 40}
	dd, de := rt.Vec8[uint32]{1: 20, 7: 80}, rt.Vec16[float64]{1: 20, 15: 160}
	require.NoError(t, Vectors(q, a, b, c, d, e, da, db, dc, dd, de))
	same(t, []rt.Vec2[int8]{da, {X: -9, Y: 22}}, download(t, q, a))
	same(t, []rt.Vec3[float32]{db, {X: 11, Y: 22, Z: 33}}, download(t, q, b))
	same(t, []rt.Vec4[int32]{dc, {X: 1, Y: 20, Z: 30, W: 44}}, download(t, q, c))
	same(t, []rt.Vec8[uint32]{dd, {1, 20, 7: 88}}, download(t, q, d))
	same(t, []rt.Vec16[float64]{de, {1, 20, 15: 176}}, download(t, q, e))
}

func TestHalves(t *testing.T) {
	q := open(t)
	h := upload(t, q, rt.NewHalf(1.5), rt.NewHalf(-0.25))
	require.NoError(t, Halves(q, h))
	same(t, []rt.Half{rt.NewHalf(4.5), rt.NewHalf(-0.75)}, download(t, q, h))
}

func TestPointers(t *testing.T) {
	q := open(t)
	sums, weights := upload[float32](t, q, 0, 0), upload[float32](t, q, 1, 10, 100, 1000)
	rows, raw := upload(t, q, [4]float32{1, 2, 3, 4}, [4]float32{5, 6, 7, 8}), upload[int16](t, q, 10000, 20000)
	require.NoError(t, Pointers(q, sums, rows, weights, raw, rt.Null[float32]()))
	require.Equal(t, []float32{14321.5, 28765.5}, download(t, q, sums))
	require.NoError(t, Pointers(q, sums, rows, weights, raw, weights))
	require.Equal(t, []float32{14322, 28766}, download(t, q, sums))

	err := Pointers(q, sums, rows, weights, raw, nil)
	require.ErrorIs(t, err, rt.ErrArgument)
	require.ErrorContains(t, err, "kernel pointers: parameter optional")
	require.ErrorContains(t, Pointers(q, nil, rows, weights, raw, weights), "parameter sums")
	require.ErrorContains(t, Pointers(q, sums, rows, weights, nil, weights), "parameter raw")
}

func TestLocal(t *testing.T) {
	q := open(t)
	b := upload(t, q, Body{Tag: 1}, Body{Mass: 2}, Body{Tag: 3}, Body{Mass: 4})
	require.NoError(t, Mirror(q.Over(4).Group(2), b, 2))
	same(t, []Body{{Mass: 2}, {Tag: 1}, {Mass: 4}, {Tag: 3}}, download(t, q, b))
}

func TestRecords(t *testing.T) {
	q := open(t)
	cell, wire, word := Cell{Id: [3]int16{1, 2, 3}}, Wire{Kind: 5}, Word{}
	cell.SetD(1.5)
	wire.SetCount(100)
	word.SetBits(0x01020304)
	args := RecordsArgs{
		C: upload(t, q, Cell{}, cell), W: upload(t, q, Wire{}, wire), U: upload(t, q, Word{}, word),
		B: Body{Tag: 7, Pos: rt.Vec3[float32]{X: 1, Y: 2, Z: 3}, Mass: 4}, R: Wire{Kind: 9},
	}
	args.R.SetCount(-1)
	args.R.SetScale(4)
	args.V.SetReal(0.75)
	require.NoError(t, args.Launch(q))

	cell.Id[2], cell.Alive, cell.Pair[1] = 10, true, args.B
	cell.SetD(6)
	same(t, []Cell{{}, cell}, download(t, q, args.C))
	wire = download(t, q, args.W)[1]
	require.Equal(t, int8(5), wire.Kind)
	require.Equal(t, int32(99), wire.Count())
	require.Equal(t, 0.75, wire.Scale())
	word = download(t, q, args.U)[1]
	require.Equal(t, uint32(0x09020304), word.Bits())
	require.Equal(t, [4]uint8{4, 3, 2, 9}, word.Bytes())
}

func TestImages(t *testing.T) {
	q := open(t)
	flat, err := rt.UploadImage2D(q, rt.RGBAFloat, 2, 1, []float32{1, 2, 3, 4, 5, 6, 7, 8})
	require.NoError(t, err)
	volume, err := rt.NewImage3D(q, rt.RGBAFloat, 2, 2, 2)
	require.NoError(t, err)
	require.NoError(t, rt.WriteImage(q, volume, []rt.Vec4[float32]{4: {X: 10}, 5: {W: 20}, 7: {}}))
	sum, err := rt.NewImage2D(q, rt.RGBAFloat, 2, 1)
	require.NoError(t, err)
	zeroOutside, err := rt.NewSampler(q, rt.Sampling{Address: rt.AddressClamp})
	require.NoError(t, err)

	require.NoError(t, Pictures(q, flat, volume, zeroOutside, sum, 2))
	got, err := rt.DownloadImage[float32](q, sum)
	require.NoError(t, err)
	require.Equal(t, []float32{15, 6, 7, 8, 0, 0, 0, 20}, got)
	require.ErrorContains(t, Pictures(q, nil, volume, zeroOutside, sum, 2), "parameter flat")
	require.NoError(t, errors.Join(flat.Close(), volume.Close(), sum.Close(), zeroOutside.Close()))
}
