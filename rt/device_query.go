package rt

import (
	"cmp"
	"errors"
	"strings"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// inquiry reads an object's properties and keeps the first failure. A property
// that the object lacks reads as zero.
type inquiry struct {
	object cl.Object
	err    error
}

func (q *inquiry) note(err error) {
	if !errors.Is(err, cl.InvalidValue) && !errors.Is(err, cl.InvalidOperation) {
		q.err = cmp.Or(q.err, err)
	}
}

func (q *inquiry) text(p cl.Param) string {
	text, err := cl.String(q.object, p)
	q.note(err)
	return strings.TrimSpace(text)
}

func (q *inquiry) words(p cl.Param) []string { return strings.Fields(q.text(p)) }

// small reads a cl_uint.
func (q *inquiry) small(p cl.Param) int {
	n, err := cl.Value[uint32](q.object, p)
	q.note(err)
	return int(n)
}

// large reads a size_t, cl_ulong or bit field.
func (q *inquiry) large(p cl.Param) int {
	n, err := cl.Value[int](q.object, p)
	q.note(err)
	return n
}

func (q *inquiry) flag(p cl.Param) bool { return q.small(p) != 0 }

// bits stores the bits of a bit field, lowest first.
func (q *inquiry) bits(p cl.Param, to ...*bool) (some bool) {
	field := q.large(p)
	for i, b := range to {
		*b = field>>i&1 != 0
	}
	return field != 0
}

func (q *inquiry) sizes(p cl.Param) (sizes [3]int) {
	all, err := cl.Slice[int](q.object, p)
	q.note(err)
	copy(sizes[:], all)
	return sizes
}

func (q *inquiry) float(p cl.Param) (f FloatInfo) {
	f.Supported = q.bits(p, &f.Denormals, &f.InfNaN, &f.RoundToNearest, &f.RoundToZero, &f.RoundToInf,
		&f.FMA, &f.Software, &f.CorrectlyRoundedDivideSqrt)
	return f
}

// widths reads the six consecutive properties from char to double, and half's.
func (q *inquiry) widths(char, half cl.Param) (w VectorWidths) {
	for i, lanes := range []*int{&w.Char, &w.Short, &w.Int, &w.Long, &w.Float, &w.Double} {
		*lanes = q.small(char + cl.Param(i))
	}
	w.Half = q.small(half)
	return w
}

func (q *inquiry) deviceType() DeviceType {
	var isDefault, cpu, gpu, accelerator bool
	q.bits(cl.DeviceType, &isDefault, &cpu, &gpu, &accelerator)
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
	q := &inquiry{object: p}
	info := PlatformInfo{
		Name:       q.text(cl.PlatformName),
		Vendor:     q.text(cl.PlatformVendor),
		Version:    q.text(cl.PlatformVersion),
		Profile:    q.text(cl.PlatformProfile),
		Extensions: q.words(cl.PlatformExtensions),
	}
	return info, q.err
}

func queryDevice(d cl.Device, platform PlatformInfo) (DeviceInfo, error) {
	q := &inquiry{object: d}
	info := DeviceInfo{
		Name:             q.text(cl.DeviceName),
		Vendor:           q.text(cl.DeviceVendor),
		VendorID:         uint32(q.small(cl.DeviceVendorID)),
		Type:             q.deviceType(),
		Version:          q.text(cl.DeviceVersion),
		CVersion:         q.text(cl.DeviceOpenCLCVersion),
		DriverVersion:    q.text(cl.DriverVersion),
		Profile:          q.text(cl.DeviceProfile),
		Platform:         platform,
		Extensions:       q.words(cl.DeviceExtensions),
		ILVersions:       q.words(cl.DeviceILVersion),
		Available:        q.flag(cl.DeviceAvailable),
		Compiler:         q.flag(cl.DeviceCompilerAvailable),
		Linker:           q.flag(cl.DeviceLinkerAvailable),
		LittleEndian:     q.flag(cl.DeviceEndianLittle),
		AddressBits:      q.small(cl.DeviceAddressBits),
		ComputeUnits:     q.small(cl.DeviceMaxComputeUnits),
		ClockMHz:         q.small(cl.DeviceMaxClockFrequency),
		MaxGroupSize:     q.large(cl.DeviceMaxWorkGroupSize),
		MaxGroupSizes:    q.sizes(cl.DeviceMaxWorkItemSizes),
		MaxParameterSize: q.large(cl.DeviceMaxParameterSize),
		PrintfBufferSize: q.large(cl.DevicePrintfBufferSize),
		Memory:           q.memory(),
		Images:           q.images(),
		PreferredVectors: q.widths(cl.DevicePreferredVectorWidthChar, cl.DevicePreferredVectorWidthHalf),
		NativeVectors:    q.widths(cl.DeviceNativeVectorWidthChar, cl.DeviceNativeVectorWidthHalf),
		Half:             q.float(cl.DeviceHalfFPConfig),
		Float:            q.float(cl.DeviceSingleFPConfig),
		Double:           q.float(cl.DeviceDoubleFPConfig),
		Queues:           QueueInfo{TimerResolutionNanos: q.large(cl.DeviceProfilingTimerResolution)},
	}
	q.bits(cl.DeviceQueueProperties, &info.Queues.OutOfOrder, &info.Queues.Profiling)
	q.bits(cl.DeviceSVMCapabilities, &info.SVM.CoarseBuffer, &info.SVM.FineBuffer, &info.SVM.FineSystem, &info.SVM.Atomics)
	return info, q.err
}

func (q *inquiry) memory() MemoryInfo {
	const dedicated, readWriteCache = 1, 2
	return MemoryInfo{
		Global:          q.large(cl.DeviceGlobalMemSize),
		MaxBuffer:       q.large(cl.DeviceMaxMemAllocSize),
		Local:           q.large(cl.DeviceLocalMemSize),
		DedicatedLocal:  q.small(cl.DeviceLocalMemType) == dedicated,
		MaxConstant:     q.large(cl.DeviceMaxConstantBufferSize),
		MaxConstantArgs: q.small(cl.DeviceMaxConstantArgs),
		Alignment:       q.small(cl.DeviceMemBaseAddrAlign) / 8, // reported in bits
		Cache:           q.large(cl.DeviceGlobalMemCacheSize),
		CacheLine:       q.small(cl.DeviceGlobalMemCachelineSize),
		WritableCache:   q.small(cl.DeviceGlobalMemCacheType) == readWriteCache,
		Unified:         q.flag(cl.DeviceHostUnifiedMemory),
		ErrorCorrection: q.flag(cl.DeviceErrorCorrectionSupport),
	}
}

func (q *inquiry) images() ImageInfo {
	return ImageInfo{
		Supported:        q.flag(cl.DeviceImageSupport),
		Max2D:            [2]int{q.large(cl.DeviceImage2DMaxWidth), q.large(cl.DeviceImage2DMaxHeight)},
		Max3D:            [3]int{q.large(cl.DeviceImage3DMaxWidth), q.large(cl.DeviceImage3DMaxHeight), q.large(cl.DeviceImage3DMaxDepth)},
		MaxBuffer:        q.large(cl.DeviceImageMaxBufferSize),
		MaxArray:         q.large(cl.DeviceImageMaxArraySize),
		MaxReadArgs:      q.small(cl.DeviceMaxReadImageArgs),
		MaxWriteArgs:     q.small(cl.DeviceMaxWriteImageArgs),
		MaxReadWriteArgs: q.small(cl.DeviceMaxReadWriteImageArgs),
		MaxSamplers:      q.small(cl.DeviceMaxSamplers),
	}
}
