package syntax

import (
	"slices"
	"strconv"
)

// The types that are not built from others. They are shared, and must not be changed.
var (
	UnknownType = &Type{}
	VoidType    = &Type{Kind: Void}
	BoolType    = &Type{Kind: Bool, Size: 1}
	CharType    = &Type{Kind: Integer, Size: 1, Signed: true}
	UCharType   = &Type{Kind: Integer, Size: 1}
	ShortType   = &Type{Kind: Integer, Size: 2, Signed: true}
	UShortType  = &Type{Kind: Integer, Size: 2}
	IntType     = &Type{Kind: Integer, Size: 4, Signed: true}
	UIntType    = &Type{Kind: Integer, Size: 4}
	LongType    = &Type{Kind: Integer, Size: 8, Signed: true} // also ptrdiff_t
	ULongType   = &Type{Kind: Integer, Size: 8}               // also size_t
	HalfType    = &Type{Kind: Float, Size: 2}
	FloatType   = &Type{Kind: Float, Size: 4}
	DoubleType  = &Type{Kind: Float, Size: 8}
)

var (
	numberTypes = [...]*Type{
		CharType, UCharType, ShortType, UShortType, IntType, UIntType, LongType, ULongType, HalfType, FloatType, DoubleType,
	}
	numberNames = [len(numberTypes)]string{
		"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double",
	}
	vectorLengths = [...]int{2, 3, 4, 8, 16}
)

var vectorTypes = func() (types [len(numberTypes)][len(vectorLengths)]Type) {
	for i, elem := range numberTypes {
		for j, length := range vectorLengths {
			types[i][j] = Type{Kind: Vector, Elem: elem, Len: length, Size: elem.Size * (length + length%2)}
		}
	}
	return types
}()

// IntegerOf returns the integer type of a size in bytes, or UnknownType.
func IntegerOf(size int, signed bool) *Type {
	for _, t := range numberTypes {
		if t.Kind == Integer && t.Size == size && t.Signed == signed {
			return t
		}
	}
	return UnknownType
}

// FloatOf returns the floating-point type of a size in bytes, or UnknownType.
func FloatOf(size int) *Type {
	for _, t := range numberTypes {
		if t.Kind == Float && t.Size == size {
			return t
		}
	}
	return UnknownType
}

// VectorOf returns the type with a number of lanes of elem. For one lane that is
// elem itself. It returns UnknownType if OpenCL C has no such vector.
func VectorOf(elem *Type, lanes int) *Type {
	if lanes == 1 {
		return elem
	}
	i, j := slices.Index(numberTypes[:], elem), slices.Index(vectorLengths[:], lanes)
	if i < 0 || j < 0 {
		return UnknownType
	}
	return &vectorTypes[i][j]
}

// IsInteger reports an integer or a bool.
func (t *Type) IsInteger() bool { return t.Kind == Integer || t.Kind == Bool }

// IsNumber reports an integer, a bool or a floating-point scalar.
func (t *Type) IsNumber() bool { return t.IsInteger() || t.Kind == Float }

// IsRecord reports a struct or a union.
func (t *Type) IsRecord() bool { return t.Kind == Struct || t.Kind == Union }

// Alignment returns the bytes that a compiler takes the address of a t to be a multiple of. It is 1
// if that is not known. Only for a struct or union does a typedef's attribute count.
func (t *Type) Alignment() int {
	switch t.Kind {
	case Array:
		return t.Elem.Alignment()
	case Struct, Union:
		return max(t.Align, 1)
	}
	return max(t.Size, 1)
}

// Lane returns the element of a vector, and any other type itself.
func (t *Type) Lane() *Type {
	if t.Kind == Vector {
		return t.Elem
	}
	return t
}

// LaneCount returns the length of a vector, and 1 for any other type.
func (t *Type) LaneCount() int {
	if t.Kind == Vector {
		return t.Len
	}
	return 1
}

// String spells the type for a person, as in "global float4*" or "int[3]".
func (t *Type) String() string {
	switch t.Kind {
	case Integer, Float:
		return numberNames[slices.IndexFunc(numberTypes[:], func(n *Type) bool {
			return n.Kind == t.Kind && n.Size == t.Size && n.Signed == t.Signed
		})]
	case Vector:
		return t.Elem.String() + strconv.Itoa(t.Len)
	case Array:
		return t.Elem.String() + "[" + strconv.Itoa(t.Len) + "]"
	case Pointer:
		return [...]string{Global: "global ", Constant: "constant ", Local: "local "}[t.Space] + t.Elem.String() + "*"
	case Image, Opaque:
		return t.Name
	}
	return [...]string{Unknown: "unknown", Void: "void", Bool: "bool", Struct: "struct", Union: "union"}[t.Kind]
}

// Types makes the types of one program that are built from others, each only once.
// The zero value is ready to use.
type Types struct {
	made map[typeKey]*Type
}

type typeKey struct {
	kind   Kind
	space  Space
	length int
	elem   *Type
	name   string
}

func (ts *Types) get(key typeKey, size int) *Type {
	t := ts.made[key]
	if t == nil {
		if ts.made == nil {
			ts.made = map[typeKey]*Type{}
		}
		t = &Type{Kind: key.kind, Size: size, Elem: key.elem, Len: key.length, Space: key.space, Name: key.name}
		ts.made[key] = t
	}
	return t
}

// PointerTo returns the type of a pointer to elem in an address space.
func (ts *Types) PointerTo(elem *Type, space Space) *Type {
	return ts.get(typeKey{kind: Pointer, elem: elem, space: space}, 8)
}

// ArrayOf returns an array type. The length is 0 if it is not known.
func (ts *Types) ArrayOf(elem *Type, length int) *Type {
	return ts.get(typeKey{kind: Array, elem: elem, length: length}, length*elem.Size)
}

// Handle returns the Image or Opaque type of a name.
func (ts *Types) Handle(kind Kind, name string) *Type {
	return ts.get(typeKey{kind: kind, name: name}, 0)
}
