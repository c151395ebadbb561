package programtext

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Agreement is what several readings of a text have in common.
type Agreement struct {
	Facts *reading.Facts
	// Disputed holds the names of the kernels whose accesses or guards differ between readings.
	// Facts has only what does not differ.
	Disputed map[string]bool

	bound map[string]*spec.Kernel
	index map[string]int // in Facts.Kernels
}

func newAgreement(kernels []spec.Kernel) *Agreement {
	a := &Agreement{Facts: &reading.Facts{}, Disputed: map[string]bool{}, bound: map[string]*spec.Kernel{}, index: map[string]int{}}
	for i := range kernels {
		a.bound[kernels[i].Name] = &kernels[i]
	}
	return a
}

// add drops what one more reading does not agree with.
func (a *Agreement) add(facts *reading.Facts) {
	if slices.ContainsFunc(facts.Kernels, a.breaksBinding) {
		return // The checks at the end of the text fail such a build.
	}
	a.Facts.HasState = a.Facts.HasState || facts.HasState
	for _, k := range facts.Kernels {
		i, isKnown := a.index[k.Name]
		if !isKnown {
			a.index[k.Name], a.Facts.Kernels = len(a.Facts.Kernels), append(a.Facts.Kernels, k)
			continue
		}
		kept := &a.Facts.Kernels[i]
		if sameAccesses, sameGuards := keepAccesses(kept, &k), keepGuards(kept, &k); !sameAccesses || !sameGuards {
			a.Disputed[k.Name] = true
		}
	}
}

// breaksBinding reports whether a pointer parameter has elements of another size than in Go.
func (a *Agreement) breaksBinding(k reading.Kernel) bool {
	bound := a.bound[k.Name]
	if bound == nil {
		return false
	}
	for i, param := range bound.Params[:min(len(bound.Params), len(k.Objects))] {
		if size := k.Objects[i].ElementSize; size != 0 && param.Size != 0 && size != param.Size {
			return true
		}
	}
	return false
}

// keepAccesses leaves in kept only the facts about memory that other has too, and reports
// whether that was all.
func keepAccesses(kept, other *reading.Kernel) bool {
	isSame := kept.Accesses == other.Accesses && slices.Equal(kept.Objects, other.Objects)
	if !isSame {
		kept.Accesses, kept.Objects = "", nil
	}
	isSame = isSame && slices.Equal(kept.Gaps, other.Gaps) && kept.PrivateSize == other.PrivateSize
	kept.Gaps = slices.DeleteFunc(kept.Gaps, func(gap reading.Gap) bool { return !slices.Contains(other.Gaps, gap) })
	kept.PrivateSize = min(kept.PrivateSize, other.PrivateSize)
	kept.AlwaysChecks = kept.AlwaysChecks || other.AlwaysChecks
	kept.Realigns = kept.Realigns || other.Realigns
	kept.MayBeRounded = kept.MayBeRounded || other.MayBeRounded
	kept.Synchronizes = kept.Synchronizes || other.Synchronizes
	kept.Restrict = kept.Restrict || other.Restrict
	if other.Recursion == nil {
		kept.Recursion = nil
	}
	return isSame
}

// keepGuards is keepAccesses for the facts about work sizes.
func keepGuards(kept, other *reading.Kernel) bool {
	isSame := slices.Equal(kept.Guards, other.Guards)
	kept.IgnoresSize = kept.IgnoresSize && other.IgnoresSize
	var guards []reading.Guard
	for _, g := range kept.Guards {
		match := other.Guard(g.Size)
		if match == nil || match.Strided != g.Strided || match.MaxID != g.MaxID || match.MaxGroupID != g.MaxGroupID {
			kept.NoGuard = &reading.Gap{Place: g.Place, Reason: "it depends on a device's macros, which an older binary does not record"}
			continue
		}
		g.Idle, g.Loose = g.Idle && match.Idle, g.Loose || match.Loose
		guards = append(guards, g)
	}
	if kept.Guards = guards; len(guards) > 0 {
		kept.NoGuard = nil
	}
	return isSame
}

// finish returns a, once it has had all the readings. The generator has found that no macro changes
// a direct guard. So where some reading cannot prove one, the guard still gives the exact size.
func (a *Agreement) finish() *Agreement {
	for i := range a.Facts.Kernels {
		k := &a.Facts.Kernels[i]
		if bound := a.bound[k.Name]; bound != nil && bound.Guard != "" && !bound.Inferred && !bound.Strided {
			if g := reading.FromSummary(bound.Guard); k.Guard(g.Size) == nil {
				k.Guards, k.NoGuard, k.IgnoresSize = append(k.Guards, g), nil, false
			}
		}
	}
	return a
}
