package usertype

import (
	"cmp"
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// Bindings is what a comparison must know about the code that is being generated.
type Bindings struct {
	// FieldName returns the name that -type gives a member of a struct, or else the member's own.
	FieldName func(owner *clc.Type, member string) string
	// Generate has the bindings declare a struct, union or enum, because a field of the user's
	// has that type. It returns the names that the type may get, and its alignment in Go.
	Generate func(t *clc.Type, goName string) (names []string, align int)
	// Constants holds the exported constants by Go name, since they may be lengths of arrays.
	Constants map[string]constant.Value
}

// Match is a Go type that has the layout of an OpenCL C type.
type Match struct {
	Name
	// Package is the name of its package.
	Package string
	// TypeArg is the OpenCL C type whose Go counterpart is its type argument, if it is generic.
	TypeArg *clc.Type
	// Align is its alignment in Go.
	Align int
	// Facts lists what makes it match, for Go's compiler to check again.
	Facts []Fact
}

// A Fact is one thing that must stay true of a Go type.
type Fact struct {
	Kind FactKind
	// Selector leads from a value of the type to the part in question, as ".Corners[0].X" does.
	Selector string
	// Bytes is for Size and Offset.
	Bytes int
	// GoName is the predeclared type for Underlying, and the constant for Enumerator.
	GoName string
	// Type is for Counterpart, and Value for Enumerator.
	Type  *clc.Type
	Value constant.Value
}

// FactKind says what a [Fact] is about.
type FactKind uint8

// The kinds of fact.
const (
	Size        FactKind = iota
	Offset               // of a field, within the struct that declares it
	Underlying           // its underlying type is a predeclared one
	Counterpart          // it has the type that bindings use for an OpenCL C type
	Enumerator           // a constant in the type's package has a value
)

// Match compares the Go type of that name with t. If they differ, the error says where
// and what to change; it may be several, joined.
func (r *Reader) Match(name Name, t *clc.Type, bindings Bindings) (*Match, error) {
	e := r.newExcerpt(bindings.Constants)
	object, err := e.lookUp(name)
	if err != nil {
		return nil, err
	}
	instances, err := instantiate(object, t)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, instance := range instances {
		c := &comparison{excerpt: e, bindings: bindings, home: object.Pkg()}
		c.compareWhole(place{name: c.spell(instance.goType), pos: object.Pos(), cName: cmp.Or(t.Name, t.Tag, t.String())}, instance.goType, t)
		if len(c.faults) == 0 {
			return &Match{
				Name: Name{Path: object.Pkg().Path(), Ident: name.Ident}, Package: object.Pkg().Name(),
				TypeArg: instance.typeArg, Align: int(sizes.Alignof(instance.goType)), Facts: c.facts,
			}, nil
		}
		// Of several type arguments, the one that was meant is likely to have the fewest faults.
		if failures == nil || len(c.faults) < len(failures) {
			failures = c.faults
		}
	}
	return nil, errors.Join(failures...)
}

// An instance is a Go type that needs no type argument, and the one that it was given, if any.
type instance struct {
	goType  types.Type
	typeArg *clc.Type
}

// instantiate returns the type itself or, if it is generic, an instance for each type of number in t
// that its constraint allows.
func instantiate(object *types.TypeName, t *clc.Type) ([]instance, error) {
	generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
	if !ok || generic.TypeParams().Len() == 0 {
		return []instance{{goType: object.Type()}}, nil
	}
	var instances []instance
	for _, part := range Parts(t) {
		kind, isNumber := basicKinds[part.Kind]
		if !isNumber || slices.ContainsFunc(instances, func(i instance) bool { return i.typeArg.Kind == part.Kind }) {
			continue
		}
		if goType, err := types.Instantiate(nil, object.Type(), []types.Type{types.Typ[kind]}, true); err == nil {
			instances = append(instances, instance{goType, part})
		}
	}
	if len(instances) == 0 {
		return nil, fmt.Errorf("%s is generic, and takes none of the numbers in %s as its one type argument; name an alias of the instance that you mean", object.Name(), t)
	}
	return instances, nil
}

// Parts returns t and the types within it at any depth, once each.
func Parts(t *clc.Type) []*clc.Type {
	parts, isListed := []*clc.Type{t}, map[*clc.Type]bool{t: true, nil: true}
	add := func(part *clc.Type) {
		if !isListed[part] {
			parts, isListed[part] = append(parts, part), true
		}
	}
	for i := 0; i < len(parts); i++ {
		add(parts[i].Elem)
		for _, f := range parts[i].Fields {
			add(f.Type)
		}
	}
	return parts
}
