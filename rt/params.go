package rt

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// params returns the kernel's parameters, which the driver's must agree with.
//
// A kernel whose parameters only the driver knows is refused. The driver gives
// no sizes, and no information at all for a binary, and PoCL crashes on an
// argument of the wrong sort.
func (k *kernelState) params(handle cl.Kernel, d *Device) ([]spec.Param, error) {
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
	for _, p := range k.spec.Params {
		if p.UsesPadding && d.info.Type != CPU { // NVIDIA drops those bytes in silence.
			return nil, fmt.Errorf("parameter %s: %w; pass it in a buffer", p.Name,
				unsupported(d, "passing by value a union with data in one member's padding"))
		}
	}
	return k.spec.Params, nil
}
