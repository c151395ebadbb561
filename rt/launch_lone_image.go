package rt

import (
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A driver with the quirk CrashesOnLoneBufferImage cannot launch a kernel whose only memory is one
// image over a buffer. A build with checks takes one more buffer, for the records of its faults. So
// such a launch has the device check its image, even if the accesses are proved.

func isBufferImage(p spec.Param) bool { return p.Kind == spec.Image1DBuffer }

// findLoneImage returns the parameter of such an image, if the launch that has been bound has one.
func (o *kernelObject) findLoneImage() (param int, found bool) {
	if !o.mayHaveLoneImage {
		return 0, false
	}
	objects := 0
	for i := range o.args {
		// A buffer that is nil or empty has no handle, so the driver does not count it.
		if class := o.args[i].class; class == imageArg || class == bufferArg && o.memoryAt(i).handle != 0 {
			param = i
			objects++
		}
	}
	return param, objects == 1
}

// withObject returns a set with one more object, and leaves the given set as it is.
func withObject(set bounds.ObjectSet, object int) bounds.ObjectSet {
	var added bounds.ObjectSet
	added.Add(object)
	return set.Union(added)
}

// loneImageError is for a kernel that has no build with checks, such as one that is marked unchecked.
func (o *kernelObject) loneImageError(param int, d *Device) error {
	return o.paramError(param, fmt.Errorf(
		"%w: %s crashes if an image over a buffer is the only memory of a kernel without checks; also pass the kernel a buffer that is not empty",
		errors.ErrUnsupported, d))
}
