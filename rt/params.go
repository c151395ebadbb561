package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// params returns the kernel's parameters, which the driver's must agree with.
//
// A kernel whose parameters only the driver knows is refused. The driver gives
// no sizes, and no information at all for a binary, and PoCL crashes on an
// argument of the wrong sort.
func (k *kernelState) params(handle cl.Kernel) ([]spec.Param, error) {
	if !k.declared {
		return nil, badArgument("its parameters are unknown: it was skipped, cannot be bound, or exists only under the device's own macros")
	}
	count, err := cl.Value[uint32](handle, cl.KernelNumArgs)
	if err != nil {
		return nil, err
	}
	if int(count) != len(k.spec.Params) {
		return nil, badArgument("it has %d parameters on the device, but %d in its binding", count, len(k.spec.Params))
	}
	return k.spec.Params, nil
}
