package rt

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// ImageFormat says which channels a pixel has, and how each is stored.
// [FormatOf] makes those that have no constant.
type ImageFormat uint32

// Common formats. Kernels read and write all of them as floats.
const (
	RGBA8     = ImageFormat(OrderRGBA)<<16 | ImageFormat(ChannelUnorm8)
	RGBA16    = ImageFormat(OrderRGBA)<<16 | ImageFormat(ChannelUnorm16)
	RGBAHalf  = ImageFormat(OrderRGBA)<<16 | ImageFormat(ChannelHalf)
	RGBAFloat = ImageFormat(OrderRGBA)<<16 | ImageFormat(ChannelFloat)
	R8        = ImageFormat(OrderR)<<16 | ImageFormat(ChannelUnorm8)
	R16       = ImageFormat(OrderR)<<16 | ImageFormat(ChannelUnorm16)
	RHalf     = ImageFormat(OrderR)<<16 | ImageFormat(ChannelHalf)
	RFloat    = ImageFormat(OrderR)<<16 | ImageFormat(ChannelFloat)
)

// FormatOf returns the format with those channels, each of that type.
func FormatOf(order ChannelOrder, t ChannelType) ImageFormat {
	return ImageFormat(order)<<16 | ImageFormat(t)
}

// Order returns the format's channels.
func (f ImageFormat) Order() ChannelOrder { return ChannelOrder(f >> 16) }

// Type returns how the format stores a channel.
func (f ImageFormat) Type() ChannelType { return ChannelType(f) }

// String returns the order and the type, as in "RGBA Float".
func (f ImageFormat) String() string { return fmt.Sprint(f.Order(), " ", f.Type()) }

// ChannelOrder lists a pixel's channels as they lie in memory. Its values are
// those of cl_channel_order.
type ChannelOrder uint16

// The channel orders. An x is padding, and a leading S means sRGB.
const (
	OrderR ChannelOrder = 0x10B0 + iota
	OrderA
	OrderRG
	OrderRA
	OrderRGB
	OrderRGBA
	OrderBGRA
	OrderARGB
	OrderIntensity // one value for red, green, blue and alpha
	OrderLuminance // one value for red, green and blue
	OrderRx
	OrderRGx
	OrderRGBx
	OrderDepth
	OrderDepthStencil // only for images shared with OpenGL
	OrderSRGB
	OrderSRGBx
	OrderSRGBA
	OrderSBGRA
	OrderABGR
)

var channelOrders = map[ChannelOrder]struct {
	name     string
	channels int
}{
	OrderR: {"R", 1}, OrderA: {"A", 1}, OrderIntensity: {"Intensity", 1}, OrderLuminance: {"Luminance", 1},
	OrderRG: {"RG", 2}, OrderRA: {"RA", 2}, OrderRx: {"Rx", 2},
	OrderRGB: {"RGB", 3}, OrderRGx: {"RGx", 3}, OrderSRGB: {"sRGB", 3},
	OrderRGBA: {"RGBA", 4}, OrderBGRA: {"BGRA", 4}, OrderARGB: {"ARGB", 4}, OrderABGR: {"ABGR", 4}, OrderRGBx: {"RGBx", 4},
	OrderSRGBx: {"sRGBx", 4}, OrderSRGBA: {"sRGBA", 4}, OrderSBGRA: {"sBGRA", 4},
	OrderDepth: {"Depth", 1}, OrderDepthStencil: {"DepthStencil", 2},
}

// String returns the order's name, as in "RGBA".
func (o ChannelOrder) String() string {
	if about, ok := channelOrders[o]; ok {
		return about.name
	}
	return fmt.Sprintf("ChannelOrder(%#x)", uint16(o))
}

func (o ChannelOrder) isDepth() bool { return o == OrderDepth || o == OrderDepthStencil }

// ChannelType says how a channel is stored. Its values are those of
// cl_channel_type.
type ChannelType uint16

// The channel types. Kernels see Unorm as floats from 0 to 1, Snorm as floats
// from -1 to 1, and Int and Uint as they are, through read_imagei and
// read_imageui. Those with several widths in their name pack a whole pixel.
const (
	ChannelSnorm8 ChannelType = 0x10D0 + iota
	ChannelSnorm16
	ChannelUnorm8
	ChannelUnorm16
	ChannelUnorm565
	ChannelUnorm555
	ChannelUnorm101010
	ChannelInt8
	ChannelInt16
	ChannelInt32
	ChannelUint8
	ChannelUint16
	ChannelUint32
	ChannelHalf
	ChannelFloat
	ChannelUnorm24 // only for images shared with OpenGL
	ChannelUnorm1010102
)

var channelTypes = map[ChannelType]struct {
	name   string
	holder reflect.Type // holds one channel in Go, or one pixel if packed
	packed bool
}{
	ChannelSnorm8:       {"Snorm8", reflect.TypeFor[int8](), false},
	ChannelSnorm16:      {"Snorm16", reflect.TypeFor[int16](), false},
	ChannelUnorm8:       {"Unorm8", reflect.TypeFor[uint8](), false},
	ChannelUnorm16:      {"Unorm16", reflect.TypeFor[uint16](), false},
	ChannelInt8:         {"Int8", reflect.TypeFor[int8](), false},
	ChannelInt16:        {"Int16", reflect.TypeFor[int16](), false},
	ChannelInt32:        {"Int32", reflect.TypeFor[int32](), false},
	ChannelUint8:        {"Uint8", reflect.TypeFor[uint8](), false},
	ChannelUint16:       {"Uint16", reflect.TypeFor[uint16](), false},
	ChannelUint32:       {"Uint32", reflect.TypeFor[uint32](), false},
	ChannelHalf:         {"Half", reflect.TypeFor[Half](), false},
	ChannelFloat:        {"Float", reflect.TypeFor[float32](), false},
	ChannelUnorm565:     {"Unorm565", reflect.TypeFor[uint16](), true},
	ChannelUnorm555:     {"Unorm555", reflect.TypeFor[uint16](), true},
	ChannelUnorm101010:  {"Unorm101010", reflect.TypeFor[uint32](), true},
	ChannelUnorm24:      {"Unorm24", reflect.TypeFor[uint32](), true},
	ChannelUnorm1010102: {"Unorm1010102", reflect.TypeFor[uint32](), true},
}

// String returns the type's name, as in "Unorm8".
func (t ChannelType) String() string {
	if about, ok := channelTypes[t]; ok {
		return about.name
	}
	return fmt.Sprintf("ChannelType(%#x)", uint16(t))
}

// pixelSize returns the bytes in a pixel by the specification, or 0 if the
// format is not in it. Drivers disagree about padding, so an image's own size
// comes from its driver.
func (f ImageFormat) pixelSize() int {
	t, channels := channelTypes[f.Type()], channelOrders[f.Order()].channels
	if t.holder == nil {
		return 0
	}
	if t.packed {
		channels = min(channels, 1)
	}
	return channels * int(t.holder.Size())
}

func (f ImageFormat) raw() cl.Format {
	return cl.Format{Order: uint32(f.Order()), Type: uint32(f.Type())}
}

// formatFrom reports false for a vendor's format, whose layout is unknown.
func formatFrom(raw cl.Format) (ImageFormat, bool) {
	f := FormatOf(ChannelOrder(raw.Order), ChannelType(raw.Type))
	return f, f.raw() == raw && f.pixelSize() > 0
}

// ImageFormats returns the formats that an image of type I, such as *Image2D,
// can have in q's context when it is made with the options.
func ImageFormats[I ImageType](q *Queue, options ...MemOption) (_ []ImageFormat, err error) {
	defer errs.Annotate(&err, "list image formats")
	bits, err := combineOptions(options)
	if err != nil {
		return nil, err
	}
	state, err := q.acquireForImages()
	if err != nil {
		return nil, err
	}
	defer state.Release()
	var none I
	return state.owner.imageFormats(none.layout().shape, bits)
}

func (c *contextState) imageFormats(shape *imageShape, bits optionBits) ([]ImageFormat, error) {
	_, flags := bits.access()
	all, err := c.handle.SupportedImageFormats(flags, shape.object)
	var formats []ImageFormat
	for _, raw := range all {
		if f, ok := formatFrom(raw); ok && f.Order().isDepth() == shape.depth {
			formats = append(formats, f)
		}
	}
	slices.Sort(formats)
	return slices.Compact(formats), err
}

// checkPixelElement refuses a T that is neither a byte, nor a channel or part
// of a pixel in the format's own numbers.
func checkPixelElement[T any](l *imageLayout) error {
	t, holder := reflect.TypeFor[T](), channelTypes[l.format.Type()].holder
	if err := checkElement[T](); err != nil {
		return err
	}
	if t.Kind() != reflect.Uint8 && (l.pixelSize%sizeOf[T]() != 0 || !madeOf(t, holder)) {
		return errs.BadArgument("%s does not suit format %s; use %s, a pixel made of it, or bytes", t, l.format, holder)
	}
	return nil
}

func madeOf(t, number reflect.Type) bool {
	switch {
	case t == number, t.Size() == 0:
		return true
	case t.Kind() == reflect.Array:
		return madeOf(t.Elem(), number)
	case t.Kind() != reflect.Struct:
		return t.Kind() == number.Kind()
	}
	for i := range t.NumField() {
		if !madeOf(t.Field(i).Type, number) {
			return false
		}
	}
	return t != reflect.TypeFor[Half]()
}

// channelClass returns the class of a format's channels, which decides what functions suit it.
func channelClass(format cl.Format) int {
	// OpenCL numbers the types of 8, 16 and 32 bits in a row, from these.
	const signedInt8, unsignedInt8 = 0x10D7, 0x10DA
	switch format.Type {
	case signedInt8, signedInt8 + 1, signedInt8 + 2:
		return reading.SignedChannels
	case unsignedInt8, unsignedInt8 + 1, unsignedInt8 + 2:
		return reading.UnsignedChannels
	}
	return reading.FloatChannels
}
