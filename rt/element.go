package rt

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

func elementsOf[T any](b []byte) []T {
	if len(b) == 0 {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/sizeOf[T]())
}

// plainTypes remembers the types that passed checkType.
var plainTypes sync.Map

// checkElement refuses a type whose bytes cannot go to a device and back. No
// constraint can say "a struct without pointers", hence reflection.
func checkElement[T any]() error {
	t := reflect.TypeFor[T]()
	if isSizedScalar(t.Kind()) {
		return nil
	}
	return checkType(t)
}

// checkType is checkElement for the types that take more than a glance.
func checkType(t reflect.Type) error {
	if _, ok := plainTypes.Load(t); ok {
		return nil
	}
	if t.Size() == 0 {
		return errs.BadArgument("element type %s has no size", t)
	}
	if fault := whyNotPlain(t); fault != "" {
		return errs.BadArgument("element type %s: %s", t, fault)
	}
	plainTypes.Store(t, struct{}{})
	return nil
}

// isSizedScalar reports whether a kind is a bool, or a number of the same size on every platform.
func isSizedScalar(kind reflect.Kind) bool {
	switch kind {
	case reflect.Bool, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64,
		reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return true
	}
	return false
}

// whyNotPlain says why t is more than plain bytes, or returns "".
func whyNotPlain(t reflect.Type) string {
	if isSizedScalar(t.Kind()) {
		return ""
	}
	switch t.Kind() {
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return fmt.Sprintf("the size of %s depends on the platform; use a type such as int32", t.Kind())
	case reflect.Array:
		return whyNotPlain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if fault := whyNotPlain(t.Field(i).Type); fault != "" {
				return fmt.Sprintf("field %s: %s", t.Field(i).Name, fault)
			}
		}
		return ""
	}
	return fmt.Sprintf("%s holds a pointer, which a device cannot follow", t)
}

// checkRange refuses n elements from offset that do not lie within length.
func checkRange(offset, n, length int) error {
	if offset < 0 || n < 0 || offset > length || n > length-offset {
		return errs.BadArgument("%d elements at offset %d are out of range for a length of %d", n, offset, length)
	}
	return nil
}

func pointerTo(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
