package clc

import (
	"go/constant"
	"strconv"
)

// Pos is a place in a source file. Text made by a macro has the position of
// the outermost invocation, and a macro's argument keeps its own.
type Pos struct {
	// File is the name as the caller spelled it, or joined from such names,
	// with forward slashes. It is "<command line>" for -D and -U.
	File string
	// Line and Col count from 1, Col in bytes. Both are 0 for a whole file.
	Line, Col int
}

// String returns "file:line:col", or "file" when there is no line.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line) + ":" + strconv.Itoa(p.Col)
}

// Error is a problem in the source.
type Error struct {
	Pos Pos
	Msg string
}

// Error returns "file:line:col: message".
func (e *Error) Error() string { return e.Pos.String() + ": " + e.Msg }

// Kernel is the definition of a kernel function.
type Kernel struct {
	// Name is the name in OpenCL C, and Pos is where it stands.
	Name string
	Pos  Pos
	// Doc is the comment directly above the kernel, or above the macro
	// invocation that made it: valid UTF-8 without comment markers, directives
	// or a final newline.
	Doc string
	// Directives holds the directives between the previous declaration and the
	// kernel. Every kernel that one macro invocation makes has the same ones.
	Directives []Directive
	// Signature is the declaration on one line, with macros expanded, such as
	// "__kernel void scale(__global float *x, int n)".
	Signature string
	// ReqdGroup is the reqd_work_group_size attribute, or all zeros.
	ReqdGroup [3]int
	// Params lists the parameters. It may be incomplete when Err is set.
	Params []Param
	// Err says why the kernel cannot be bound. It is nil for one that can.
	Err *Error
}

// Directive is a comment of the form "//clbindgen:name args". The parser gives
// directives no meaning. Those in skipped conditional text are dropped.
type Directive struct {
	// Name is the word after the colon, and Args the rest of the line, trimmed.
	Name, Args string
	// Pos is the start of the comment, and ArgsPos the start of Args.
	Pos, ArgsPos Pos
}

// Param is a parameter of a kernel.
type Param struct {
	// Name is empty if the source gives none.
	Name string
	Pos  Pos
	// Pointer reports a pointer, or an array, which C passes as one.
	Pointer bool
	// Space is where a pointer points. It is Global for an image and Private
	// for a sampler or a value.
	Space Space
	// Const reports a pointer to const, or to constant memory.
	Const bool
	// Access is an image's qualifier, and NoAccess for anything else.
	Access Access
	// Type is what a pointer points to, or else the parameter's own type.
	Type *Type
}

// Space is an address space.
type Space uint8

// The address spaces.
const (
	Private Space = iota
	Global
	Constant
	Local
)

// String returns the qualifier without underscores, such as "global".
func (s Space) String() string {
	return enumName(int(s), "private", "global", "constant", "local")
}

// Access is an image's access qualifier.
type Access uint8

// The access qualifiers. An image declared with none is ReadOnly.
const (
	NoAccess Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// String returns the qualifier, such as "read_only", or "none".
func (a Access) String() string {
	return enumName(int(a), "none", "read_only", "write_only", "read_write")
}

// Type is a type with its typedefs resolved and its qualifiers dropped.
//
// Within one Program, a struct, union or enum is always the same *Type, except
// where a typedef changes its alignment: that gives a copy with the typedef's
// Name, Pos and Align.
type Type struct {
	Kind Kind
	// Size and Align are in bytes. They are 0 for void, incomplete types,
	// images and samplers. A vector of three has the size of four.
	Size, Align int
	// Elem is the element of a Vector or Array, or the integer type of an Enum.
	Elem *Type
	// Len is the number of elements of a Vector or Array.
	Len int

	// Name is the first typedef of a Struct, Union, Enum or Incomplete type and
	// Tag is its tag. Either or both may be empty.
	Name, Tag string
	// Pos is where such a type is defined, and Doc is the comment above it.
	Pos Pos
	Doc string
	// Fields lists the members of a Struct or Union.
	Fields []Field
	// Enumerators lists the constants of an Enum.
	Enumerators []Enumerator
}

// String spells the type in OpenCL C: "uint", "float4", "body", "struct wire"
// or "float[2][3]". A type with no name or tag is "struct", "union" or "enum".
func (t *Type) String() string {
	switch {
	case t.Kind == Vector:
		return t.Elem.String() + strconv.Itoa(t.Len)
	case t.Kind == Array:
		dims := ""
		for ; t.Kind == Array; t = t.Elem {
			dims += "[" + strconv.Itoa(t.Len) + "]"
		}
		return t.String() + dims
	case t.Name != "":
		return t.Name
	case t.Tag != "" && t.Kind == Incomplete:
		return "struct " + t.Tag
	case t.Tag != "":
		return t.Kind.String() + " " + t.Tag
	}
	return t.Kind.String()
}

// Field is a member of a struct or union.
type Field struct {
	// Name is empty for an anonymous struct or union.
	Name string
	Pos  Pos
	// Doc is the comment above the member, or else the one that ends its line.
	Doc string
	// Offset is in bytes. Packing can leave it misaligned for Type.
	Offset int
	Type   *Type
}

// Enumerator is a constant of an enum.
type Enumerator struct {
	Name string
	Pos  Pos
	// Doc is the comment above the enumerator, or else the one that ends its line.
	Doc string
	// Value holds the bits of a uint64 when the enum's Elem is ULong.
	Value int64
}

// Kind is a sort of type.
type Kind uint8

// The kinds of type. Behind a pointer or in a struct, size_t and its relatives
// are ULong or Long, and an atomic type is the type that it holds.
const (
	Void Kind = iota
	Bool      // one byte; never a parameter by value
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Vector // of 2, 3, 4, 8 or 16 elements
	Array
	Struct
	Union
	Enum
	Incomplete // a struct or union that is never defined; only behind a pointer
	Sampler
	Image1D
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image2DDepth
	Image2DArrayDepth
	Image3D
)

// String returns the type's name in OpenCL C, such as "uchar" or "image2d_t",
// or else the kind in lower case, such as "struct".
func (k Kind) String() string {
	return enumName(int(k), "void", "bool", "char", "uchar", "short", "ushort", "int", "uint",
		"long", "ulong", "half", "float", "double", "vector", "array", "struct", "union", "enum",
		"incomplete", "sampler_t", "image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t",
		"image2d_array_t", "image2d_depth_t", "image2d_array_depth_t", "image3d_t")
}

func enumName(i int, names ...string) string {
	if i < len(names) {
		return names[i]
	}
	return strconv.Itoa(i)
}

// Const is the value of an object-like macro or an enumerator.
type Const struct {
	Name string
	// Pos is where it is defined.
	Pos Pos
	// Value is a constant.Int, Float or String. A float has been rounded to
	// Type, and is finite.
	Value constant.Value
	// Type is the scalar type of the expression, or nil for a string.
	Type *Type
}
