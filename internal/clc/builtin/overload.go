package builtin

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// The types that the overloads of a built-in function cover.
var (
	smallIntegers = []*syntax.Type{syntax.CharType, syntax.UCharType, syntax.ShortType, syntax.UShortType}
	int32s        = []*syntax.Type{syntax.IntType, syntax.UIntType}
	int64s        = []*syntax.Type{syntax.LongType, syntax.ULongType}
	onlyFloat     = []*syntax.Type{syntax.FloatType}
	anyFloat      = []*syntax.Type{syntax.HalfType, syntax.FloatType, syntax.DoubleType}
	anyInteger    = slices.Concat(smallIntegers, int32s, int64s)
	anyNumber     = slices.Concat(anyInteger, anyFloat)
	// wideNumbers is what the functions of work-groups take.
	wideNumbers = slices.Concat(int32s, int64s, anyFloat)
)

// genericType returns the "gentype" of the overload that a compiler picks, among
// those for the candidates and their vectors. The first n arguments are of that
// type. It returns UnknownType if the call is ambiguous.
func genericType(candidates []*syntax.Type, args []syntax.Expr, n int) *syntax.Type {
	if len(args) < n {
		return syntax.UnknownType
	}
	for _, arg := range args[:n] {
		t := arg.Type()
		if t.Kind != syntax.Vector {
			continue
		}
		if !slices.Contains(candidates, t.Elem) { // An extension has other overloads.
			return syntax.UnknownType
		}
		return t
	}
	for i, arg := range args {
		// A vector among the other arguments widens the generic ones.
		if t := arg.Type(); i < n && !t.IsNumber() || t.Kind == syntax.Vector || t.Kind == syntax.Unknown {
			return syntax.UnknownType
		}
	}
	best := candidates[0]
	for _, t := range candidates[1:] {
		if isBetterOverload(t, best, args[:n]) {
			best = t
		}
	}
	for _, t := range candidates {
		if t != best && !isBetterOverload(best, t, args[:n]) {
			return syntax.UnknownType
		}
	}
	return best
}

// isBetterOverload reports whether parameters of type t suit some argument better
// than those of another type do, and none worse.
func isBetterOverload(t, other *syntax.Type, args []syntax.Expr) bool {
	better := false
	for _, arg := range args {
		rank, otherRank := rankOf(arg.Type(), t), rankOf(arg.Type(), other)
		if rank > otherRank {
			return false
		}
		better = better || rank < otherRank
	}
	return better
}

// conversionRank says how well an argument suits a parameter. Smaller is better.
type conversionRank int

const (
	exactMatch conversionRank = iota
	promotion
	conversion
)

func rankOf(from, to *syntax.Type) conversionRank {
	switch {
	case from == to:
		return exactMatch
	case syntax.Promoted(from) == to, from == syntax.FloatType && to == syntax.DoubleType:
		return promotion
	}
	return conversion
}
