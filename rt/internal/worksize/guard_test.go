package worksize

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestWithoutFactsTheSizeIsExactAndIDsFit(t *testing.T) {
	g := guardOf(1, true)
	g.MaxID[0] = math.MaxInt8
	k := spec.Kernel{Dims: 1, Guard: g.Summary()}
	p := NewPlanner(&k, limits(64), Body{})
	work, err := plan(p, Request{}, &[3]int{7})
	require.NoError(t, err)
	require.Equal(t, cl.NDRange{Dims: 1, Global: [3]int{7, 1, 1}}, work)
	_, err = plan(p, Request{}, &[3]int{200})
	require.ErrorContains(t, err, "overflows the type of the kernel's id")
	group := NewExtent(4, nil, 1)
	require.ErrorContains(t, p.Plan(&work, new(Request), &group, &[3]int{7}), "needs compiling again")
	require.False(t, p.MayFallShort(&Request{Size: group}), "nothing is a witness")

	_, err = plan(NewPlanner(&k, limits(64), Body{IsForeign: true}), Request{}, &[3]int{200})
	require.NoError(t, err, "the limit is that of another body")

	k.RoundUp = true
	p = NewPlanner(&k, limits(48), Body{})
	for size, want := range map[int]int{7: 48, 100: 100} {
		work, err = plan(p, Request{}, &[3]int{size})
		require.NoError(t, err)
		require.Equal(t, want, work.Global[0])
	}
}

func TestRoundUpAppliesToAPartThatReachesTheGuard(t *testing.T) {
	p := guarded(spec.Kernel{RoundUp: true}, guardOf(1, true), limits(64))
	for offset, want := range map[int]int{0: 33, 67: 64} {
		work, err := plan(p, Request{Size: NewExtent(33, nil, 1), Offset: NewExtent(offset, nil, 0)}, &[3]int{100})
		require.NoError(t, err)
		require.Equal(t, want, work.Global[0])
	}
}

func TestSummaryKeepsTheLimits(t *testing.T) {
	g := reading.Guard{Size: "i32#0 1 | u8#1+3", MaxID: [3]uint64{math.MaxUint64, 127}, MaxGroupID: 9}
	require.Equal(t, g, reading.FromSummary(g.Summary()))
}

func TestEvaluate(t *testing.T) {
	args := func(o reading.Operand) (int64, bool) { return int64(10*o.Param + o.Offset), o.Param < 9 }
	for postfix, want := range map[string]string{
		"i32#2":                             "20",
		"u16#2+4 get_image_width#1 0 max":   "24×10",
		"i32#2 -5 20 within 0 i32#2 - -4 /": "5",
	} {
		size, ok := evaluate(postfix, args)
		require.True(t, ok, postfix)
		require.Equal(t, want, size.String())
	}
	for _, postfix := range []string{"", "+", "1 within", "1 2 3 4", "1 2 what", "1x", "i#", "i32#9", "1 0 /", "i32#2 0 19 within 1"} {
		_, ok := evaluate(postfix, args)
		require.False(t, ok, postfix)
	}
}
