package builtin

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Pointee returns the type of what a call of f reads or writes through a pointer among its
// arguments. That is not always the type that the argument points to: with at most a warning, C
// converts a pointer that suits no overload, as in vload_half(i, bytes).
func (f *Function) Pointee(call *syntax.Call, arg int) *syntax.Type {
	given, used := call.Args[arg].Type().Elem, syntax.UnknownType
	switch first := call.Args[0].Type(); {
	case given.Kind == syntax.Unknown, !f.ReadsThrough(arg) && !f.WritesThrough(arg):
	case f.Is(VectorAccess) && strings.Contains(call.Name, "half"):
		used = syntax.HalfType
	case f.Is(VectorAccess) && f.WritesThrough(arg) && (first.Kind == syntax.Vector || !given.IsNumber()):
		used = first.Lane()
	case f.Is(SecondResult):
		used = secondResult(call, given)
	case f.Is(Atomic) && arg == 0 && len(call.Args) > 1 && isTooSmallForAtomic(given):
		used = syntax.Promoted(call.Args[1].Type())
	}
	if !used.Lane().IsNumber() || used.Size == given.Size {
		return given
	}
	return used
}

// secondResult returns the type that a function such as sincos stores, if it is given a pointer to some type.
func secondResult(call *syntax.Call, given *syntax.Type) *syntax.Type {
	lane := call.T.Lane()
	suits := given.Lane().Kind == syntax.Float
	if call.Name == "frexp" || call.Name == "lgamma_r" || call.Name == "remquo" {
		lane, suits = syntax.IntType, given.Lane() == syntax.IntType
	}
	// A scalar converts to any type, so there the pointer picks the overload.
	if call.T.Kind == syntax.Unknown || call.T.Kind != syntax.Vector && suits {
		return given
	}
	return syntax.VectorOf(lane, call.T.LaneCount())
}

func isTooSmallForAtomic(t *syntax.Type) bool {
	return t.Kind == syntax.Void || t.Kind == syntax.Integer && t.Size < 4
}
