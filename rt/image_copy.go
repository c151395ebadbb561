package rt

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// CopyImage queues copying all of src to the first corner of dst.
func CopyImage(q Target, dst, src Image) error {
	return CopyImageAt(q, dst, [3]int{}, src, boundsOf(src))
}

// CopyImageAt queues copying a box of src to dst, at that X, Y and Z. The images
// may be of different types, but must have one format. Within one image, the
// boxes must not overlap.
func CopyImageAt(q Target, dst Image, at [3]int, src Image, box Box) (err error) {
	defer errs.Annotate(&err, "copy image")
	s, from, err := beginOnImage(q, src, box)
	if err != nil {
		return err
	}
	defer s.end()
	size := from.region
	to, err := s.useImage(dst, Box{at[0], at[1], at[2], size[0], size[1], size[2]})
	if err != nil {
		return err
	}
	if from.about.format != to.about.format {
		return errs.BadArgument("the source is %s, but the destination is %s", from.about.format, to.about.format)
	}
	if from.byteCount() == 0 {
		return s.enqueueNothing()
	}
	if start, ok := from.inBuffer(); ok {
		return s.copyPixels(toDevice, to, from.root, start)
	}
	if start, ok := to.inBuffer(); ok {
		return s.copyPixels(toHost, from, to.root, start)
	}
	if from.handle == to.handle && boxesOverlap(from.origin, to.origin, size) {
		return errOverlap()
	}
	if from.handle == to.handle && from.origin[2] != to.origin[2] && s.queue.device.quirks.MiscopiesWithinImage {
		return s.copyBetweenPlanes(from, to)
	}
	return s.enqueue(imageCopies(from, to)...)
}

// copyBetweenPlanes copies within one image by way of a new buffer.
func (s *submission) copyBetweenPlanes(from, to *imagePart) (err error) {
	between, err := s.queue.owner.handle.CreateBuffer(cl.MemReadWrite, from.byteCount(), nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, between.Release()) }()
	return s.enqueue(pixelCopy(toHost, from, between, 0), pixelCopy(toDevice, to, between, 0))
}

// imageCopies copies between parts of one size. Drivers need only take one layer
// at a time between an array and an image of another type.
func imageCopies(from, to *imagePart) (copies []command.Command) {
	along, region := 2, from.region
	if from.shape == spec.Image1DArray || to.shape == spec.Image1DArray {
		along = 1
	}
	if from.shape != to.shape && (from.about.shape.array || to.about.shape.array) {
		region[along] = 1
	}
	for layer := 0; layer < from.region[along]; layer += region[along] {
		src, dst := from.place(), to.place()
		src.Origin[along] += layer
		dst.Origin[along] += layer
		copies = append(copies, command.Command{Kind: command.CopyImage, Src: src, Dst: dst, Size: region})
	}
	return copies
}

// CopyImageToBuffer queues copying a box of src to dst's elements from offset,
// as [WriteImage] lays pixels out. The offset must be a whole number of pixels.
func CopyImageToBuffer[T any](q Target, dst *Buffer[T], offset int, src Image, box Box) (err error) {
	defer errs.Annotate(&err, "copy image to buffer")
	return copyWithBuffer(q, toHost, src, box, dst, offset)
}

// CopyBufferToImage is the reverse of [CopyImageToBuffer].
func CopyBufferToImage[T any](q Target, dst Image, box Box, src *Buffer[T], offset int) (err error) {
	defer errs.Annotate(&err, "copy buffer to image")
	return copyWithBuffer(q, toDevice, dst, box, src, offset)
}

func copyWithBuffer[T any](t Target, dir direction, i Image, box Box, b *Buffer[T], offset int) error {
	s, p, err := beginOnImage(t, i, box)
	if err != nil {
		return err
	}
	defer s.end()
	if err := checkPixelElement[T](&p.about); err != nil {
		return err
	}
	m, err := b.useRange(s, offset, p.byteCount()/sizeOf[T]())
	if err != nil {
		return err
	}
	if offset*sizeOf[T]()%p.about.pixelSize != 0 { // GPUs copy whole, aligned pixels.
		return errs.BadArgument("offset %d is no whole number of pixels of %d elements", offset, p.about.pixelSize/sizeOf[T]())
	}
	if p.byteCount() == 0 {
		return s.enqueueNothing()
	}
	return s.copyPixels(dir, p, m.root, m.offset+offset*sizeOf[T]())
}

// copyPixels copies between p and a root buffer, which stands for the host.
func (s *submission) copyPixels(dir direction, p *imagePart, buffer *memory, start int) error {
	own, inBuffer := p.inBuffer()
	size := p.byteCount()
	if inBuffer && p.root == buffer && spansOverlap(own, start, size) {
		return errOverlap()
	}
	switch {
	case inBuffer && dir == toHost:
		return s.enqueue(copyCommand(p.root.handle, buffer.handle, own, start, size))
	case inBuffer:
		return s.enqueue(copyCommand(buffer.handle, p.root.handle, start, own, size))
	case p.shape == spec.Image1DArray && s.queue.device.quirks.CopiesOnlyFirstLayer:
		return s.copyLayers(dir, p, buffer.handle, start)
	}
	return s.enqueue(pixelCopy(dir, p, buffer.handle, start))
}

// pixelCopy returns the command that copies between p and a buffer, which stands
// for the host.
func pixelCopy(dir direction, p *imagePart, buffer cl.Mem, start int) command.Command {
	c := command.Command{Kind: command.CopyBufferToImage, Size: p.region}
	if dir == toHost {
		c.Kind = command.CopyImageToBuffer
	}
	c.Src, c.Dst = dir.order(p.place(), command.At(buffer, start))
	return c
}

// copyLayers is copyPixels for a 1-D array, by way of a 2-D image.
func (s *submission) copyLayers(dir direction, p *imagePart, buffer cl.Mem, start int) (err error) {
	flat := &imagePart{about: imageLayout{shape: shapeOf(spec.Image2D), format: p.about.format, size: p.region}, region: p.region}
	if flat.memory, err = s.queue.createImage(&flat.about, 0, 0); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, flat.Close()) }()
	pixels := pixelCopy(dir, flat, buffer, start)
	if dir == toHost {
		return s.enqueue(append(imageCopies(p, flat), pixels)...)
	}
	return s.enqueue(append([]command.Command{pixels}, imageCopies(flat, p)...)...)
}
