package signals

// sigaction is struct sigaction in libSystem.
type sigaction struct {
	handler uintptr
	_       uint32
	flags   int32
}

const saOnStack = 0x1
