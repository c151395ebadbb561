package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/app/own"
	"example.com/app/own/geo"
	"github.com/clbindgen/clbindgen/rt"
)

func TestOwnTypesInBuffersAndByValue(t *testing.T) {
	q := open(t)
	points := upload(t, q, geo.Point{X: 1, Y: 2}, geo.Point{X: 3, Y: 4})
	require.NoError(t, own.Move(q, points, geo.Point{X: 10, Y: 20}, geo.Add, 2))
	require.NoError(t, own.Move(q, points, geo.Point{X: 2, Y: 1}, geo.Scale, 2))
	require.Equal(t, []geo.Point{{X: 22, Y: 22}, {X: 26, Y: 24}}, download(t, q, points))
}

func TestOwnTypesGiveSizesAndConditions(t *testing.T) {
	q := open(t)
	out := upload(t, q, make([]float32, 7)...)
	b := geo.Body{Tag: 1, Position: [3]float32{0, 0, 20}}
	b.Corners[1].Y = 300
	b.GridSize.Width, b.GridSize.Height = 2, 3
	require.NoError(t, own.Fill(q, out, b, geo.Scale))
	require.Equal(t, []float32{321, 321, 321, 321, 321, 321, 0}, download(t, q, out))
	require.Zero(t, testing.AllocsPerRun(10, func() { _ = own.Fill(q, out, b, geo.Scale) }))

	b.Position[2] = -1
	require.NoError(t, own.Fill(q, out, b, geo.Add))
	require.ErrorContains(t, own.Fill(q, out, b, geo.Scale), "b.position.z > 0")
}

func TestOwnAndGeneratedTypesNest(t *testing.T) {
	q := open(t)
	out := upload[complex64](t, q, 0, 0)
	blocks, err := rt.View[int8](upload(t, q, own.Block{}, own.Block{Sum: 9}), 0, 16)
	require.NoError(t, err)
	defer blocks.Close()
	marker, cell, wire := own.Marker{At: geo.Point{Y: 5}}, own.Cell{Limit: 3}, own.Wire{Count: [4]byte{7}}
	cell.W.SetReal(0.5)
	require.NoError(t, own.Gather(q, out, marker, cell, wire, blocks))
	require.Equal(t, []complex64{5 + 10.5i, 9}, download(t, q, out))

	require.ErrorIs(t, own.Gather(q, out, own.Marker{}, cell, wire, blocks), rt.ErrArgument)
	require.ErrorIs(t, own.Gather(q, out, marker, own.Cell{Limit: 10}, wire, blocks), rt.ErrArgument)
	require.ErrorIs(t, own.Gather(q, out, marker, cell, own.Wire{}, blocks), rt.ErrArgument)
}

func TestOwnTypesInVariants(t *testing.T) {
	q := open(t)
	singles, spans := upload(t, q, geo.Particle[float32]{ID: 1, Speed: 8}), upload(t, q, own.Span32{Low: 1, High: 2})
	require.NoError(t, own.Damp(q, singles, 0.5, 1))
	require.NoError(t, own.Widen(q, spans, 1))
	require.Equal(t, []geo.Particle[float32]{{ID: 1, Speed: 4}}, download(t, q, singles))
	require.Equal(t, []own.Span32{{Low: 1, High: 3}}, download(t, q, spans))

	if q.Device().Supports("cl_khr_fp64") {
		doubles := upload(t, q, geo.Particle[float64]{ID: 2, Speed: 8})
		require.NoError(t, own.DampF64(q, doubles, 0.25, 1))
		require.Equal(t, []geo.Particle[float64]{{ID: 2, Speed: 2}}, download(t, q, doubles))
	}
}
