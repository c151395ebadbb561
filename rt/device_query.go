package rt

import (
	"cmp"
	"errors"
	"strings"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// propertyReader reads an object's properties and keeps the first failure. A property
// that the object lacks reads as zero.
type propertyReader struct {
	object cl.Object
	err    error
}

func (r *propertyReader) keepError(err error) {
	if !errors.Is(err, cl.InvalidValue) && !errors.Is(err, cl.InvalidOperation) {
		r.err = cmp.Or(r.err, err)
	}
}

func (r *propertyReader) text(p cl.Param) string {
	text, err := cl.String(r.object, p)
	r.keepError(err)
	return strings.TrimSpace(text)
}

func (r *propertyReader) words(p cl.Param) []string { return strings.Fields(r.text(p)) }

// uint32 reads a cl_uint.
func (r *propertyReader) uint32(p cl.Param) int {
	n, err := cl.Value[uint32](r.object, p)
	r.keepError(err)
	return int(n)
}

// uint64 reads a size_t, cl_ulong or bit field.
func (r *propertyReader) uint64(p cl.Param) int {
	n, err := cl.Value[int](r.object, p)
	r.keepError(err)
	return n
}

func (r *propertyReader) bool(p cl.Param) bool { return r.uint32(p) != 0 }

// bits stores the bits of a bit field, lowest first, and reports whether any is set.
func (r *propertyReader) bits(p cl.Param, to ...*bool) (some bool) {
	field := r.uint64(p)
	for i, b := range to {
		*b = field>>i&1 != 0
	}
	return field != 0
}

func (r *propertyReader) sizes(p cl.Param) (sizes [3]int) {
	all, err := cl.Slice[int](r.object, p)
	r.keepError(err)
	copy(sizes[:], all)
	return sizes
}

func (r *propertyReader) float(p cl.Param) (f FloatInfo) {
	f.Supported = r.bits(p, &f.Denormals, &f.InfNaN, &f.RoundToNearest, &f.RoundToZero, &f.RoundToInf,
		&f.FMA, &f.Software, &f.CorrectlyRoundedDivideSqrt)
	return f
}

// widths reads the six consecutive properties from char to double, and half's.
func (r *propertyReader) widths(char, half cl.Param) (w VectorWidths) {
	for i, lanes := range []*int{&w.Char, &w.Short, &w.Int, &w.Long, &w.Float, &w.Double} {
		*lanes = r.uint32(char + cl.Param(i))
	}
	w.Half = r.uint32(half)
	return w
}

func (r *propertyReader) deviceType() DeviceType {
	var isDefault, cpu, gpu, accelerator bool
	r.bits(cl.DeviceType, &isDefault, &cpu, &gpu, &accelerator)
	switch {
	case cpu: // first, for simulators that claim every type
		return CPU
	case gpu:
		return GPU
	case accelerator:
		return Accelerator
	}
	return Custom
}

func queryPlatform(p cl.Platform) (PlatformInfo, error) {
	r := &propertyReader{object: p}
	info := PlatformInfo{
		Name:       r.text(cl.PlatformName),
		Vendor:     r.text(cl.PlatformVendor),
		Version:    r.text(cl.PlatformVersion),
		Profile:    r.text(cl.PlatformProfile),
		Extensions: r.words(cl.PlatformExtensions),
	}
	return info, r.err
}

func queryDevice(d cl.Device, platform PlatformInfo) (DeviceInfo, error) {
	r := &propertyReader{object: d}
	info := DeviceInfo{
		Name:             r.text(cl.DeviceName),
		Vendor:           r.text(cl.DeviceVendor),
		VendorID:         uint32(r.uint32(cl.DeviceVendorID)),
		Type:             r.deviceType(),
		Version:          r.text(cl.DeviceVersion),
		CVersion:         r.text(cl.DeviceOpenCLCVersion),
		DriverVersion:    r.text(cl.DriverVersion),
		Profile:          r.text(cl.DeviceProfile),
		Platform:         platform,
		Extensions:       r.words(cl.DeviceExtensions),
		ILVersions:       r.words(cl.DeviceILVersion),
		Available:        r.bool(cl.DeviceAvailable),
		Compiler:         r.bool(cl.DeviceCompilerAvailable),
		Linker:           r.bool(cl.DeviceLinkerAvailable),
		LittleEndian:     r.bool(cl.DeviceEndianLittle),
		AddressBits:      r.uint32(cl.DeviceAddressBits),
		ComputeUnits:     r.uint32(cl.DeviceMaxComputeUnits),
		ClockMHz:         r.uint32(cl.DeviceMaxClockFrequency),
		MaxGroupSize:     r.uint64(cl.DeviceMaxWorkGroupSize),
		MaxGroupSizes:    r.sizes(cl.DeviceMaxWorkItemSizes),
		MaxParameterSize: r.uint64(cl.DeviceMaxParameterSize),
		PrintfBufferSize: r.uint64(cl.DevicePrintfBufferSize),
		Memory:           r.memory(),
		Images:           r.images(),
		PreferredVectors: r.widths(cl.DevicePreferredVectorWidthChar, cl.DevicePreferredVectorWidthHalf),
		NativeVectors:    r.widths(cl.DeviceNativeVectorWidthChar, cl.DeviceNativeVectorWidthHalf),
		Half:             r.float(cl.DeviceHalfFPConfig),
		Float:            r.float(cl.DeviceSingleFPConfig),
		Double:           r.float(cl.DeviceDoubleFPConfig),
		Queues:           QueueInfo{TimerResolutionNanos: r.uint64(cl.DeviceProfilingTimerResolution)},
	}
	r.bits(cl.DeviceQueueProperties, &info.Queues.OutOfOrder, &info.Queues.Profiling)
	r.bits(cl.DeviceSVMCapabilities, &info.SVM.CoarseBuffer, &info.SVM.FineBuffer, &info.SVM.FineSystem, &info.SVM.Atomics)
	return info, r.err
}

func (r *propertyReader) memory() MemoryInfo {
	const dedicated, readWriteCache = 1, 2
	return MemoryInfo{
		Global:          r.uint64(cl.DeviceGlobalMemSize),
		MaxBuffer:       r.uint64(cl.DeviceMaxMemAllocSize),
		Local:           r.uint64(cl.DeviceLocalMemSize),
		DedicatedLocal:  r.uint32(cl.DeviceLocalMemType) == dedicated,
		MaxConstant:     r.uint64(cl.DeviceMaxConstantBufferSize),
		MaxConstantArgs: r.uint32(cl.DeviceMaxConstantArgs),
		Alignment:       r.uint32(cl.DeviceMemBaseAddrAlign) / 8, // reported in bits
		Cache:           r.uint64(cl.DeviceGlobalMemCacheSize),
		CacheLine:       r.uint32(cl.DeviceGlobalMemCachelineSize),
		WritableCache:   r.uint32(cl.DeviceGlobalMemCacheType) == readWriteCache,
		Unified:         r.bool(cl.DeviceHostUnifiedMemory),
		ErrorCorrection: r.bool(cl.DeviceErrorCorrectionSupport),
	}
}

func (r *propertyReader) images() ImageInfo {
	return ImageInfo{
		Supported:        r.bool(cl.DeviceImageSupport),
		Max2D:            [2]int{r.uint64(cl.DeviceImage2DMaxWidth), r.uint64(cl.DeviceImage2DMaxHeight)},
		Max3D:            [3]int{r.uint64(cl.DeviceImage3DMaxWidth), r.uint64(cl.DeviceImage3DMaxHeight), r.uint64(cl.DeviceImage3DMaxDepth)},
		MaxBuffer:        r.uint64(cl.DeviceImageMaxBufferSize),
		MaxArray:         r.uint64(cl.DeviceImageMaxArraySize),
		MaxReadArgs:      r.uint32(cl.DeviceMaxReadImageArgs),
		MaxWriteArgs:     r.uint32(cl.DeviceMaxWriteImageArgs),
		MaxReadWriteArgs: r.uint32(cl.DeviceMaxReadWriteImageArgs),
		MaxSamplers:      r.uint32(cl.DeviceMaxSamplers),
	}
}
