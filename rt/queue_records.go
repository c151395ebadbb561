package rt

import "github.com/clbindgen/clbindgen/rt/cl"

// recordMemory is a queue's fault.Allocator. It makes no room if the device's memory is full,
// since a launch lock is held. The launch does that, and tries again.
type recordMemory struct {
	owner  *contextState
	device *Device
}

func (r recordMemory) Zeros(size int) (buffer cl.Mem, free func() error, err error) {
	buffer, err = r.owner.handle.CreateBuffer(cl.MemReadWrite|cl.MemCopyHostPtr, size, pointerTo(make([]byte, size)))
	return buffer, func() error { return r.owner.releaseMemory(buffer, size) }, err
}

func (r recordMemory) Pinned(size int) (bytes []byte, free func() error, err error) {
	block, err := r.owner.pinWith(r.owner.handle.CreateBuffer, r.device, size)
	if err != nil {
		return nil, nil, err
	}
	return block.bytes, block.free, nil
}
