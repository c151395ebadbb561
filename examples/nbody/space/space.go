// Package space has the n-body example's own types. It knows nothing of OpenCL, and the
// kernels take a Body as it is, because their go:generate line has -type for it.
package space

// Vec is a position or a velocity.
type Vec struct{ X, Y, Z float32 }

// Dot returns the scalar product of v and w.
func (v Vec) Dot(w Vec) float32 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Body is a point mass. Its padding is what go generate asked for: on a device, a
// vector of three takes the room of four.
type Body struct {
	Position Vec
	_        [4]byte
	Velocity Vec
	_        [4]byte
	Mass     float32
	_        [12]byte
}

// KineticEnergy returns the energy of b's motion.
func (b Body) KineticEnergy() float32 { return b.Mass * b.Velocity.Dot(b.Velocity) / 2 }
