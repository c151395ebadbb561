package rt_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestFitsStopsAtEachEndOfAType(t *testing.T) {
	for _, c := range []struct {
		fits      func(int) bool
		low, high int
	}{
		{rt.Fits[int8], math.MinInt8, math.MaxInt8},
		{rt.Fits[uint16], 0, math.MaxUint16},
		{rt.Fits[int32], math.MinInt32, math.MaxInt32},
		{rt.Fits[uint32], 0, math.MaxUint32},
		{rt.Fits[uint64], 0, math.MaxInt},
	} {
		require.Equal(t, []bool{false, true, true, false}, []bool{c.fits(c.low - 1), c.fits(c.low), c.fits(c.high), c.fits(c.high + 1)}, c.high)
	}
}
