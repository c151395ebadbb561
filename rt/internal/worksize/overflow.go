package worksize

import (
	"math"
	"math/bits"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// checkOverflow refuses work whose ids do not fit the kernel's variables or the
// device's size_t. If they would fit but for the group that the runtime picked,
// it changes work to the exact size. It also picks a group wherever the driver must not.
//
// The kernel's variables count only if isComputed, which says that work relies on the size
// that the binding computed. With another size, they are the caller's concern.
func (p *Planner) checkOverflow(work *cl.NDRange, size Extent, isComputed, groupIsFixed bool) error {
	if isComputed && p.hasGuard && !p.idsFit(&work.Global, &work.Offset) {
		// An id that wrapped around would pass the guard again.
		if groupIsFixed || !p.idsFit(&size.Values, &work.Offset) {
			return errs.BadArgument("work size %s, in whole groups, overflows the type of the kernel's id", size)
		}
		work.Global, work.Local = size.Values, [3]int{}
	}
	if !p.addressable(work) {
		return errs.BadArgument("work size %s is too large for %s", size, p.limits.Device)
	}
	// A kernel that computes its ids from its group needs all groups to be of one size.
	if work.Local[0] == 0 && (p.kernel.NeedsGroup || p.guard.MaxGroupID != 0 && (isComputed || p.limits.UnevenGroups)) {
		work.Local = p.limits.largestDividingGroup(&work.Global)
	}
	if isComputed && p.guard.MaxGroupID != 0 {
		if err := p.checkGroupIDs(work, size); err != nil {
			return err
		}
	}
	if p.limits.Int32Offsets {
		if err := p.checkInt32Offsets(work, size); err != nil {
			return err
		}
	}
	return p.checkGroupCount(work, size)
}

// checkGroupIDs refuses work with a group whose id is too large for a kernel that
// computes with it.
func (p *Planner) checkGroupIDs(work *cl.NDRange, size Extent) error {
	for i, n := range &work.Global {
		if uint64(n/work.Local[i]-1) > p.guard.MaxGroupID {
			return errs.BadArgument("work size %s in groups of %s overflows the kernel's arithmetic on its group's id; use a larger group",
				size, Format(work.Local, size.Dims))
		}
	}
	return nil
}

// checkInt32Offsets refuses work for which the driver would need an offset of 2³¹
// or more: the caller's, or its own for a later part of a launch that it splits.
func (p *Planner) checkInt32Offsets(work *cl.NDRange, size Extent) error {
	if work.Local[0] == 0 && work.Global[0] > math.MaxInt32 {
		work.Local = p.limits.largestDividingGroup(&work.Global) // The driver could pick too small a one.
	}
	unsplit := [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16} // the most groups in one part
	for i, n := range &work.Global {
		largest := work.Offset[i]
		if n/max(work.Local[i], 1) > unsplit[i] {
			largest += n - 1
		}
		if largest > math.MaxInt32 {
			return errs.BadArgument("work size %s at offset %s is too large for %s, whose ids would wrap around at 2³¹; "+
				"use no offset, and a larger group along the first dimension", size, Format(work.Offset, size.Dims), p.limits.Device)
		}
	}
	return nil
}

// checkGroupCount refuses work with more groups than the driver can count. If the
// driver was to pick the group, it could pick too small a one, so this does.
func (p *Planner) checkGroupCount(work *cl.NDRange, size Extent) error {
	global, most := &work.Global, p.limits.MaxGroups
	items := uint64(volume(global))
	if most == 0 || items <= most {
		return nil
	}
	if work.Local[0] == 0 {
		work.Local = p.limits.largestDividingGroup(global)
	}
	if groups := items / uint64(volume(&work.Local)); groups > most {
		return errs.BadArgument("work size %s in groups of %s makes %d groups, but %s can run %d; use a larger group",
			size, Format(work.Local, size.Dims), groups, p.limits.Device, most)
	}
	return nil
}

// findSmallSize returns a size up to which checkOverflow passes, for work that has
// the binding's number of dimensions and no offset.
func (p *Planner) findSmallSize() int {
	if p.kernel.NeedsGroup && !p.hasGroup {
		return 0 // checkOverflow may have a group to pick.
	}
	items := p.maxItems()
	if p.limits.MaxGroups > 0 {
		items = min(items, p.limits.MaxGroups)
	}
	small := uint64(1) << ((bits.Len64(items) - 1) / max(p.dims, 1))
	if p.limits.Int32Offsets {
		small = min(small, math.MaxInt32)
	}
	if p.hasGuard {
		for _, id := range p.guard.MaxID[:p.dims] {
			small = min(small, id)
		}
	}
	if p.guard.MaxGroupID != 0 {
		if !p.guard.Idle || p.limits.UnevenGroups {
			return 0 // The size may be exact, and checkOverflow then has a group to pick.
		}
		small = min(small, p.guard.MaxGroupID)
	}
	return int(small)
}

// maxItems returns the largest size_t on the device that is also an int.
func (p *Planner) maxItems() uint64 {
	if p.limits.AddressBits == 32 {
		return math.MaxUint32
	}
	return math.MaxInt64
}

// idsFit reports whether the kernel's id variables can hold every id.
func (p *Planner) idsFit(global, offset *[3]int) bool {
	for i := range p.dims {
		if uint64(global[i]-1)+uint64(offset[i]) > p.guard.MaxID[i] {
			return false
		}
	}
	return true
}

// addressable reports whether every id, and their count, fits the device's size_t.
func (p *Planner) addressable(work *cl.NDRange) bool {
	limit, total := p.maxItems(), uint64(1)
	for i, n := range &work.Global {
		var high uint64
		high, total = bits.Mul64(total, uint64(n))
		if high != 0 || total > limit || uint64(n)+uint64(work.Offset[i]) > limit {
			return false
		}
	}
	return true
}
