package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// params returns the kernel's parameters, which the driver's must agree with.
func (k *kernelState) params(handle cl.Kernel) ([]spec.Param, error) {
	count, err := cl.Value[uint32](handle, cl.KernelNumArgs)
	if err != nil {
		return nil, err
	}
	if !k.declared {
		return nil, badArgument("it has no binding")
	}
	if int(count) != len(k.spec.Params) {
		return nil, badArgument("it has %d parameters on the device, but %d in its binding", count, len(k.spec.Params))
	}
	return k.spec.Params, nil
}
