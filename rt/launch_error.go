package rt

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt/internal/command"
)

// AccessError is a kernel's read or write outside its memory. A launch returns one if it
// can tell beforehand. In checked mode, the next wait on the queue returns the others.
//
// It matches [ErrOutOfBounds] and, if the launch was refused before it ran, [ErrArgument].
type AccessError struct {
	// Kernel and Param are names in OpenCL C. In checked mode, Param may also be an array
	// or variable that the program declares, or an image.
	Kernel, Param string
	// File and Line are the place of the access in the kernel's source.
	File string
	Line int
	// WorkItem is the global id of one work-item that makes the access.
	WorkItem [3]int
	// Index is that of the first element outside the buffer that the access touches, and
	// Length is the buffer's. Both count what Param points to, or bytes if that is void or
	// if Param is no array. An array of arrays counts as one long array. For an image, they
	// are the coordinate that is outside, and the size in that dimension.
	Index, Length int
	// Write is false for a read.
	Write bool

	dims    int // of the launch
	hasRun  bool
	inBytes bool
	what    string // see command.BadAccess
}

func newAccessError(a command.BadAccess) error {
	element := max(a.ElementSize, 1)
	index := max(a.Offset, a.Size) / element
	if a.Offset < 0 {
		index = (a.Offset+1)/element - 1
	}
	return &AccessError{
		Kernel: a.Kernel, Param: a.Name, File: a.File, Line: a.Line, WorkItem: a.WorkItem, Write: a.Write,
		Index: index, Length: a.Size / element, dims: a.Dims, hasRun: a.HasRun, inBytes: a.ElementSize == 0, what: a.What,
	}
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
	mood, verb := "would", "read"
	if e.hasRun {
		mood = "tried to"
	}
	if e.Write {
		verb = "write"
	}
	return fmt.Sprintf("kernel %s: %s:%d: work-item %s %s %s %s", e.Kernel, e.File, e.Line, id, mood, verb, e.object())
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
