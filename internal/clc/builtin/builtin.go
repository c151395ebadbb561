// Package builtin is the table of OpenCL C's built-in functions: the type that each
// returns, and what it does.
//
// Code that treats a kind of function alike, such as all atomics, asks for a [Trait].
// Only code that knows the meaning of one function, such as min, names it.
package builtin

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Function describes a built-in function, with all of its overloads. Functions that are
// alike share one, which must not be changed.
type Function struct {
	// Lanes is how many elements a [VectorAccess] moves, and Stride how many each unit
	// of its offset stands for. They differ for vloada_half3 and vstorea_half3.
	Lanes, Stride int

	traits Trait
	result resultRule
	// reads and writes hold the arguments through which it reads and writes memory.
	reads, writes arguments
}

// Trait is a set of properties of a function.
type Trait uint32

// The traits. A function may have several: a barrier is Collective and a Fence.
const (
	// Pure computes its result from the values of its arguments, and has no effect.
	Pure Trait = 1 << iota
	// SecondResult would be Pure, but stores another result through its last argument,
	// as sincos does.
	SecondResult
	// UsesFirstArgument is a function of floats whose result depends on its first
	// argument: sqrt, but not fmin, which may discard it.
	UsesFirstArgument
	// Comparison tests its arguments and gives one of few values, as isless and step do.
	Comparison
	// Conversion is convert_int and its relatives, and Saturates those of them that
	// clamp the value to the range of the result.
	Conversion
	Saturates
	// Reinterpretation is as_int and its relatives, which keep the bits of a value.
	Reinterpretation

	// WorkItemQuery asks about the work-item, its groups or the launch.
	WorkItemQuery
	// IDQuery and SizeQuery are those that take a dimension, and give an id in it, or a
	// number of work-items or groups.
	IDQuery
	SizeQuery
	// Collective must be reached by every work-item of a work-group or sub-group, and may
	// wait for the others.
	Collective
	// Fence orders the accesses to memory before and after it.
	Fence

	// Atomic works atomically on the object that its first argument points to.
	Atomic
	// VectorAccess is vload4, vstore_half and their relatives. Its last two arguments are
	// an offset and a pointer.
	VectorAccess
	// AsyncCopy copies between global and local memory for a whole work-group.
	AsyncCopy
	// Prefetch is a hint to the cache, which may name any address.
	Prefetch
	// Prints writes to the host's standard output.
	Prints
	// Assumes lets the compiler take its argument to be true. Without an argument, it says that no
	// work-item gets to the call.
	Assumes

	// ImageRead, ImageWrite and ImageQuery read a pixel of the image that is their first
	// argument, write one, or ask for the image's size or format.
	ImageRead
	ImageWrite
	ImageQuery

	// Pipe works on a pipe, and DeviceEnqueue on the queues and events with which a kernel
	// launches others. The table does not say what these do through their pointers.
	Pipe
	DeviceEnqueue

	// unclassified hides a function from [Classify], whose answers must not change. Every
	// function that is added to the table needs it.
	unclassified
)

// Lookup returns the built-in function of a name, or nil if the table has none.
func Lookup(name string) *Function { return functions()[name] }

// Called returns the built-in function that a call is of, or nil if it calls another.
func Called(call *syntax.Call) *Function {
	if !call.IsBuiltin {
		return nil
	}
	return Lookup(call.Name)
}

// Operation returns a built-in function's name without the words that only choose a variant.
// It is "sin" for native_sin, and "add" for atom_add and atomic_fetch_add_explicit.
func Operation(name string) string {
	for _, prefix := range [...]string{"native_", "half_", "fast_", "atomic_fetch_", "atomic_", "atom_"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return strings.TrimSuffix(rest, "_explicit")
		}
	}
	return name
}

// Is reports whether f has any of some traits. A nil f has none.
func (f *Function) Is(traits Trait) bool { return f != nil && f.traits&traits != 0 }

// Result returns the type of a call, or syntax.UnknownType if the arguments leave it open.
func (f *Function) Result(types *syntax.Types, args []syntax.Expr) *syntax.Type {
	return f.result(types, args)
}

// ReadsThrough reports whether f reads the memory that an argument points to. The first
// argument is 0.
func (f *Function) ReadsThrough(arg int) bool { return f.reads&argument(arg) != 0 }

// WritesThrough reports whether f may write the memory that an argument points to.
func (f *Function) WritesThrough(arg int) bool { return f.writes&argument(arg) != 0 }

// MayAccessData reports whether f may read or write the program's data through a pointer
// among its arguments. Strings and events do not count as data.
func (f *Function) MayAccessData() bool { return f.reads|f.writes != 0 || f.Is(Pipe|DeviceEnqueue) }

// arguments is a set of a function's arguments, with bit i for argument i.
type arguments uint8

func argument(i int) arguments { return 1 << i }

// MayTouchPadding reports vstorea_half3 and vloada_half3. PoCL 3.1 moves four halves for both, and
// Intel's CPU runtime for the first. A correct kernel may have room for only three.
func (f *Function) MayTouchPadding() bool { return f.Stride > f.Lanes }
