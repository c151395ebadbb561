package rttest_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt/rttest"
)

func near[G, W ~float32 | ~float64](t *testing.T, got []G, want []W, tolerance rttest.Tolerance) []string {
	var matched bool
	o := outcomeOf(t, func(t testing.TB) { matched = rttest.Near(t, got, want, tolerance) })
	require.Equal(t, matched, len(o.failures) == 0)
	return o.failures
}

func TestNear(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	exact, anything := rttest.Tolerance{}, rttest.Tolerance{Abs: inf, Rel: inf}
	for _, c := range []struct {
		got, want float64
		tolerance rttest.Tolerance
		matches   bool
	}{
		{math.Copysign(0, -1), 0, exact, true},
		{math.Nextafter(1, 2), 1, exact, false},
		{0.5, 0, rttest.Tolerance{Abs: 0.5}, true},
		{1e-300, 0, rttest.Tolerance{Rel: 0.5}, false},
		{-4, -8, rttest.Tolerance{Rel: 0.5}, true},
		{-8, -4, rttest.Tolerance{Rel: 0.5}, false},
		{7, 4, rttest.Tolerance{Abs: 1, Rel: 0.5}, true},
		{math.MaxFloat64, -math.MaxFloat64, rttest.Tolerance{Rel: 1}, false},
		{1, 0, anything, true},
		{nan, nan, exact, true},
		{nan, 1, anything, false},
		{1, nan, anything, false},
		{inf, inf, exact, true},
		{-inf, inf, anything, false},
		{1, inf, anything, false},
		{1, 1, rttest.Tolerance{Abs: -1}, false},
		{1, 1, rttest.Tolerance{Rel: nan}, false},
	} {
		assert.Equal(t, c.matches, len(near(t, []float64{c.got}, []float64{c.want}, c.tolerance)) == 0, "%+v", c)
	}
}

func TestNearSaysWhatDiffers(t *testing.T) {
	tolerance := rttest.Tolerance{Abs: 0.01}
	assert.Empty(t, near(t, []float32{}, []float64(nil), tolerance))
	assert.Equal(t, []string{"got 1 numbers, want 2"}, near(t, []float32{1}, []float32{1, 2}, tolerance))
	assert.Equal(t, []string{`1 of 2 numbers are outside the tolerance {Abs:0.01 Rel:0}:
[1] = 0.3, want 0.2 (off by 0.1)`}, near(t, []float32{0.1, 0.3}, []float64{0.1, 0.2}, tolerance))
	assert.Equal(t, []string{`7 of 8 numbers are outside the tolerance {Abs:0.01 Rel:0}:
[1] = 1, want 0 (off by 1)
[2] = 2, want 0 (off by 2)
[3] = 3, want 0 (off by 3)
[4] = 4, want 0 (off by 4)
[5] = 5, want 0 (off by 5)
...
the worst is [6] = -9, want 0 (off by 9)`}, near(t, []float32{0, 1, 2, 3, 4, 5, -9, 7}, make([]float32, 8), tolerance))
}
