package rt

import "slices"

// DeviceInfo describes a device. Sizes of memory are in bytes. What the device
// cannot report is zero.
type DeviceInfo struct {
	Name          string
	Vendor        string
	VendorID      uint32
	Type          DeviceType
	Version       string // "OpenCL 3.0 ..."
	CVersion      string // "OpenCL C 1.2 ..."
	DriverVersion string
	Profile       string
	Platform      PlatformInfo
	Extensions    []string
	ILVersions    []string // such as "SPIR-V_1.2"

	Available, Compiler, Linker bool
	LittleEndian                bool
	AddressBits                 int

	ComputeUnits     int
	ClockMHz         int
	MaxGroupSize     int    // work-items in a group
	MaxGroupSizes    [3]int // and along each of its dimensions
	MaxParameterSize int    // of all of a kernel's arguments together
	PrintfBufferSize int

	Memory                          MemoryInfo
	Images                          ImageInfo
	PreferredVectors, NativeVectors VectorWidths
	Half, Float, Double             FloatInfo
	Queues                          QueueInfo
	SVM                             SVMInfo
}

// DeviceType is a sort of device.
type DeviceType string

// The sorts of device.
const (
	CPU         DeviceType = "CPU"
	GPU         DeviceType = "GPU"
	Accelerator DeviceType = "accelerator"
	Custom      DeviceType = "custom"
)

// PlatformInfo describes a driver.
type PlatformInfo struct {
	Name, Vendor, Version, Profile string
	Extensions                     []string
}

// MemoryInfo describes a device's memory, in bytes.
type MemoryInfo struct {
	Global          int
	MaxBuffer       int
	Local           int
	DedicatedLocal  bool // local memory is not carved out of global memory
	MaxConstant     int
	MaxConstantArgs int
	Alignment       int // of the start of a sub-buffer
	Cache           int
	CacheLine       int
	WritableCache   bool
	Unified         bool // the host and the device share memory
	ErrorCorrection bool
}

// ImageInfo gives a device's limits for images, in pixels.
type ImageInfo struct {
	Supported                                   bool
	Max2D                                       [2]int
	Max3D                                       [3]int
	MaxBuffer, MaxArray                         int
	MaxReadArgs, MaxWriteArgs, MaxReadWriteArgs int
	MaxSamplers                                 int
}

// VectorWidths gives a number of lanes for each scalar type.
type VectorWidths struct {
	Char, Short, Int, Long, Half, Float, Double int
}

// FloatInfo describes a device's arithmetic in one precision.
type FloatInfo struct {
	Supported                                 bool
	Denormals, InfNaN                         bool
	RoundToNearest, RoundToZero, RoundToInf   bool
	FMA, Software, CorrectlyRoundedDivideSqrt bool
}

// QueueInfo says which options a device's queues take.
type QueueInfo struct {
	OutOfOrder, Profiling bool
	TimerResolutionNanos  int
}

// SVMInfo says which sorts of shared virtual memory a device has.
type SVMInfo struct {
	CoarseBuffer, FineBuffer, FineSystem, Atomics bool
}

// Info describes d.
func (d *Device) Info() DeviceInfo {
	if d == nil {
		return DeviceInfo{}
	}
	info := d.info
	info.Extensions = slices.Clone(info.Extensions)
	info.ILVersions = slices.Clone(info.ILVersions)
	info.Platform.Extensions = slices.Clone(info.Platform.Extensions)
	return info
}

// Supports reports whether d has an extension, such as "cl_khr_fp64".
func (d *Device) Supports(extension string) bool {
	return d != nil && slices.Contains(d.info.Extensions, extension)
}
