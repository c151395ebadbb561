package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clbindgen/clbindgen/rt/spec"
)

// printCoverage prints the gaps, and how much a launch can prove. It counts a place in a helper
// function once for each kernel that reaches it.
func printCoverage(programs []program) {
	if len(programs) == 0 {
		return
	}
	slowest := slices.MaxFunc(programs, func(a, b program) int { return cmp.Compare(a.took, b.took) })
	fmt.Printf("the slowest file to read, with its usual build, took %v: %s\n", slowest.took.Round(time.Millisecond), slowest.Name)

	var kernels, withChecks, withGaps, pointers, provable int
	places := map[string][]string{} // by reason
	for _, p := range programs {
		usual := p.source.Usual().Checks
		for _, bound := range p.Spec.Kernels {
			k := p.source.Facts().Kernel(bound.Name)
			if k == nil || len(k.Objects) < len(bound.Params) {
				continue // The device lacks it, or it is marked as unchecked.
			}
			kernels++
			checked, hasChecks := usual.Kernels[k.Name]
			withChecks, withGaps = withChecks+count(hasChecks), withGaps+count(len(k.Gaps) > 0)
			for i, param := range bound.Params {
				isPointer := param.Kind == spec.Global || param.Kind == spec.Constant || param.Kind == spec.Local
				pointers, provable = pointers+count(isPointer), provable+count(isPointer && !checked.Has(i))
			}
			for _, gap := range k.Gaps {
				places[gap.Reason] = append(places[gap.Reason], gap.String())
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(places)) {
		fmt.Printf("gap %4d times: %s: %s\n", len(places[reason]), reason, strings.Join(slices.Compact(slices.Sorted(slices.Values(places[reason]))), " "))
	}
	fmt.Printf("%d of %d pointer parameters are provable, and the usual build checks the rest\n", provable, pointers)
	fmt.Printf("of %d kernels, %d have checks in the usual build, and %d have gaps\n", kernels, withChecks, withGaps)
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
