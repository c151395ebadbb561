package rt

import (
	"math"

	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Grid places a box in a buffer that holds rows, and perhaps planes of rows.
// All of its numbers count elements or rows, never bytes.
type Grid struct {
	Width  int    // elements in a row of the buffer
	Height int    // rows in a plane; may be 0 if the buffer has one plane
	Origin [3]int // the column, row and plane of the box's first element
}

// CopyRect queues copying a box of elements: size is its width, height and
// depth. Within one buffer, both grids must have the same Width and Height,
// and the boxes must not overlap.
func CopyRect[T any](q Target, dst *Buffer[T], to Grid, src *Buffer[T], from Grid, size [3]int) (err error) {
	defer errs.Annotate(&err, "copy rectangle")
	s, source, err := src.beginOnRange(q, 0, 0, toRead)
	if err != nil {
		return err
	}
	defer s.end()
	target, err := dst.useRange(s, 0, 0, toWrite)
	if err != nil {
		return err
	}
	if min(size[0], size[1], size[2]) == 0 {
		return s.enqueueNothing()
	}
	if err := from.fit("source", size, src.Len()); err != nil {
		return err
	}
	if err := to.fit("destination", size, dst.Len()); err != nil {
		return err
	}
	if err := checkApart(source, from, target, to, size); err != nil {
		return err
	}
	each := sizeOf[T]()
	return s.copyRect(from.box(source, each), to.box(target, each), [3]int{size[0] * each, size[1], size[2]})
}

// fit checks that a box lies within g and a buffer, and completes g.Height.
func (g *Grid) fit(name string, size [3]int, length int) error {
	if g.Width <= 0 || g.Height < 0 || g.Width > length {
		return errs.BadArgument("the %s's grid of %d × %d does not suit its length of %d", name, g.Width, g.Height, length)
	}
	rows, planes := (length+g.Width-1)/g.Width, math.MaxInt
	if g.Height == 0 || g.Height >= rows {
		g.Height, planes = rows, 1
	}
	for i, limit := range [3]int{g.Width, g.Height, min(planes, (rows+g.Height-1)/g.Height)} {
		if checkRange(g.Origin[i], size[i], limit) != nil {
			return errs.BadArgument("a box of %v at %v leaves the %s's grid", size, g.Origin, name)
		}
	}
	lastRow := (g.Origin[2]+size[2]-1)*g.Height + g.Origin[1] + size[1] - 1
	if lastRow*g.Width+g.Origin[0]+size[0] > length {
		return errs.BadArgument("a box of %v at %v passes the end of the %s", size, g.Origin, name)
	}
	return nil
}

// box returns g in bytes, for a buffer whose elements have each bytes.
func (g Grid) box(buffer *memory, each int) bufferBox {
	start := span{buffer, 0}.forCopy()
	place := command.Place{
		Mem:        start.buffer.handle,
		Of:         start.buffer,
		Origin:     [3]int{g.Origin[0] * each, g.Origin[1], g.Origin[2]},
		RowPitch:   g.Width * each,
		SlicePitch: g.Width * g.Height * each,
	}
	return bufferBox{Place: place, bufferSize: buffer.size, shift: start.start}
}

// checkApart refuses two boxes that may overlap.
func checkApart(a *memory, inA Grid, b *memory, inB Grid, size [3]int) error {
	if !shareMemory(a, b) {
		return nil
	}
	if a != b || inA.Width != inB.Width || inA.Height != inB.Height {
		return errs.BadArgument("the source and the destination share memory, but not one grid")
	}
	if boxesOverlap(inA.Origin, inB.Origin, size) {
		return errOverlap()
	}
	return nil
}
