package rt

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/launchrule"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Go's compiler checks the types of a generated function's arguments, but not those of a launch by
// name. So each argument carries its type, which is looked at when it differs from the last one.

// goType identifies a type. It is the first word of an interface that holds a pointer to one: an
// address that never changes or goes away. As a reflect.Type, it would make arguments escape.
type goType uintptr

func goTypeOf[T any]() goType {
	var holder any = (*T)(nil)
	return *(*goType)(unsafe.Pointer(&holder))
}

func (t goType) reflect() reflect.Type {
	holder := [2]goType{t}
	return reflect.TypeOf(*(*any)(unsafe.Pointer(&holder))).Elem()
}

func (t goType) size() int { return int(t.reflect().Size()) }

// hasSortOf reports whether an argument is of p's class, is there and, if it is a value, is of p's size.
func (a *Arg) hasSortOf(p *spec.Param) bool {
	mayBeNil := a.class == bufferArg || a.class == localArg
	return a.class == classOf(p.Kind) && (mayBeNil || a.pointer != nil) && (a.class != valueArg || a.size == p.Size)
}

// checkType refuses an argument whose bytes the kernel would read as other numbers than Go has in
// them. It leaves any other fault to bindOther.
func (o *kernelObject) checkType(i int, arg *Arg) error {
	p := &o.Spec.Params[i]
	if arg.element == 0 || !arg.hasSortOf(p) || arg.class == bufferArg && arg.pointer == nil {
		return nil
	}
	var members []launchrule.Member
	if o.Spec.Rules != nil {
		members = o.Spec.Rules.Members[i]
	}
	// The binaries of early releases record no types.
	if p.Type != "" && p.Size > 0 && !p.Untyped {
		if err := compareType(arg, p, members); err != nil {
			return err
		}
	}
	o.args[i].element = arg.element
	return nil
}

func compareType(arg *Arg, p *spec.Param, members []launchrule.Member) error {
	t, size := arg.element.reflect(), arg.element.size()
	want, _, _ := strings.Cut(p.Type, "[")
	want = strings.TrimRight(want, "0123456789")
	isRecord := strings.HasPrefix(want, "struct") || strings.HasPrefix(want, "union")
	given := onlyNumberIn(t)
	switch {
	case size == 0: // bindLocal refuses it.
		return nil
	case given == "uchar": // Bytes are how a program passes types that it learns only at run time.
		return nil
	case size != p.Size && (given == "" || size%p.Size != 0 && p.Size%size != 0):
		return errs.BadArgument("is %s, of %d bytes, but was given %s, of %d", spellParam(*p), p.Size, t, size)
	case !isRecord && !sameNumber(given, want):
		return errs.BadArgument("is %s, but was given %s of %s", spellParam(*p), arg.class, t)
	}
	for _, m := range members {
		if found, isStart := numberAt(t, m.Offset%size); found != anyBytes && (!isStart || !sameNumber(found, m.Type)) {
			return errs.BadArgument("has the %s %s at byte %d, but %s has none there", m.Type, m.Name, m.Offset, t)
		}
	}
	return nil
}

// numberNames gives the scalar of OpenCL C that each kind of Go's is, or has two of.
var numberNames = map[reflect.Kind]string{
	reflect.Bool: "bool", reflect.Int8: "char", reflect.Uint8: "uchar", reflect.Int16: "short", reflect.Uint16: "ushort",
	reflect.Int32: "int", reflect.Uint32: "uint", reflect.Int64: "long", reflect.Uint64: "ulong",
	reflect.Float32: "float", reflect.Float64: "double", reflect.Complex64: "float", reflect.Complex128: "double",
}

// numberName returns "" for a type that is no number.
func numberName(t reflect.Type) string {
	if t == reflect.TypeFor[Half]() {
		return "half"
	}
	return numberNames[t.Kind()]
}

// sameNumber ignores the sign of an integer, which C converts freely and picks by itself for an
// enum. Go has no half, so a uint16 may hold one.
func sameNumber(inGo, inC string) bool {
	return strings.TrimPrefix(inGo, "u") == strings.TrimPrefix(inC, "u") || inGo == "ushort" && inC == "half"
}

// onlyNumberIn returns the scalar that t is made of, apart from blank fields, or "" if it has several.
func onlyNumberIn(t reflect.Type) (name string) {
	if name = numberName(t); name != "" {
		return name
	}
	if t.Kind() == reflect.Array {
		return onlyNumberIn(t.Elem())
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Name != "_" {
			inField := onlyNumberIn(f.Type)
			if inField == "" || name != "" && inField != name {
				return ""
			}
			name = inField
		}
	}
	return name
}

// anyBytes is a result of numberAt. An array of bytes is how Go holds a misaligned member.
const anyBytes = "bytes"

// numberAt returns the scalar that holds a byte of t, and whether that is its first. It returns
// "" for padding.
func numberAt(t reflect.Type, offset int) (name string, isStart bool) {
	switch name = numberName(t); {
	case name != "":
		return name, offset%t.Align() == 0
	case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return anyBytes, true
	case t.Kind() == reflect.Array:
		return numberAt(t.Elem(), offset%int(t.Elem().Size()))
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		f := t.Field(i)
		if within := offset - int(f.Offset); f.Name != "_" && within >= 0 && within < int(f.Type.Size()) {
			return numberAt(f.Type, within)
		}
	}
	return "", false
}
