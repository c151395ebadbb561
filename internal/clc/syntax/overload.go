package syntax

import "slices"

// The types that the overloads of a built-in function cover.
var (
	anyNumber  = numberTypes[:]
	anyInteger = numberTypes[:8]
	anyFloat   = numberTypes[8:]
	onlyFloat  = []*Type{FloatType}
	int32s     = []*Type{IntType, UIntType}
	// wideNumbers is what the functions of work-groups take.
	wideNumbers = numberTypes[4:]
)

// genericType returns the "gentype" of the overload that a compiler picks, among
// those for the candidates and their vectors. The first n arguments are of that
// type. It returns UnknownType if the call is ambiguous.
func genericType(candidates []*Type, args []Expr, n int) *Type {
	if len(args) < n {
		return UnknownType
	}
	for _, arg := range args[:n] {
		t := arg.Type()
		if t.Kind != Vector {
			continue
		}
		if !slices.Contains(candidates, t.Elem) { // An extension has other overloads.
			return UnknownType
		}
		return t
	}
	for i, arg := range args {
		// A vector among the other arguments widens the generic ones.
		if t := arg.Type(); i < n && !t.IsNumber() || t.Kind == Vector || t.Kind == Unknown {
			return UnknownType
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
			return UnknownType
		}
	}
	return best
}

// isBetterOverload reports whether parameters of type t suit some argument better
// than those of another type do, and none worse.
func isBetterOverload(t, other *Type, args []Expr) bool {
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

func rankOf(from, to *Type) conversionRank {
	switch {
	case from == to:
		return exactMatch
	case Promoted(from) == to, from == FloatType && to == DoubleType:
		return promotion
	}
	return conversion
}
