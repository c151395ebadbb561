// Package geo has types of an application's own, and knows nothing of kernels.
package geo

type Meters float32

type Point struct{ X, Y Meters }

type Mode int32

const (
	Add Mode = 4 * iota
	Scale
)

type Shape struct {
	Corners [corners]Point
}

const corners = 1 + 1

type Body struct {
	Tag      int8
	_        [15]byte
	Position [3]float32
	_        [4]byte
	Mass     uint16
	Shape
	_        [4]byte
	GridSize struct{ Width, Height int32 }
}

type Particle[T ~float32 | ~float64] struct {
	ID    int32
	Speed T
}
