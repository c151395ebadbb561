package rt

import (
	"math"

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
		case samplerArg:
			valueSizes[i] = bounds.SamplerValueSize
		}
	}
	o.numbers = bounds.NewLaunch(valueSizes, d.info.MaxGroupSize)
	// The facts assume a size_t and pointers of 64 bits, and the host's order of bytes. On any
	// other device they prove and refuse nothing, and the device checks all memory.
	factsHold := d.info.AddressBits == 64 && d.info.LittleEndian
	for i, object := range objects {
		isVariable := i >= len(o.args)
		if isVariable {
			o.numbers.SetWord(i, uint64(object.Size))
		}
		isMemory := isVariable || o.args[i].class != valueArg && o.args[i].class != samplerArg
		if object.Unprovable || isMemory && !factsHold {
			o.unprovable.Add(i)
		}
	}
	if !factsHold {
		objects = nil
	}
	o.uses = newMemoryUses(o.Spec.Params, objects)
	for _, param := range o.uses.params[:o.uses.written] {
		o.args[param].ifWritten = math.MaxUint64
	}
	if len(objects) == 0 || o.Facts.Accesses == "" {
		return nil
	}
	var err error
	if o.uses.accesses, err = bounds.Decode(o.Facts.Accesses); err == nil {
		o.checker, err = bounds.NewChecker(o.uses.accesses, &o.numbers)
	}
	if err != nil {
		return errs.BadArgument("cannot use the accesses in its binary: %v; run clbindgen compile", err)
	}
	return nil
}

// checkBounds refuses the launch that has been planned and bound, if a work-item would surely
// misuse its memory. Otherwise it returns the objects that the device must check, besides those
// that are unprovable, and sets o.isInPlace.
func (o *kernelObject) checkBounds() (doubts bounds.ObjectSet, err error) {
	if o.checker != nil {
		o.numbers.SetRange((*bounds.Range)(&o.Launcher.Work))
		var witness *bounds.Witness
		if doubts, witness = o.checker.Check(); witness != nil {
			return nil, o.accessError(witness)
		}
	}
	if o.hasPlainArgs {
		o.isInPlace = false
		return doubts, nil
	}
	return doubts, o.checkUses()
}

// checkUses refuses a launch that surely reads write-only memory, or races through arguments
// that overlap.
func (o *kernelObject) checkUses() error {
	overlaps := o.writtenOverlaps()
	o.isInPlace = o.Facts != nil && o.Facts.Restrict && (len(overlaps) > 0 || o.uses.hasImportedMemory())
	if o.checker == nil {
		return nil
	}
	if err := o.checkWriteOnly(); err != nil || len(overlaps) == 0 {
		return err
	}
	return o.checkOverlaps(overlaps)
}

//go:noinline
func (o *kernelObject) accessError(w *bounds.Witness) error {
	object := &o.Facts.Objects[w.Param]
	f := reading.Fault{
		Name: object.Name, Place: placeOf(w), WorkItem: w.WorkItem, Write: w.Write,
		Offset: int(w.At), Size: int(w.Limit), ElementSize: 1, Function: w.Function, Dimension: w.Dimension,
	}
	switch w.Kind {
	case bounds.Memory:
		f.Kind, f.ElementSize, f.IsParam = reading.Memory, object.ElementSize, w.Param < len(o.args)
	case bounds.Coordinate:
		f.Kind = reading.Coordinate
	case bounds.Alignment:
		f.Kind, f.Multiple = reading.Alignment, w.Size
	case bounds.Format:
		f.Kind, f.Offset = reading.Format, o.numbers.Channels(w.Param)
	}
	return newAccessError(o.Spec.Name, o.Launcher.Work.Dims, false, f)
}

func placeOf(w *bounds.Witness) reading.Place { return reading.Place{File: w.File, Line: w.Line} }
