package usertype

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/loosename"
)

var basicKinds = map[clc.Kind]types.BasicKind{
	clc.Bool: types.Bool, clc.Char: types.Int8, clc.UChar: types.Uint8, clc.Short: types.Int16, clc.UShort: types.Uint16,
	clc.Int: types.Int32, clc.UInt: types.Uint32, clc.Long: types.Int64, clc.ULong: types.Uint64,
	clc.Float: types.Float32, clc.Double: types.Float64,
}

// complexKinds holds the types that can stand for a vector of two.
var complexKinds = map[clc.Kind]types.BasicKind{clc.Float: types.Complex64, clc.Double: types.Complex128}

// maxComparisons limits the fields of one type, counted at every depth, since nesting can
// double them with each line.
const maxComparisons = 1 << 16

// A comparison walks a Go type and an OpenCL C type together.
type comparison struct {
	*excerpt
	bindings Bindings
	// home is the package that declares the outermost Go type.
	home   *types.Package
	facts  []Fact
	faults []error
	count  int // toward maxComparisons
}

// A place is a part of the outermost type, in both languages.
type place struct {
	// name and cName are for messages: "geo.Body.Position" and "body.position".
	name, cName string
	selector    string // see Fact.Selector
	pos         token.Pos
	// isWhole is set for the element of a buffer or array.
	isWhole bool
}

func (p place) element() place {
	return place{name: p.name + "[0]", cName: p.cName + "[0]", selector: p.selector + "[0]", pos: p.pos}
}

func (c *comparison) fail(pos token.Pos, format string, args ...any) {
	at := c.positions.Position(pos)
	c.faults = append(c.faults, &clc.Error{
		Pos: clc.Pos{File: filepath.ToSlash(at.Filename), Line: at.Line, Col: at.Column},
		Msg: fmt.Sprintf(format, args...),
	})
}

// failInvalid reports a type that does not compile.
func (c *comparison) failInvalid(pos token.Pos, name string) {
	c.fail(pos, "the type of %s cannot be worked out: %v", name, c.firstError)
}

// spell writes a type as the bindings would.
func (c *comparison) spell(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg.Path() == "" {
			return ""
		}
		return pkg.Name()
	})
}

// compareWhole is compare for the element of a buffer or array, whose size must be the same too.
// A field may be smaller than its member if padding follows it, as three floats are for a float3.
func (c *comparison) compareWhole(at place, goType types.Type, t *clc.Type) {
	at.isWhole = true
	if !c.compare(at, goType, t) {
		return
	}
	size := int(sizes.Sizeof(goType))
	switch _, isStruct := goType.Underlying().(*types.Struct); {
	case size < t.Size && isStruct:
		c.failTooShort(at, goType, t, endOfFields(goType))
	case size != t.Size:
		c.fail(at.pos, "%s has %d bytes, but %s has %d%s", at.name, size, at.cName, t.Size, c.sizeAdvice(goType, t))
	}
	c.facts = append(c.facts, Fact{Kind: Size, Selector: at.selector, Bytes: t.Size})
}

// failTooShort reports a struct whose fields end before t does.
func (c *comparison) failTooShort(at place, goType types.Type, t *clc.Type, end int) {
	c.fail(at.pos, "%s has %d bytes, but %s has %d; add `_ [%d]byte` at the end of %s",
		at.name, sizes.Sizeof(goType), at.cName, t.Size, t.Size-end, c.spell(goType))
}

// sizeAdvice returns what follows the message about a type of the wrong size.
func (c *comparison) sizeAdvice(goType types.Type, t *clc.Type) string {
	align := int(sizes.Alignof(goType))
	switch {
	case t.Kind == clc.Vector && t.Len == 3:
		return "; a vector of three takes the room of four"
	case t.Size%align != 0:
		return fmt.Sprintf("; Go rounds its size up to a multiple of %d, so declare the fields of that alignment as arrays of bytes", align)
	}
	return "; take padding off its end"
}

// compare reports whether goType holds what t does, at the same offsets.
func (c *comparison) compare(at place, goType types.Type, t *clc.Type) bool {
	faults := len(c.faults)
	if c.count++; c.count > maxComparisons {
		if faults == 0 {
			c.fail(at.pos, "%s is past the limit of %d fields in one type", at.name, maxComparisons)
		}
		return false
	}
	named, _ := types.Unalias(goType).(*types.Named)
	switch {
	case goType.Underlying() == types.Typ[types.Invalid]:
		c.failInvalid(at.pos, at.name)
	case named != nil && c.generated[named.Obj()]:
		c.compareGenerated(at, named, t)
	case t.Kind == clc.Union && c.holdsAsBytes(at, goType, t):
	case t.Kind == clc.Half && named != nil && named.Obj().Name() == "Half" && named.Obj().Pkg().Path() == runtimePath:
		c.facts = append(c.facts, Fact{Kind: Counterpart, Selector: at.selector, Type: t})
	case !c.compareUnderlying(at, goType, t):
		c.fail(at.pos, "%s is %s, but %s is %s; use %s", at.name, c.spell(goType.Underlying()), at.cName, t, suitable(t))
	}
	return len(c.faults) == faults
}

const runtimePath = "github.com/clbindgen/clbindgen/rt"

// compareUnderlying reports whether goType is of a sort that can stand for t, and if so compares them.
func (c *comparison) compareUnderlying(at place, goType types.Type, t *clc.Type) bool {
	switch underlying := goType.Underlying().(type) {
	case *types.Struct:
		if t.Kind == clc.Struct || t.Kind == clc.Union || t.Kind == clc.Vector {
			c.compareFields(at, goType, t)
			return true
		}
	case *types.Array:
		hasFourthLane := t.Kind == clc.Vector && t.Len == 3 && underlying.Len() == 4
		if (t.Kind == clc.Array || t.Kind == clc.Vector) && int(underlying.Len()) == t.Len || hasFourthLane {
			c.facts = append(c.facts, Fact{Kind: Size, Selector: at.selector, Bytes: int(underlying.Len()) * t.Elem.Size})
			c.compareWhole(at.element(), underlying.Elem(), t.Elem)
			return true
		}
	case *types.Basic:
		if standsFor(goType, underlying, t) {
			c.facts = append(c.facts, Fact{Kind: Underlying, Selector: at.selector, GoName: types.Typ[underlying.Kind()].Name()})
			c.compareEnumerators(goType, t)
			return true
		}
	}
	return false
}

// standsFor reports whether goType, which is a basic type underneath, can stand for t.
func standsFor(goType types.Type, basic *types.Basic, t *clc.Type) bool {
	switch t.Kind {
	case clc.Half: // A plain uint16 would take 1 for 1.0.
		return basic.Kind() == types.Uint16 && types.Unalias(goType) != basic
	case clc.Enum: // Its sign is the compiler's choice, and not the user's.
		return isPlain(basic) && basic.Info()&types.IsInteger != 0 && int(sizes.Sizeof(basic)) == t.Size
	case clc.Union:
		return slices.ContainsFunc(t.Fields, func(f clc.Field) bool { return standsFor(goType, basic, f.Type) })
	case clc.Vector:
		return t.Len == 2 && basic.Kind() == complexKinds[t.Elem.Kind]
	}
	return basic.Kind() == basicKinds[t.Kind]
}

// suitable describes the Go types that can stand for t.
func suitable(t *clc.Type) string {
	switch t.Kind {
	case clc.Half:
		return "rt.Half"
	case clc.Enum:
		return suitable(t.Elem)
	case clc.Vector:
		return fmt.Sprintf("an array or struct of %d %s", t.Len, suitable(t.Elem))
	case clc.Array:
		return fmt.Sprintf("an array of %d", t.Len)
	case clc.Union:
		return fmt.Sprintf("[%d]byte, or the type of one of its members", t.Size)
	case clc.Struct:
		return "a struct"
	}
	return types.Typ[basicKinds[t.Kind]].Name()
}

// compareEnumerators compares the constants of a Go type with those of t that have their
// names. Mode's constant for MODE_FAST is ModeFast or Fast.
func (c *comparison) compareEnumerators(goType types.Type, t *clc.Type) {
	named, ok := types.Unalias(goType).(*types.Named)
	if !ok || t.Kind != clc.Enum {
		return
	}
	enumerators := map[string]clc.Enumerator{}
	for _, e := range t.Enumerators {
		enumerators[loosename.Key(e.Name)] = e
	}
	pkg := named.Obj().Pkg()
	for _, name := range pkg.Scope().Names() {
		goConstant, isConstant := pkg.Scope().Lookup(name).(*types.Const)
		e, hasName := enumerators[loosename.Key(name)]
		if !hasName {
			e, hasName = enumerators[loosename.Key(named.Obj().Name()+name)]
		}
		if !isConstant || !hasName || !types.Identical(goConstant.Type(), named) {
			continue
		}
		if value := describe.EnumValue(t, e); !constant.Compare(goConstant.Val(), token.EQL, value) {
			c.fail(goConstant.Pos(), "%s is %s, but %s is %s", name, goConstant.Val(), e.Name, value)
		} else if pkg == c.home && isVisible(goConstant) {
			c.facts = append(c.facts, Fact{Kind: Enumerator, GoName: name, Value: value})
		}
	}
}

// isVisible reports whether the bindings can name a field or constant.
func isVisible(object types.Object) bool { return object.Exported() || object.Pkg().Path() == "" }

// compareGenerated is compare for a name that the user has not declared. It must be the
// one that the bindings give t.
func (c *comparison) compareGenerated(at place, named *types.Named, t *clc.Type) {
	name := named.Obj().Name()
	names, align := c.bindings.Generate(t, name)
	if !slices.Contains(names, name) {
		c.fail(at.pos, "%s has the type %s, which the package does not declare, and which is not generated for %s", at.name, name, t)
		return
	}
	// Any type of the right size and alignment will do for finding offsets.
	unit := map[int]types.BasicKind{1: types.Uint8, 2: types.Uint16, 4: types.Uint32, 8: types.Uint64}[align]
	named.SetUnderlying(types.NewArray(types.Typ[unit], int64(t.Size/align)))
	c.facts = append(c.facts, Fact{Kind: Counterpart, Selector: at.selector, Type: t})
}

// holdsAsBytes reports whether goType is nothing but as many bytes as t has. That is how
// Go can hold a union, or a member that is not aligned.
func (c *comparison) holdsAsBytes(at place, goType types.Type, t *clc.Type) bool {
	isByte := func(basic *types.Basic) bool { return basic.Kind() == types.Uint8 }
	if !isMadeOf(goType, isByte) || int(sizes.Sizeof(goType)) != t.Size {
		return false
	}
	c.facts = append(c.facts, Fact{Kind: Size, Selector: at.selector, Bytes: t.Size})
	return true
}

// isPlain reports a bool, or a number that has the same size on every host.
func isPlain(basic *types.Basic) bool {
	kind := basic.Kind()
	return basic.Info()&(types.IsBoolean|types.IsNumeric) != 0 && kind != types.Int && kind != types.Uint && kind != types.Uintptr
}

// isMadeOf reports whether t has only arrays, structs and the basic types that isWanted accepts.
func isMadeOf(t types.Type, isWanted func(*types.Basic) bool) bool {
	seen := map[types.Type]bool{}
	for todo := []types.Type{t}; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		switch underlying := todo[0].Underlying().(type) {
		case *types.Basic:
			if !isWanted(underlying) {
				return false
			}
		case *types.Array:
			todo = append(todo, underlying.Elem())
		case *types.Struct:
			for field := range underlying.Fields() {
				todo = append(todo, field.Type())
			}
		default:
			return false
		}
	}
	return true
}
