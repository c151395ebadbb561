package rt

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// startBoundsChecks makes o check its launches by the kernel's facts, if it has any.
func (o *kernelObject) startBoundsChecks(d *Device) error {
	var objects []reading.Object
	if o.Facts != nil {
		objects = o.Facts.Objects
	}
	valueSizes := make([]int, max(len(o.args), len(objects)))
	for i, bound := range o.args {
		switch bound.class {
		case valueArg:
			valueSizes[i] = bound.size
		case imageArg:
			valueSizes[i] = bounds.ImageValueSize
		}
	}
	o.numbers = bounds.NewLaunch(valueSizes, d.info.MaxGroupSize)
	for i, object := range objects {
		if i >= len(o.args) {
			o.numbers.SetWord(i, uint64(object.Size))
		}
		if object.Unprovable {
			o.unprovable.Add(i)
		}
	}
	if o.Facts == nil || o.Facts.Accesses == "" {
		return nil
	}
	accesses, err := bounds.Decode(o.Facts.Accesses, 0)
	if err == nil {
		o.checker, err = bounds.NewChecker(accesses, &o.numbers)
	}
	if err != nil {
		return errs.BadArgument("cannot use the accesses in its binary: %v; run clbindgen compile", err)
	}
	return nil
}

// checkBounds refuses the launch that has been planned and bound, if a work-item would surely
// leave its memory. Otherwise it returns the objects that the device must check, besides those
// that are unprovable.
func (o *kernelObject) checkBounds() (doubts bounds.ObjectSet, err error) {
	if o.checker == nil {
		return nil, nil
	}
	o.numbers.SetRange((*bounds.Range)(&o.Launcher.Work))
	if _, witness := o.checker.Check(); witness != nil {
		return nil, o.accessError(witness)
	}
	return o.checker.Doubts(), nil
}

//go:noinline
func (o *kernelObject) accessError(w *bounds.Witness) error {
	object := &o.Facts.Objects[w.Param]
	return newAccessError(o.Spec.Name, o.Launcher.Work.Dims, false, reading.Fault{
		Name: object.Name, Place: reading.Place{File: w.File, Line: w.Line}, WorkItem: w.WorkItem,
		Write: w.Write, Offset: int(w.Offset), Size: o.numbers.Size(w.Param), ElementSize: object.ElementSize,
		IsParam: w.Param < len(o.args),
	})
}
