package cl

import "unsafe"

// MaxSubGroupSize returns CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE for a work-group.
// It calls clGetKernelSubGroupInfo or, on a platform older than OpenCL 2.1,
// clGetKernelSubGroupInfoKHR. The device must have sub-groups.
func (k Kernel) MaxSubGroupSize(d Device, group []int) (int, error) {
	f, err := d.functionSince21(clGetKernelSubGroupInfo)
	if err != nil {
		return 0, err
	}
	const maxSubGroupSizeForNDRange = 0x2033
	var size int
	err = f.call(uintptr(k), uintptr(d), maxSubGroupSizeForNDRange,
		uintptr(len(group))*unsafe.Sizeof(size), uintptr(first(group)), unsafe.Sizeof(size), uintptr(unsafe.Pointer(&size)), 0)
	return size, err
}
