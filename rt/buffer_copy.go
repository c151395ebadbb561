package rt

import (
	"math"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Copy queues copying all of src to the start of dst.
func Copy[T any](q Target, dst, src *Buffer[T]) error { return CopyAt(q, dst, 0, src, 0, src.Len()) }

// CopyAt queues copying n elements between buffers, or between two parts of
// one that do not overlap.
func CopyAt[T any](q Target, dst *Buffer[T], dstOffset int, src *Buffer[T], srcOffset, n int) (err error) {
	defer errs.Annotate(&err, "copy buffer")
	s, from, err := src.beginOn(q, srcOffset, n)
	if err != nil {
		return err
	}
	defer s.end()
	to, err := dst.useRange(s, dstOffset, n)
	if err != nil {
		return err
	}
	if n == 0 {
		return s.nothing()
	}
	each := sizeOf[T]()
	srcStart, dstStart, size := from.offset+srcOffset*each, to.offset+dstOffset*each, n*each
	if from.root == to.root && spansOverlap(srcStart, dstStart, size) {
		return errOverlap()
	}
	return s.enqueue(copyStep(from.root.handle, to.root.handle, srcStart, dstStart, size))
}

func errOverlap() error { return errs.BadArgument("the source and the destination overlap") }

// spansOverlap reports whether two spans of length n, from a and from b, do.
func spansOverlap(a, b, n int) bool { return a < b+n && b < a+n }

// boxesOverlap is spansOverlap for boxes of one size.
func boxesOverlap(a, b, size [3]int) bool {
	for d, n := range size {
		if !spansOverlap(a[d], b[d], n) {
			return false
		}
	}
	return true
}

func copyStep(src, dst cl.Mem, srcStart, dstStart, size int) step {
	return func(q cl.Queue, events cl.Sync) error {
		return q.CopyBuffer(src, dst, srcStart, dstStart, size, events)
	}
}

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
	s, source, err := src.beginOn(q, 0, 0)
	if err != nil {
		return err
	}
	defer s.end()
	target, err := dst.useRange(s, 0, 0)
	if err != nil {
		return err
	}
	if min(size[0], size[1], size[2]) == 0 {
		return s.nothing()
	}
	if err := from.fit("source", size, src.Len()); err != nil {
		return err
	}
	if err := to.fit("destination", size, dst.Len()); err != nil {
		return err
	}
	if source.root == target.root {
		if err := checkApart(source, from, target, to, size); err != nil {
			return err
		}
	}
	return s.enqueueSteps(rectSteps(source, target, from.rect(sizeOf[T]()), to.rect(sizeOf[T]()), [3]int{size[0] * sizeOf[T](), size[1], size[2]})...)
}

// rectSteps copies a box. NVIDIA wants every plane that a box touches to lie
// whole within the buffer, so a box near a ragged end goes in three parts: all
// planes but the last, that plane's rows but the last, and that row.
func rectSteps(src, dst *memory, from, to cl.Rect, region [3]int) (steps []step) {
	add := func(from, to cl.Rect, region [3]int) {
		if region[1] > 0 && region[2] > 0 {
			steps = append(steps, func(q cl.Queue, events cl.Sync) error {
				return q.CopyBufferRect(src.handle, dst.handle, from, to, region, events)
			})
		}
	}
	width, height, depth := region[0], region[1], region[2]
	if (from.Origin[2]+depth)*from.SlicePitch <= src.size && (to.Origin[2]+depth)*to.SlicePitch <= dst.size {
		add(from, to, region)
		return steps
	}
	add(from, to, [3]int{width, height, depth - 1})
	// lastPlane takes the buffer for one plane of whole rows.
	lastPlane := func(r cl.Rect, m *memory) (_ cl.Rect, lastRow int) {
		row := (r.Origin[2]+depth-1)*(r.SlicePitch/r.RowPitch) + r.Origin[1]
		return cl.Rect{Origin: [3]int{r.Origin[0], row}, RowPitch: r.RowPitch, SlicePitch: m.size - m.size%r.RowPitch},
			(row+height-1)*r.RowPitch + r.Origin[0]
	}
	from, srcRow := lastPlane(from, src)
	to, dstRow := lastPlane(to, dst)
	add(from, to, [3]int{width, height - 1, 1})
	return append(steps, copyStep(src.handle, dst.handle, srcRow, dstRow, width))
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

func (g Grid) rect(each int) cl.Rect {
	return cl.Rect{Origin: [3]int{g.Origin[0] * each, g.Origin[1], g.Origin[2]}, RowPitch: g.Width * each, SlicePitch: g.Width * g.Height * each}
}

// checkApart refuses two boxes in one allocation that may overlap.
func checkApart(a *memory, inA Grid, b *memory, inB Grid, size [3]int) error {
	if a.offset+a.size <= b.offset || b.offset+b.size <= a.offset {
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
