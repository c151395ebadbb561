package worksize

import (
	"math"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// planGroups is [Planner.Plan] for a request that counts groups.
func (p *Planner) planGroups(work *cl.NDRange, r *Request, callersGroup *Extent, computed *[3]int) error {
	if r.Size.Dims > 3 || r.Size.negative() {
		return errs.BadArgument("Groups takes one to three counts that are not negative, but was given %s", r.Size.String())
	}
	if callersGroup.Dims == 0 && !p.hasGroup {
		return errs.BadArgument("Groups needs the size of a group, and the kernel has none; add Group, or //clbindgen:group")
	}
	var group [3]int
	if err := p.fixGroup(&group, callersGroup, 3); err != nil {
		return err
	}
	inItems := *r
	inItems.CountsGroups = false
	for i, n := range group {
		if r.Size.Values[i] > math.MaxInt/n {
			return errs.BadArgument("%s groups of %s have more work-items than an int can count", r.Size.String(), Format(group, r.Size.Dims))
		}
		inItems.Size.Values[i] *= n
		if n > 1 { // There is one group along a dimension that has no count.
			inItems.Size.Dims = max(inItems.Size.Dims, i+1)
		}
	}
	return p.Plan(work, &inItems, callersGroup, computed)
}

// fallsShort returns the error for a request whose plan does not cover the kernel's own size.
// cure says what to do about a size from Over.
func (r *Request) fallsShort(work *cl.NDRange, own Extent, cure string) error {
	if !r.CountsGroups {
		return fallsShort(r.Size, own, &work.Local, cure)
	}
	return errs.BadArgument("%s groups of %s cover only part of the kernel's own work size, %s; give more, or add Offset(0) if a part is meant",
		r.Size.String(), Format(work.Local, work.Dims), own)
}
