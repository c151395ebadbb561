package rt

import (
	"math"

	"github.com/clbindgen/clbindgen/rt/cl"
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
	s, source, err := src.beginOnRange(q, 0, 0)
	if err != nil {
		return err
	}
	defer s.end()
	target, err := dst.useRange(s, 0, 0)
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

// bufferBox is where a box starts in a buffer.
type bufferBox struct {
	command.Place
	bufferSize int
	// shift is how many bytes into Mem the grid starts, if Mem stands for a sub-buffer.
	shift int
}

// copyRect queues copying a box whose width is in bytes.
func (s *submission) copyRect(from, to bufferBox, region [3]int) error {
	if from.Mem != to.Mem || from.shift == 0 && to.shift == 0 {
		return s.enqueue(rectCopies(from, to, region)...)
	}
	// Within one buffer, a driver allows only one grid, which must start at its start.
	packed := bufferBox{Place: command.Place{RowPitch: region[0], SlicePitch: region[0] * region[1]}, bufferSize: region[0] * region[1] * region[2]}
	return s.withTemporaryBuffer(packed.bufferSize, func(buffer cl.Mem) error {
		packed.Mem = buffer
		return s.enqueue(append(rectCopies(from, packed, region), rectCopies(packed, to, region)...)...)
	})
}

// rectCopies returns the commands that copy a box. A driver may want every plane
// that a box touches to lie whole within the buffer. So a box near the end of a
// buffer that stops mid-plane goes in three parts: all planes but the last, that
// plane's rows but the last, and that row.
func rectCopies(from, to bufferBox, region [3]int) (copies []command.Command) {
	add := func(from, to bufferBox, region [3]int) {
		if region[1] > 0 && region[2] > 0 {
			copies = append(copies, command.Command{Kind: command.CopyBufferRect, Src: from.shifted(), Dst: to.shifted(), Size: region})
		}
	}
	width, height, depth := region[0], region[1], region[2]
	if (from.Origin[2]+depth)*from.SlicePitch <= from.bufferSize && (to.Origin[2]+depth)*to.SlicePitch <= to.bufferSize {
		add(from, to, region)
		return copies
	}
	add(from, to, [3]int{width, height, depth - 1})
	from, to = from.lastPlane(depth), to.lastPlane(depth)
	add(from, to, [3]int{width, height - 1, 1})
	lastRow := func(p bufferBox) int { return p.shift + (p.Origin[1]+height-1)*p.RowPitch + p.Origin[0] }
	return append(copies, copyCommand(from.Mem, to.Mem, lastRow(from), lastRow(to), width))
}

// lastPlane returns the last plane of a box that is depth planes deep, as if the
// buffer were one plane of whole rows.
func (p bufferBox) lastPlane(depth int) bufferBox {
	rowsInPlane := p.SlicePitch / p.RowPitch
	p.Origin = [3]int{p.Origin[0], (p.Origin[2]+depth-1)*rowsInPlane + p.Origin[1], 0}
	p.SlicePitch = p.bufferSize - p.bufferSize%p.RowPitch
	return p
}

// shifted returns the place to give to the driver.
func (p bufferBox) shifted() command.Place {
	p.Origin[0] += p.shift
	return p.Place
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
