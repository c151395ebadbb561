package rt

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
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
		return s.nothing()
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
	return s.enqueueSteps(imageSteps(from, to)...)
}

// copyBetweenPlanes goes by way of a new buffer. NVIDIA can copy the wrong
// pixels, with no error, from one plane or layer of an image to another.
func (s *submission) copyBetweenPlanes(from, to *imagePart) (err error) {
	between, err := s.queue.owner.handle.CreateBuffer(cl.MemReadWrite, from.byteCount(), nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, between.Release()) }()
	return s.enqueueSteps(
		pixelStep(toHost, from.handle, from.origin, from.region, between, 0),
		pixelStep(toDevice, to.handle, to.origin, to.region, between, 0))
}

// imageSteps copies between parts of one size. Drivers need only take one layer
// at a time between an array and an image of another type.
func imageSteps(from, to *imagePart) (steps []step) {
	along, region := 2, from.region
	if from.shape == spec.Image1DArray || to.shape == spec.Image1DArray {
		along = 1
	}
	if from.shape != to.shape && (from.about.shape.array || to.about.shape.array) {
		region[along] = 1
	}
	for layer := 0; layer < from.region[along]; layer += region[along] {
		src, dst := from.origin, to.origin
		src[along] += layer
		dst[along] += layer
		steps = append(steps, func(q cl.Queue, events cl.Sync) error {
			return q.CopyImage(from.handle, to.handle, src, dst, region, events)
		})
	}
	return steps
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

func copyWithBuffer[T any](t Target, way direction, i Image, box Box, b *Buffer[T], offset int) error {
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
		return s.nothing()
	}
	return s.copyPixels(way, p, m.root, m.offset+offset*sizeOf[T]())
}

// copyPixels copies between p and a root buffer, which stands for the host.
func (s *submission) copyPixels(way direction, p *imagePart, buffer *memory, start int) error {
	own, inBuffer := p.inBuffer()
	size := p.byteCount()
	if inBuffer && p.root == buffer && spansOverlap(own, start, size) {
		return errOverlap()
	}
	switch {
	case inBuffer && way == toHost:
		return s.enqueue(copyStep(p.root.handle, buffer.handle, own, start, size))
	case inBuffer:
		return s.enqueue(copyStep(buffer.handle, p.root.handle, start, own, size))
	case p.shape == spec.Image1DArray && s.queue.device.quirks.CopiesOnlyFirstLayer:
		return s.copyLayers(way, p, buffer.handle, start)
	}
	return s.enqueue(pixelStep(way, p.handle, p.origin, p.region, buffer.handle, start))
}

func pixelStep(way direction, image cl.Mem, origin, region [3]int, buffer cl.Mem, start int) step {
	return func(q cl.Queue, events cl.Sync) error {
		if way == toHost {
			return q.CopyImageToBuffer(image, buffer, origin, region, start, events)
		}
		return q.CopyBufferToImage(buffer, image, start, origin, region, events)
	}
}

// copyLayers is copyPixels by way of a 2-D image. NVIDIA refuses to copy any
// layer of a 1-D array but the first to or from a buffer.
func (s *submission) copyLayers(way direction, p *imagePart, buffer cl.Mem, start int) (err error) {
	flat := &imagePart{about: imageLayout{shape: shapeOf(spec.Image2D), format: p.about.format, size: p.region}, region: p.region}
	if flat.memory, err = s.queue.createImage(&flat.about, 0, 0); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, flat.close()) }()
	pixels := pixelStep(way, flat.handle, [3]int{}, p.region, buffer, start)
	if way == toHost {
		return s.enqueueSteps(append(imageSteps(p, flat), pixels)...)
	}
	return s.enqueueSteps(append([]step{pixels}, imageSteps(flat, p)...)...)
}
