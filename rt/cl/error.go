package cl

import "strconv"

// Error is an OpenCL error code. Functions return it wrapped with the name of
// the call, so test for one with errors.Is.
type Error int32

// The error codes.
const (
	DeviceNotFound                     Error = -1
	DeviceNotAvailable                 Error = -2
	CompilerNotAvailable               Error = -3
	MemObjectAllocationFailure         Error = -4
	OutOfResources                     Error = -5
	OutOfHostMemory                    Error = -6
	ProfilingInfoNotAvailable          Error = -7
	MemCopyOverlap                     Error = -8
	ImageFormatMismatch                Error = -9
	ImageFormatNotSupported            Error = -10
	BuildProgramFailure                Error = -11
	MapFailure                         Error = -12
	MisalignedSubBufferOffset          Error = -13
	ExecStatusErrorForEventsInWaitList Error = -14
	CompileProgramFailure              Error = -15
	LinkerNotAvailable                 Error = -16
	LinkProgramFailure                 Error = -17
	DevicePartitionFailed              Error = -18
	KernelArgInfoNotAvailable          Error = -19
	InvalidValue                       Error = -30
	InvalidDeviceType                  Error = -31
	InvalidPlatform                    Error = -32
	InvalidDevice                      Error = -33
	InvalidContext                     Error = -34
	InvalidQueueProperties             Error = -35
	InvalidCommandQueue                Error = -36
	InvalidHostPtr                     Error = -37
	InvalidMemObject                   Error = -38
	InvalidImageFormatDescriptor       Error = -39
	InvalidImageSize                   Error = -40
	InvalidSampler                     Error = -41
	InvalidBinary                      Error = -42
	InvalidBuildOptions                Error = -43
	InvalidProgram                     Error = -44
	InvalidProgramExecutable           Error = -45
	InvalidKernelName                  Error = -46
	InvalidKernelDefinition            Error = -47
	InvalidKernel                      Error = -48
	InvalidArgIndex                    Error = -49
	InvalidArgValue                    Error = -50
	InvalidArgSize                     Error = -51
	InvalidKernelArgs                  Error = -52
	InvalidWorkDimension               Error = -53
	InvalidWorkGroupSize               Error = -54
	InvalidWorkItemSize                Error = -55
	InvalidGlobalOffset                Error = -56
	InvalidEventWaitList               Error = -57
	InvalidEvent                       Error = -58
	InvalidOperation                   Error = -59
	InvalidGLObject                    Error = -60
	InvalidBufferSize                  Error = -61
	InvalidMipLevel                    Error = -62
	InvalidGlobalWorkSize              Error = -63
	InvalidProperty                    Error = -64
	InvalidImageDescriptor             Error = -65
	InvalidCompilerOptions             Error = -66
	InvalidLinkerOptions               Error = -67
	InvalidDevicePartitionCount        Error = -68
	InvalidPipeSize                    Error = -69
	InvalidDeviceQueue                 Error = -70
	InvalidSpecID                      Error = -71
	MaxSizeRestrictionExceeded         Error = -72
	InvalidGLSharegroupReference       Error = -1000
	PlatformNotFound                   Error = -1001
)

var errorNames = map[Error]string{
	DeviceNotFound:                     "CL_DEVICE_NOT_FOUND",
	DeviceNotAvailable:                 "CL_DEVICE_NOT_AVAILABLE",
	CompilerNotAvailable:               "CL_COMPILER_NOT_AVAILABLE",
	MemObjectAllocationFailure:         "CL_MEM_OBJECT_ALLOCATION_FAILURE",
	OutOfResources:                     "CL_OUT_OF_RESOURCES",
	OutOfHostMemory:                    "CL_OUT_OF_HOST_MEMORY",
	ProfilingInfoNotAvailable:          "CL_PROFILING_INFO_NOT_AVAILABLE",
	MemCopyOverlap:                     "CL_MEM_COPY_OVERLAP",
	ImageFormatMismatch:                "CL_IMAGE_FORMAT_MISMATCH",
	ImageFormatNotSupported:            "CL_IMAGE_FORMAT_NOT_SUPPORTED",
	BuildProgramFailure:                "CL_BUILD_PROGRAM_FAILURE",
	MapFailure:                         "CL_MAP_FAILURE",
	MisalignedSubBufferOffset:          "CL_MISALIGNED_SUB_BUFFER_OFFSET",
	ExecStatusErrorForEventsInWaitList: "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
	CompileProgramFailure:              "CL_COMPILE_PROGRAM_FAILURE",
	LinkerNotAvailable:                 "CL_LINKER_NOT_AVAILABLE",
	LinkProgramFailure:                 "CL_LINK_PROGRAM_FAILURE",
	DevicePartitionFailed:              "CL_DEVICE_PARTITION_FAILED",
	KernelArgInfoNotAvailable:          "CL_KERNEL_ARG_INFO_NOT_AVAILABLE",
	InvalidValue:                       "CL_INVALID_VALUE",
	InvalidDeviceType:                  "CL_INVALID_DEVICE_TYPE",
	InvalidPlatform:                    "CL_INVALID_PLATFORM",
	InvalidDevice:                      "CL_INVALID_DEVICE",
	InvalidContext:                     "CL_INVALID_CONTEXT",
	InvalidQueueProperties:             "CL_INVALID_QUEUE_PROPERTIES",
	InvalidCommandQueue:                "CL_INVALID_COMMAND_QUEUE",
	InvalidHostPtr:                     "CL_INVALID_HOST_PTR",
	InvalidMemObject:                   "CL_INVALID_MEM_OBJECT",
	InvalidImageFormatDescriptor:       "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR",
	InvalidImageSize:                   "CL_INVALID_IMAGE_SIZE",
	InvalidSampler:                     "CL_INVALID_SAMPLER",
	InvalidBinary:                      "CL_INVALID_BINARY",
	InvalidBuildOptions:                "CL_INVALID_BUILD_OPTIONS",
	InvalidProgram:                     "CL_INVALID_PROGRAM",
	InvalidProgramExecutable:           "CL_INVALID_PROGRAM_EXECUTABLE",
	InvalidKernelName:                  "CL_INVALID_KERNEL_NAME",
	InvalidKernelDefinition:            "CL_INVALID_KERNEL_DEFINITION",
	InvalidKernel:                      "CL_INVALID_KERNEL",
	InvalidArgIndex:                    "CL_INVALID_ARG_INDEX",
	InvalidArgValue:                    "CL_INVALID_ARG_VALUE",
	InvalidArgSize:                     "CL_INVALID_ARG_SIZE",
	InvalidKernelArgs:                  "CL_INVALID_KERNEL_ARGS",
	InvalidWorkDimension:               "CL_INVALID_WORK_DIMENSION",
	InvalidWorkGroupSize:               "CL_INVALID_WORK_GROUP_SIZE",
	InvalidWorkItemSize:                "CL_INVALID_WORK_ITEM_SIZE",
	InvalidGlobalOffset:                "CL_INVALID_GLOBAL_OFFSET",
	InvalidEventWaitList:               "CL_INVALID_EVENT_WAIT_LIST",
	InvalidEvent:                       "CL_INVALID_EVENT",
	InvalidOperation:                   "CL_INVALID_OPERATION",
	InvalidGLObject:                    "CL_INVALID_GL_OBJECT",
	InvalidBufferSize:                  "CL_INVALID_BUFFER_SIZE",
	InvalidMipLevel:                    "CL_INVALID_MIP_LEVEL",
	InvalidGlobalWorkSize:              "CL_INVALID_GLOBAL_WORK_SIZE",
	InvalidProperty:                    "CL_INVALID_PROPERTY",
	InvalidImageDescriptor:             "CL_INVALID_IMAGE_DESCRIPTOR",
	InvalidCompilerOptions:             "CL_INVALID_COMPILER_OPTIONS",
	InvalidLinkerOptions:               "CL_INVALID_LINKER_OPTIONS",
	InvalidDevicePartitionCount:        "CL_INVALID_DEVICE_PARTITION_COUNT",
	InvalidPipeSize:                    "CL_INVALID_PIPE_SIZE",
	InvalidDeviceQueue:                 "CL_INVALID_DEVICE_QUEUE",
	InvalidSpecID:                      "CL_INVALID_SPEC_ID",
	MaxSizeRestrictionExceeded:         "CL_MAX_SIZE_RESTRICTION_EXCEEDED",
	InvalidGLSharegroupReference:       "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR",
	PlatformNotFound:                   "CL_PLATFORM_NOT_FOUND_KHR",
}

// Error returns the code's name in C.
func (e Error) Error() string {
	if name, ok := errorNames[e]; ok {
		return name
	}
	return "OpenCL error " + strconv.Itoa(int(e))
}
