package load

import (
	"fmt"
	"sync"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// maxGroupBuilds is how many sizes of group one kernel may have builds of its own for.
const maxGroupBuilds = 16

// plain is the user's own text, built on demand.
type plain struct {
	sync.Mutex
	handle cl.Program
}

// BuildInGroups is [Program.BuildFor] for a kernel whose checks take too many registers for a
// group, which has 1 in unused dimensions. The build requires that group, so that the compiler
// makes the kernel fit. If there can be none, the result has no checks where that is possible,
// and says why. It is the usual build for a program that can have only one.
func (p *Program) BuildInGroups(kernel string, checked bounds.ObjectSet, group [3]int) (*Build, error) {
	if p.hasOneBuild() {
		return p.usualBecause(p.analysis.whyUnchecked), nil
	}
	own := p.buildsOf(kernel)
	own.Lock()
	defer own.Unlock()
	if len(own.byGroup[group]) == 0 && len(own.byGroup) > maxGroupBuilds {
		return nil, errs.BadArgument("its checks need a build for each size of group that is this large, and it has had %d; use smaller groups, or fewer sizes", maxGroupBuilds)
	}
	return p.kernelBuild(own, request{kernel, checked, group})
}

// checkGroup refuses a build if the driver says that a kernel of it cannot run in some groups.
func (b *Build) checkGroup(name string, group [3]int) error {
	d := &b.program.device
	if d.Quirks.UnderreportsGroupLimit {
		return nil
	}
	kernel, err := b.CreateKernel(name)
	if err != nil {
		return err
	}
	defer func() { d.Scope.Postpone(kernel.Release()) }()
	limit, err := cl.Value[int](kernel.On(d.Handle), cl.KernelWorkGroupSize)
	if size := group[0] * group[1] * group[2]; err == nil && limit > 0 && limit < size {
		return refusal{fmt.Errorf("with checks it runs in groups of at most %d, not %d", limit, size)}
	}
	return err
}

// plainBecause returns a build in which a kernel has no checks, or the usual one if there can be none.
func (p *Program) plainBecause(kernel, why string) (_ *Build, err error) {
	if _, hasChecks := p.usual.Checks.Kernels[kernel]; !hasChecks || !p.canRead() {
		return p.usualBecause(why), nil
	}
	p.plain.Lock()
	defer p.plain.Unlock()
	if p.plain.handle == 0 {
		c := compilation{program: p, flags: p.device.quiet(p.text.Flags)}
		if p.plain.handle, err = c.run(p.text.Source, Executable); err != nil {
			return nil, err
		}
		p.keep(p.plain.handle)
	}
	return &Build{Handle: p.plain.handle, Unchecked: why, program: p}, nil
}
