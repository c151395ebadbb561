package cl

// The name without a version comes only with a development package.
const libraryName = "libOpenCL.so.1"

// sigaction is struct sigaction in glibc and musl.
type sigaction struct {
	handler uintptr
	_       [16]uint64
	flags   int32
	_       uintptr
}

const saOnStack = 0x08000000
