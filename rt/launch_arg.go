package rt

import (
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// Local is a number of elements of local memory, which each work-group gets
// for a local pointer parameter.
type Local[T any] int

// Arg is one argument for [Kernel.Launch]. Generated functions make these; a
// program needs them only to launch a kernel by name.
type Arg struct {
	class argClass
	// pointer is the value itself, or a *lifetime.Ref. Nothing may store it:
	// callers' values would move to the heap, and each launch would allocate.
	pointer unsafe.Pointer
	element goType // that of a value, or of the elements of a buffer or of local memory
	// size counts the bytes of a value, or the elements of local memory. With a fifth field, the
	// compiler would no longer keep an Arg in registers.
	size int
}

type argClass uint8

const (
	noArg argClass = iota
	valueArg
	bufferArg
	localArg
	imageArg
	samplerArg
)

func (c argClass) String() string {
	return [...]string{"an empty rt.Arg", "a value", "a buffer", "local memory", "an image", "a sampler"}[c]
}

func classOf(kind spec.Kind) argClass {
	switch kind {
	case spec.Value:
		return valueArg
	case spec.Global, spec.Constant:
		return bufferArg
	case spec.Local:
		return localArg
	case spec.Sampler:
		return samplerArg
	}
	return imageArg
}

// ValueArg passes a scalar, vector or struct, which is copied at the launch. T
// must be a type that a [Buffer] can hold.
func ValueArg[T any](value *T) Arg {
	// Only a type aligned like a pointer can hold one, so most pay nothing here.
	if unsafe.Alignof(*value) >= unsafe.Alignof(uintptr(0)) && !plainValue[T]() {
		return Arg{class: valueArg}
	}
	return Arg{class: valueArg, pointer: unsafe.Pointer(value), element: goTypeOf[T](), size: int(unsafe.Sizeof(*value))}
}

func plainValue[T any]() bool {
	switch any((*T)(nil)).(type) {
	case *int64, *uint64, *float64:
		return true
	}
	return checkElement[T]() == nil
}

// BufferArg passes a buffer for a global or constant pointer.
func BufferArg(m Mem) Arg {
	if m == nil {
		return Arg{class: bufferArg}
	}
	return m.arg()
}

func (b *Buffer[T]) arg() Arg {
	return Arg{class: bufferArg, pointer: unsafe.Pointer(b.buffer()), element: goTypeOf[T]()}
}

// LocalArg passes local memory for a local pointer.
func LocalArg[T any](n Local[T]) Arg {
	return Arg{class: localArg, element: goTypeOf[T](), size: int(n)}
}

// ImageArg passes an image.
func ImageArg(i Image) Arg {
	if i == nil {
		return Arg{class: imageArg}
	}
	return Arg{class: imageArg, pointer: unsafe.Pointer(i.imageRef())}
}

// SamplerArg passes a sampler.
func SamplerArg(s *Sampler) Arg {
	return Arg{class: samplerArg, pointer: unsafe.Pointer(s.reference())}
}
