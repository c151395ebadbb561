package rt

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// memoryUses says what a kernel does with the buffers and images that it is given.
type memoryUses struct {
	// params lists the parameters whose memory it may touch. The first so many of them are
	// those that it may write through.
	params  []int
	written int
	// mayBeWriteOnly lists the pointers that it may read through, and that take write-only
	// memory because they are not const.
	mayBeWriteOnly []int

	accesses *bounds.Kernel
	// finders holds a checker for each use that a launch has had to ask about; see findUse.
	finders map[memoryUse]*bounds.Checker
	// storage and overlaps are reused by every launch. storage has an entry for each of params.
	storage  []*memory
	overlaps []bounds.Overlap
}

// memoryUse is a kernel's reads through a parameter, or its writes.
type memoryUse struct {
	param  int
	writes bool
}

// newMemoryUses goes by the kernel's objects, or by the types of its parameters if it has none.
func newMemoryUses(params []spec.Param, objects []reading.Object) (u memoryUses) {
	var onlyRead []int
	for i := range params {
		p := &params[i]
		if class := classOf(p.Kind); class != bufferArg && class != imageArg {
			continue
		}
		isConst := command.AccessOf(p) == spec.ReadOnly
		reads, writes := true, !isConst
		if i < len(objects) {
			reads, writes = objects[i].Reads, objects[i].Writes
		}
		if writes {
			u.params = append(u.params, i)
		} else if reads {
			onlyRead = append(onlyRead, i)
		}
		if reads && p.Kind == spec.Global && !isConst {
			u.mayBeWriteOnly = append(u.mayBeWriteOnly, i)
		}
	}
	u.params, u.written = append(u.params, onlyRead...), len(u.params)
	u.storage = make([]*memory, len(u.params))
	return u
}

// memoryAt returns the argument that has been bound for a buffer or image parameter.
func (o *kernelObject) memoryAt(param int) *memory { return o.Memory[param].(*memory) }

// findUse returns a work-item of the launch that surely reads or writes through a parameter, or nil.
func (o *kernelObject) findUse(use memoryUse) *bounds.Witness {
	u := &o.uses
	if u.finders[use] == nil {
		if u.finders == nil {
			u.finders = map[memoryUse]*bounds.Checker{}
		}
		// It suits the parameters, as the whole kernel has.
		u.finders[use], _ = bounds.NewChecker(u.accesses.Forbidding(use.param, use.writes), &o.numbers)
	}
	_, witness := u.finders[use].Check()
	return witness
}

// checkWriteOnly refuses a launch that surely reads a write-only buffer.
func (o *kernelObject) checkWriteOnly() error {
	for _, param := range o.uses.mayBeWriteOnly {
		if o.memoryAt(param).access != spec.WriteOnly {
			continue
		}
		if w := o.findUse(memoryUse{param: param}); w != nil {
			return o.paramError(param, errs.BadArgument("the buffer is write-only, but work-item %s would read it at %s",
				o.workItemOf(w), placeOf(w)))
		}
	}
	return nil
}

func (o *kernelObject) workItemOf(w *bounds.Witness) string {
	return formatWorkItem(w.WorkItem, o.Launcher.Work.Dims)
}
