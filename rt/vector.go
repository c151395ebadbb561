package rt

import (
	"strconv"
	"structs"

	"github.com/x448/float16"
)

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

// Half is an IEEE 754 number of 16 bits. It is a struct so that a conversion
// such as Half(1) cannot take a number for its bits.
type Half struct {
	_    structs.HostLayout
	bits uint16
}

// NewHalf returns the Half nearest to f, with ties to even.
func NewHalf(f float32) Half { return Half{bits: float16.Fromfloat32(f).Bits()} }

// HalfFromBits returns the Half with that encoding.
func HalfFromBits(bits uint16) Half { return Half{bits: bits} }

// Float32 returns h's exact value.
func (h Half) Float32() float32 { return float16.Frombits(h.bits).Float32() }

// Bits returns h's encoding.
func (h Half) Bits() uint16 { return h.bits }

// String returns h in decimal.
func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', -1, 32) }
