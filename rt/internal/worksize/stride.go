package worksize

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// itemsPerComputeUnit caps the size of a grid-stride loop's launch. It is several
// times what a GPU's compute unit runs at once, so that the last groups to finish
// leave little of the device idle.
const itemsPerComputeUnit = 16384

// planStrided is Plan for a grid-stride loop of so many iterations, when the caller
// gives no size, and so no offset. Every size has the same result, so this picks one.
func (p *Planner) planStrided(work *cl.NDRange, callersGroup *Extent, iterations int) error {
	size := NewExtent(iterations, nil, 1)
	if err := checkRange(size, Extent{}); err != nil {
		return err
	}
	group := *p.groupFor(max(iterations, 1), 1, 1)
	groupIsFixed := callersGroup.Dims > 0 || p.hasGroup
	if groupIsFixed {
		if err := p.fixGroup(&group, callersGroup, 1); err != nil {
			return err
		}
	}
	if iterations == 0 {
		return nil
	}
	room := p.largestStride(iterations)
	if room == 0 || groupIsFixed && room < group[0] {
		return errs.BadArgument("a loop of %d iterations, in whole groups, overflows the type of the kernel's index", iterations)
	}
	items := min(iterations, room, p.mostStridedItems())
	switch {
	case (p.guard.Idle || p.roundsAny) && room >= group[0]:
		items = min(RoundUp(items, group[0]), room-room%group[0])
	case !groupIsFixed:
		group = p.limits.largestDividingGroup(&[3]int{items, 1, 1})
	case items%group[0] != 0:
		return p.notAMultiple(NewExtent(items, nil, 1), &group)
	}
	work.Global, work.Local, work.Offset = [3]int{items, 1, 1}, group, [3]int{}
	if err := p.checkOverflow(work, size, true, true); err != nil {
		return err
	}
	work.Dims = 1
	return nil
}

// largestStride returns the largest work size that can be added to the loop's last
// index without overflow. It is 0 if there is none.
func (p *Planner) largestStride(iterations int) int {
	limit, last := min(p.guard.MaxID[0], p.maxItems()), uint64(iterations-1)
	return int(limit - min(last, limit))
}

// mostStridedItems returns the cap on the size of a grid-stride loop's launch.
func (p *Planner) mostStridedItems() int {
	// A CPU runs a work-item's whole loop before it starts the next, and so would
	// miss its cache at every step. And if the result may depend on the size, one
	// work-item to an iteration is the safest size.
	if p.limits.IsCPU || !p.guard.Idle {
		return 1 << 30
	}
	return max(p.limits.ComputeUnits, 1) * itemsPerComputeUnit
}
