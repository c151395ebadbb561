package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestMisalignedAtomicIsRefused(t *testing.T) {
	const text = "kernel void count(global int *a, int pitch) { atomic_inc((global int *)((global char *)a + get_global_id(0) * pitch)); }"
	p, q := loadText(t, text), open(t)
	a := zeroed[int32](t, q, 4)
	count := func(pitch int32) error {
		return p.Kernel("count").Launch(q.Over(2), rt.BufferArg(a), rt.ValueArg(&pitch))
	}
	require.NoError(t, count(8))

	err := count(6)
	requireOutOfBounds(t, err, "kernel count: k.cl:1: work-item 1 would write at byte 6 of a, but that address is not aligned to the 4 bytes that atomic_inc needs")
	var e *rt.AccessError
	require.ErrorAs(t, err, &e)
	require.EqualExportedValues(t, &rt.AccessError{
		Kernel: "count", Param: "a", File: "k.cl", Line: 1, WorkItem: [3]int{1}, Index: 6, Length: 16, Write: true,
	}, e)
	require.Equal(t, []int32{1, 0, 1, 0}, download(t, q, a))
}
