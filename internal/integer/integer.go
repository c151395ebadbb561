// Package integer is arithmetic in 64 signed bits that reports an overflow instead of
// hiding it. It is how the host computes: work sizes, conditions and tuned macros.
package integer

import "math"

// MaxShift is the largest shift count.
const MaxShift = 62

// Add returns a + b, and whether that fits. If not, the sum has wrapped around.
func Add(a, b int64) (sum int64, fits bool) {
	sum = a + b
	return sum, (sum^a)&(sum^b) >= 0
}

// Subtract is like [Add], for a - b.
func Subtract(a, b int64) (difference int64, fits bool) {
	difference = a - b
	return difference, (a^b)&(a^difference) >= 0
}

// Multiply is like [Add], for a * b.
func Multiply(a, b int64) (product int64, fits bool) {
	product = a * b
	bothAreSmall := a == int64(int32(a)) && b == int64(int32(b)) // This spares the division.
	return product, bothAreSmall || a == 0 || product/a == b && (a != -1 || b != math.MinInt64)
}

// Apply returns the result of "min", "max" or one of Go's arithmetic and bit operators,
// and whether there is one. There is none after an overflow, when the number returned has
// wrapped around, nor after a division by zero, a shift out of range or another operator.
func Apply(a int64, operator string, b int64) (result int64, ok bool) {
	isShiftCount := 0 <= b && b <= MaxShift
	switch {
	case operator == "+":
		return Add(a, b)
	case operator == "-":
		return Subtract(a, b)
	case operator == "*":
		return Multiply(a, b)
	case operator == "/" && b != 0:
		return a / b, a != math.MinInt64 || b != -1
	case operator == "%" && b != 0:
		return a % b, true
	case operator == "<<" && isShiftCount:
		return a << b, a<<b>>b == a
	case operator == ">>" && isShiftCount:
		return a >> b, true
	case operator == "&":
		return a & b, true
	case operator == "|":
		return a | b, true
	case operator == "^":
		return a ^ b, true
	case operator == "&^":
		return a &^ b, true
	case operator == "min":
		return min(a, b), true
	case operator == "max":
		return max(a, b), true
	}
	return 0, false
}
