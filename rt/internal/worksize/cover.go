package worksize

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// findWitnesses decides which launches [Planner.CheckCoverage] looks at.
func (p *Planner) findWitnesses() {
	facts := p.body.Facts
	if facts == nil {
		return
	}
	p.judgesByGuards = len(facts.Guards) > 0
	for i := range facts.Guards {
		p.judgesByGuards = p.judgesByGuards && needsEveryID(facts, &facts.Guards[i])
	}
	switch {
	case p.dims == 0:
	case p.guard.Size != "":
		p.judgesCallers = needsEveryID(facts, &p.guard)
	case p.body.IsForeign:
		p.judgesBinding = p.judgesByGuards
	default:
		p.judgesCallers = p.kernel.SizeFromDirective && facts.IgnoresSize
	}
}

// MayFallShort reports whether a launch needs [Planner.CheckCoverage].
func (p *Planner) MayFallShort(r *Request) bool {
	if r.Size.Dims == 0 {
		return p.judgesBinding
	}
	return p.judgesCallers || p.judgesByGuards
}

// CheckCoverage refuses a launch that surely leaves some of the kernel's work undone, unless
// it has an offset. work is its plan, and computed the size that the binding computed, or nil.
func (p *Planner) CheckCoverage(work *cl.NDRange, r *Request, computed *[3]int, args Arguments) error {
	if r.Size.Dims == 0 {
		return p.checkForeignGuards(computed, args)
	}
	// A size of zero is the way to run nothing.
	if work.Dims == 0 || r.Offset.Dims > 0 {
		return nil
	}
	if computed == nil || !p.judgesCallers {
		if needed, isCovered := p.coversAGuard(&work.Global, args); p.judgesByGuards && !isCovered && needed.Dims > 0 {
			return r.fallsShort(work, needed, "give that size")
		}
		return nil
	}
	own := extentOf(computed, p.dims)
	if covers(&work.Global, own) {
		return nil
	}
	// Where an id has several bounds, the caller may have picked another than the binding.
	if _, isCovered := p.coversAGuard(&work.Global, args); isCovered {
		return nil
	}
	return r.fallsShort(work, own, leaveOverOut)
}

// coversAGuard reports whether a launch over global has all the work-items that one of the body's
// guards lets through. If not, needed is the size of one, or zero if some cannot be computed.
func (p *Planner) coversAGuard(global *[3]int, args Arguments) (needed Extent, isCovered bool) {
	areKnown := true
	for i := range p.body.Facts.Guards {
		size, ok := evaluate(p.body.Facts.Guards[i].Size, args)
		if ok && covers(global, size) {
			return size, true
		}
		needed, areKnown = size, areKnown && ok
	}
	if !areKnown {
		return Extent{}, false
	}
	return needed, false
}

// checkForeignGuards refuses the binding's size if each guard of the other body asks for more.
func (p *Planner) checkForeignGuards(computed *[3]int, args Arguments) error {
	if computed == nil {
		return nil
	}
	own, guards := extentOf(computed, p.dims), p.body.Facts.Guards
	needed, isCovered := p.coversAGuard(&own.Values, args)
	if isCovered || needed.Dims == 0 {
		return nil
	}
	return errs.BadArgument("the binding's work size %s covers only part of the %s that the guard at %s lets through; give the size with Over",
		own, needed, guards[len(guards)-1].Place)
}

// extentOf returns the first dims numbers of size.
func extentOf(size *[3]int, dims int) Extent { return NewExtent(size[0], size[1:dims], 1) }

// covers reports whether a launch over global has every id below size. A size that is negative
// is not known, and counts as having none.
func covers(global *[3]int, size Extent) bool {
	x, y, z := size.Values[0], size.Values[1], size.Values[2]
	return min(x, y, z) <= 0 || global[0] >= x && global[1] >= y && global[2] >= z
}

// leaveOverOut is the cure for a size that falls short of the one that a binding computes.
const leaveOverOut = "leave Over out"

func fallsShort(given, own Extent, group *[3]int, cure string) error {
	cause := ""
	switch {
	case countsGroups(given, own, group):
		cause = ", as Over counts work-items and not groups of " + Format(*group, given.Dims) + " (Groups counts those)"
	case given.Dims < own.Dims:
		cause = ", which has more dimensions"
	}
	return errs.BadArgument("work size %s covers only part of the kernel's own, %s%s; %s, or add Offset(0) if a part is meant",
		given, own, cause, cure)
}

// countsGroups reports whether given is the number of groups in own, rounded either way.
func countsGroups(given, own Extent, group *[3]int) bool {
	for i, n := range given.Values {
		if group[i] == 0 || n != own.Values[i]/group[i] && n != RoundUp(own.Values[i], group[i])/group[i] {
			return false
		}
	}
	return true
}
