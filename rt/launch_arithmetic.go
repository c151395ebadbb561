package rt

import (
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Fits reports whether n is a value of the type T. It is for generated code, not for users.
func Fits[T int8 | uint8 | int16 | uint16 | int32 | uint32 | uint64](n int) bool {
	return int(T(n)) == n && (T(n) < 0) == (n < 0)
}

// Overflows reports whether an int cannot hold the result of one of Go's arithmetic
// operators. It is for generated code, not for users.
func Overflows(a int, operator string, b int) bool {
	_, fits := integer.Apply(int64(a), operator, int64(b))
	return !fits
}

// NoSize stands in for a work size that cannot be computed from a launch's arguments. It
// returns an error that gives the reason, unless q has a size of its own. It is for
// generated code, not for users.
func (k *Kernel) NoSize(q Target, reason string) ([3]int, error) {
	var l Launch
	l.setTo(q)
	if l.work.Size.Dims == 0 {
		return [3]int{}, k.annotate(errs.BadArgument("cannot compute the work size: %s", reason))
	}
	return unknownSize, nil
}

// unknownSize is a computed size that no size from the caller equals, or is judged by.
var unknownSize = [3]int{-1, -1, -1}
