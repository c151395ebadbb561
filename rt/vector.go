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

// Vec8 is a vector of eight lanes, such as float8.
type Vec8[T Scalar] [8]T

// Vec16 is a vector of sixteen lanes, such as float16.
type Vec16[T Scalar] [16]T
