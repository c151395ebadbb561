package worksize

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// findWitnesses decides which launches [Planner.CheckCoverage] looks at.
func (p *Planner) findWitnesses() {
	switch facts := p.body.Facts; {
	case facts == nil, p.dims == 0:
	case p.guard.Size != "":
		p.judgesCallers = needsEveryID(facts, &p.guard)
	case p.body.IsForeign:
		p.judgesBinding = len(facts.Guards) > 0
	default:
		p.judgesCallers = p.kernel.SizeFromDirective && facts.IgnoresSize
	}
}

// MayFallShort reports whether a launch needs [Planner.CheckCoverage].
func (p *Planner) MayFallShort(r *Request) bool {
	if r.Size.Dims == 0 {
		return p.judgesBinding
	}
	return p.judgesCallers
}

// CheckCoverage refuses a launch that surely leaves some of the kernel's work undone, unless
// it has an offset. work is its plan, and computed the size that the binding computed, or nil.
func (p *Planner) CheckCoverage(work *cl.NDRange, r *Request, computed *[3]int, args Arguments) error {
	if computed == nil {
		return nil
	}
	own := extentOf(computed, p.dims)
	if r.Size.Dims == 0 {
		return p.checkForeignGuards(own, args)
	}
	// A size of zero is the way to run nothing.
	if work.Dims == 0 || r.Offset.Dims > 0 || covers(&work.Global, own) {
		return nil
	}
	// Where an id has several bounds, the caller may have picked another than the binding.
	for i := range p.body.Facts.Guards {
		if size, ok := evaluate(p.body.Facts.Guards[i].Size, args); ok && covers(&work.Global, size) {
			return nil
		}
	}
	return fallsShort(r.Size, own, &work.Local)
}

// checkForeignGuards refuses the binding's size if each guard of the other body asks for more.
func (p *Planner) checkForeignGuards(own Extent, args Arguments) error {
	facts := p.body.Facts
	var needed Extent
	for i := range facts.Guards {
		g := &facts.Guards[i]
		size, ok := evaluate(g.Size, args)
		if !ok || !needsEveryID(facts, g) || covers(&own.Values, size) {
			return nil
		}
		needed = size
	}
	return errs.BadArgument("the binding's work size %s covers only part of the %s that the guard at %s lets through; give the size with Over",
		own, needed, facts.Guards[len(facts.Guards)-1].Place)
}

// extentOf returns the first dims numbers of size.
func extentOf(size *[3]int, dims int) Extent { return NewExtent(size[0], size[1:dims], 1) }

// covers reports whether a launch over global has every id below size. A size that is negative
// is not known, and counts as having none.
func covers(global *[3]int, size Extent) bool {
	x, y, z := size.Values[0], size.Values[1], size.Values[2]
	return min(x, y, z) <= 0 || global[0] >= x && global[1] >= y && global[2] >= z
}

func fallsShort(given, own Extent, group *[3]int) error {
	cause := ""
	switch {
	case countsGroups(given, own, group):
		cause = ", as Over counts work-items and not groups of " + Format(*group, given.Dims)
	case given.Dims < own.Dims:
		cause = ", which has more dimensions"
	}
	return errs.BadArgument("work size %s covers only part of the kernel's own, %s%s; leave Over out, or add Offset(0) if a part is meant",
		given, own, cause)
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
