package parser

import "github.com/clbindgen/clbindgen/internal/clc"

// The model is the front end's own, which documents each field in full.

// Kernel is the definition of a kernel: its Name, Pos, Doc, Directives, Signature, ReqdGroup and
// Params. Its Err is nil, or says why it cannot be bound.
type Kernel = clc.Kernel

// Param is a parameter of a kernel: its Name, Pos and Type, whether it is a Pointer, and its
// qualifiers Space, Const and Access. The Type of a pointer is what it points to.
type Param = clc.Param

// Directive is a comment of the form "//clbindgen:Name Args". The parser gives it no meaning.
type Directive = clc.Directive

// Type is a type with its typedefs resolved and its qualifiers dropped. It has a Kind, and a Size
// and Align in bytes. A vector or array has an Elem and a Len. A struct, union or enum has a Name,
// Tag, Pos and Doc, and Fields or Enumerators.
type Type = clc.Type

// Field is a member of a struct or union: its Name, Pos, Doc, Type and Offset in bytes.
type Field = clc.Field

// Enumerator is a constant of an enum: its Name, Pos, Doc and Value.
type Enumerator = clc.Enumerator

// Const is a macro or an enumerator that has been evaluated: its Name, Pos, Value and Type.
type Const = clc.Const

// Pos is a place in a source file: a File, and a Line and Col that count from 1.
type Pos = clc.Pos

// Error is a problem in the source: a Pos and a Msg. It prints as "file:line:col: message".
type Error = clc.Error

// Space is an address space.
type Space = clc.Space

// The address spaces.
const (
	Private  = clc.Private
	Global   = clc.Global
	Constant = clc.Constant
	Local    = clc.Local
)

// Access is an image's access qualifier.
type Access = clc.Access

// The access qualifiers. An image declared with none is ReadOnly.
const (
	NoAccess  = clc.NoAccess
	ReadOnly  = clc.ReadOnly
	WriteOnly = clc.WriteOnly
	ReadWrite = clc.ReadWrite
)

// Kind is a sort of type.
type Kind = clc.Kind

// The kinds of type. Behind a pointer or in a struct, size_t and its relatives are ULong or Long,
// and an atomic type is the type that it holds. Incomplete is a struct or union that is never defined.
const (
	Void              = clc.Void
	Bool              = clc.Bool
	Char              = clc.Char
	UChar             = clc.UChar
	Short             = clc.Short
	UShort            = clc.UShort
	Int               = clc.Int
	UInt              = clc.UInt
	Long              = clc.Long
	ULong             = clc.ULong
	Half              = clc.Half
	Float             = clc.Float
	Double            = clc.Double
	Vector            = clc.Vector
	Array             = clc.Array
	Struct            = clc.Struct
	Union             = clc.Union
	Enum              = clc.Enum
	Incomplete        = clc.Incomplete
	Sampler           = clc.Sampler
	Image1D           = clc.Image1D
	Image1DArray      = clc.Image1DArray
	Image1DBuffer     = clc.Image1DBuffer
	Image2D           = clc.Image2D
	Image2DArray      = clc.Image2DArray
	Image2DDepth      = clc.Image2DDepth
	Image2DArrayDepth = clc.Image2DArrayDepth
	Image3D           = clc.Image3D
)
