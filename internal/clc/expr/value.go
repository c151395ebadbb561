// Package expr evaluates the constant expressions of OpenCL C.
package expr

import "math"

// Class is a sort of value.
type Class uint8

// The classes.
const (
	Signed Class = iota
	Unsigned
	Bool
	Float
	String
)

// Type is the type of a value. Size is in bytes.
type Type struct {
	Class Class
	Size  int
}

// The types that operators give.
var (
	Int   = Type{Signed, 4}
	SizeT = Type{Unsigned, 8}
	// Boolean is the type of true and false.
	Boolean = Type{Bool, 1}
)

// Value is a constant. Its Class says which field holds it.
type Value struct {
	Type
	Int   int64 // sign-extended from Size bytes if Class is Signed, and otherwise zero-extended
	Float float64
	Text  string
}

// IsInt reports whether the value is an integer.
func (v Value) IsInt() bool { return v.Class <= Bool }

// Negative reports whether an integer is below zero.
func (v Value) Negative() bool { return v.Class == Signed && v.Int < 0 }

func (v Value) isTrue() bool { return v.Int != 0 || v.Float != 0 || v.Class == String }

// Convert returns the result of casting a number to t.
func (v Value) Convert(t Type) Value {
	out := Value{Type: t}
	switch t.Class {
	case Bool:
		if v.isTrue() {
			out.Int = 1
		}
	case Float:
		switch v.Class {
		case Float:
			out.Float = v.Float
		case Unsigned:
			out.Float = float64(uint64(v.Int))
		default:
			out.Float = float64(v.Int)
		}
		out.Float = round(out.Float, t.Size)
	default:
		n := v.Int
		if v.Class == Float {
			n = truncate(v.Float, t)
		}
		spare := 64 - 8*t.Size
		if t.Class == Unsigned {
			out.Int = int64(uint64(n) << spare >> spare)
		} else {
			out.Int = n << spare >> spare
		}
	}
	return out
}

// truncate converts a float to an integer of type t. A value out of range gives the
// nearest limit, because Go's own conversion would differ between machines.
func truncate(f float64, t Type) int64 {
	bits := 8 * t.Size
	if t.Class == Signed {
		bits--
	}
	switch limit := math.Ldexp(1, bits); {
	case math.IsNaN(f), f <= 0 && t.Class == Unsigned:
		return 0
	case f >= limit:
		return int64(uint64(math.MaxUint64) >> (64 - bits))
	case f <= -limit:
		return -1 << bits
	case f > 0:
		return int64(uint64(f))
	}
	return int64(f)
}

// round rounds f to the nearest half, float or double, which size gives in bytes.
func round(f float64, size int) float64 {
	switch size {
	case 4:
		return float64(float32(f))
	case 2:
		_, exp := math.Frexp(f)
		step := math.Ldexp(1, max(exp, -13)-11)
		f = math.RoundToEven(f/step) * step
		if math.Abs(f) > 65504 {
			return math.Inf(int(math.Copysign(1, f)))
		}
	}
	return f
}
