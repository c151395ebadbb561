package device

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestMistakesAreRefused(t *testing.T) {
	q, ones := open(t), slices.Repeat([]float32{1}, 64)
	a, b, short := upload(t, q, ones...), upload(t, q, ones...), upload(t, q, ones[:60]...)
	empty, sums := upload[float32](t, q), upload[float32](t, q, 0, 0)
	for _, c := range []struct {
		mistake string
		err     error
		want    string
	}{
		{"n given in bytes", AddTo(q, a, b, 4*64),
			"kernel add_to: mistakes.cl:3: work-item 255 would write a[255], but a has 64 elements"},
		{"n far too large", AddTo(q, a, b, 1<<30),
			"kernel add_to: mistakes.cl:3: work-item 1073741823 would write a[1073741823], but a has 64 elements"},
		{"an empty buffer", AddTo(q, empty, b, 64),
			"kernel add_to: mistakes.cl:3: work-item 63 would write a[63], but a has 0 elements"},
		{"a buffer four elements short", AddTo(q, a, short, 64),
			"kernel add_to: mistakes.cl:3: work-item 63 would read b[63], but b has 60 elements"},
		{"local memory smaller than the group", GroupSumsArgs{Sums: sums, X: a, Partial: 16}.Launch(q.Over(64).Group(32)),
			"kernel group_sums: mistakes.cl:14: work-item 63 would write partial[31], but partial has 16 elements"},
		{"an index off by one", OffByOne(q.Over(128), a, 64),
			"kernel off_by_one: mistakes.cl:8: work-item 64 would write a[64], but a has 64 elements"},
	} {
		require.EqualError(t, c.err, c.want, c.mistake)
		require.ErrorIs(t, c.err, rt.ErrOutOfBounds, c.mistake)
	}

	require.Equal(t, ones, download(t, q, a))
	require.NoError(t, AddTo(q, a, b, 64))
	require.NoError(t, GroupSums(q.Over(64).Group(32), sums, a, 32))
	require.Equal(t, []float32{64, 64}, download(t, q, sums))
}

// The write leaves the sub-buffer, but not the memory that it lies in.
func TestUncheckedKernelIsNotRefused(t *testing.T) {
	q := open(t)
	first, err := upload[float32](t, q, 0, 0).Sub(0, 1)
	require.NoError(t, err)
	require.NoError(t, SecondElement(q.Over(1), first))
	require.NoError(t, q.Finish(t.Context()))
	require.NoError(t, first.Close())
}
