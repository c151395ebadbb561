package hazard

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// access is one read or write of a command.
type access struct {
	by     *issuer
	param  *spec.Param // nil unless the command is a launch
	memory command.Extent
	region region // within the allocation
	writes bool
}

// issuer is what is kept of a command that has accesses.
type issuer struct {
	kind     command.Kind
	name     string
	queue    *monitor
	stack    stack
	position position
	gates    []*gate // that it waits for
}

// conflicts reports whether two accesses to one allocation need an order.
func (a *access) conflicts(b *access) bool {
	if !a.writes && !b.writes {
		return false
	}
	_, overlap := firstInBoth(a.region, b.region)
	return overlap
}

// covers reports whether all that conflicts with b also conflicts with a.
func (a *access) covers(b *access) bool { return (a.writes || !b.writes) && a.region.covers(b.region) }

// accessesOf returns what c may read and write of the user's memory.
func accessesOf(c *command.Command, queue *monitor) []*access {
	var accesses []*access
	switch c.Kind {
	case command.Marker, command.Barrier:
	case command.Launch:
		accesses = launchAccesses(c.Kernel, queue.meters)
	case command.MapBuffer:
		accesses = placeAccess(c, &c.Src, c.MapFlags != cl.MapRead)
	case command.Unmap:
		accesses = placeAccess(c, &c.Dst, c.MapFlags != cl.MapRead)
	default:
		accesses = append(placeAccess(c, &c.Src, false), placeAccess(c, &c.Dst, true)...)
	}
	if len(accesses) == 0 {
		return nil
	}
	by := &issuer{kind: c.Kind, name: c.Name(), queue: queue, stack: callers()}
	for _, a := range accesses {
		a.by = by
	}
	return accesses
}

// placeAccess returns the access to one end of a transfer, unless the user cannot reach that.
func placeAccess(c *command.Command, at *command.Place, writes bool) []*access {
	if at.Of == nil {
		return nil
	}
	a := &access{memory: at.Of.Extent(), writes: writes}
	start := a.memory.Offset + at.Origin[0]
	switch {
	case isImage(a.memory):
		a.region = pixels(a.memory, at.Origin, c.Size)
	case c.Kind == command.CopyBufferRect:
		a.region = box(start+at.Origin[1]*at.RowPitch+at.Origin[2]*at.SlicePitch, c.Size, at.RowPitch, at.SlicePitch)
	case c.Kind == command.CopyImageToBuffer:
		a.region = span(start, packedSize(c.Src.Of, c.Size))
	case c.Kind == command.CopyBufferToImage:
		a.region = span(start, packedSize(c.Dst.Of, c.Size))
	default:
		a.region = span(start, c.Size[0])
	}
	return []*access{a}
}

func isImage(e command.Extent) bool { return e.Pixels != [3]int{} }

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

// pixels returns a box of an image. Its pixels are numbered row by row.
func pixels(image command.Extent, origin, size [3]int) region {
	row, plane := image.Pixels[0], image.Pixels[0]*image.Pixels[1]
	return box(origin[0]+origin[1]*row+origin[2]*plane, size, row, plane)
}

// packedSize returns the bytes that a box of an image takes in a buffer.
func packedSize(image command.Memory, size [3]int) int {
	extent := image.Extent()
	return extent.Size / volume(extent.Pixels) * volume(size)
}

func launchAccesses(k *command.Kernel, meters meters) (accesses []*access) {
	measured := meters.measure(k)
	for i, m := range k.Memory {
		if m == nil {
			continue
		}
		memory, footprint := m.Extent(), footprintOf(k, i, measured)
		add := func(bytes bounds.Bytes, writes bool) {
			from, to := max(bytes.From, 0), min(bytes.To, memory.Size)
			if from >= to {
				return
			}
			a := &access{param: &k.Spec.Params[i], memory: memory, region: span(memory.Offset+from, to-from), writes: writes}
			if isImage(memory) {
				a.region = span(0, volume(memory.Pixels))
			}
			accesses = append(accesses, a)
		}
		add(footprint.Writes, true)
		if footprint.Reads != footprint.Writes {
			add(footprint.Reads, false)
		}
	}
	return accesses
}
