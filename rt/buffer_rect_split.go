package rt

import (
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// This file turns a checked rectangular copy into commands that every driver gets right.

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
		return s.enqueueRects(rectCopies(from, to, region))
	}
	// Within one buffer, a driver allows only one grid, which must start at its start.
	packed := bufferBox{Place: command.Place{RowPitch: region[0], SlicePitch: region[0] * region[1]}, bufferSize: region[0] * region[1] * region[2]}
	return s.withTemporaryBuffer(packed.bufferSize, func(buffer command.Place) error {
		packed.Mem, packed.Of = buffer.Mem, buffer.Of
		return s.enqueueRects(append(rectCopies(from, packed, region), rectCopies(packed, to, region)...))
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
	return append(copies, copyCommand(rowOf(from.shifted(), height-1, 0), rowOf(to.shifted(), height-1, 0), width))
}

// rowOf returns where row y of plane z of a box starts, for a plain copy.
func rowOf(box command.Place, y, z int) command.Place {
	start := (box.Origin[2]+z)*box.SlicePitch + (box.Origin[1]+y)*box.RowPitch + box.Origin[0]
	return command.Place{Mem: box.Mem, Of: box.Of, Origin: [3]int{start}}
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
func (p bufferBox) shifted() command.Place { return p.Plus(p.shift) }

// enqueueRects queues the results of rectCopies, in smaller pieces where their
// numbers are too large for the driver.
func (s *submission) enqueueRects(copies []command.Command) error {
	var pieces []command.Command
	for _, c := range copies {
		split, err := s.queue.device.splitRect(c)
		if err != nil {
			return err
		}
		pieces = append(pieces, split...)
	}
	return s.enqueue(pieces...)
}

// maxRowCopies limits the commands that stand in for one rectangular copy.
const maxRowCopies = 1 << 16

func (d *Device) splitRect(c command.Command) ([]command.Command, error) {
	tooLarge := d.quirks.TooLargeForCopy
	if c.Kind != command.CopyBufferRect {
		return []command.Command{c}, nil
	}
	// rowsTo counts the rows from the start of the buffer to the end of the box.
	rowsTo := func(p command.Place) int {
		return (p.Origin[2]+c.Size[2]-1)*(p.SlicePitch/p.RowPitch) + p.Origin[1] + c.Size[1]
	}
	switch {
	case tooLarge(max(c.Src.RowPitch, c.Dst.RowPitch, rowsTo(c.Src), rowsTo(c.Dst))):
		if c.Size[1]*c.Size[2] > maxRowCopies {
			return nil, errs.Unsupported(d, "a box of so many rows in so large a grid")
		}
		return copiesByRow(c), nil
	case tooLarge(max(c.Src.SlicePitch, c.Dst.SlicePitch)):
		return copiesByPlane(c), nil
	}
	return []command.Command{c}, nil
}

// copiesByRow returns a plain copy for each row of a rectangular one.
func copiesByRow(c command.Command) (copies []command.Command) {
	for z := range c.Size[2] {
		for y := range c.Size[1] {
			copies = append(copies, copyCommand(rowOf(c.Src, y, z), rowOf(c.Dst, y, z), c.Size[0]))
		}
	}
	return copies
}

// copiesByPlane returns a copy for each plane of a rectangular one. Each counts its
// rows from the start of the buffer, so that the pitch of planes plays no part.
func copiesByPlane(c command.Command) (copies []command.Command) {
	for z := range c.Size[2] {
		plane := c
		plane.Size[2] = 1
		for _, p := range []*command.Place{&plane.Src, &plane.Dst} {
			firstRow := (p.Origin[2]+z)*(p.SlicePitch/p.RowPitch) + p.Origin[1]
			p.Origin = [3]int{p.Origin[0], firstRow, 0}
			p.SlicePitch = (firstRow + c.Size[1]) * p.RowPitch
		}
		if plane.Src.Mem == plane.Dst.Mem { // Within one buffer, the pitches must agree.
			both := max(plane.Src.SlicePitch, plane.Dst.SlicePitch)
			plane.Src.SlicePitch, plane.Dst.SlicePitch = both, both
		}
		copies = append(copies, plane)
	}
	return copies
}
