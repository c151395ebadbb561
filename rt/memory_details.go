package rt

import (
	"sync/atomic"

	"github.com/clbindgen/clbindgen/rt/internal/event"
	"github.com/clbindgen/clbindgen/rt/internal/fault"
)

// memoryDetails is the part of a [memory] that a plain launch does not read. The buffers that
// take a pool's block in turn share one, so that each allocates little. So nothing in it may
// differ between those buffers, or outlast one of them; see block.newMemory.
type memoryDetails struct {
	// isShared is set for a root that has been exported or imported; see sharedHistories, which guards it.
	isShared bool

	block *block // that a root lies in, if that is from a pool

	faults     fault.Trail // of a root
	mappings   mappingSet  // of a root
	subBuffers subBuffers  // of a root; see subBufferList

	job *job // that closes it, or nil; a block forgets it between buffers

	// These are of a root. isOverHostMemory is set if the runtime frees memory of its own along with it.
	isSVM, isOverHostMemory bool

	offset int // see memory.root
	// pixels is the buffer that holds an Image1DBuffer, and otherwise nil.
	pixels *memory
	// dimensions is an image's size in pixels, and layers if it has any.
	dimensions [3]int
	// channels is the class of an image's channels, such as reading.FloatChannels.
	channels int

	inUse *event.WatchList // see contextState.watchUses
	// shared is set for a view whose handle belongs to its root's subBuffers.
	shared *subBuffer

	// misalignment is, for an imported root that kernels may use where it lies in host memory, the
	// bytes by which that is past a multiple of reading.BufferAlignment. It is then not plain, nor are its parts.
	misalignment int
	// alignedCopy is nil until a launch needs one of such a root.
	alignedCopy atomic.Pointer[memory]
}
