package reading

// Fault is a bad access, which the host has foreseen or the device has made.
type Fault struct {
	Kind SiteKind
	Place
	// Name is that of the object in OpenCL C. If HasNoObject is set, the pointer came from
	// none, and Name is how the source spells that pointer.
	Name        string
	HasNoObject bool
	// IsParam is set if the object is a pointer parameter.
	IsParam  bool
	WorkItem [3]int
	Write    bool
	// Offset and Size mean what Kind says. ElementSize is 0 if the object has no elements.
	Offset, Size, ElementSize int
	// Function, Dimension and Multiple are those of the [Site].
	Function            string
	Dimension, Multiple int
}

// Fault explains a record that a launch of k has left. It reports false if that is damaged,
// as code without checks can overwrite it.
func (c *Checks) Fault(k *Kernel, r *Record) (Fault, bool) {
	objects, object := k.Objects, int(r.Object)
	if object >= FirstVariable {
		objects, object = c.Variables, object-FirstVariable
	}
	if r.Site < 1 || int(r.Site) > len(c.Sites) || object >= len(objects) {
		return Fault{}, false
	}
	site := &c.Sites[r.Site-1]
	f := Fault{
		Kind: site.Kind, Place: site.Place, Name: site.Operand, Write: site.Write, Function: site.Function, Dimension: site.Dimension,
		WorkItem: [3]int{int(r.WorkItem[0]), int(r.WorkItem[1]), int(r.WorkItem[2])},
		Offset:   int(r.Offset), Size: int(r.Size), ElementSize: 1, Multiple: site.Multiple,
	}
	if site.Unsigned {
		f.Offset = int(uint32(f.Offset))
	}
	f.Offset *= max(site.Stride, 1)
	switch {
	case site.Kind == Lane:
		f.Size = site.Lanes
	case site.Kind == Coordinate:
		f.Offset >>= 2
	case site.Kind == Format:
	case r.Object < 0:
		f.HasNoObject, f.Offset = true, 0
	default:
		f.Name, f.ElementSize = objects[object].Name, objects[object].ElementSize
		f.IsParam = r.Object < FirstVariable
		f.Size = max(f.Size, objects[object].Size)
	}
	return f, true
}
