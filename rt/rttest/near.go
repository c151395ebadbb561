package rttest

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// Tolerance says how far a number may be from the one that is wanted: by Abs, plus Rel
// times the magnitude of the wanted one. The zero Tolerance asks for equal numbers.
type Tolerance struct{ Abs, Rel float64 }

// maxListed is the most numbers that a failure lists.
const maxListed = 5

// Near reports whether got is as long as want, with each number within the tolerance of its
// counterpart. If not, it marks the test as failed, and says how many differ, which are the
// first and which is the worst.
//
// A NaN matches only a NaN, and an infinity only the same infinity. The two may differ in
// type, so that results in float32 can be compared with a reference in float64.
func Near[G, W ~float32 | ~float64](t testing.TB, got []G, want []W, tolerance Tolerance) bool {
	t.Helper()
	if !(tolerance.Abs >= 0 && tolerance.Rel >= 0) {
		t.Errorf("the tolerance %+v is negative or not a number", tolerance)
		return false
	}
	if len(got) != len(want) {
		t.Errorf("got %d numbers, want %d", len(got), len(want))
		return false
	}
	describe := func(i int) string {
		return fmt.Sprintf("[%d] = %v, want %v (off by %.3g)", i, got[i], want[i], math.Abs(float64(got[i])-float64(want[i])))
	}
	var list strings.Builder
	var wrong, worst int
	var worstExcess float64
	for i := range got {
		excess := tolerance.excess(float64(got[i]), float64(want[i]))
		if excess == 0 {
			continue
		}
		if wrong++; wrong <= maxListed {
			list.WriteString("\n" + describe(i))
		}
		if excess > worstExcess {
			worst, worstExcess = i, excess
		}
	}
	if wrong == 0 {
		return true
	}
	if wrong > maxListed {
		list.WriteString("\n...\nthe worst is " + describe(worst))
	}
	t.Errorf("%d of %d numbers are outside the tolerance %+v:%s", wrong, len(got), tolerance, &list)
	return false
}

// excess returns by how much got is outside the tolerance. It is 0 for a match.
func (tolerance Tolerance) excess(got, want float64) float64 {
	switch {
	case got == want, math.IsNaN(got) && math.IsNaN(want):
		return 0
	case math.IsNaN(got), math.IsNaN(want), math.IsInf(got, 0), math.IsInf(want, 0):
		return math.Inf(1)
	}
	allowed := tolerance.Abs
	if want != 0 { // An infinite Rel times zero would be NaN.
		allowed += tolerance.Rel * math.Abs(want)
	}
	if off := math.Abs(got - want); off > allowed {
		return off - allowed
	}
	return 0
}
