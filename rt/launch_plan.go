package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/worksize"
)

// Plan is the sizes with which a launch runs, after any rounding up.
type Plan struct {
	// Dims is the number of dimensions, or 0 if there is no work-item to run. Then
	// the sizes are 0 too.
	Dims int
	// Global and Group are what get_global_size and get_local_size return in the
	// kernel. Group is all zeros if it is left to the driver, or depends on the arguments.
	Global, Group [3]int
}

// String returns words such as "1024×8 in groups of 32×8".
func (p Plan) String() string {
	switch {
	case p.Dims <= 0:
		return "no work-items"
	case p.Group[0] == 0:
		return worksize.Format(p.Global, p.Dims)
	}
	return worksize.Format(p.Global, p.Dims) + " in groups of " + worksize.Format(p.Group, p.Dims)
}

// Plan returns the sizes with which [Kernel.LaunchSized] would run the kernel or, if size
// is nil, [Kernel.Launch]. It builds the program if need be, and queues nothing.
// Generated code calls it for a //clbindgen:require that names those sizes.
func (k *Kernel) Plan(q Target, size *[3]int) (Plan, error) {
	var l Launch
	l.setTo(q)
	queue, o, err := k.lockObjectFor(&l)
	if err != nil {
		return Plan{}, k.annotate(err)
	}
	var work cl.NDRange
	err = o.planner.Plan(&work, &l.work, &l.command.group, size)
	queue.launchLock.Unlock()
	switch {
	case err != nil:
		return Plan{}, k.annotate(err)
	case work.Dims == 0:
		return Plan{}, nil
	}
	return Plan{Dims: work.Dims, Global: work.Global, Group: work.Local}, nil
}
