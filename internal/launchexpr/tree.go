// Package launchexpr holds expressions over the arguments of a kernel launch,
// such as the len(dst) >= w * h of a //clbindgen:require directive.
//
// [Parse] reads their text, which has Go's syntax, and [List.Integer] and
// [List.Condition] check it and return a typed tree. The prover of work sizes builds
// such trees directly, with [NewBinary] and its relatives.
//
// All integers are computed in 64 signed bits. An operation that would overflow,
// divide by zero or shift out of range has no value.
package launchexpr

import (
	"go/constant"
	"go/token"

	"github.com/clbindgen/clbindgen/internal/integer"
)

// Type is the type of an expression.
type Type uint8

// The types. Integers of every size have the type Int.
const (
	Int Type = iota
	Float32
	Float64
	Bool
)

// Expr is a [*Const], [*Macro], [*Arg], [*Len], [*ImageSize], [*LaunchSize], [*Unary], [*Binary],
// [*MinMax] or [*Truncate].
type Expr interface {
	// Info returns what all kinds of expression have in common.
	Info() *Common
}

// Common is embedded in every kind of expression.
type Common struct {
	Span
	Type Type
	// Value is set for a constant number. An Int fits in an int64, and a Float64 is finite.
	Value constant.Value
	// Typed is set for a constant that has a type of its own in Go, as an
	// enumerator does. Other constants take the type of a float32 that they meet.
	Typed bool
}

// Info implements [Expr].
func (c *Common) Info() *Common { return c }

// Span is a part of the text that was parsed.
type Span struct {
	Text string
	// Offset is where it starts, in bytes.
	Offset int
}

// Const is a literal, a named constant, or the result of arithmetic on those.
type Const struct {
	Common
	// Name is the name in OpenCL C of a macro or enumerator, or else empty.
	Name string
}

// Macro is a tuned macro, whose value is known only once a program and a device are.
type Macro struct {
	Common
	// Index is its place among the program's tuned macros.
	Index int
}

// Arg is an argument that is passed by value, or a field or vector lane of one.
type Arg struct {
	Common
	// Param is the index of the kernel's parameter.
	Param int
	// Fields lists the fields and lanes to select, by their names in OpenCL C.
	Fields []string
	// ByteOffset is where they lie in the argument.
	ByteOffset int
	// Bits and Signed describe an integer as the kernel declares it.
	Bits   int
	Signed bool
}

// Range returns the values that an integer argument can have in an expression.
func (a *Arg) Range() integer.Range { return integer.OfType(a.Bits, a.Signed) }

// Len is the number of elements in a buffer or in local memory.
type Len struct {
	Common
	// Param is the index of the kernel's parameter, which is a pointer.
	Param int
}

// ImageSize is the size of an image in one dimension.
type ImageSize struct {
	Common
	// Func is the function of OpenCL C that gives it, such as "get_image_width".
	Func string
	// Param is the index of the kernel's parameter.
	Param int
}

// The functions of OpenCL C that a [LaunchSize] stands for.
const (
	GlobalSize = "get_global_size"
	LocalSize  = "get_local_size"
)

// LaunchSize is the size with which the launch runs, or that of its groups, in one dimension.
type LaunchSize struct {
	Common
	// Func is [GlobalSize] or [LocalSize].
	Func string
	Dim  int
}

// Unary applies one of + - ^ ! to X.
type Unary struct {
	Common
	Op token.Token
	X  Expr
}

// Binary applies one of Go's binary operators. X and Y are both Bool or both
// numbers, but an integer may meet a float.
type Binary struct {
	Common
	Op   token.Token
	X, Y Expr
}

// MinMax is the least or the greatest of some integers.
type MinMax struct {
	Common
	// Func is "min" or "max".
	Func string
	Args []Expr
}

// Truncate converts a float to an integer, rounding toward zero.
type Truncate struct {
	Common
	X Expr
}

// IsComparison reports whether op is one of == != < <= > >=.
func IsComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

// Walk calls visit for e, and then for everything below it, from left to right.
func Walk(e Expr, visit func(Expr)) {
	visit(e)
	switch e := e.(type) {
	case *Unary:
		Walk(e.X, visit)
	case *Binary:
		Walk(e.X, visit)
		Walk(e.Y, visit)
	case *MinMax:
		for _, arg := range e.Args {
			Walk(arg, visit)
		}
	case *Truncate:
		Walk(e.X, visit)
	}
}
