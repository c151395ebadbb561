package rt

import (
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// writtenOverlaps lists where memory that the bound launch may write has bytes in common with
// another of its arguments. Two that may both be written are listed both ways. The result is valid
// until the next call, and costs no allocation if it is empty.
func (o *kernelObject) writtenOverlaps() []bounds.Overlap {
	u := &o.uses
	u.overlaps = u.overlaps[:0]
	for i, param := range u.params {
		u.storage[i] = o.memoryAt(param).storage()
	}
	for i, written := range u.storage[:u.written] {
		for j, other := range u.storage {
			if written.root != other.root || i == j {
				continue
			}
			if max(written.offset, other.offset) < min(written.offset+written.size, other.offset+other.size) {
				distance := int64(other.offset - written.offset)
				u.overlaps = append(u.overlaps, bounds.Overlap{Written: u.params[i], Other: u.params[j], Distance: distance})
			}
		}
	}
	return u.overlaps
}

// hasImportedMemory reports whether writtenOverlaps has met memory that another library made. That
// may be any other argument's too.
func (u *memoryUses) hasImportedMemory() bool {
	return slices.ContainsFunc(u.storage, func(m *memory) bool { return m.size > 0 && m.root.allocationBits == anyAllocation })
}

// checkOverlaps refuses a launch whose result would surely depend on how its overlapping
// arguments are cached, or on the order of its work-items.
func (o *kernelObject) checkOverlaps(overlaps []bounds.Overlap) error {
	for _, overlap := range overlaps {
		if o.args[overlap.Written].class != imageArg && o.args[overlap.Other].class != imageArg {
			continue
		}
		if err := o.checkImageOverlap(overlap); err != nil {
			return err
		}
	}
	if o.Facts.Synchronizes {
		return nil
	}
	if race := o.checker.FindRace(overlaps); race != nil {
		read, write := &race.Read, &race.Write
		return errs.BadArgument("%s: work-item %s would read %s, which work-item %s writes as %s at %s; pass memory that does not overlap",
			placeOf(read), o.workItemOf(read), o.elementOf(read), o.workItemOf(write), o.elementOf(write), placeOf(write))
	}
	return nil
}

// checkImageOverlap refuses a launch that surely reads and writes one image's memory through two
// parameters. A device caches an image for each, so even a pixel in place is undefined. Only
// read_write images are kept coherent.
func (o *kernelObject) checkImageOverlap(overlap bounds.Overlap) error {
	isCoherent := func(param int) bool {
		return o.args[param].class == imageArg && o.Spec.Params[param].Access == spec.ReadWrite
	}
	if isCoherent(overlap.Written) && isCoherent(overlap.Other) {
		return nil
	}
	read := o.findUse(memoryUse{param: overlap.Other})
	if read == nil {
		return nil
	}
	write := o.findUse(memoryUse{param: overlap.Written, writes: true})
	if write == nil {
		return nil
	}
	return errs.BadArgument("it would read %s at %s and write %s at %s, but they are the same memory; an image cannot be both input and output",
		o.Facts.Objects[read.Param].Name, placeOf(read), o.Facts.Objects[write.Param].Name, placeOf(write))
}

// elementOf returns where an access to a buffer starts, as in "a[3]".
func (o *kernelObject) elementOf(w *bounds.Witness) string {
	object := &o.Facts.Objects[w.Param]
	if object.ElementSize == 0 {
		return fmt.Sprintf("byte %d of %s", w.At, object.Name)
	}
	return fmt.Sprintf("%s[%d]", object.Name, w.At/int64(object.ElementSize))
}
