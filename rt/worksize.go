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
//
// It works in place, a number at a time: copying the arrays about costs more
// than all the arithmetic.
func (in *instance) plan(work *cl.NDRange, k *spec.Kernel, d *Device, l *Launch, known *[3]int) (err error) {
	work.Dims = 0
	var own [3]int
	dims, size := l.dims, &l.size
	proved := false // work-items past size are idle
	if known != nil && k.Dims > 0 && k.Dims <= 3 {
		for i := range own {
			if own[i] = 1; i < k.Dims {
				own[i] = known[i]
			}
		}
		if proved = k.MaxID[0] != 0; dims == 0 {
			dims, size = k.Dims, &own
		} else {
			proved = proved && dims == k.Dims && *size == own
		}
	}
	if dims == 0 {
		return badArgument("no work size given; use Over")
	}
	if size[0]|size[1]|size[2] < 0 {
		return badArgument("work size %s is negative", sizeText(*size, dims))
	}
	offsets := l.offset[0] | l.offset[1] | l.offset[2]
	if l.offsetDims > dims || offsets < 0 {
		return badArgument("offset %s does not suit work size %s", sizeText(l.offset, l.offsetDims), sizeText(*size, dims))
	}
	proved = proved && offsets == 0
	rounds := proved && !in.unproved || l.roundUp

	group, asked := &noGroup, l.command.groupDims > 0 || k.Group[0] > 0 || in.info.RequiredGroup[0] != 0
	if asked {
		if work.Local, err = in.group(k, d, &l.command, dims); err != nil {
			return err
		}
		group = &work.Local
	} else if rounds {
		group = &in.groups[wideDimensions(size)]
	}
	if size[0] == 0 || size[1] == 0 || size[2] == 0 {
		return nil
	}
	for i := range size {
		work.Offset[i], work.Global[i], work.Local[i] = l.offset[i], roundUp(size[i], group[i]), group[i]
		if work.Global[i] != size[i] && !rounds {
			return badArgument("work size %s is not a multiple of group %s; if the kernel ignores extra work-items, use Over with RoundUp",
				sizeText(*size, dims), sizeText(*group, dims))
		}
	}
	if proved && !idsFit(&work.Global, dims, k) {
		// An id that wrapped around would pass the guard again.
		if asked || !idsFit(size, dims, k) {
			return badArgument("work size %s, in whole groups, overflows the type of the kernel's id", sizeText(*size, dims))
		}
		work.Global, work.Local = *size, noGroup
	}
	if !addressable(work, d) {
		return badArgument("work size %s is too large for %s", sizeText(*size, dims), d)
	}
	work.Dims = dims
	return nil
}

// preparePlans does once what planning would otherwise do for every launch.
func (in *instance) preparePlans(k *spec.Kernel, d *Device) {
	for wide := range in.groups {
		in.groups[wide] = in.chooseGroup(d, wide)
	}
	if k.Dims < 1 || k.Dims > 3 || in.unproved || k.Group[0] > 0 || in.info.RequiredGroup[0] != 0 {
		return
	}
	limit := uint64(1) << ((min(max(d.info.AddressBits, 32), 63) - 1) / k.Dims)
	for _, id := range k.MaxID[:k.Dims] {
		limit = min(limit, id)
	}
	in.easyLimit = max(int(limit)-largestChosenGroup, 0)
}

// planEasy is plan for the commonest launch: on a bare queue, over a proved
// size too small to overflow anything. It reports false for any other size.
func (in *instance) planEasy(work *cl.NDRange, dims int, size *[3]int) bool {
	wide := 0
	for i := 0; i < dims && i < len(size); i++ {
		if uint(size[i]-1) >= uint(in.easyLimit) {
			return false
		}
		if size[i] >= narrow {
			wide |= 1 << i
		}
	}
	for i, n := range &in.groups[wide] {
		work.Offset[i], work.Global[i], work.Local[i] = 0, roundUp(size[i], n), n
	}
	work.Dims = dims
	return in.easyLimit > 0
}

// noGroup leaves the group to the driver. Nothing writes to it.
var noGroup [3]int

// group returns the group that the caller or the kernel asks for.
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
	default:
		group = [3]int{k.Group[0], max(k.Group[1], 1), max(k.Group[2], 1)}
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

const (
	narrow             = 4 // a group along a shorter dimension would be mostly idle
	largestChosenGroup = 256
)

// wideDimensions has a bit for each dimension that is not narrow.
func wideDimensions(size *[3]int) (wide int) {
	for i := range size {
		if size[i] >= narrow {
			wide |= 1 << i
		}
	}
	return wide
}

// chooseGroup picks a group for sizes that may be rounded up. It picks among
// few shapes, because PoCL compiles a kernel again for each.
func (in *instance) chooseGroup(d *Device, wide int) [3]int {
	wide = max(wide, 1)
	shape := [...][3]int{1: {largestChosenGroup}, 2: {32, 8}, 3: {16, 4, 4}}[bits.OnesCount(uint(wide))]
	group, next := [3]int{1, 1, 1}, 0
	for i := range group {
		if wide>>i&1 != 0 {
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
func roundUp(size, group int) int {
	switch {
	case group <= 1:
		return size
	case group&(group-1) == 0:
		return (size + group - 1) &^ (group - 1)
	}
	return size + (group-size%group)%group
}

func idsFit(global *[3]int, dims int, k *spec.Kernel) bool {
	for i := range dims {
		if uint64(global[i]-1) > k.MaxID[i] {
			return false
		}
	}
	return true
}

// addressable reports whether every id, and their count, fits the device's size_t.
func addressable(work *cl.NDRange, d *Device) bool {
	limit := uint64(math.MaxInt64)
	if d.info.AddressBits == 32 {
		limit = math.MaxUint32
	}
	total := uint64(1)
	for i, n := range &work.Global {
		var high uint64
		high, total = bits.Mul64(total, uint64(n))
		if high != 0 || total > limit || uint64(n)+uint64(work.Offset[i]) > limit {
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
