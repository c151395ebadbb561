package device

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// A hitCase is a launch, and the elements that it must hit once each.
type hitCase struct {
	from, to int
	launch   func(hits *rt.Buffer[int32]) error
}

func requireHits(t *testing.T, q *rt.Queue, cases map[string]hitCase) {
	const length = 1200
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			hits := upload(t, q, make([]int32, length)...)
			require.NoError(t, c.launch(hits))
			want := slices.Concat(make([]int32, c.from), slices.Repeat([]int32{1}, c.to-c.from), make([]int32, length-c.to))
			require.Equal(t, want, download(t, q, hits))
		})
	}
}

func TestNegativeArgumentIsNoWorkSize(t *testing.T) {
	q := open(t)
	hits := upload(t, q, make([]int32, 8)...)
	var r Region
	r.SetSize(rt.Vec2[int32]{Y: -1})
	for name, err := range map[string]error{
		"signed id":   Count1(q, hits, -1),
		"unsigned id": RoundedCount(q, hits, -1),
		"beside zero": Count2(q, hits, 0, -1),
		"groups":      FromGroups(q, hits, 1, -1, 1),
		"loop":        Striding(q, hits, -1),
		"field":       OverFields(q, hits, r, rt.Vec8[uint16]{5: 1}),
	} {
		require.ErrorIs(t, err, rt.ErrArgument, name)
		require.ErrorContains(t, err, "is negative", name)
	}
	require.Zero(t, sum(download(t, q, hits)))
}

func TestOverNeedsNoComputedSize(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"a bound that wraps around": {0, 7, func(b hits) error { return AllButLast(q.Over(7), b, 0) }},
		"a shift that wraps around": {0, 4, func(b hits) error { return PowerOfTwo(q.Over(7), b, 34) }},
		"a negative bound":          {0, 0, func(b hits) error { return Count1(q.Over(7), b, -1) }},
		"a negative loop":           {0, 0, func(b hits) error { return Striding(q.Over(7), b, -1) }},
	})

	out := upload[int32](t, q, 0, 0, 0, 0)
	require.NoError(t, Product(q.Over(3).Group(1), out, 1, 1, 0, 0), "a directive that divides by zero")
	require.Equal(t, []int32{3, 1, 1, 1}, download(t, q, out))
	require.ErrorContains(t, Quotient(q.Over(5), out, 1, 0), "requires get_global_size(0) <= len(hits)")
	require.ErrorContains(t, AllButLast(q.Over(3).Group(2), out, 0), "not a multiple of group 2")
}

func TestOverWinsOverAnInferredSize(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"smaller":          {0, 7, func(b hits) error { return OverArea(q.Over(7).Offset(0), b, 10, 10) }},
		"with an offset":   {5, 12, func(b hits) error { return OverArea(q.Over(7).Offset(5), b, 10, 10) }},
		"more dimensions":  {0, 7, func(b hits) error { return OverArea(q.Over2D(7, 1).Offset(0), b, 10, 10) }},
		"fewer dimensions": {0, 7, func(b hits) error { return FromGroups(q.Over(7).Offset(0), b, 9, 1, 1) }},
		"many groups":      {0, 99, func(b hits) error { return FewGroups(q.Over(200).Group(1), b, 99) }},
		"the same size":    {0, 1199, func(b hits) error { return Quotient(q.Over(1199), b, 2398, 2) }},
		"and in groups":    {0, 21, func(b hits) error { return OverArea(q.Over(21).Group(8), b, 3, 7) }},
		"no proof is used": {0, 8, func(b hits) error { return Grouped(q.Over(8).Offset(0), b, 9) }},
	})
	b := upload(t, q, make([]int32, 200)...)
	require.ErrorContains(t, FewGroups(q.Group(1), b, 200), "arithmetic on its group's id")
	require.ErrorContains(t, OverArea(q.Over(20).Group(8), b, 3, 7), "not a multiple of group 8")
}

func TestRoundUpWithAProvedSize(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"inferred, any Over":        {0, 16, func(b hits) error { return RoundedArea(q.Over(13).Offset(0).Group(8), b, 10, 10) }},
		"inferred, with an offset":  {2, 18, func(b hits) error { return RoundedArea(q.Over(13).Offset(2).Group(8), b, 10, 10) }},
		"inferred, without a group": {0, 10, func(b hits) error { return RoundedArea(q.Over(9), b, 2, 5) }},
		"inferred, its own group":   {0, 16, func(b hits) error { return RoundedGroups(q.Over(13).Offset(0), b, 100) }},
		"inferred, its own size":    {0, 13, func(b hits) error { return RoundedGroups(q, b, 13) }},
		"direct, a part":            {0, 3, func(b hits) error { return RoundedCount(q.Over(3).Offset(0), b, 10) }},
		"direct, the whole":         {0, 13, func(b hits) error { return RoundedCount(q.Over(13).Group(8), b, 13) }},
		"direct, past the end":      {0, 13, func(b hits) error { return RoundedCount(q.Over(21).Group(8), b, 13) }},
		"direct, the last part":     {4, 13, func(b hits) error { return RoundedCount(q.Over(9).Offset(4).Group(8), b, 13) }},
		"direct, a part in groups":  {0, 8, func(b hits) error { return RoundedCount(q.Over(3).Offset(0).Group(8), b, 10) }},
		"direct, by name": {0, 13, func(b hits) error {
			n := int32(13)
			return OverProgram.Kernel("rounded_count").Launch(q.Over(13).Group(8), rt.BufferArg(b), rt.ValueArg(&n))
		}},
	})
	plan, err := OverProgram.Kernel("rounded_count").Plan(q.Over2D(13, 3).Group(8, 2), &[3]int{13})
	require.NoError(t, err)
	require.Equal(t, [3]int{16, 4, 1}, plan.Global, "more dimensions than the guard has")
}

func TestDirectiveKeepsOnlyAGuardThatItRepeats(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"repeated": {0, 13, func(b hits) error { return Repeated(q.Group(8), b, 13) }},
		"halved":   {0, 13, func(b hits) error { return Halved(q, b, 26) }},
	})
	require.ErrorContains(t, Halved(q.Group(8), upload(t, q, make([]int32, 26)...), 26), "not a multiple of group 8")
}

// A macro makes extra work-items matter, so that build keeps its size but is not rounded.
func TestGuardAloneGivesAnExactSize(t *testing.T) {
	q := open(t)
	reporting, err := ExactProgram.With("-DREPORT")
	require.NoError(t, err)
	defer func() { require.NoError(t, reporting.Close()) }()

	out := upload(t, q, make([]int32, 8)...)
	require.NoError(t, Reporting(q.Using(reporting), out, 7))
	require.Equal(t, []int32{7, 7, 7, 7, 7, 7, 7, 0}, download(t, q, out))
	require.ErrorContains(t, Reporting(q.Using(reporting).Group(4), out, 7), "not a multiple of group 4")
	require.NoError(t, Reporting(q.Group(4), out, 7))
}
