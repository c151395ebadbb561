package worksize

import (
	"math/bits"
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

// This file picks the group where the caller and the kernel give none.

// sizeClass is the length in bits of each side of a size. Sizes of one class get the same group.
type sizeClass [3]uint8

// side returns the least length that a dimension can have, which is a power of two.
func (c sizeClass) side(dim int) int { return 1 << (max(c[dim], 1) - 1) }

// items returns the work-items in a size from the middle of the class, up to 2³⁰.
func (c sizeClass) items() int {
	all := 1.0
	for dim := range c {
		all *= float64(c.side(dim) + c.side(dim)/2)
	}
	return int(min(all, 1<<30))
}

// isWide reports whether a dimension is long enough to spread a group along. In a shorter one,
// most of the group would be idle.
func (c sizeClass) isWide(dim int) bool { return c.side(dim) >= 4 }

// choice is the group for a class of sizes. The zero value is for none.
type choice struct {
	class sizeClass
	group [3]int
}

// groupFor returns the group for a size that may be rounded up.
func (p *Planner) groupFor(x, y, z int) *[3]int {
	class := sizeClass{uint8(bits.Len(uint(x | 1))), uint8(bits.Len(uint(y | 1))), uint8(bits.Len(uint(z | 1)))}
	c := &p.choices[(class[0]+5*class[1]+11*class[2])%uint8(len(p.choices))]
	if c.class != class {
		*c = choice{class, p.chooseGroup(class)}
	}
	return &c.group
}

// tryGroup sets the group for an exact size to that of groupFor, if that divides the size.
func (p *Planner) tryGroup(group *[3]int, x, y, z int) {
	if g := p.groupFor(x, y, z); RoundUp(x, g[0]) == x && RoundUp(y, g[1]) == y && RoundUp(z, g[2]) == z {
		*group = *g
	}
}

func (p *Planner) chooseGroup(class sizeClass) [3]int {
	switch {
	case p.limits.suitsTunedGroup(class):
		return p.limits.TunedGroup
	case p.fitsGroups:
		return p.limits.fitGroup(class, p.body.Walks)
	}
	return p.limits.standardGroup(class, p.body.Walks)
}

// suitsTunedGroup reports whether there is one, the device allows it, and it is spread only
// along wide dimensions.
func (l *Limits) suitsTunedGroup(class sizeClass) bool {
	wide := class.wideDimensions()
	for dim, n := range l.TunedGroup {
		if n < 1 || n > 1 && !wide[dim] {
			return false
		}
	}
	return l.checkGroup(l.TunedGroup, 3) == nil
}

// wideDimensions reports which are wide. If none is, the first counts as that.
func (c sizeClass) wideDimensions() [3]bool {
	y, z := c.isWide(1), c.isWide(2)
	return [3]bool{c.isWide(0) || !y && !z, y, z}
}

// standardItems is the work-items in a group for a large launch.
const standardItems = 256

// groupsPerUnit is enough that it matters little if some compute units get one more.
const groupsPerUnit = 4

// standardGroup returns one that lies along the first two dimensions that are wide. There are few
// such groups, because a driver for a CPU may compile a kernel again for each.
func (l *Limits) standardGroup(class sizeClass, walks []bounds.Walk) [3]int {
	wide := make([]int, 0, 3)
	for dim, isWide := range class.wideDimensions() {
		if isWide {
			wide = append(wide, dim)
		}
	}
	sides := []int{32, 8}
	loops := slices.ContainsFunc(walks, func(w bounds.Walk) bool { return w.InLoop })
	isAlongRows := len(walks) > 0 && !slices.ContainsFunc(walks, func(w bounds.Walk) bool { return w.Strides[0] >= lineSize })
	switch {
	case len(wide) == 1 && loops && class.items() < groupsPerUnit*standardItems*l.ComputeUnits:
		sides = []int{32} // Few work-items have much to do, and each core should get some.
	case len(wide) == 1:
		sides = []int{standardItems}
	case isAlongRows && !loops && class.side(0) >= 2*standardItems:
		sides = []int{standardItems, 1} // A core is fastest on long runs of memory.
	}
	group := [3]int{1, 1, 1}
	for i, side := range sides {
		group[wide[i]] = max(min(side, l.MaxGroupSizes[wide[i]]), 1)
	}
	shrinkTo(&group, max(l.SafeGroup, 1))
	return group
}

// shrinkTo halves the sides of a group, the last first, until it has at most so many work-items.
func shrinkTo(group *[3]int, items int) {
	for dim := 2; dim >= 0; dim-- {
		for group[dim] > 1 && volume(group) > items {
			group[dim] /= 2
		}
	}
}

func volume(size *[3]int) int { return size[0] * size[1] * size[2] }

// fitGroup returns a group for a GPU, for a kernel that runs the same in any.
//
// A GPU runs a group on one compute unit, a warp at a time: 32 or 64 work-items with consecutive
// local ids. So the group should be small enough to give work to every unit, and shaped so that a
// warp's accesses lie close together.
func (l *Limits) fitGroup(class sizeClass, walks []bounds.Walk) [3]int {
	var longest [3]int
	for dim := range longest {
		longest[dim] = min(class.side(dim), floorPowerOfTwo(l.MaxGroupSizes[dim]))
	}
	items := l.itemsInGroup(class, walks)
	group := shapeWarp(min(l.warpSize(), items), &longest, walks)
	// To lengthen an earlier side would change the shape of the warps.
	last := 2
	for last > 0 && group[last] == 1 {
		last--
	}
	for volume(&group) < items {
		shortest := -1
		for dim := last; dim < len(group); dim++ {
			if group[dim] < longest[dim] && (shortest < 0 || group[dim] < group[shortest]) {
				shortest = dim
			}
		}
		if shortest < 0 {
			break
		}
		group[shortest] *= 2
	}
	return group
}

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

func (l *Limits) warpSize() int {
	if l.GroupMultiple < 8 { // The driver does not say.
		return 32
	}
	return floorPowerOfTwo(l.GroupMultiple)
}

// lineSize is the bytes in a line of a GPU's cache.
const lineSize = 128

// itemsInGroup returns how many work-items a group of [Limits.fitGroup] should have.
func (l *Limits) itemsInGroup(class sizeClass, walks []bounds.Walk) int {
	all, items := class.items(), min(standardItems, floorPowerOfTwo(l.SafeGroup))
	for items > l.warpSize() && all/items < groupsPerUnit*l.ComputeUnits {
		items /= 2
	}
	// Part of a warp mostly takes as long as a whole one, so it is for idle units only. It still has
	// 8 work-items, whose floats fill the 32 bytes that a GPU reads at least.
	leastItems, mostGroups := 8, 3*l.ComputeUnits/2
	// But a warp waits for each line of the cache in turn. Where each work-item goes through
	// lines of its own, smaller warps end sooner, and a unit runs four of them at once.
	isScattered := func(w bounds.Walk) bool { return w.InLoop && w.Strides[0] >= lineSize }
	if class.wideDimensions() == [3]bool{true} && slices.ContainsFunc(walks, isScattered) {
		leastItems, mostGroups = 4, 4*mostGroups
	}
	for items > leastItems && 2*all/items <= mostGroups {
		items /= 2
	}
	return items
}

// shapeWarp returns the shape for some work-items, a power of two, in which they touch the fewest
// lines of the cache. Among equals it takes the one that is longest along the first dimensions.
func shapeWarp(items int, longest *[3]int, walks []bounds.Walk) (best [3]int) {
	leastCost := 0
	for x := min(items, longest[0]); x > 0; x /= 2 {
		for y := min(items/x, longest[1]); y > 0; y /= 2 {
			shape := [3]int{x, y, min(items/x/y, longest[2])}
			cost := costOf(&shape, walks)
			if more := volume(&shape) - volume(&best); more > 0 || more == 0 && cost < leastCost {
				best, leastCost = shape, cost
			}
		}
	}
	return best
}

// costOf counts the lines of the cache that a warp of some shape touches.
func costOf(shape *[3]int, walks []bounds.Walk) (cost int) {
	const iterations = 16 // a guess, for any loop
	// Four loads of a loop may be joined into a wide one, which is served 8 work-items at a time.
	eight := *shape
	shrinkTo(&eight, 8)
	for _, walk := range walks {
		switch lines := linesOf(shape, &walk); {
		case walk.InLoop && walk.Write: // Each store goes on to the next level of the cache.
			cost += 8 * iterations * lines
		case walk.InLoop:
			cost += iterations*lines + iterations/4*linesOf(&eight, &walk)
		default:
			cost += lines
		}
	}
	return cost
}

func linesOf(shape *[3]int, walk *bounds.Walk) int {
	rows, rowSize := 1, walk.Size
	for dim, stride := range walk.Strides {
		if stride >= lineSize {
			rows *= shape[dim]
		} else {
			rowSize += stride * (shape[dim] - 1)
		}
	}
	return rows * ((rowSize + lineSize - 1) / lineSize)
}
