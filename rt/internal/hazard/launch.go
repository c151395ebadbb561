package hazard

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// checkDimensions refuses a launch with fewer dimensions than its kernel is written for. The
// number that a binding computes is what its author meant.
func checkDimensions(k *command.Kernel) error {
	dims := k.Launcher.Work.Dims
	if k.Facts != nil && dims < k.Facts.Dims && dims != k.Spec.Dims {
		return errs.BadArgument("it is written for %d dimensions, but the launch has %d; use Over%[1]dD, if need be with a size of 1", k.Facts.Dims, dims)
	}
	return nil
}

// meters holds a meter for each kernel object that a queue has launched lately. It is nil for
// a kernel whose accesses are not known.
type meters map[*command.Kernel]*bounds.Meter

// maxMeters keeps a queue from holding on to the kernels of closed programs.
const maxMeters = 256

// measure returns what a launch may do to each of its kernel's objects, or nil if that is not known.
func (all meters) measure(k *command.Kernel) []bounds.Footprint {
	meter, ok := all[k]
	if !ok {
		if len(all) == maxMeters {
			clear(all)
		}
		meter = newMeter(k)
		all[k] = meter
	}
	if meter == nil {
		return nil
	}
	footprints := make([]bounds.Footprint, len(k.Facts.Objects))
	meter.Measure(footprints)
	return footprints
}

func newMeter(k *command.Kernel) *bounds.Meter {
	if k.Facts == nil || !k.Loaded.Device().LittleEndian64 { // The facts hold for no other device.
		return nil
	}
	accesses, err := bounds.Decode(k.Facts.Accesses)
	if err != nil { // It has none.
		return nil
	}
	return bounds.NewMeter(accesses, k.Numbers)
}

// footprintOf returns what a launch may do to argument i: what has been measured, if that is
// all, and otherwise all that the parameter's type allows.
func footprintOf(k *command.Kernel, i int, measured []bounds.Footprint) bounds.Footprint {
	param := &k.Spec.Params[i]
	isBuffer := param.Kind == spec.Global || param.Kind == spec.Constant
	switch {
	case isBuffer && i < len(measured) && !k.Facts.Objects[i].Unprovable:
		return measured[i]
	case command.AccessOf(param) == spec.ReadOnly:
		return bounds.Footprint{Reads: bounds.AllBytes}
	}
	return bounds.Footprint{Writes: bounds.AllBytes}
}
