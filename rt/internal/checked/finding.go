package checked

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrumented"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// launch is what it takes to explain a launch's record.
type launch struct {
	kernel         *kernel
	dims           int
	newAccessError func(command.BadAccess) error
}

// finding is an error, and the check that gave it.
type finding struct {
	site *instrumented.Site
	err  error
}

var (
	coordinateNames = [...]string{"x", "y", "z"}
	channelNames    = [...]string{"floats or normalized integers", "signed integers", "unsigned integers"}
)

func (l launch) describe(r *instrumented.Record) finding {
	k := l.kernel
	// Code that is not checked could have overwritten the record.
	if r.Site < 0 || int(r.Site) > len(k.Sites) || int(r.Object) >= len(k.Objects) {
		return finding{err: fmt.Errorf("kernel %s: a stray write has damaged the results of checked mode", k.name)}
	}
	site := &k.Sites[r.Site-1]
	if site.Kind == instrumented.Format {
		class := int(uint64(r.Offset) % uint64(len(channelNames)))
		return finding{site, errs.BadArgument("kernel %s: %s: %s does not suit %s, which holds %s; use %s", k.name, k.program.place(site.Line),
			site.Function, site.Operand, channelNames[class], instrumented.FunctionFor(site.Function, class))}
	}

	a := command.BadAccess{
		Kernel: k.name, Name: site.Operand, Write: site.Write, HasRun: true, Dims: l.dims,
		WorkItem: [3]int{int(r.WorkItem[0]), int(r.WorkItem[1]), int(r.WorkItem[2])},
		Offset:   int(r.Offset), Size: int(r.Size), ElementSize: 1,
	}
	a.File, a.Line = k.program.positions.Place(site.Line)
	switch {
	case site.Kind == instrumented.Coordinate:
		a.What = fmt.Sprintf("image %s at %s = %d, but its size in %[2]s is %[4]d", a.Name, coordinateNames[site.Dimension], a.Offset, a.Size)
	case site.Kind == instrumented.Lane:
	case r.Object < 0:
		a.What, a.Offset = fmt.Sprintf("through %s, which is null or points to no buffer", a.Name), 0
	default:
		a.Name, a.ElementSize = k.Objects[r.Object].Name, k.Objects[r.Object].ElementSize
	}
	return finding{site, l.newAccessError(a)}
}
