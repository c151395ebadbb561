package rt

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/clbindgen/clbindgen/internal/loosename"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

func (*Buffer[T]) elementType() reflect.Type { return reflect.TypeFor[T]() }

// checkViewFields refuses to view one struct as another that looks like a copy of it, but is
// laid out otherwise. Types that share no field's name are taken to differ on purpose.
func checkViewFields(from, to reflect.Type) error {
	if from == to || isVector(from) && isVector(to) {
		return nil
	}
	if conflict := elementConflict(from, to, ""); conflict != "" {
		return errs.BadArgument("%s cannot be viewed as %s: %s; bind your own type with -type, or view the buffer as bytes first if this is meant", from, to, conflict)
	}
	return nil
}

// isVector reports whether t is one of this package's vectors, whose lanes all have the same names.
func isVector(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[Half]().PkgPath() && strings.HasPrefix(t.Name(), "Vec")
}

// elementConflict is fieldConflict for the elements of buffers or arrays. If those have the
// same fields they must have the same size too, or only the first would be read correctly.
func elementConflict(a, b reflect.Type, path string) string {
	for a.Kind() == reflect.Array {
		a = a.Elem()
	}
	for b.Kind() == reflect.Array {
		b = b.Elem()
	}
	if a.Kind() != reflect.Struct || b.Kind() != reflect.Struct {
		return ""
	}
	conflict, hasSameFields := fieldConflict(a, b, path)
	if conflict == "" && hasSameFields && a.Size() != b.Size() {
		return fmt.Sprintf("%s has %d bytes, and %s has the same fields in %d", a, a.Size(), b, b.Size())
	}
	return conflict
}

// fieldConflict describes the first field that two structs both have, in different places or
// with different types. It returns "" if there is none. path is put before the field's name.
func fieldConflict(a, b reflect.Type, path string) (conflict string, hasSameFields bool) {
	inA, inB := namedFields(a), namedFields(b)
	byKey := map[string]reflect.StructField{}
	for _, f := range inB {
		byKey[loosename.Key(f.Name)] = f
	}
	shared := 0
	for _, f := range inA {
		other, isShared := byKey[loosename.Key(f.Name)]
		if !isShared {
			continue
		}
		shared++
		if f.Offset != other.Offset {
			return fmt.Sprintf("field %s is at byte %d in the first, and at byte %d in the second", path+f.Name, f.Offset, other.Offset), false
		}
		if conflict := typeConflict(f.Type, other.Type, path+f.Name); conflict != "" {
			return conflict, false
		}
	}
	return "", shared > 0 && shared == len(inA) && shared == len(inB)
}

// typeConflict is fieldConflict for the types of one field.
func typeConflict(a, b reflect.Type, name string) string {
	switch {
	case a.Kind() == reflect.Struct && b.Kind() == reflect.Struct:
		conflict, _ := fieldConflict(a, b, name+".")
		return conflict
	case a.Kind() == reflect.Array && b.Kind() == reflect.Array && isSizedScalar(a.Elem().Kind()):
		return typeConflict(a.Elem(), b.Elem(), name+"[0]")
	case isSizedScalar(a.Kind()) && isSizedScalar(b.Kind()) && a.Kind() != b.Kind():
		return fmt.Sprintf("field %s is %s in the first, and %s in the second", name, a.Kind(), b.Kind())
	}
	return elementConflict(a, b, name+"[0].")
}

// namedFields lists a struct's fields and those of the structs that it embeds, without padding.
// Their offsets are from the start of t.
func namedFields(t reflect.Type) (fields []reflect.StructField) {
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Name != "_" {
			fields = append(fields, f)
		}
		if f.Anonymous && f.Type.Kind() == reflect.Struct {
			for _, inner := range namedFields(f.Type) {
				inner.Offset += f.Offset
				fields = append(fields, inner)
			}
		}
	}
	return fields
}
