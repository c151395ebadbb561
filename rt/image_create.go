package rt

import (
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// NewImage1D returns a row of zeros.
func NewImage1D(q *Queue, format ImageFormat, width int, options ...MemOption) (*Image1D, error) {
	return newImage[shape1D](q, format, [3]int{width, 1, 1}, options)
}

// NewImage1DArray returns layers of one row each, all zeros.
func NewImage1DArray(q *Queue, format ImageFormat, width, layers int, options ...MemOption) (*Image1DArray, error) {
	return newImage[shape1DArray](q, format, [3]int{width, layers, 1}, options)
}

// NewImage2D returns an image of zeros. Images take the options [ReadOnly],
// [WriteOnly] and [Uninitialized], and cannot be empty. A format that is not
// among [ImageFormats] fails with errors.ErrUnsupported.
func NewImage2D(q *Queue, format ImageFormat, width, height int, options ...MemOption) (*Image2D, error) {
	return newImage[shape2D](q, format, [3]int{width, height, 1}, options)
}

// NewImage2DArray returns layers of one size, all zeros.
func NewImage2DArray(q *Queue, format ImageFormat, width, height, layers int, options ...MemOption) (*Image2DArray, error) {
	return newImage[shape2DArray](q, format, [3]int{width, height, layers}, options)
}

// NewImage2DDepth returns a depth image of zeros, in [ChannelFloat] or [ChannelUnorm16].
func NewImage2DDepth(q *Queue, t ChannelType, width, height int, options ...MemOption) (*Image2DDepth, error) {
	return newImage[shape2DDepth](q, FormatOf(OrderDepth, t), [3]int{width, height, 1}, options)
}

// NewImage2DArrayDepth is [NewImage2DDepth] with layers.
func NewImage2DArrayDepth(q *Queue, t ChannelType, width, height, layers int, options ...MemOption) (*Image2DArrayDepth, error) {
	return newImage[shape2DArrayDepth](q, FormatOf(OrderDepth, t), [3]int{width, height, layers}, options)
}

// NewImage3D returns a volume of zeros.
func NewImage3D(q *Queue, format ImageFormat, width, height, depth int, options ...MemOption) (*Image3D, error) {
	return newImage[shape3D](q, format, [3]int{width, height, depth}, options)
}

// UploadImage2D returns a new image that holds a copy of src, as [WriteImage] takes it.
func UploadImage2D[T any](q *Queue, format ImageFormat, width, height int, src []T, options ...MemOption) (*Image2D, error) {
	i, err := NewImage2D(q, format, width, height, forUpload(options)...)
	if err != nil {
		return nil, err
	}
	if err := WriteImage(q, i, src); err != nil {
		return nil, errors.Join(err, i.Close())
	}
	return i, nil
}

// NewImage1DBuffer returns an image whose pixels are b's memory, which must
// hold a whole number of them. It is read-only or write-only if b is, and
// keeps working after b is closed.
func NewImage1DBuffer(q *Queue, format ImageFormat, b Mem) (_ *Image1DBuffer, err error) {
	defer errs.Annotate(&err, "create image")
	if b == nil {
		return nil, errs.BadArgument("buffer is nil")
	}
	state, err := q.acquireForImages()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	pixels, err := b.buffer().Acquire("buffer")
	if err != nil {
		return nil, err
	}
	defer pixels.Release()
	if err := pixels.CheckScope(&state.owner.Scope); err != nil {
		return nil, err
	}
	if pixels.root.isSVM && state.device.quirks.NoImagesOverSVM {
		return nil, errs.Unsupported(state.device, "an image over shared virtual memory")
	}
	each := max(format.pixelSize(), 1)
	if pixels.size%each != 0 {
		return nil, errs.BadArgument("the buffer's %d bytes are no whole number of %s pixels", pixels.size, format)
	}
	if err := pixels.checkHoldsPixels(each); err != nil {
		return nil, err
	}
	l := imageLayout{shape: shapeOf(spec.Image1DBuffer), format: format, size: [3]int{pixels.size / each, 1, 1}}
	bits := map[spec.Access]optionBits{spec.ReadOnly: readOnly, spec.WriteOnly: writeOnly}[pixels.access]
	m, err := state.createImage(&l, bits, pixels.handle)
	if err != nil {
		return nil, err
	}
	m.viewOf(pixels)
	ref := m.viewRef()
	if m.job == nil {
		q.job().adopt(ref)
	}
	return &Image1DBuffer{ref: ref, about: l}, nil
}

// checkHoldsPixels refuses an imported buffer that is not aligned for pixels of some size. Drivers
// read those where they lie, and crash.
func (m *memory) checkHoldsPixels(pixelSize int) error {
	if needed := largestPowerOfTwoIn(pixelSize); !m.isAlignedTo(needed) {
		return errs.BadArgument("the buffer lies in host memory that is not aligned to the %d bytes that its pixels need; copy it to a new buffer", needed)
	}
	return nil
}

// viewOf makes m an image over a buffer that the caller is using.
func (m *memory) viewOf(pixels *memory) {
	m.pixels, m.span = pixels, pixels.span
	pixels.Retain()
	m.inUse = m.owner.watchUses()
}

func newImage[S shaper](q *Queue, format ImageFormat, size [3]int, options []MemOption) (_ *ImageOf[S], err error) {
	defer errs.Annotate(&err, "create image")
	bits, err := combineOptions(options)
	if err != nil {
		return nil, err
	}
	if bits&(zeroCopy|sharedVirtual|pooled) != 0 {
		return nil, errs.BadArgument("ZeroCopy, SVM and Pooled are only for buffers")
	}
	state, err := q.acquireForImages()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	j := q.job()
	var s S
	l := imageLayout{shape: shapeOf(s.kind()), format: format, size: size}
	m, err := state.createImage(&l, bits, 0)
	if err != nil {
		return nil, err
	}
	if bits, _ = j.allocation(bits, nil); !bits.has(uninitialized) {
		err = state.initialize(m, command.Command{Kind: command.FillImage, Dst: command.Place{Mem: m.handle}, Size: size})
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	ref := m.refOn(state.device)
	j.adopt(ref)
	return &ImageOf[S]{ref: ref, about: l}, nil
}

func (q *Queue) acquireForImages() (*queueState, error) {
	state, err := q.acquire()
	if err == nil && !state.device.info.Images.Supported {
		state.Release()
		return nil, errs.Unsupported(state.device, "images")
	}
	return state, err
}

// createImage makes the image that l describes, over a buffer if one is given,
// and completes l.pixelSize.
func (q *queueState) createImage(l *imageLayout, bits optionBits, buffer cl.Mem) (*memory, error) {
	if err := q.checkImage(l, bits); err != nil {
		return nil, err
	}
	desc := cl.ImageDesc{Type: l.shape.object, Buffer: buffer}
	for d, n := range l.shape.sizeFields(&desc) {
		*n = l.size[d]
	}
	access, flags := bits.access()
	if buffer == 0 {
		q.device.budget.MakeRoom(l.size[0] * l.size[1] * l.size[2] * l.format.pixelSize())
	}
	handle, err := create(q, func() (cl.Mem, error) { return q.owner.handle.CreateImage(flags, l.format.raw(), desc, nil) })
	if err != nil {
		return nil, err
	}
	if l.pixelSize, err = cl.Value[int](handle.Image(), cl.ImageElementSize); err != nil {
		return nil, errors.Join(err, handle.Release())
	}
	m := newMemory(q.owner, l.shape.kind, handle, l.bytes(), access)
	m.dimensions, m.channels = l.size, channelClass(l.format.raw())
	return m, nil
}

func (l *imageLayout) bytes() int { return l.size[0] * l.size[1] * l.size[2] * l.pixelSize }

// sizeFields returns the field of desc for each of the shape's dimensions.
func (s *imageShape) sizeFields(desc *cl.ImageDesc) []*int {
	fields := []*int{&desc.Width, &desc.Height, &desc.Depth}[:s.dims]
	if s.array {
		fields[s.dims-1] = &desc.ArraySize
	}
	return fields
}

func (q *queueState) checkImage(l *imageLayout, bits optionBits) error {
	if l.format.pixelSize() == 0 {
		return errs.BadArgument("unknown format %s", l.format)
	}
	if l.format.Order().isDepth() != l.shape.depth {
		return errs.BadArgument("format %s is only for depth images", l.format)
	}
	limit, size := l.shape.limit(&q.device.info.Images), worksize.Format(l.size, l.shape.dims)
	for d, n := range l.size[:l.shape.dims] {
		if n <= 0 {
			return errs.BadArgument("size %s is not positive", size)
		}
		if n > limit[d] {
			return errs.BadArgument("size %s exceeds %s, the largest %s on %s", size, worksize.Format(limit, l.shape.dims), l.shape.name, q.device)
		}
	}
	if most := q.device.info.Memory.MaxBuffer; l.size[0]*l.size[1]*l.size[2] > most/l.format.pixelSize() {
		return errs.BadArgument("%s pixels of %s exceed the largest allocation on %s, %d bytes", size, l.format, q.device, most)
	}
	formats, err := q.owner.imageFormats(l.shape, bits)
	if err == nil && !slices.Contains(formats, l.format) {
		return errs.Unsupported(q.device, "format "+l.format.String()+" for an "+l.shape.name+"; see rt.ImageFormats")
	}
	return err
}

func (s *imageShape) limit(info *ImageInfo) [3]int {
	limit := [3]int{info.Max2D[0], info.Max2D[1]}
	switch {
	case s.array:
		limit[s.dims-1] = info.MaxArray
	case s.kind == spec.Image1DBuffer:
		limit[0] = info.MaxBuffer
	case s.kind == spec.Image3D:
		limit = info.Max3D
	}
	return limit
}
