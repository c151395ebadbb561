package syntax

import "strings"

func always(t *Type) resultRule { return func(*Types, []Expr) *Type { return t } }

func opaque(name string) resultRule {
	return func(ts *Types, _ []Expr) *Type { return ts.Handle(Opaque, name) }
}

// namedResult is the rule of a function whose name holds its type, or nil if
// there is no such type.
func namedResult(typeName string) resultRule {
	if t := namedType(typeName); t != nil {
		return always(t)
	}
	return nil
}

// generic is the rule of a function that returns the type of its first n arguments.
func generic(candidates []*Type, n int) resultRule {
	return func(_ *Types, args []Expr) *Type { return genericType(candidates, args, n) }
}

// derived is like generic, for a result that follows from that type.
func derived(candidates []*Type, n int, result func(*Type) *Type) resultRule {
	return func(_ *Types, args []Expr) *Type {
		t := genericType(candidates, args, n)
		if t.Kind == Unknown {
			return t
		}
		return result(t)
	}
}

// byLane is like derived, for a result that has as many lanes as the arguments.
func byLane(candidates []*Type, n int, lane func(*Type) *Type) resultRule {
	return derived(candidates, n, func(t *Type) *Type { return VectorOf(lane(t.Lane()), t.LaneCount()) })
}

// argumentType returns the type of an argument, or UnknownType if it is missing.
func argumentType(args []Expr, i int) *Type {
	if i < 0 || i >= len(args) {
		return UnknownType
	}
	return args[i].Type()
}

// pointee returns the number type that t points to, or UnknownType.
func pointee(t *Type) *Type {
	if t.Kind != Pointer || !t.Elem.IsNumber() {
		return UnknownType
	}
	return t.Elem
}

func pointeeResult(_ *Types, args []Expr) *Type { return pointee(argumentType(args, 0)) }

func pointerInto(space Space) resultRule {
	return func(ts *Types, args []Expr) *Type {
		if t := argumentType(args, 0); t.Kind == Pointer {
			return ts.PointerTo(t.Elem, space)
		}
		return UnknownType
	}
}

// byImage is the rule of a function whose type depends on whether the name of the
// image's type contains a word.
func byImage(word string, with, without *Type) resultRule {
	return func(_ *Types, args []Expr) *Type {
		switch image := argumentType(args, 0); {
		case image.Kind != Image:
			return UnknownType
		case strings.Contains(image.Name, word):
			return with
		}
		return without
	}
}

// subGroupResult leaves out the small integers, which are promoted only on devices
// that lack overloads for them.
func subGroupResult(_ *Types, args []Expr) *Type {
	if t := argumentType(args, 0); Promoted(t) != t {
		return UnknownType
	}
	return genericType(anyNumber, args, 1)
}

// selectResult widens two scalars if the condition is a vector.
func selectResult(_ *Types, args []Expr) *Type {
	if len(args) != 3 {
		return UnknownType
	}
	t, condition := genericType(anyNumber, args[:2], 2), args[2].Type()
	switch {
	case t.Kind == Vector, condition.IsNumber():
		return t
	case condition.Kind == Vector && condition.Elem.Size == t.Size:
		return VectorOf(t, condition.Len)
	}
	return UnknownType
}

func shuffleResult(_ *Types, args []Expr) *Type {
	from, mask := argumentType(args, 0), argumentType(args, len(args)-1)
	if from.Kind != Vector || mask.Kind != Vector {
		return UnknownType
	}
	return VectorOf(from.Elem, mask.Len)
}

// vectorAccessRule returns the rule of vload4, vstorea_half8_rte and their
// relatives, or nil if the name is none of them.
func vectorAccessRule(name string) resultRule {
	rest, loads := strings.CutPrefix(name, "vload")
	if !loads {
		rest = withoutRounding(strings.TrimPrefix(name, "vstore"))
	}
	count, halves := strings.CutPrefix(strings.TrimPrefix(rest, "a"), "_half")
	if !halves {
		count = rest
	}
	floats := namedType("float" + count)
	switch {
	case floats == nil, !halves && count == "":
		return nil
	case !loads:
		return always(VoidType)
	case halves:
		return always(floats)
	}
	return func(_ *Types, args []Expr) *Type { return VectorOf(pointee(argumentType(args, 1)), floats.Len) }
}

// withoutRounding removes a suffix such as "_rte" from the name of a function.
func withoutRounding(name string) string {
	for _, mode := range [...]string{"_rte", "_rtz", "_rtp", "_rtn"} {
		if rest, ok := strings.CutSuffix(name, mode); ok {
			return rest
		}
	}
	return name
}
