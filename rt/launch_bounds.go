package rt

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// AccessError is a kernel's read or write outside a buffer or local memory. It matches
// [ErrOutOfBounds] and, if the launch was refused before it ran, [ErrArgument].
type AccessError struct {
	// Kernel and Param are names in OpenCL C.
	Kernel, Param string
	// File and Line are the place of the access in the kernel's source.
	File string
	Line int
	// WorkItem is the global id of one work-item that makes the access.
	WorkItem [3]int
	// Index is that of the first element outside the buffer that the access touches, and
	// Length is the buffer's. Both count what Param points to, or bytes if that is void.
	Index, Length int
	// Write is false for a read.
	Write bool

	dims int // of the launch
}

// Error returns a message such as "kernel vec_add: vecadd.cl:3: work-item 999 would
// write a[999], but a has 64 elements".
func (e *AccessError) Error() string {
	id := fmt.Sprint(e.WorkItem[0])
	switch e.dims {
	case 2:
		id = fmt.Sprintf("(%d, %d)", e.WorkItem[0], e.WorkItem[1])
	case 3:
		id = fmt.Sprintf("(%d, %d, %d)", e.WorkItem[0], e.WorkItem[1], e.WorkItem[2])
	}
	verb, elements := "read", "elements"
	if e.Write {
		verb = "write"
	}
	if e.Length == 1 {
		elements = "element"
	}
	return fmt.Sprintf("kernel %s: %s:%d: work-item %s would %s %s[%d], but %s has %d %s",
		e.Kernel, e.File, e.Line, id, verb, e.Param, e.Index, e.Param, e.Length, elements)
}

// Is reports whether e is an error of the kind target.
func (e *AccessError) Is(target error) bool { return target == ErrOutOfBounds || target == ErrArgument }

// startBoundsChecks makes o check its launches, if the kernel's data describes the
// program as it was built for d.
func (o *kernelObject) startBoundsChecks(k *kernelState, b *build, d *Device) error {
	valueSizes := make([]int, len(o.args))
	for i, bound := range o.args {
		switch bound.class {
		case valueArg:
			valueSizes[i] = bound.size
		case imageArg:
			valueSizes[i] = bounds.ImageValueSize
		}
	}
	o.numbers = bounds.NewLaunch(valueSizes, d.info.MaxGroupSize)
	if k.spec.Accesses == "" || d.info.AddressBits != 64 || !b.keepsGuards() {
		return nil
	}
	accesses, err := bounds.Decode(k.spec.Accesses, k.line)
	hasNewMacros := clopt.DefinesMacros(b.extra) || clopt.DefinesMacros(d.quirks.OptionsFromEnvironment())
	if err == nil && (!accesses.UsesOptions || !hasNewMacros) {
		o.checker, err = bounds.NewChecker(accesses, &o.numbers)
	}
	if err != nil {
		return errs.BadArgument("cannot use the accesses in its binding: %v; run go generate", err)
	}
	return nil
}

// checkBounds refuses the launch that has been planned and bound, if a work-item would
// surely leave a buffer.
func (o *kernelObject) checkBounds() error {
	o.numbers.SetRange((*bounds.Range)(&o.Launcher.Work))
	if _, witness := o.checker.Check(); witness != nil {
		return o.accessError(witness)
	}
	return nil
}

//go:noinline
func (o *kernelObject) accessError(w *bounds.Witness) error {
	param, size := &o.Spec.Params[w.Param], o.numbers.Size(w.Param)
	return &AccessError{
		Kernel: o.Spec.Name, Param: param.Name, File: w.File, Line: w.Line, WorkItem: w.WorkItem, Write: w.Write,
		Index: firstElementOutside(param, int(w.Offset), size), Length: size / max(param.Size, 1), dims: o.Launcher.Work.Dims,
	}
}

// firstElementOutside is for an access that starts at an offset in bytes, and that is not
// wholly inside a buffer of some size.
func firstElementOutside(param *spec.Param, offset, size int) int {
	element := max(param.Size, 1)
	if offset < 0 {
		return (offset+1)/element - 1
	}
	return max(offset, size) / element
}
