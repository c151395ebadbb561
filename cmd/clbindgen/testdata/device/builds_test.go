package device

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// A tuned value would change this kernel's size, so its caller gives one.
var _ func(rt.Launch, *rt.Buffer[int32], int32) error = PerItem

func withOptions(t *testing.T, p *rt.Program, options ...string) *rt.Program {
	t.Helper()
	derived, err := p.With(options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, derived.Close()) })
	return derived
}

func otherBody(t *testing.T, text string) *rt.Program {
	t.Helper()
	p, err := source.Load(fstest.MapFS{"other.cl": {Data: []byte(text)}}, source.Config{}, "other.cl")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func requireRefused(t *testing.T, err error, words ...string) {
	t.Helper()
	require.ErrorIs(t, err, rt.ErrArgument)
	for _, want := range words {
		require.ErrorContains(t, err, want)
	}
}

func TestEachBuildDecidesItsSize(t *testing.T) {
	q := open(t)
	other := q.Using(withOptions(t, BuildsProgram, "-DWIDTH=8", "-DUNGUARDED"))
	same := q.Using(withOptions(t, BuildsProgram, "-DWIDTH=(2+2)", "-UUNGUARDED"))
	doubled := q.Using(withOptions(t, TunedBoundProgram, "-DPER_ITEM=2"))
	var count Number
	count.SetN(13)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"a bound with a macro":     {0, 13, func(b hits) error { return ByWidth(q.Group(8), b, 52) }},
		"the same value":           {0, 13, func(b hits) error { return ByWidth(same.Group(8), b, 52) }},
		"another value, with Over": {0, 6, func(b hits) error { return ByWidth(other.Over(6), b, 52) }},
		"a guard in a branch":      {0, 13, func(b hits) error { return MaybeGuarded(same.Group(8), b, 13) }},
		"no guard, with Over":      {0, 5, func(b hits) error { return MaybeGuarded(other.Over(5), b, 13) }},
		"a directive, rounded":     {0, 13, func(b hits) error { return Directed(q.Group(8), b, 13) }},
		"a directive, no guard":    {0, 13, func(b hits) error { return Directed(other, b, 13) }},
		"a further bound":          {0, 8, func(b hits) error { return Capped(q.Group(8), b, 14) }},
		"another further bound":    {0, 13, func(b hits) error { return Capped(other.Group(8), b, 14) }},
		"an adapted parameter":     {0, 13, func(b hits) error { return UpToMember(q.Group(8), b, Number{}, count) }},
		"a weak function":          {0, 13, func(b hits) error { return Weakly(q, b, 13) }},
		"a tuned bound":            {0, 14, func(b hits) error { return PerItem(doubled.Over(7), b, 14) }},
		"a tuned body":             {0, 13, func(b hits) error { return PlainBound(doubled.Group(8), b, 13) }},
	})
	b := upload(t, q, make([]int32, 13)...)
	requireRefused(t, ByWidth(other, b, 52), "builds.cl:8: the guard gives another size", "Over")
	requireRefused(t, MaybeGuarded(other, b, 13), "builds.cl:16: this may have an effect", "Over")
	requireRefused(t, Directed(other.Group(8), b, 13), "not a multiple")
	requireRefused(t, Weakly(q.Group(8), b, 13), "not a multiple")
	require.NoError(t, Limited(q.Over(13), b, 13), "rounding up would break its condition")
}

func TestAnotherBodyHasItsOwnGuard(t *testing.T) {
	q := open(t)
	using := func(body string) rt.Command {
		return q.Using(otherBody(t, "kernel void maybe_guarded(global int *a, int count) { int id = get_global_id(0);\n"+body+"}"))
	}
	same, more := using("if (count > id) a[id]++;"), using("if (id < 2 * count) a[id]++;")
	fewer := using("if (id < count / 2) a[2 * id]++, a[2 * id + 1]++;")
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"the same guard":  {0, 13, func(b hits) error { return MaybeGuarded(same.Group(8), b, 13) }},
		"fewer ids":       {0, 14, func(b hits) error { return MaybeGuarded(fewer, b, 14) }},
		"more, with Over": {0, 26, func(b hits) error { return MaybeGuarded(more.Over(26), b, 13) }},
		"no guard":        {0, 13, func(b hits) error { return MaybeGuarded(using("a[id]++;"), b, 13) }},
		"a longer loop": {0, 26, func(b hits) error {
			return MaybeGuarded(using("for (; id < 2 * count; id += get_global_size(0)) a[id]++;"), b, 13)
		}},
	})
	b := upload(t, q, make([]int32, 26)...)
	requireRefused(t, MaybeGuarded(more, b, 13), "work size 13 covers only part of the 26 that the guard at other.cl:2")
	requireRefused(t, MaybeGuarded(fewer.Group(8), b, 14), "not a multiple")
}

func TestOverThatFallsShortIsRefused(t *testing.T) {
	q := open(t)
	b := upload(t, q, make([]int32, 1024)...)
	requireRefused(t, MaybeGuarded(q.Over(64).Group(16), b, 1024), "work size 64 ", "own, 1024,", "not groups of 16", "Offset(0)")
	requireRefused(t, MaybeGuarded(q.Over(16).Group(64), b, 1000), "not groups of 64")
	requireRefused(t, Grid(q.Over2D(4, 4).Group(4, 4), b, 16, 16), "not groups of 4×4")
	requireRefused(t, Grid(q.Over(256), b, 16, 16), "own, 16×16, which has more dimensions")
	requireRefused(t, Grid(q.Over2D(32, 8), b, 8, 32), "work size 32×8 covers only part")
	requireRefused(t, Unguarded(q.Over(9), b, 10), "covers only part")
	requireRefused(t, BothBounds(q.Over(4), b, 10, 5), "covers only part")
	requireRefused(t, Padded(q.Over(12), b, 13), "covers only part")
	require.Zero(t, sum(download(t, q, b)))

	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"a part":                {0, 7, func(b hits) error { return MaybeGuarded(q.Over(7).Offset(0), b, 10) }},
		"nothing":               {0, 0, func(b hits) error { return MaybeGuarded(q.Over(0), b, 10) }},
		"whole once rounded":    {0, 10, func(b hits) error { return MaybeGuarded(q.Over(9).Group(4).RoundUp(), b, 10) }},
		"a grid-stride loop":    {0, 10, func(b hits) error { return Striding(q.Over(3), b, 10) }},
		"it asks for the size":  {0, 10, func(b hits) error { return SharesOut(q.Over(2), b, 10) }},
		"the other bound":       {0, 5, func(b hits) error { return BothBounds(q.Over(5), b, 10, 5) }},
		"the branch that runs":  {0, 5, func(b hits) error { return EitherLength(q.Over(5), b, 0, 10, 5) }},
		"all before the guard":  {0, 13, func(b hits) error { return Padded(q.Over(13), b, 13) }},
		"a linked function may": {0, 9, func(b hits) error { return Weakly(q.Over(9), b, 10) }},
	})
}

func TestFewerDimensionsMayCoverTheWholeSize(t *testing.T) {
	q := open(t)
	type hits = *rt.Buffer[int32]
	requireHits(t, q, map[string]hitCase{
		"one row": {0, 7, func(b hits) error { return Grid(q.Over(7), b, 7, 1) }},
		"no rows": {0, 0, func(b hits) error { return Grid(q.Over(3), b, 7, 0) }},
	})
}

func TestJudgingASizeAllocatesNothing(t *testing.T) {
	q := open(t)
	b := upload(t, q, make([]int32, 16)...)
	other := otherBody(t, "kernel void both_bounds(global int *a, int n, int m) { if (get_global_id(0) < m) a[get_global_id(0)]++; }")
	require.Zero(t, testing.AllocsPerRun(100, func() {
		if BothBounds(q.Over(5), b, 10, 5) != nil || BothBounds(q.Using(other), b, 10, 5) != nil {
			t.Fail()
		}
	}))
}
