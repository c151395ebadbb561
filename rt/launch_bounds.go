package rt

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// startBoundsChecks makes o check its launches, if the kernel's data describes the
// program as it was built for d.
func (o *kernelObject) startBoundsChecks(k *kernelState, b *build, d *Device) error {
	valueSizes := make([]int, len(o.args))
	for i, bound := range o.args {
		switch bound.class {
		case valueArg:
			valueSizes[i] = bound.size
		case imageArg:
			valueSizes[i] = bounds.ImageValueSize
		}
	}
	o.numbers = bounds.NewLaunch(valueSizes, d.info.MaxGroupSize)
	data, newOptions := k.accessesIn(b)
	if data == "" || d.info.AddressBits != 64 || !clopt.KeepsGuards(newOptions) {
		return nil
	}
	accesses, err := bounds.Decode(data, k.line)
	hasNewMacros := clopt.DefinesMacros(newOptions) || clopt.DefinesMacros(d.quirks.OptionsFromEnvironment())
	if err == nil && (!accesses.UsesOptions || !hasNewMacros) {
		o.checker, err = bounds.NewChecker(accesses, &o.numbers)
	}
	if err != nil {
		return errs.BadArgument("cannot use the accesses in its binding: %v; run go generate", err)
	}
	return nil
}

// accessesIn returns the data that best describes k in a build, and the options of that
// build which the data knows nothing of.
func (k *kernelState) accessesIn(b *build) (data string, newOptions []string) {
	if k.spec.Accesses == "" || b.choice == nil || b.choice.Accesses[k.spec.Name] == "" {
		return k.spec.Accesses, k.newOptions(b)
	}
	tuned := tuning.Options(&b.program.spec, b.choice) // They come first.
	return b.choice.Accesses[k.spec.Name], slices.Concat(k.added, b.added[len(tuned):])
}

// checkBounds refuses the launch that has been planned and bound, if a work-item would
// surely leave a buffer.
func (o *kernelObject) checkBounds() error {
	o.numbers.SetRange((*bounds.Range)(&o.Launcher.Work))
	if _, witness := o.checker.Check(); witness != nil {
		return o.accessError(witness)
	}
	return nil
}

//go:noinline
func (o *kernelObject) accessError(w *bounds.Witness) error {
	param := &o.Spec.Params[w.Param]
	return newAccessError(command.BadAccess{
		Kernel: o.Spec.Name, Name: param.Name, File: w.File, Line: w.Line, WorkItem: w.WorkItem, Dims: o.Launcher.Work.Dims,
		Write: w.Write, Offset: int(w.Offset), Size: o.numbers.Size(w.Param), ElementSize: param.Size,
	})
}
