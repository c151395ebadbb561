package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/lifetime"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// ImageOf is an image in device memory, which every queue of its context can
// use. Programs name it by one of its aliases, such as [Image2D]. [ReadImage]
// and [WriteImage] transfer its pixels, and package imaging converts it from
// and to the standard library's images.
type ImageOf[S shaper] struct {
	_     [0]*S // without it, one shape would convert to another
	ref   *lifetime.Ref[*memory]
	about imageLayout
}

// The image types of OpenCL C. They have the methods of [ImageOf].
type (
	// Image1D is an image1d_t.
	Image1D = ImageOf[shape1D]
	// Image1DArray is an image1d_array_t.
	Image1DArray = ImageOf[shape1DArray]
	// Image1DBuffer is an image1d_buffer_t.
	Image1DBuffer = ImageOf[shape1DBuffer]
	// Image2D is an image2d_t.
	Image2D = ImageOf[shape2D]
	// Image2DArray is an image2d_array_t.
	Image2DArray = ImageOf[shape2DArray]
	// Image2DDepth is an image2d_depth_t.
	Image2DDepth = ImageOf[shape2DDepth]
	// Image2DArrayDepth is an image2d_array_depth_t.
	Image2DArrayDepth = ImageOf[shape2DArrayDepth]
	// Image3D is an image3d_t.
	Image3D = ImageOf[shape3D]
)

// Image is a pointer to an image of any type.
type Image interface {
	// Format returns the format of the pixels.
	Format() ImageFormat
	// Bounds returns the box that holds all the pixels.
	Bounds() Box
	// PixelSize returns the number of bytes in a pixel.
	PixelSize() int
	// Fill queues setting every pixel to a color.
	Fill(q Target, c Color) error
	// FillAt queues setting the pixels of a box to a color.
	FillAt(q Target, c Color, box Box) error
	// Export returns a new reference to the driver's image.
	Export() (cl.Mem, error)
	// Close frees the image.
	Close() error

	imageRef() *lifetime.Ref[*memory]
	layout() imageLayout
}

// ImageType is satisfied by a pointer to each type of image, such as *Image2D.
type ImageType interface {
	Image
	*Image1D | *Image1DArray | *Image1DBuffer | *Image2D | *Image2DArray | *Image2DDepth | *Image2DArrayDepth | *Image3D
	wrap(*memory, imageLayout) Image
}

// imageShape describes one of the image types.
type imageShape struct {
	name   string
	kind   spec.Kind
	object cl.MemObjectType
	dims   int  // of a Box, the layers included
	array  bool // the last dimension counts layers
	depth  bool
}

var imageShapes = [...]imageShape{
	{name: "Image1D", kind: spec.Image1D, object: cl.MemObjectImage1D, dims: 1},
	{name: "Image1DArray", kind: spec.Image1DArray, object: cl.MemObjectImage1DArray, dims: 2, array: true},
	{name: "Image1DBuffer", kind: spec.Image1DBuffer, object: cl.MemObjectImage1DBuffer, dims: 1},
	{name: "Image2D", kind: spec.Image2D, object: cl.MemObjectImage2D, dims: 2},
	{name: "Image2DArray", kind: spec.Image2DArray, object: cl.MemObjectImage2DArray, dims: 3, array: true},
	{name: "Image2DDepth", kind: spec.Image2DDepth, object: cl.MemObjectImage2D, dims: 2, depth: true},
	{name: "Image2DArrayDepth", kind: spec.Image2DArrayDepth, object: cl.MemObjectImage2DArray, dims: 3, array: true, depth: true},
	{name: "Image3D", kind: spec.Image3D, object: cl.MemObjectImage3D, dims: 3},
}

func shapeOf(kind spec.Kind) *imageShape { return &imageShapes[kind-spec.Image1D] }

type shaper interface{ kind() spec.Kind }

type (
	shape1D           struct{}
	shape1DArray      struct{}
	shape1DBuffer     struct{}
	shape2D           struct{}
	shape2DArray      struct{}
	shape2DDepth      struct{}
	shape2DArrayDepth struct{}
	shape3D           struct{}
)

func (shape1D) kind() spec.Kind           { return spec.Image1D }
func (shape1DArray) kind() spec.Kind      { return spec.Image1DArray }
func (shape1DBuffer) kind() spec.Kind     { return spec.Image1DBuffer }
func (shape2D) kind() spec.Kind           { return spec.Image2D }
func (shape2DArray) kind() spec.Kind      { return spec.Image2DArray }
func (shape2DDepth) kind() spec.Kind      { return spec.Image2DDepth }
func (shape2DArrayDepth) kind() spec.Kind { return spec.Image2DArrayDepth }
func (shape3D) kind() spec.Kind           { return spec.Image3D }

// imageLayout is what never changes about an image.
type imageLayout struct {
	shape     *imageShape
	format    ImageFormat
	size      [3]int // 1 in the dimensions that the shape lacks
	pixelSize int
}

func (i *ImageOf[S]) imageRef() *lifetime.Ref[*memory] {
	if i == nil {
		return nil
	}
	return i.ref
}

// wrap returns an image of the receiver's type, which may be nil.
func (*ImageOf[S]) wrap(m *memory, l imageLayout) Image {
	m.dimensions, m.size = l.size, l.bytes() // The driver's size may include padding.
	m.channels = channelClass(l.format.raw())
	return &ImageOf[S]{ref: lifetime.NewRef(m), about: l}
}

// layout gives the shape even if i is nil.
func (i *ImageOf[S]) layout() imageLayout {
	if i.imageRef() == nil {
		var s S
		return imageLayout{shape: shapeOf(s.kind())}
	}
	return i.about
}

// Format returns the format of the pixels, or 0 if i is nil.
func (i *ImageOf[S]) Format() ImageFormat { return i.layout().format }

// PixelSize returns the number of bytes in a pixel, or 0 if i is nil.
func (i *ImageOf[S]) PixelSize() int { return i.layout().pixelSize }

// Bounds returns the box that holds all the pixels. Its size is 1 in the
// dimensions that the image lacks, and 0 in all if i is nil.
func (i *ImageOf[S]) Bounds() Box {
	size := i.layout().size
	return Box{Width: size[0], Height: size[1], Depth: size[2]}
}

// Close frees the image, once the commands that use it are done.
func (i *ImageOf[S]) Close() error { return i.imageRef().Close() }

// Box is a part of an image, in pixels. An array's layers are its last
// dimension: Y and Height for an [Image1DArray], Z and Depth for an
// [Image2DArray]. Dimensions that an image lacks may be left zero.
type Box struct {
	X, Y, Z              int
	Width, Height, Depth int
}

// boundsOf is i.Bounds() for an i that may be nil.
func boundsOf(i Image) Box {
	if i == nil {
		return Box{}
	}
	return i.Bounds()
}

// imagePart is a box that lies within an image that a submission is using.
type imagePart struct {
	*memory
	about          imageLayout
	origin, region [3]int
}

func (s *submission) useImage(i Image, box Box, does intent) (*imagePart, error) {
	if i == nil {
		return nil, errs.BadArgument("image is nil")
	}
	m, err := s.useMemory(i.imageRef(), "image", does)
	if err != nil {
		return nil, err
	}
	l := i.layout()
	p := &imagePart{m, l, [3]int{box.X, box.Y, box.Z}, [3]int{box.Width, box.Height, box.Depth}}
	for d := range p.region {
		if d >= l.shape.dims && p.region[d] == 0 {
			p.region[d] = 1
		}
		if checkRange(p.origin[d], p.region[d], l.size[d]) != nil {
			return nil, errs.BadArgument("the box %+v leaves an %s of %s", box, l.shape.name, worksize.Format(l.size, l.shape.dims))
		}
	}
	return p, nil
}

// beginOnImage starts a command on a part of i. The caller must end the submission.
func beginOnImage(t Target, i Image, box Box, does intent) (*submission, *imagePart, error) {
	s, err := begin(t)
	if err != nil {
		return nil, nil, err
	}
	p, err := s.useImage(i, box, does)
	if err != nil {
		s.end()
		return nil, nil, err
	}
	return s, p, nil
}

func (p *imagePart) place() command.Place {
	return command.Place{Mem: p.handle, Of: p.memory, Origin: p.origin}
}

func (p *imagePart) byteCount() int {
	return p.region[0] * p.region[1] * p.region[2] * p.about.pixelSize
}

// inBuffer reports whether the pixels lie in a buffer, and where. Commands then go
// to that buffer: a driver may crash on most that name an Image1DBuffer.
func (p *imagePart) inBuffer() (at span, ok bool) {
	return span{p.pixels, p.origin[0] * p.about.pixelSize}, p.pixels != nil
}
