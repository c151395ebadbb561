package rt

// Scalar is a type that a vector can have lanes of.
type Scalar interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64 | Half
}

// Vec2 is a vector of two lanes, such as float2.
type Vec2[T Scalar] struct{ X, Y T }

// Vec3 is a vector of three lanes, such as float3. As in OpenCL C, it takes
// the room of four.
type Vec3[T Scalar] struct{ X, Y, Z, _ T }

// Vec4 is a vector of four lanes, such as float4.
type Vec4[T Scalar] struct{ X, Y, Z, W T }

// Vec8 is a vector of eight lanes, such as float8. As an array, it converts to
// and from [8]T.
type Vec8[T Scalar] [8]T

// Vec16 is a vector of sixteen lanes, such as float16. As an array, it converts to
// and from [16]T.
type Vec16[T Scalar] [16]T

// Vec2Of returns the vector with these lanes.
func Vec2Of[T Scalar](lanes [2]T) Vec2[T] { return Vec2[T]{X: lanes[0], Y: lanes[1]} }

// Vec3Of returns the vector with these lanes.
func Vec3Of[T Scalar](lanes [3]T) Vec3[T] { return Vec3[T]{X: lanes[0], Y: lanes[1], Z: lanes[2]} }

// Vec4Of returns the vector with these lanes.
func Vec4Of[T Scalar](lanes [4]T) Vec4[T] {
	return Vec4[T]{X: lanes[0], Y: lanes[1], Z: lanes[2], W: lanes[3]}
}

// Array returns v's lanes.
func (v Vec2[T]) Array() [2]T { return [2]T{v.X, v.Y} }

// Array returns v's three lanes, without the padding.
func (v Vec3[T]) Array() [3]T { return [3]T{v.X, v.Y, v.Z} }

// Array returns v's lanes.
func (v Vec4[T]) Array() [4]T { return [4]T{v.X, v.Y, v.Z, v.W} }
