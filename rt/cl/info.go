package cl

import (
	"runtime"
	"strings"
	"unsafe"
)

// Object is something that has properties: a handle, or a view of one such as
// [Program.On].
type Object interface {
	query() query
}

// query is a clGet*Info function with its leading arguments.
type query struct {
	f       *function
	handles []uintptr
}

func (q query) query() query { return q }

func (q query) get(p Param, size int, value unsafe.Pointer) (int, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	need := new(int)
	pin.Pin(value)
	pin.Pin(need)
	args := append(q.handles[:len(q.handles):len(q.handles)], uintptr(p), uintptr(size), uintptr(value), uintptr(unsafe.Pointer(need)))
	err := q.f.status(q.f.invoke(args))
	return *need, err
}

func ask(f *function, handles ...uintptr) query { return query{f, handles} }

func (p Platform) query() query { return ask(clGetPlatformInfo, uintptr(p)) }
func (d Device) query() query   { return ask(clGetDeviceInfo, uintptr(d)) }
func (c Context) query() query  { return ask(clGetContextInfo, uintptr(c)) }
func (q Queue) query() query    { return ask(clGetCommandQueueInfo, uintptr(q)) }
func (m Mem) query() query      { return ask(clGetMemObjectInfo, uintptr(m)) }
func (s Sampler) query() query  { return ask(clGetSamplerInfo, uintptr(s)) }
func (p Program) query() query  { return ask(clGetProgramInfo, uintptr(p)) }
func (k Kernel) query() query   { return ask(clGetKernelInfo, uintptr(k)) }
func (e Event) query() query    { return ask(clGetEventInfo, uintptr(e)) }

// Image selects the properties of clGetImageInfo.
func (m Mem) Image() Object { return ask(clGetImageInfo, uintptr(m)) }

// On selects the properties of clGetProgramBuildInfo.
func (p Program) On(d Device) Object { return ask(clGetProgramBuildInfo, uintptr(p), uintptr(d)) }

// On selects the properties of clGetKernelWorkGroupInfo.
func (k Kernel) On(d Device) Object { return ask(clGetKernelWorkGroupInfo, uintptr(k), uintptr(d)) }

// Profiling selects the properties of clGetEventProfilingInfo.
func (e Event) Profiling() Object { return ask(clGetEventProfilingInfo, uintptr(e)) }

// Value returns a property of fixed size. T must have the size of its C type,
// and hold no Go pointers.
func Value[T any](o Object, p Param) (T, error) {
	value := new(T)
	_, err := o.query().get(p, int(unsafe.Sizeof(*value)), unsafe.Pointer(value))
	return *value, err
}

// Slice returns a property that is an array of T.
func Slice[T any](o Object, p Param) ([]T, error) {
	q := o.query()
	size, err := q.get(p, 0, nil)
	if err != nil || size == 0 {
		return nil, err
	}
	each := int(unsafe.Sizeof(*new(T)))
	values := make([]T, (size+each-1)/each)
	if _, err := q.get(p, size, first(values)); err != nil {
		return nil, err
	}
	return values, nil
}

// String returns a property that is text.
func String(o Object, p Param) (string, error) {
	text, err := Slice[byte](o, p)
	return strings.TrimRight(string(text), "\x00"), err
}
