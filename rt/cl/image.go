package cl

import (
	"structs"
	"unsafe"
)

// MemObjectType is cl_mem_object_type.
type MemObjectType uint32

// The types of memory object.
const (
	MemObjectBuffer MemObjectType = 0x10F0 + iota
	MemObjectImage2D
	MemObjectImage3D
	MemObjectImage2DArray
	MemObjectImage1D
	MemObjectImage1DArray
	MemObjectImage1DBuffer
)

// Format is cl_image_format.
type Format struct {
	_           structs.HostLayout
	Order, Type uint32
}

// ImageDesc is cl_image_desc.
type ImageDesc struct {
	_                               structs.HostLayout
	Type                            MemObjectType
	Width, Height, Depth, ArraySize int
	RowPitch, SlicePitch            int
	MipLevels, Samples              uint32
	Buffer                          Mem
}

// CreateImage calls clCreateImage.
func (c Context) CreateImage(flags MemFlag, format Format, desc ImageDesc, host unsafe.Pointer) (Mem, error) {
	m, err := clCreateImage.create(uintptr(c), uintptr(flags), uintptr(unsafe.Pointer(&format)), uintptr(unsafe.Pointer(&desc)), uintptr(host))
	return Mem(m), err
}

// SupportedImageFormats calls clGetSupportedImageFormats.
func (c Context) SupportedImageFormats(flags MemFlag, t MemObjectType) ([]Format, error) {
	return list[Format](clGetSupportedImageFormats, uintptr(c), uintptr(flags), uintptr(t))
}

// ReadImage calls clEnqueueReadImage. Unless it blocks, dst must stay alive
// until the command ends.
func (q Queue) ReadImage(m Mem, block bool, origin, region [3]int, rowPitch, slicePitch int, dst []byte, s Sync) error {
	return s.enqueue(clEnqueueReadImage, uintptr(q), uintptr(m), cBool(block), uintptr(unsafe.Pointer(&origin)), uintptr(unsafe.Pointer(&region)),
		uintptr(rowPitch), uintptr(slicePitch), uintptr(first(dst)))
}

// WriteImage calls clEnqueueWriteImage. Unless it blocks, src must stay alive
// until the command ends.
func (q Queue) WriteImage(m Mem, block bool, origin, region [3]int, rowPitch, slicePitch int, src []byte, s Sync) error {
	return s.enqueue(clEnqueueWriteImage, uintptr(q), uintptr(m), cBool(block), uintptr(unsafe.Pointer(&origin)), uintptr(unsafe.Pointer(&region)),
		uintptr(rowPitch), uintptr(slicePitch), uintptr(first(src)))
}

// FillImage calls clEnqueueFillImage. The color holds the bits of four floats
// or, if the image's channels are plain integers, of four integers.
func (q Queue) FillImage(m Mem, color [4]uint32, origin, region [3]int, s Sync) error {
	// A driver may load the color as a vector, and Go aligns a 16-byte allocation to 16.
	return s.enqueue(clEnqueueFillImage, uintptr(q), uintptr(m), uintptr(unsafe.Pointer(&color)),
		uintptr(unsafe.Pointer(&origin)), uintptr(unsafe.Pointer(&region)))
}

// CopyImage calls clEnqueueCopyImage.
func (q Queue) CopyImage(src, dst Mem, srcOrigin, dstOrigin, region [3]int, s Sync) error {
	return s.enqueue(clEnqueueCopyImage, uintptr(q), uintptr(src), uintptr(dst),
		uintptr(unsafe.Pointer(&srcOrigin)), uintptr(unsafe.Pointer(&dstOrigin)), uintptr(unsafe.Pointer(&region)))
}

// CopyImageToBuffer calls clEnqueueCopyImageToBuffer.
func (q Queue) CopyImageToBuffer(src, dst Mem, origin, region [3]int, offset int, s Sync) error {
	return s.enqueue(clEnqueueCopyImageToBuffer, uintptr(q), uintptr(src), uintptr(dst),
		uintptr(unsafe.Pointer(&origin)), uintptr(unsafe.Pointer(&region)), uintptr(offset))
}

// CopyBufferToImage calls clEnqueueCopyBufferToImage.
func (q Queue) CopyBufferToImage(src, dst Mem, offset int, origin, region [3]int, s Sync) error {
	return s.enqueue(clEnqueueCopyBufferToImage, uintptr(q), uintptr(src), uintptr(dst),
		uintptr(offset), uintptr(unsafe.Pointer(&origin)), uintptr(unsafe.Pointer(&region)))
}

// AddressingMode is cl_addressing_mode.
type AddressingMode uint32

// The addressing modes of a sampler.
const (
	AddressNone AddressingMode = 0x1130 + iota
	AddressClampToEdge
	AddressClamp
	AddressRepeat
	AddressMirroredRepeat
)

// FilterMode is cl_filter_mode.
type FilterMode uint32

// The filter modes of a sampler.
const (
	FilterNearest FilterMode = 0x1140 + iota
	FilterLinear
)

// CreateSampler calls clCreateSampler.
func (c Context) CreateSampler(normalized bool, addressing AddressingMode, filter FilterMode) (Sampler, error) {
	s, err := clCreateSampler.create(uintptr(c), cBool(normalized), uintptr(addressing), uintptr(filter))
	return Sampler(s), err
}

// Retain calls clRetainSampler.
func (s Sampler) Retain() error { return clRetainSampler.callOn(uintptr(s)) }

// Release calls clReleaseSampler.
func (s Sampler) Release() error { return clReleaseSampler.callOn(uintptr(s)) }
