package syntax

// Type is a type, without typedefs and without qualifiers other than the address
// space that a pointer points to. An enum is its integer type. In the trees of one
// program, equal types are the same *Type.
type Type struct {
	Kind Kind
	// Size is in bytes. It is 0 if the type has none, or if it is not known. A
	// vector of three has the size of four.
	Size int
	// Signed reports a signed Integer.
	Signed bool
	// Elem is the element of a Vector or Array, or what a Pointer points to. Len
	// counts the elements, and is 0 for an array of unknown length.
	Elem *Type
	Len  int
	// Space is where a Pointer points.
	Space Space
	// Fields lists the members of a Struct or Union.
	Fields []Field
	// Align is the alignment in bytes of a Struct or Union; see [Type.Alignment].
	Align int
	// Name is that of an Image or Opaque type, such as "image2d_t".
	Name string
}

// Kind is a sort of type.
type Kind uint8

// The kinds of type.
const (
	Unknown Kind = iota // such as a vendor's type, or the result of a vendor's function
	Void
	Bool
	Integer
	Float
	Vector
	Array
	Struct
	Union
	Pointer
	Image
	Opaque // a sampler, event or other handle
)

// Field is a member of a struct or union.
type Field struct {
	Name         string // empty for an anonymous struct or union
	Offset       int    // in bytes
	Type         *Type
	TypedefAlign int // see [TypedefAlignment]
}

// Space is an address space.
type Space uint8

// The address spaces. A pointer with no qualifier points to Private memory, even in
// versions of the language where it is generic.
const (
	Private Space = iota
	Global
	Constant
	Local
)
