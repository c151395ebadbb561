package rt

import (
	"errors"
	"slices"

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
	s, from, err := beginOnImage(q, src, box, toRead)
	if err != nil {
		return err
	}
	defer s.end()
	size := from.region
	to, err := s.useImage(dst, Box{at[0], at[1], at[2], size[0], size[1], size[2]}, toWrite)
	if err != nil {
		return err
	}
	if from.about.format != to.about.format {
		return errs.BadArgument("the source is %s, but the destination is %s", from.about.format, to.about.format)
	}
	if from.byteCount() == 0 {
		return s.enqueueNothing()
	}
	if at, ok := from.inBuffer(); ok {
		return s.copyPixels(toDevice, to, at)
	}
	if at, ok := to.inBuffer(); ok {
		return s.copyPixels(toHost, from, at)
	}
	if from.handle == to.handle && boxesOverlap(from.origin, to.origin, size) {
		return errOverlap()
	}
	hasArray1D := from.shape == spec.Image1DArray || to.shape == spec.Image1DArray
	switch {
	case hasArray1D && s.queue.device.quirks.MiscopiesImageArrays:
		return s.copyThroughBuffer(from, to)
	case from.handle == to.handle:
		return s.copyWithinImage(from, to)
	}
	return s.enqueue(imageCopies(from, to)...)
}

// copyWithinImage copies between two boxes of one image that do not overlap.
func (s *submission) copyWithinImage(from, to *imagePart) error {
	if from.origin[2] != to.origin[2] && s.queue.device.quirks.MiscopiesWithinImage {
		return s.copyThroughBuffer(from, to)
	}
	// Some drivers find an overlap where there is none.
	if err := s.enqueue(imageCopies(from, to)...); !errors.Is(err, cl.MemCopyOverlap) {
		return err
	}
	return s.copyThroughBuffer(from, to)
}

// copyThroughBuffer copies between images by way of a temporary buffer.
func (s *submission) copyThroughBuffer(from, to *imagePart) error {
	return s.withTemporaryBuffer(from.byteCount(), func(between command.Place) error {
		return s.enqueue(pixelCopy(toHost, from, between), pixelCopy(toDevice, to, between))
	})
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
	s, p, err := beginOnImage(t, i, box, dir.onDevice())
	if err != nil {
		return err
	}
	defer s.end()
	if err := checkPixelElement[T](&p.about); err != nil {
		return err
	}
	m, err := b.useRange(s, offset, p.byteCount()/sizeOf[T](), dir.onHost())
	if err != nil {
		return err
	}
	if offset*sizeOf[T]()%p.about.pixelSize != 0 { // GPUs copy whole, aligned pixels.
		return errs.BadArgument("offset %d is no whole number of pixels of %d elements", offset, p.about.pixelSize/sizeOf[T]())
	}
	if p.byteCount() == 0 {
		return s.enqueueNothing()
	}
	return s.copyPixels(dir, p, span{m, offset * sizeOf[T]()})
}

// copyPixels copies between p and a buffer, which stands for the host.
func (s *submission) copyPixels(dir direction, p *imagePart, buffer span) error {
	size := p.byteCount()
	if pixels, ok := p.inBuffer(); ok {
		if dir == toHost {
			return s.copyBytes(pixels, buffer, size)
		}
		return s.copyBytes(buffer, pixels, size)
	}
	buffer = buffer.forCopy()
	quirks := &s.queue.device.quirks
	misplaced := dir == toHost && buffer.start != 0 && quirks.MisplacesImageInBuffer
	if !misplaced && !quirks.TooLargeForCopy(buffer.inRoot().start) {
		return s.copyPixelsAt(dir, p, buffer.place(), nil, nil)
	}
	// The driver would get the offset wrong, so the pixels go through the start of
	// another buffer.
	return s.withTemporaryBuffer(size, func(between command.Place) error {
		if dir == toHost {
			onwards := copyCommand(between, buffer.place(), size)
			return s.copyPixelsAt(dir, p, between, nil, []command.Command{onwards})
		}
		fetch := copyCommand(buffer.place(), between, size)
		return s.copyPixelsAt(dir, p, between, []command.Command{fetch}, nil)
	})
}

// pixelCopy returns the command that copies between p and a buffer, which stands
// for the host.
func pixelCopy(dir direction, p *imagePart, buffer command.Place) command.Command {
	c := command.Command{Kind: command.CopyBufferToImage, Size: p.region}
	if dir == toHost {
		c.Kind = command.CopyImageToBuffer
	}
	c.Src, c.Dst = dir.order(p.place(), buffer)
	return c
}

// copyPixelsAt queues copying between p and a place that the driver can take,
// between two lists of other commands.
func (s *submission) copyPixelsAt(dir direction, p *imagePart, buffer command.Place, before, after []command.Command) (err error) {
	copies := []command.Command{pixelCopy(dir, p, buffer)}
	if p.shape == spec.Image1DArray && s.queue.device.quirks.CopiesOnlyFirstLayer {
		flat := &imagePart{about: imageLayout{shape: shapeOf(spec.Image2D), format: p.about.format, size: p.region}, region: p.region}
		if flat.memory, err = s.queue.createImage(&flat.about, 0, 0); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, flat.Close()) }()
		pixels := []command.Command{pixelCopy(dir, flat, buffer)}
		if dir == toHost {
			copies = slices.Concat(imageCopies(p, flat), pixels)
		} else {
			copies = slices.Concat(pixels, imageCopies(flat, p))
		}
	}
	return s.enqueue(slices.Concat(before, copies, after)...)
}
