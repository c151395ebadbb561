package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/internal/load"
)

// checkParams refuses a kernel whose parameters the driver does not agree with, or
// would misread.
//
// It also refuses one whose parameters only the driver knows. The driver gives no
// sizes, and no information at all for a binary, and may crash on an argument of
// the wrong sort.
func (k *kernelState) checkParams(in *instance, loaded *load.Program) error {
	if !k.declared {
		return errs.BadArgument("its parameters are unknown: it was skipped, cannot be bound, or exists only under the device's own macros")
	}
	count, err := cl.Value[uint32](in.handle, cl.KernelNumArgs)
	if err != nil {
		return err
	}
	if extra := in.addedArgs(); int(count) != len(k.spec.Params)+extra {
		return errs.BadArgument("it has %d parameters on the device, but %d in its binding", int(count)-extra, len(k.spec.Params))
	}
	return loaded.CheckParams(in.handle, &k.spec, int(count))
}
