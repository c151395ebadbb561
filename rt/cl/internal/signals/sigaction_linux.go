package signals

// sigaction is struct sigaction in glibc and musl.
type sigaction struct {
	handler uintptr
	_       [16]uint64
	flags   int32
	_       uintptr
}

const saOnStack = 0x08000000
