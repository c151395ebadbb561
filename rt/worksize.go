package rt

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// plan works out a launch's sizes. known is the size that the binding
// computed, if any. It leaves work.Dims zero if there is nothing to run.
func (in *instance) plan(work *cl.NDRange, k *spec.Kernel, d *Device, l *Launch, known *[3]int) error {
	dims, size := l.dims, l.size
	proved := false // work-items past size are idle
	if known != nil && k.Dims > 0 && k.Dims <= 3 {
		own := [3]int{1, 1, 1}
		copy(own[:k.Dims], known[:])
		if dims == 0 {
			dims, size = k.Dims, own
		}
		proved = k.MaxID[0] != 0 && dims == k.Dims && size == own && l.offset == [3]int{}
	}
	if dims == 0 {
		return badArgument("no work size given; use Over")
	}
	if min(size[0], size[1], size[2]) < 0 {
		return badArgument("work size %s is negative", sizeText(size, dims))
	}
	if l.offsetDims > dims || min(l.offset[0], l.offset[1], l.offset[2]) < 0 {
		return badArgument("offset %s does not suit work size %s", sizeText(l.offset, l.offsetDims), sizeText(size, dims))
	}
	group, err := in.group(k, d, &l.command, dims)
	if err != nil || min(size[0], size[1], size[2]) == 0 {
		return err
	}
	rounds := proved && !in.unproved || l.roundUp
	automatic := group[0] == 0 && rounds
	if automatic {
		group = in.chooseGroup(d, size)
	}
	global := size
	if group[0] != 0 {
		if global = roundUp(size, group); global != size && !rounds {
			return badArgument("work size %s is not a multiple of group %s; if the kernel ignores extra work-items, use Over with RoundUp",
				sizeText(size, dims), sizeText(group, dims))
		}
	}
	if proved && !idsFit(global, dims, k) {
		// An id that wrapped around would pass the guard again.
		if !automatic || !idsFit(size, dims, k) {
			return badArgument("work size %s, in whole groups, overflows the type of the kernel's id", sizeText(size, dims))
		}
		global, group = size, [3]int{}
	}
	if !addressable(global, l.offset, d) {
		return badArgument("work size %s is too large for %s", sizeText(size, dims), d)
	}
	*work = cl.NDRange{Dims: dims, Offset: l.offset, Global: global, Local: group}
	return nil
}

// group returns the group that the caller or the kernel asks for, or zeros.
func (in *instance) group(k *spec.Kernel, d *Device, c *Command, dims int) ([3]int, error) {
	// A required group must be passed: without it PoCL fails, and Oclgrind
	// runs groups of one.
	required := in.info.RequiredGroup
	group := c.group
	switch {
	case c.groupDims > 3 || c.groupDims > 0 && min(group[0], group[1], group[2]) <= 0:
		return group, badArgument("a group has one to three positive sizes, but was given %s", sizeText(group, c.groupDims))
	case c.groupDims > 0 && required[0] != 0 && group != required:
		return group, badArgument("group %s is not the kernel's reqd_work_group_size, %s", sizeText(group, c.groupDims), sizeText(required, 3))
	case required[0] != 0:
		group = required
	case c.groupDims > 0:
	case k.Group[0] > 0:
		group = [3]int{k.Group[0], max(k.Group[1], 1), max(k.Group[2], 1)}
	default:
		return group, nil
	}
	for i, n := range group {
		if i >= dims && n != 1 {
			return group, badArgument("group %s has more dimensions than the work size's %d", sizeText(group, i+1), dims)
		}
		if limit := d.info.MaxGroupSizes; n > limit[i] {
			return group, badArgument("group %s exceeds %s, the limit for each dimension on %s", sizeText(group, dims), sizeText(limit, dims), d)
		}
	}
	if group[0]*group[1]*group[2] > in.maxGroup {
		return group, badArgument("group %s exceeds the %d work-items that the kernel can run on %s", sizeText(group, dims), in.maxGroup, d)
	}
	return group, nil
}

// chooseGroup picks a group for a size that may be rounded up. It picks among
// few shapes, because PoCL compiles a kernel again for each.
func (in *instance) chooseGroup(d *Device, size [3]int) [3]int {
	const narrow = 4 // a dimension shorter than this would be mostly idle
	wide := 0
	for _, n := range size {
		if n >= narrow {
			wide++
		}
	}
	shape := [...][3]int{{256}, {256}, {32, 8}, {16, 4, 4}}[wide]
	group, next := [3]int{1, 1, 1}, 0
	for i, n := range size {
		if n >= narrow || wide == 0 && i == 0 {
			group[i] = max(min(shape[next], d.info.MaxGroupSizes[i]), 1)
			next++
		}
	}
	for i := 2; i >= 0; i-- {
		for group[i] > 1 && group[0]*group[1]*group[2] > max(in.info.MaxGroupSize, 1) {
			group[i] /= 2
		}
	}
	return group
}

// roundUp returns size in whole groups. A size that overflows turns negative.
func roundUp(size, group [3]int) [3]int {
	for i, n := range group {
		if n > 1 {
			size[i] += (n - size[i]%n) % n
		}
	}
	return size
}

func idsFit(global [3]int, dims int, k *spec.Kernel) bool {
	for i := range dims {
		if uint64(global[i]-1) > k.MaxID[i] {
			return false
		}
	}
	return true
}

// addressable reports whether every id, and their count, fits the device's size_t.
func addressable(global, offset [3]int, d *Device) bool {
	limit := uint64(math.MaxInt64)
	if d.info.AddressBits == 32 {
		limit = math.MaxUint32
	}
	total := uint64(1)
	for i, n := range global {
		var high uint64
		high, total = bits.Mul64(total, uint64(n))
		if high != 0 || total > limit || uint64(n)+uint64(offset[i]) > limit {
			return false
		}
	}
	return true
}

func sizeText(size [3]int, dims int) string {
	var parts []string
	for _, n := range size[:min(dims, 3)] {
		parts = append(parts, strconv.Itoa(n))
	}
	if dims > 3 {
		parts = append(parts, "…")
	}
	return strings.Join(parts, "×")
}
