package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// The size that Info gives is the one that the kernel sees, or 0 where the device's
// compiler knows no sub-groups.
func TestSubGroupSize(t *testing.T) {
	const body = `(global int *out) {
#if defined cl_khr_subgroups || defined __opencl_c_subgroups
	if (get_global_id(0) == 0 && get_global_id(1) == 0) out[0] = get_max_sub_group_size();
#endif
}
`
	q := open(t)
	params := []spec.Param{intBuffer("out", spec.ReadWrite)}
	described := spec.Program{
		Name:    "subgroups",
		Source:  "kernel void any_group" + body + "__attribute__((reqd_work_group_size(32, 2, 1))) kernel void one_group" + body,
		Kernels: []spec.Kernel{{Name: "any_group", Params: params}, {Name: "one_group", Params: params}},
	}
	if q.Device().Info().Version >= "OpenCL 3.0" {
		described.Options = []string{"-cl-std=CL3.0"}
	}
	program := source.Embed(described)
	closeLater(t, program)
	for _, name := range []string{"any_group", "one_group"} {
		k, out := program.Kernel(name), zeroed[int32](t, q, 1)
		before, err := k.Info(q)
		require.NoError(t, err)
		launch := q.Over2D(32, 2)
		if name == "any_group" {
			launch = q.Over(before.MaxGroupSize).Group(before.MaxGroupSize)
		}
		require.NoError(t, k.Launch(launch, rt.BufferArg(out)))
		require.EqualValues(t, download(t, q, out)[0], before.SubGroupSize, name)
		t.Logf("%s: sub-groups of %d", name, before.SubGroupSize)

		after, err := k.Info(q)
		require.NoError(t, err)
		require.Equal(t, before, after)
	}
}
