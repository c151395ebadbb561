package builtin

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// resultRule gives the type of a call from its arguments.
type resultRule func(ts *syntax.Types, args []syntax.Expr) *syntax.Type

func always(t *syntax.Type) resultRule {
	return func(*syntax.Types, []syntax.Expr) *syntax.Type { return t }
}

func opaque(name string) resultRule {
	return func(ts *syntax.Types, _ []syntax.Expr) *syntax.Type { return ts.Handle(syntax.Opaque, name) }
}

// generic is the rule of a function that returns the type of its first n arguments.
func generic(candidates []*syntax.Type, n int) resultRule {
	return func(_ *syntax.Types, args []syntax.Expr) *syntax.Type { return genericType(candidates, args, n) }
}

// derived is like generic, for a result that follows from that type.
func derived(candidates []*syntax.Type, n int, result func(*syntax.Type) *syntax.Type) resultRule {
	return func(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
		t := genericType(candidates, args, n)
		if t.Kind == syntax.Unknown {
			return t
		}
		return result(t)
	}
}

// byLane is like derived, for a result that has as many lanes as the arguments.
func byLane(candidates []*syntax.Type, n int, lane func(*syntax.Type) *syntax.Type) resultRule {
	return derived(candidates, n, func(t *syntax.Type) *syntax.Type { return syntax.VectorOf(lane(t.Lane()), t.LaneCount()) })
}

// argumentType returns the type of an argument, or UnknownType if it is missing.
func argumentType(args []syntax.Expr, i int) *syntax.Type {
	if i < 0 || i >= len(args) {
		return syntax.UnknownType
	}
	return args[i].Type()
}

// pointee returns the number type that t points to, or UnknownType.
func pointee(t *syntax.Type) *syntax.Type {
	if t.Kind != syntax.Pointer || !t.Elem.IsNumber() {
		return syntax.UnknownType
	}
	return t.Elem
}

func pointeeResult(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
	return pointee(argumentType(args, 0))
}

func pointerInto(space syntax.Space) resultRule {
	return func(ts *syntax.Types, args []syntax.Expr) *syntax.Type {
		if t := argumentType(args, 0); t.Kind == syntax.Pointer {
			return ts.PointerTo(t.Elem, space)
		}
		return syntax.UnknownType
	}
}

// loadedVector is the rule of a function such as vload4, whose second argument points to
// the elements of its result.
func loadedVector(lanes int) resultRule {
	return func(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
		return syntax.VectorOf(pointee(argumentType(args, 1)), lanes)
	}
}

// byImage is the rule of a function whose type depends on whether the name of the
// image's type contains a word.
func byImage(word string, with, without *syntax.Type) resultRule {
	return func(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
		switch image := argumentType(args, 0); {
		case image.Kind != syntax.Image:
			return syntax.UnknownType
		case strings.Contains(image.Name, word):
			return with
		}
		return without
	}
}

// subGroupResult leaves out the small integers, which are promoted only on devices
// that lack overloads for them.
func subGroupResult(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
	if t := argumentType(args, 0); syntax.Promoted(t) != t {
		return syntax.UnknownType
	}
	return genericType(anyNumber, args, 1)
}

// selectResult widens two scalars if the condition is a vector.
func selectResult(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
	if len(args) != 3 {
		return syntax.UnknownType
	}
	t, condition := genericType(anyNumber, args[:2], 2), args[2].Type()
	switch {
	case t.Kind == syntax.Vector, condition.IsNumber():
		return t
	case condition.Kind == syntax.Vector && condition.Elem.Size == t.Size:
		return syntax.VectorOf(t, condition.Len)
	}
	return syntax.UnknownType
}

func shuffleResult(_ *syntax.Types, args []syntax.Expr) *syntax.Type {
	from, mask := argumentType(args, 0), argumentType(args, len(args)-1)
	if from.Kind != syntax.Vector || mask.Kind != syntax.Vector {
		return syntax.UnknownType
	}
	return syntax.VectorOf(from.Elem, mask.Len)
}
