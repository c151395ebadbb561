// Package worksize turns what a caller, a binding and a kernel each say about a
// launch's size into the numbers for the driver. It calls no driver.
package worksize

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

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
}

// Limits is what a device allows one kernel.
type Limits struct {
	Device        fmt.Stringer // for errors
	AddressBits   int
	MaxGroupSizes [3]int // along each dimension of a group
	MaxGroup      int    // work-items in a group that the caller asks for
	SafeGroup     int    // work-items in a group that the runtime picks
	RequiredGroup [3]int // from reqd_work_group_size, or zeros
}

// Planner plans the launches of one kernel on one device.
type Planner struct {
	// These three are copied from the kernel's spec.Kernel.
	dims         int
	maxID        [3]uint64
	defaultGroup [3]int

	guardHolds bool
	maxItems   uint64 // the largest size_t on the device
	limits     Limits
	// chosen holds the group that the runtime picks, by wideDimensions.
	chosen [8][3]int
}

// NewPlanner returns a planner for k. guardHolds is false if the program was
// built in a way that may have changed the guard which the generator read.
func NewPlanner(k *spec.Kernel, limits Limits, guardHolds bool) Planner {
	p := Planner{maxID: k.MaxID, defaultGroup: k.Group, guardHolds: guardHolds, maxItems: math.MaxInt64, limits: limits}
	if k.Dims >= 1 && k.Dims <= 3 {
		p.dims = k.Dims
	}
	if limits.AddressBits == 32 {
		p.maxItems = math.MaxUint32
	}
	for wide := range p.chosen {
		p.chosen[wide] = limits.chooseGroup(wide)
	}
	return p
}

// Plan fills work for one launch, and leaves work.Dims zero if there is nothing
// to run. computed is the size that the binding computed, or nil.
//
// It works through pointers, because copying the arrays would cost a launch more
// than all the arithmetic.
func (p *Planner) Plan(work *cl.NDRange, r *Request, callersGroup *Extent, computed *[3]int) (err error) {
	work.Dims = 0
	size := &r.Size
	guarded := false // The kernel's guard turns away the work-items past size.
	if computed != nil && p.dims > 0 {
		fromBinding := Extent{Values: [3]int{1, 1, 1}, Dims: p.dims}
		for i := range p.dims {
			fromBinding.Values[i] = computed[i]
		}
		if size.Dims == 0 {
			size = &fromBinding
		}
		guarded = p.maxID[0] != 0 && *size == fromBinding && r.Offset.Values == [3]int{}
	}
	if err := checkRange(size, &r.Offset); err != nil {
		return err
	}

	mayRoundUp := r.RoundUp || guarded && p.guardHolds
	groupIsFixed := callersGroup.Dims > 0 || p.defaultGroup[0] > 0 || p.limits.RequiredGroup[0] != 0
	switch {
	case groupIsFixed:
		if work.Local, err = p.fixedGroup(callersGroup, size.Dims); err != nil {
			return err
		}
	case mayRoundUp:
		work.Local = p.chosen[wideDimensions(&size.Values)]
	default:
		work.Local = [3]int{} // The driver picks one.
	}
	if size.Values[0] == 0 || size.Values[1] == 0 || size.Values[2] == 0 {
		return nil
	}

	work.Offset = r.Offset.Values
	for i, n := range &size.Values {
		work.Global[i] = RoundUp(n, work.Local[i])
		if work.Global[i] != n && !mayRoundUp {
			return errs.BadArgument("work size %s is not a multiple of group %s; if the kernel ignores extra work-items, use Over with RoundUp",
				size.String(), Format(work.Local, size.Dims))
		}
	}
	if guarded && !p.idsFit(&work.Global) {
		// An id that wrapped around would pass the guard again.
		if groupIsFixed || !p.idsFit(&size.Values) {
			return errs.BadArgument("work size %s, in whole groups, overflows the type of the kernel's id", size.String())
		}
		work.Global, work.Local = size.Values, [3]int{}
	}
	if !p.addressable(work) {
		return errs.BadArgument("work size %s is too large for %s", size.String(), p.limits.Device)
	}
	work.Dims = size.Dims
	return nil
}

func checkRange(size, offset *Extent) error {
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

// idsFit reports whether the kernel's id variables can hold every id.
func (p *Planner) idsFit(global *[3]int) bool {
	for i := range p.dims {
		if uint64(global[i]-1) > p.maxID[i] {
			return false
		}
	}
	return true
}

// addressable reports whether every id, and their count, fits the device's size_t.
func (p *Planner) addressable(work *cl.NDRange) bool {
	total := uint64(1)
	for i, n := range &work.Global {
		var high uint64
		high, total = bits.Mul64(total, uint64(n))
		if high != 0 || total > p.maxItems || uint64(n)+uint64(work.Offset[i]) > p.maxItems {
			return false
		}
	}
	return true
}
