package command

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
)

// Memory is a buffer, an image or pinned memory of the user's program.
type Memory interface{ Extent() Extent }

// Extent says where a [Memory] lies, and so which ones overlap.
type Extent struct {
	// Handle is 0 for an empty buffer, and for pinned memory.
	Handle cl.Mem
	// Allocation is the id of the whole of which this is a part. Unlike a handle it is
	// never used again, even for memory from a pool.
	Allocation uint64
	// Kind names the allocation in messages, as in "buffer".
	Kind string
	// Offset and Size are in bytes.
	Offset, Size int
	// Pixels is the size of an image, unless that lies in a buffer. Otherwise it is zero.
	Pixels [3]int
	// Faults says what may have spoilt the allocation. It is nil for an empty buffer.
	Faults *fault.Trail
}
