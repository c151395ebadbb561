// Package worksize turns what a caller, a binding and a kernel each say about a
// launch's size into the numbers for the driver. It calls no driver.
package worksize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Extent is a number for each dimension, as a caller gave them.
type Extent struct {
	Values [3]int
	// Dims counts the numbers given, even if they are too many. It is 0 if the
	// caller gave none.
	Dims int
}

// NewExtent returns x and yz, with missing in the remaining dimensions.
func NewExtent(x int, yz []int, missing int) Extent {
	e := Extent{Values: [3]int{x, missing, missing}, Dims: 1 + len(yz)}
	copy(e.Values[1:], yz)
	return e
}

func (e Extent) String() string { return Format(e.Values, e.Dims) }

// Format returns the first dims numbers of size, as in "4×2".
func Format(size [3]int, dims int) string {
	var parts []string
	for _, n := range size[:min(dims, 3)] {
		parts = append(parts, strconv.Itoa(n))
	}
	if dims > 3 {
		parts = append(parts, "…")
	}
	return strings.Join(parts, "×")
}

// Request is what a caller asks of one launch.
type Request struct {
	Size, Offset Extent
	RoundUp      bool // the caller promises that extra work-items are idle
	CountsGroups bool // Size is in groups, and not in work-items
}

// Limits is what a device allows one kernel.
type Limits struct {
	Device        fmt.Stringer // for errors
	IsCPU         bool
	ComputeUnits  int
	AddressBits   int
	MaxGroupSizes [3]int // along each dimension of a group
	MaxGroup      int    // work-items in a group that the caller asks for
	SafeGroup     int    // work-items in a group that the runtime picks
	GroupMultiple int    // the driver's preferred multiple of those, or 0
	MaxGroups     uint64 // in one launch, or 0 for any number
	Int32Offsets  bool   // the driver has the quirk OffsetsAreInt32
	UnevenGroups  bool   // a driver that picks the group may make the last one smaller
	RequiredGroup [3]int // from reqd_work_group_size, or zeros
	TunedGroup    [3]int // the one for the runtime to pick, or zeros
}

// Planner plans the launches of one kernel on one device.
type Planner struct {
	dims int // of the work size that the binding computes; 0 if none, as for a grid-stride loop
	// hasGuard is set if that size is the one that guard gives.
	hasGuard bool
	// judgesCallers is set if a caller's size that falls short of it surely leaves work undone.
	// judgesBinding is set if that size itself might, since the body has other guards.
	judgesCallers, judgesBinding bool
	// judgesByGuards is set if a size that falls short of all the body's guards does, whatever
	// the binding computes.
	judgesByGuards bool
	// roundsComputed is set if work-items past the size that the binding computes are
	// idle, and roundsAny if those past any size are.
	roundsComputed, roundsAny bool
	hasGroup                  bool // the binding or the kernel names a group
	// smallSize is so small that sizes up to it overflow nothing.
	smallSize int
	// fitsGroups is set if the runtime fits the group to each launch; see [Limits.fitGroup].
	fitsGroups bool
	// choices holds the groups that it has picked lately, by a hash of their class.
	choices [16]choice

	kernel *spec.Kernel
	limits Limits
	body   Body
	// guard is the binding's, as the device has it, or else zero.
	guard reading.Guard
	// noSize is the error for a launch without a size, if the binding's does not hold on the device.
	noSize error
}

// NewPlanner returns a planner for k.
func NewPlanner(k *spec.Kernel, limits Limits, body Body) Planner {
	p := Planner{kernel: k, limits: limits, body: body}
	p.chooseGuard()
	p.hasGuard = p.guard.MaxID[0] != 0
	p.hasGroup = k.Group[0] > 0 || limits.RequiredGroup[0] != 0
	if k.Dims >= 1 && k.Dims <= 3 && !p.guard.Strided && p.noSize == nil {
		p.dims = k.Dims
	}
	p.roundsComputed = k.RoundUp || p.guard.Idle
	p.roundsAny = k.RoundUp && (p.dims == 0 || k.Inferred)
	p.findWitnesses()
	p.smallSize = p.findSmallSize()
	p.fitsGroups = body.IgnoresGroup && !limits.IsCPU
	return p
}

// Plan fills work for one launch, and leaves work.Dims zero if there is nothing
// to run. computed is the size that the binding computed, or nil.
//
// The driver's work evicts this code from the processor's caches between
// launches, so whatever is rare, such as an error, is in a function of its own.
func (p *Planner) Plan(work *cl.NDRange, r *Request, callersGroup *Extent, computed *[3]int) error {
	work.Dims = 0
	if r.CountsGroups {
		return p.planGroups(work, r, callersGroup, computed)
	}
	size, dims := &r.Size.Values, r.Size.Dims
	// A caller's size that differs from the binding's may end among work-items that are not idle.
	// One that equals an inferred size is still the caller's way to do without the proof.
	isComputed := false
	if computed != nil && p.dims > 0 {
		if dims == 0 {
			size, dims, isComputed = computed, p.dims, true
		} else {
			isComputed = !p.kernel.Inferred && r.Size.equals(computed, p.dims)
		}
	}
	x, y, z := size[0], 1, 1
	if dims > 1 {
		y = size[1]
	}
	if dims > 2 {
		z = size[2]
	}
	offset := &r.Offset.Values
	hasOffset := offset[0]|offset[1]|offset[2] != 0
	if dims == 0 || x|y|z < 0 || r.Offset.Dims > 0 {
		if dims == 0 && computed != nil && p.guard.Strided {
			return p.planStrided(work, callersGroup, computed[0])
		}
		if dims == 0 && p.noSize != nil {
			return p.noSize
		}
		if err := checkRange(Extent{[3]int{x, y, z}, dims}, r.Offset); err != nil {
			return err
		}
		isComputed = isComputed && !hasOffset
	}

	mayRoundUp := isComputed && p.roundsComputed || r.RoundUp || p.roundsAny
	groupIsFixed := callersGroup.Dims > 0 || p.hasGroup
	group := &work.Local
	switch {
	case groupIsFixed:
		if err := p.fixGroup(group, callersGroup, dims); err != nil {
			return err
		}
	case mayRoundUp:
		*group = *p.groupFor(x, y, z)
	case p.kernel.RoundUp && p.reachesGuard(r, computed):
		mayRoundUp, isComputed, *group = true, true, *p.groupFor(x, y, z)
	default:
		*group = [3]int{} // The driver picks one.
		if p.fitsGroups {
			p.tryGroup(group, x, y, z)
		}
	}
	if min(x, y, z) == 0 {
		return nil
	}

	global := &work.Global
	work.Offset = *offset
	global[0], global[1], global[2] = RoundUp(x, group[0]), RoundUp(y, group[1]), RoundUp(z, group[2])
	if !mayRoundUp && (global[0] != x || global[1] != y || global[2] != z) {
		if !p.mayFillGroup(r, computed) {
			return p.refuseUneven(work, r, Extent{[3]int{x, y, z}, dims}, computed)
		}
		isComputed = true
	}
	if hasOffset || uint(global[0]|global[1]|global[2]) > uint(p.smallSize) || dims != p.dims {
		if err := p.checkOverflow(work, Extent{[3]int{x, y, z}, dims}, isComputed, groupIsFixed); err != nil {
			return err
		}
	}
	work.Dims = dims
	return nil
}

// mayFillGroup reports whether a size from the caller may be rounded up to a group that the
// caller or the kernel has given. The user's promise allows that for any size, unless it is
// a promise about the size in a directive. A proof allows it only for the size that it proves.
func (p *Planner) mayFillGroup(r *Request, computed *[3]int) bool {
	if p.kernel.RoundUp && !p.kernel.SizeFromDirective {
		return true
	}
	return p.roundsComputed && computed != nil && r.Size.equals(computed, p.dims) && r.Offset.Values == [3]int{}
}

// reachesGuard reports whether a caller's size ends at or past the guard's bound in each
// dimension, so that the work-items after it are idle.
func (p *Planner) reachesGuard(r *Request, computed *[3]int) bool {
	if !p.guard.Idle || p.kernel.SizeFromDirective || computed == nil || r.Size.Dims != p.dims {
		return false
	}
	for i, bound := range computed[:p.dims] {
		if bound < 0 || r.Size.Values[i] < bound-r.Offset.Values[i] {
			return false
		}
	}
	return true
}

// refuseUneven returns the error for a size that is not whole groups, and may not be rounded up.
// It names a deeper cause if it knows one.
func (p *Planner) refuseUneven(work *cl.NDRange, r *Request, size Extent, computed *[3]int) error {
	if p.judgesCallers && computed != nil && r.Offset.Dims == 0 {
		if own := extentOf(computed, p.dims); !covers(&work.Global, own) && countsGroups(size, own, &work.Local) {
			return fallsShort(size, own, &work.Local, leaveOverOut)
		}
	}
	return p.notAMultiple(size, &work.Local)
}

// equals reports whether e is the first dims numbers of size.
func (e *Extent) equals(size *[3]int, dims int) bool {
	return e.Dims == dims && slices.Equal(e.Values[:dims], size[:dims])
}

func (p *Planner) notAMultiple(size Extent, group *[3]int) error {
	cause := ""
	if p.hasGuard && p.body.Facts == nil {
		cause = ", and the guard cannot be read, as in a binary that needs compiling again"
	}
	return errs.BadArgument("work size %s is not a multiple of group %s%s; if the kernel ignores extra work-items, use Over with RoundUp, or //clbindgen:roundup",
		size, Format(*group, size.Dims), cause)
}

func checkRange(size, offset Extent) error {
	switch {
	case size.Dims == 0:
		return errs.BadArgument("no work size given; use Over")
	case size.negative():
		return errs.BadArgument("work size %s is negative", size.String())
	case offset.Dims > size.Dims, offset.negative():
		return errs.BadArgument("offset %s does not suit work size %s", offset.String(), size.String())
	}
	return nil
}

func (e *Extent) negative() bool { return min(e.Values[0], e.Values[1], e.Values[2]) < 0 }

// RoundUp returns size in whole groups. A size that overflows turns negative.
func RoundUp(size, group int) int {
	switch {
	case group <= 1:
		return size
	case group&(group-1) == 0: // A power of two needs no division.
		return (size + group - 1) &^ (group - 1)
	}
	return size + (group-size%group)%group
}
