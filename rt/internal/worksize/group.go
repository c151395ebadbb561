package worksize

import "github.com/clbindgen/clbindgen/rt/internal/errs"

// fixGroup stores the group that the caller or the kernel asks for, if the
// device can run it over a size of so many dimensions.
func (p *Planner) fixGroup(to *[3]int, callers *Extent, dims int) error {
	group, required := callers.Values, p.limits.RequiredGroup
	switch {
	case callers.Dims == 0 && required[0] != 0:
		group = required // Drivers do not apply it unless it is passed.
	case callers.Dims == 0:
		group = [3]int{p.kernel.Group[0], max(p.kernel.Group[1], 1), max(p.kernel.Group[2], 1)}
	case callers.Dims > 3 || min(group[0], group[1], group[2]) <= 0:
		return errs.BadArgument("a group has one to three positive sizes, but was given %s", callers.String())
	case required[0] != 0 && group != required:
		return errs.BadArgument("group %s is not the kernel's reqd_work_group_size, %s", callers.String(), Format(required, 3))
	}
	*to = group
	return p.limits.checkGroup(group, dims)
}

func (l *Limits) checkGroup(group [3]int, dims int) error {
	for i, n := range group {
		if i >= dims && n != 1 {
			return errs.BadArgument("group %s has more dimensions than the work size's %d", Format(group, i+1), dims)
		}
		if n > l.MaxGroupSizes[i] {
			return errs.BadArgument("group %s exceeds %s, the limit for each dimension on %s", Format(group, dims), Format(l.MaxGroupSizes, dims), l.Device)
		}
	}
	if volume(&group) > l.MaxGroup {
		return errs.BadArgument("group %s exceeds the %d work-items that the kernel can run on %s", Format(group, dims), l.MaxGroup, l.Device)
	}
	return nil
}

// largestDividingGroup returns a group that divides size, and that is as long as
// it can be in each dimension in turn.
func (l *Limits) largestDividingGroup(size *[3]int) (group [3]int) {
	room := max(l.SafeGroup, 1)
	for i, n := range size {
		group[i] = largestDivisor(n, min(room, l.MaxGroupSizes[i]))
		room /= group[i]
	}
	return group
}
