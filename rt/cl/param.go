package cl

// Param names a property for [Value], [Slice] and [String]. Any cl_*_info
// number converts to it, a vendor's included.
type Param uint32

// Properties of a [Platform].
const (
	PlatformProfile    Param = 0x0900
	PlatformVersion    Param = 0x0901
	PlatformName       Param = 0x0902
	PlatformVendor     Param = 0x0903
	PlatformExtensions Param = 0x0904
)

// Properties of a [Device].
const (
	DeviceType                       Param = 0x1000
	DeviceVendorID                   Param = 0x1001
	DeviceMaxComputeUnits            Param = 0x1002
	DeviceMaxWorkGroupSize           Param = 0x1004
	DeviceMaxWorkItemSizes           Param = 0x1005
	DevicePreferredVectorWidthChar   Param = 0x1006
	DevicePreferredVectorWidthShort  Param = 0x1007
	DevicePreferredVectorWidthInt    Param = 0x1008
	DevicePreferredVectorWidthLong   Param = 0x1009
	DevicePreferredVectorWidthHalf   Param = 0x1034
	DevicePreferredVectorWidthFloat  Param = 0x100A
	DevicePreferredVectorWidthDouble Param = 0x100B
	DeviceNativeVectorWidthChar      Param = 0x1036
	DeviceNativeVectorWidthShort     Param = 0x1037
	DeviceNativeVectorWidthInt       Param = 0x1038
	DeviceNativeVectorWidthLong      Param = 0x1039
	DeviceNativeVectorWidthHalf      Param = 0x103C
	DeviceNativeVectorWidthFloat     Param = 0x103A
	DeviceNativeVectorWidthDouble    Param = 0x103B
	DeviceMaxClockFrequency          Param = 0x100C
	DeviceAddressBits                Param = 0x100D
	DeviceMaxReadImageArgs           Param = 0x100E
	DeviceMaxWriteImageArgs          Param = 0x100F
	DeviceMaxReadWriteImageArgs      Param = 0x104C
	DeviceMaxMemAllocSize            Param = 0x1010
	DeviceImage2DMaxWidth            Param = 0x1011
	DeviceImage2DMaxHeight           Param = 0x1012
	DeviceImage3DMaxWidth            Param = 0x1013
	DeviceImage3DMaxHeight           Param = 0x1014
	DeviceImage3DMaxDepth            Param = 0x1015
	DeviceImageMaxBufferSize         Param = 0x1040
	DeviceImageMaxArraySize          Param = 0x1041
	DeviceImageSupport               Param = 0x1016
	DeviceMaxParameterSize           Param = 0x1017
	DeviceMaxSamplers                Param = 0x1018
	DeviceMemBaseAddrAlign           Param = 0x1019
	DeviceHalfFPConfig               Param = 0x1033
	DeviceSingleFPConfig             Param = 0x101B
	DeviceDoubleFPConfig             Param = 0x1032
	DeviceGlobalMemCacheType         Param = 0x101C
	DeviceGlobalMemCachelineSize     Param = 0x101D
	DeviceGlobalMemCacheSize         Param = 0x101E
	DeviceGlobalMemSize              Param = 0x101F
	DeviceMaxConstantBufferSize      Param = 0x1020
	DeviceMaxConstantArgs            Param = 0x1021
	DeviceLocalMemType               Param = 0x1022
	DeviceLocalMemSize               Param = 0x1023
	DeviceErrorCorrectionSupport     Param = 0x1024
	DeviceProfilingTimerResolution   Param = 0x1025
	DeviceEndianLittle               Param = 0x1026
	DeviceAvailable                  Param = 0x1027
	DeviceCompilerAvailable          Param = 0x1028
	DeviceLinkerAvailable            Param = 0x103E
	DeviceQueueProperties            Param = 0x102A
	DeviceName                       Param = 0x102B
	DeviceVendor                     Param = 0x102C
	DriverVersion                    Param = 0x102D
	DeviceProfile                    Param = 0x102E
	DeviceVersion                    Param = 0x102F
	DeviceExtensions                 Param = 0x1030
	DevicePlatform                   Param = 0x1031
	DeviceHostUnifiedMemory          Param = 0x1035
	DeviceOpenCLCVersion             Param = 0x103D
	DevicePrintfBufferSize           Param = 0x1049
	DeviceSVMCapabilities            Param = 0x1053
	DeviceILVersion                  Param = 0x105B
	DeviceMaxNumSubGroups            Param = 0x105C
	DeviceGenericAddressSpaceSupport Param = 0x1069
)

// Properties of a [Context].
const (
	ContextDevices Param = 0x1081
)

// Properties of a [Queue].
const (
	QueueContext    Param = 0x1090
	QueueDevice     Param = 0x1091
	QueueProperties Param = 0x1093
)

// Properties of a [Mem].
const (
	MemType                Param = 0x1100
	MemFlags               Param = 0x1101
	MemSize                Param = 0x1102
	MemHostPtr             Param = 0x1103
	MemReferenceCount      Param = 0x1105
	MemContext             Param = 0x1106
	MemAssociatedMemobject Param = 0x1107
	MemOffset              Param = 0x1108
)

// Properties of [Mem.Image].
const (
	ImageFormat      Param = 0x1110
	ImageElementSize Param = 0x1111
	ImageWidth       Param = 0x1114
	ImageHeight      Param = 0x1115
	ImageDepth       Param = 0x1116
	ImageArraySize   Param = 0x1117
	ImageBuffer      Param = 0x1118
)

// Properties of a [Sampler].
const (
	SamplerContext          Param = 0x1151
	SamplerNormalizedCoords Param = 0x1152
	SamplerAddressingMode   Param = 0x1153
	SamplerFilterMode       Param = 0x1154
)

// Properties of a [Program].
const (
	ProgramDevices     Param = 0x1163
	ProgramBinarySizes Param = 0x1165
	ProgramKernelNames Param = 0x1168
)

// Properties of [Program.On].
const (
	ProgramBuildLog Param = 0x1183
)

// Properties of a [Kernel].
const (
	KernelNumArgs Param = 0x1191
)

// Properties of [Kernel.On].
const (
	KernelWorkGroupSize                  Param = 0x11B0
	KernelCompileWorkGroupSize           Param = 0x11B1
	KernelLocalMemSize                   Param = 0x11B2
	KernelPreferredWorkGroupSizeMultiple Param = 0x11B3
	KernelPrivateMemSize                 Param = 0x11B4
)

// Properties of an [Event].
const (
	EventCommandQueue           Param = 0x11D0
	EventCommandExecutionStatus Param = 0x11D3
	EventContext                Param = 0x11D4
)

// Properties of [Event.Profiling].
const (
	ProfilingCommandQueued Param = 0x1280
	ProfilingCommandSubmit Param = 0x1281
	ProfilingCommandStart  Param = 0x1282
	ProfilingCommandEnd    Param = 0x1283
)
