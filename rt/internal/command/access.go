package command

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Access is what a command may do to one buffer, image or pinned memory of the user's program.
type Access struct {
	Memory Extent
	// From and To bound the bytes that it touches, and count from the start of the allocation. An
	// image counts as its rows of pixels, one after the other.
	From, To      int
	Reads, Writes bool
	// Overwrites says that it surely writes each of those bytes.
	Overwrites bool
}

// Accesses yields what c, which is not a launch, may read and write. It allocates nothing.
func (c *Command) Accesses(yield func(Access) bool) {
	switch c.Kind {
	case Marker, Barrier:
	case MapBuffer:
		if c.MapFlags&cl.MapRead != 0 {
			c.yieldPlace(&c.Src, false, yield)
		}
	case Unmap:
		if c.MapFlags != cl.MapRead {
			c.yieldPlace(&c.Dst, true, yield)
		}
	default:
		if c.yieldPlace(&c.Src, false, yield) {
			c.yieldPlace(&c.Dst, true, yield)
		}
	}
}

// yieldPlace yields the access to one end of a transfer, unless the user cannot reach that. It
// reports whether to go on.
func (c *Command) yieldPlace(at *Place, writes bool, yield func(Access) bool) bool {
	if at.Of == nil {
		return true
	}
	memory := at.Of.Extent()
	// The box is so many bytes wide, and then rows and planes.
	start, box, rowPitch, slicePitch := at.Origin[0], [3]int{c.Size[0], 1, 1}, 0, 0
	switch {
	case memory.Pixels != [3]int{}:
		pixel := memory.pixelSize()
		start, box = start*pixel, [3]int{c.Size[0] * pixel, c.Size[1], c.Size[2]}
		rowPitch, slicePitch = memory.Pixels[0]*pixel, memory.Pixels[0]*memory.Pixels[1]*pixel
	case c.Kind == CopyBufferRect:
		box, rowPitch, slicePitch = c.Size, at.RowPitch, at.SlicePitch
	case c.Kind == CopyImageToBuffer:
		box[0] = volume(c.Size) * c.Src.Of.Extent().pixelSize()
	case c.Kind == CopyBufferToImage:
		box[0] = volume(c.Size) * c.Dst.Of.Extent().pixelSize()
	}
	from := memory.Offset + start + at.Origin[1]*rowPitch + at.Origin[2]*slicePitch
	length := box[0] + (box[1]-1)*rowPitch + (box[2]-1)*slicePitch
	// The host need not change a mapping that it may also read.
	overwrites := writes && length == volume(box) && c.MapFlags&cl.MapRead == 0
	return yield(Access{Memory: memory, From: from, To: from + length, Reads: !writes, Writes: writes, Overwrites: overwrites})
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

func (e Extent) pixelSize() int { return e.Size / volume(e.Pixels) }

// uses reports whether the kernel may read and write through a parameter.
func (k *Kernel) uses(param int) (reads, writes bool) {
	access := AccessOf(&k.Spec.Params[param])
	reads, writes = access != spec.WriteOnly, access != spec.ReadOnly
	if k.Facts != nil && param < len(k.Facts.Objects) {
		object := &k.Facts.Objects[param]
		// Where the analysis has lost track of a pointer, it assumes both.
		return object.Reads, object.Writes && (writes || !object.Unprovable)
	}
	return reads, writes
}
