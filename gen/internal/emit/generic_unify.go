package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// With -generic, what the variants of one kernel or struct have in common is written
// once more, with a type parameter in the places where they differ. There is only
// ever one: with two, Go would accept combinations that no variant has.

// A variantType is a type as one variant has it.
type variantType struct {
	program *program
	*clc.Type
}

func (t variantType) code() *jen.Statement { return t.program.goType(t.Type) }

// key is equal for types that are the same in Go.
func (t variantType) key() string {
	if t.Kind == clc.Array {
		return "[" + strconv.Itoa(t.Len) + "]" + variantType{t.program, t.Elem}.key()
	}
	if d := t.program.types[t.Type]; d != nil {
		return "type " + d.name
	}
	return t.String()
}

// variantTypes holds the type that each of several variants has in one place.
type variantTypes []variantType

// key is equal for lists whose variants and Go types are the same.
func (types variantTypes) key() string {
	return strings.Join(collect(types, func(t variantType) string { return t.program.Variant + " " + t.key() }), ",")
}

// String returns words such as "float in F32 and double in F64".
func (types variantTypes) String() string {
	return joinWithAnd(collect(types, func(t variantType) string { return t.String() + " in " + t.program.Variant }))
}

// constraint returns the constraint of a type parameter that stands for the types.
func (types variantTypes) constraint() *jen.Statement {
	return jen.Union(codeForEach(types, variantType.code)...)
}

// checkDistinct returns an error unless the types tell the variants apart.
func (types variantTypes) checkDistinct() error {
	seen := map[string]*program{}
	for _, t := range types {
		if other := seen[t.key()]; other != nil {
			return fmt.Errorf("variants %s and %s both use %s, so a type cannot tell them apart; give one a go:generate line of its own",
				other.Variant, t.program.Variant, t)
		}
		seen[t.key()] = t.program
	}
	return nil
}

// A unifier finds the one type parameter of a function or struct.
type unifier struct {
	// typeParam is the type parameter's name.
	typeParam string
	// typeArgs is what it stands for, or nil while no difference has been found.
	// firstPlace says where the first one was.
	typeArgs   variantTypes
	firstPlace string
}

// unify returns the Go type that is each of types in its own variant. place says
// whose types they are, as in "parameter x".
func (u *unifier) unify(types variantTypes, place string) (*jen.Statement, error) {
	first := types[0]
	if allEqual(types, variantType.key) {
		return first.code(), nil
	}
	decls := collect(types, func(t variantType) *decl { return t.program.types[t.Type] })
	isSequence := (first.Kind == clc.Vector || first.Kind == clc.Array) && !slices.ContainsFunc(decls, func(d *decl) bool { return d != nil })
	sequenceKey := func(t variantType) [2]int { return [2]int{int(t.Kind), t.Len} }
	if isSequence && allEqual(types, sequenceKey) {
		element, err := u.unify(collect(types, func(t variantType) variantType { return variantType{t.program, t.Elem} }), place)
		return sequenceOf(first.Type, element), err
	}
	if !slices.Contains(decls, nil) && allEqual(decls, func(d *decl) string { return d.baseName }) {
		return u.unifyDecls(decls, place)
	}
	return jen.Id(u.typeParam), u.standFor(types, place)
}

// unifyDecls is unify for the variants of one struct, union or enum.
func (u *unifier) unifyDecls(decls []*decl, place string) (*jen.Statement, error) {
	for _, d := range decls {
		if d.instanceOf == nil {
			return nil, fmt.Errorf("%s needs %s, which cannot be generic: %w", place, d.description, d.notGeneric)
		}
	}
	instance := decls[0].instanceOf.code().Types(jen.Id(u.typeParam))
	return instance, u.standFor(collect(decls, func(d *decl) variantType { return d.typeArg }), place)
}

// standFor makes the type parameter stand for types, unless it stands for others.
func (u *unifier) standFor(types variantTypes, place string) error {
	if u.typeArgs == nil {
		u.typeArgs, u.firstPlace = types, place
		return types.checkDistinct()
	}
	if types.key() != u.typeArgs.key() {
		return fmt.Errorf("the variants differ in two types: %s has %s, but %s has %s", u.firstPlace, u.typeArgs, place, types)
	}
	return nil
}

// collect returns the result of a function for each value.
func collect[T, R any](values []T, f func(T) R) []R {
	results := make([]R, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}

// allEqual reports whether all the values have the same key.
func allEqual[T any, K comparable](values []T, key func(T) K) bool {
	return len(slices.Compact(collect(values, key))) <= 1
}

// groupBy returns the values that share each key, in the order in which they come.
func groupBy[T any, K comparable](values []T, key func(T) K) [][]T {
	var groups [][]T
	indexes := map[K]int{}
	for _, v := range values {
		k := key(v)
		if _, ok := indexes[k]; !ok {
			indexes[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[k]] = append(groups[indexes[k]], v)
	}
	return groups
}
