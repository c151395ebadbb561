package rt

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// AccessError is a kernel's read or write outside its memory, or one that needs an aligned
// address and has none, such as an atomic. A launch returns one if it can tell beforehand. The
// device finds the others, which come from the launch's event, from a transfer of its results, or
// from [Queue.Finish].
//
// It matches [ErrOutOfBounds] and, if the launch was refused before it ran, [ErrArgument].
type AccessError struct {
	// Kernel and Param are names in OpenCL C. Param may also be an image, or an array or
	// variable that the program declares.
	Kernel, Param string
	// File and Line are the place of the access in the kernel's source.
	File string
	Line int
	// WorkItem is the global id of one work-item that makes the access.
	WorkItem [3]int
	// Index is that of the first element outside the buffer that the access touches, and
	// Length is the buffer's. Both count what Param points to, or bytes if that is void or
	// if Param is no array. An array of arrays counts as one long array. For an image, they
	// are the coordinate that is outside, and the size in that dimension. For an address that
	// is not aligned, they are its offset and the buffer's size, in bytes.
	Index, Length int
	// Write is false for a read.
	Write bool

	dims    int // of the launch
	hasRun  bool
	inBytes bool
	what    string // follows the verb in the message, unless it is empty
	// mayOverread is set if the directive overread would make the access legal.
	mayOverread bool
}

var (
	coordinateNames = [...]string{"x", "y", "z"}
	channelNames    = [...]string{"floats or normalized integers", "signed integers", "unsigned integers"}
)

// newAccessError returns the error for a fault in a launch of so many dimensions. hasRun is
// false if the launch was refused.
func newAccessError(kernel string, dims int, hasRun bool, f reading.Fault) error {
	if f.Kind == reading.Format {
		class := int(uint(f.Offset) % uint(len(channelNames)))
		err := errs.BadArgument("%s: %s does not suit %s, which holds %s; use %s",
			f.Place, f.Function, f.Name, channelNames[class], reading.FunctionFor(f.Function, class))
		if hasRun { // A launch puts the kernel's name before its own errors.
			return fmt.Errorf("kernel %s: %w", kernel, err)
		}
		return err
	}
	element := max(f.ElementSize, 1)
	index := max(f.Offset, f.Size) / element
	if f.Offset < 0 {
		index = (f.Offset+1)/element - 1
	}
	e := &AccessError{
		Kernel: kernel, Param: f.Name, File: f.File, Line: f.Line, WorkItem: f.WorkItem, Write: f.Write,
		Index: index, Length: f.Size / element, dims: dims, hasRun: hasRun, inBytes: f.ElementSize == 0,
		mayOverread: f.IsParam && !f.Write,
	}
	switch {
	case f.Kind == reading.Coordinate:
		e.what = fmt.Sprintf("image %s at %s = %d, but its size in %[2]s is %[4]d", f.Name, coordinateNames[f.Dimension], f.Offset, f.Size)
	case f.HasNoObject:
		e.what = fmt.Sprintf("through %s, which is null or points to no buffer", f.Name)
	case f.Kind == reading.Alignment:
		e.Index, e.Length, e.mayOverread = f.Offset, f.Size, false
		e.what = fmt.Sprintf("at byte %d of %s, but that address is not aligned to the %d bytes that %s needs", f.Offset, f.Name, f.Multiple, f.Function)
	case 0 < f.Size && f.Size < f.ElementSize:
		e.what = fmt.Sprintf("%s[%d], but %[1]s has only %[3]d of the %d bytes of one element", f.Name, index, f.Size, f.ElementSize)
	}
	return e
}

// Error returns a message such as "kernel vec_add: vecadd.cl:3: work-item 999 would
// write a[999], but a has 64 elements".
func (e *AccessError) Error() string {
	id := formatWorkItem(e.WorkItem, e.dims)
	mood, verb := "would", "read"
	if e.hasRun {
		mood = "tried to"
	}
	if e.Write {
		verb = "write"
	}
	message := fmt.Sprintf("kernel %s: %s:%d: work-item %s %s %s %s", e.Kernel, e.File, e.Line, id, mood, verb, e.object())
	if e.mayOverread {
		message += "; if the value is harmless, add //clbindgen:overread " + e.Param
	}
	return message
}

// formatWorkItem returns a global id in a launch of so many dimensions.
func formatWorkItem(id [3]int, dims int) string {
	switch dims {
	case 2:
		return fmt.Sprintf("(%d, %d)", id[0], id[1])
	case 3:
		return fmt.Sprintf("(%d, %d, %d)", id[0], id[1], id[2])
	}
	return fmt.Sprint(id[0])
}

// object returns what follows the verb in the message.
func (e *AccessError) object() string {
	plural := "s"
	if e.Length == 1 {
		plural = ""
	}
	switch {
	case e.what != "":
		return e.what
	case e.inBytes:
		return fmt.Sprintf("byte %d of %s, but %[2]s has %d byte%s", e.Index, e.Param, e.Length, plural)
	}
	return fmt.Sprintf("%s[%d], but %[1]s has %[3]d element%s", e.Param, e.Index, e.Length, plural)
}

// Is reports whether e is an error of the kind target.
func (e *AccessError) Is(target error) bool {
	return target == ErrOutOfBounds || target == ErrArgument && !e.hasRun
}
